"""The Towers of Hanoi."""

import itertools
import logging

log = logging.getLogger(__name__)


class IllegalMove(Exception):
    pass


class Towers:
    __slots__ = ("pegs", "count")

    def __init__(self, discs):
        self.pegs = {"A": list(range(discs, 0, -1)), "B": [], "C": []}
        self.count = 0

    def top(self, peg):
        try:
            return self.pegs[peg][-1]
        except IndexError:
            return float("inf")


class Hanoi:
    minimise = True

    def __init__(self, discs=3):
        self.discs = discs

    def start(self):
        return Towers(self.discs)

    def moves(self, towers):
        if len(towers.pegs["C"]) == self.discs or towers.count >= 2 ** (self.discs + 1):
            return []
        return ["%s->%s" % (a, b) for a, b in itertools.permutations("ABC", 2) if towers.top(a) < towers.top(b)]

    def play(self, towers, move):
        source, _, target = move.partition("->")
        if not towers.pegs[source]:
            raise IllegalMove(f"{source} is empty")
        towers.pegs[target].append(towers.pegs[source].pop())
        towers.count += 1

    def score(self, towers):
        return towers.count + 10 * sum(map(len, [towers.pegs["A"], towers.pegs["B"]]))
