"""Fox and Hens."""
