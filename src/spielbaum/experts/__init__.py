"""Players that suit one game, or keep a memory."""
