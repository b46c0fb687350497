"""Golf solitaire with all cards open: clear as many as you can."""

import random
from collections import deque
from dataclasses import dataclass, field
from enum import IntEnum
from functools import total_ordering

Rank = IntEnum("Rank", "ACE TWO THREE FOUR FIVE SIX SEVEN")


@total_ordering
class Card:
    def __init__(self, rank, suit):
        self.rank, self.suit = rank, suit

    def __eq__(self, other):
        return (self.rank, self.suit) == (other.rank, other.suit)

    def __lt__(self, other):
        return self.rank < other.rank

    def __hash__(self):
        return hash((self.rank, self.suit))


@dataclass
class Layout:
    columns: list
    stock: deque
    waste: deque = field(default_factory=lambda: deque(maxlen=1))
    cleared: set = field(default_factory=set)


class Golf:
    def __init__(self, seed=3):
        self.deck = [Card(rank, suit) for rank in Rank for suit in "♠♥♦♣"]
        random.Random(seed).shuffle(self.deck)

    def start(self):
        return Layout([self.deck[i : i + 4] for i in range(0, 20, 4)], deque(self.deck[20:]))

    def moves(self, layout):
        moves = ["draw"] if layout.stock else []
        for index, column in enumerate(layout.columns):
            if column and layout.waste and abs(column[-1].rank - layout.waste[0].rank) == 1:
                moves.append(index)
        return moves

    def play(self, layout, move):
        if move == "draw":
            layout.stock.rotate(-1)
            layout.waste.append(layout.stock.pop())
        else:
            *layout.columns[move], card = layout.columns[move]
            layout.waste.append(card)
            layout.cleared.add(card)

    def score(self, layout):
        return len(layout.cleared)
