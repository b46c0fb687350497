"""Monte Carlo tree search: UCT with playouts, or PUCT with a network. Begin at `loop`."""
