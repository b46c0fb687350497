"""A game with hidden cards. Try `spielbaum solve examples/leduc.py`."""

from dataclasses import dataclass
from typing import NamedTuple

import spielbaum as sb

DECK = "J♠", "J♥", "Q♠", "Q♥", "K♠", "K♥"


@dataclass
class State:
    cards: list  # The first side's, the second's, and the one on the table.
    bets: list  # All so far.
    paid: list
    turns: int = 0  # In this round.
    raises: int = 0
    rounds_over: int = 0


class View(NamedTuple):
    card: str
    table: str
    bets: tuple


class Leduc:
    """Each side pays 1, gets a card, and bets. Then a card is turned up, and they bet again.

    A raise is 2 in the first round and 4 in the second, and each round allows two. A pair with the
    card on the table wins the pot, or else the higher card.
    """

    def start(self):
        return State([], [], [1, 1])

    def to_move(self, state):
        return sb.CHANCE if len(state.cards) < 2 + state.rounds_over else state.turns % 2

    def moves(self, state):
        if state.rounds_over == 2 or "fold" in state.bets:
            return []
        if self.to_move(state) == sb.CHANCE:
            return [card for card in DECK if card not in state.cards]
        return (["call", "raise"], ["fold", "call", "raise"], ["fold", "call"])[state.raises]

    def play(self, state, move):
        if move in DECK:
            state.cards.append(move)
            return
        state.bets.append(move)
        if move == "fold":
            return
        state.paid[state.turns % 2] = max(state.paid)
        if move == "raise":
            state.paid[state.turns % 2] += 4 if state.rounds_over else 2
            state.raises += 1
        state.turns += 1
        if move == "call" and state.turns > 1:
            state.turns = state.raises = 0
            state.rounds_over += 1

    def view(self, state, side):
        card = state.cards[side] if side < len(state.cards) else ""
        table = state.cards[2] if len(state.cards) == 3 else ""
        return View(card, table, tuple(state.bets))

    def payoffs(self, state):
        if "fold" in state.bets:
            lead = 1 if state.turns % 2 else -1
        else:
            ranks = ["JQK".index(card[0]) for card in state.cards]
            first, second = [rank + 3 * (rank == ranks[2]) for rank in ranks[:2]]
            lead = (first > second) - (first < second)
        return lead * min(state.paid), -lead * min(state.paid)

    def diagram(self, state):  # It is shown only once the game is over.
        return f"cards: {' '.join(state.cards)}\nbets: {' '.join(state.bets)}"
