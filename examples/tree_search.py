"""Monte Carlo tree search that keeps its tree from move to move, and proves wins and losses.

`spielbaum match meta examples/tree_search.py random --time 10ms` lets it play, and
`spielbaum solve tictactoe --player examples/tree_search.py` lets it prove the draw.
"""

import math


class Node:
    """A position. Its points and its proven result are for the side that has moved into it."""

    def __init__(self, move, side):
        self.move = move
        self.side = side
        self.children = []
        self.visits = 0
        self.points = 0.0
        self.result = None

    def child_for(self, move):
        return next((child for child in self.children if child.move == move), Node(move, 0))

    def learn_from_children(self):
        """Prove it if a move wins, or if all its moves are proven."""
        results = [child.result for child in self.children if child.result is not None]
        if 1 in results or len(results) == len(self.children):
            self.result = max(results) * (1 if self.side == self.children[0].side else -1)


class TreeSearch:
    """UCT with random playouts, which never searches a proven move again."""

    def __init__(self, exploration=1.0):
        self.exploration = exploration
        self.root = Node(-1, 0)  # The object lasts for a game, and so does what it holds.

    def choose(self, game, state, run):
        for move in run.played():
            self.root = self.root.child_for(move)
        while not self.root.children or (self.root.result is None and run.running()):
            self.simulate(game, game.copy(state), run)
        for child in self.root.children:
            run.rate(child.move, child.points / max(child.visits, 1))
            if child.result is not None:
                run.prove(child.move, child.result)
        return max(self.root.children, key=lambda child: child.visits).move

    def simulate(self, game, state, run):
        path = [self.root]
        while not game.is_over(state) and (path[-1].visits or len(path) == 1):
            path.append(self.select(game, state, path[-1]))
            game.play(state, path[-1].move)
        if game.is_over(state):
            path[-1].result = game.result(state) * (1 - 2 * path[-1].side)
            for node in reversed(path[:-1]):
                node.learn_from_children()
        result = self.play_out(game, state, run)
        for node in path:
            node.visits += 1
            node.points += result * (1 - 2 * node.side)

    def select(self, game, state, node):
        if not node.children:
            node.children = [Node(move, game.to_move(state)) for move in game.moves(state)]
        spread = self.exploration * math.sqrt(math.log(node.visits + 1))

        def bound(child):
            if not child.visits:
                return math.inf
            return child.points / child.visits + spread / math.sqrt(child.visits)

        return max((child for child in node.children if child.result is None), key=bound)

    def play_out(self, game, state, run):
        for _ in range(1000):  # Some games never end.
            if game.is_over(state):
                return game.result(state)
            game.play(state, game.random_move(state, run.rng))
        return 0
