"""The built-in games, each in a package of its own, and the games in users' files."""
