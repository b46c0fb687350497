"""Value networks: their weights, their files, and how a search asks them."""
