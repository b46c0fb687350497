from typing import NamedTuple

import spielbaum as sb


class State(NamedTuple):
    cards: tuple = ()
    bets: str = ""


class Kuhn:
    """Kuhn poker, with a state that is never changed and a view that is text."""

    def start(self):
        return State()

    def to_move(self, state):
        return sb.CHANCE if len(state.cards) < 2 else len(state.bets) % 2

    def moves(self, state):
        if len(state.cards) < 2:
            return [card for card in ("jack", "queen", "king") if card not in state.cards]
        return [] if state.bets in ("pp", "bp", "bb", "pbp", "pbb") else ["pass", "bet"]

    def play(self, state, move):
        if len(state.cards) < 2:
            return State((*state.cards, move), "")
        return State(state.cards, state.bets + move[0])

    def view(self, state, side):
        card = state.cards[side] if len(state.cards) > side else "none"
        return f"{card} {' '.join(state.bets)}"

    def payoffs(self, state):
        order = ["jack", "queen", "king"]
        win = 1 if order.index(state.cards[0]) > order.index(state.cards[1]) else -1
        won = {"pp": win, "bp": 1, "pbp": -1}.get(state.bets, 2 * win)
        return [won, -won]
