"""The one model of a game: its protocol, its traits and its positions."""
