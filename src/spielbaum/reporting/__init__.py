"""`report`: what a game is like, for its designer. Begin at `survey`."""
