from typing import NamedTuple

import spielbaum as sb


class Urn(NamedTuple):
    """A puzzle in the fast form: draw one ball, and guess whether the urn is mostly black.

    Three urns in four are not. A ball has its urn's colour nine times in ten.
    """

    def start(self):
        return sb.record(step=0, urn=0, ball=-1, guess=0)

    def to_move(self, state):
        return sb.CHANCE if state.step < 2 else 0

    def moves(self, state, out):
        out[0] = 0
        out[1] = 1
        return 2 if state.step < 3 else 0

    def odds(self, state, move):
        if state.step == 0:
            return 0.25 if move else 0.75
        return 9 if move == state.urn else 1

    def play(self, state, move):
        if state.step == 0:
            state.urn = move
        elif state.step == 1:
            state.ball = move
        else:
            state.guess = move
        state.step += 1

    def view(self, state, side):
        return (state.ball,)

    def score(self, state):
        return int(state.step == 3 and state.guess == state.urn)
