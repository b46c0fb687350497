"""Playing a game: the agents that choose moves, their clocks, and the referee."""
