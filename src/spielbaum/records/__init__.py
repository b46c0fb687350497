"""Game files: read, write and verify. Each format has a module, and `formats` chooses."""
