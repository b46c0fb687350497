"""What judges a position where a search stops: a game's evaluation, playouts or a network."""
