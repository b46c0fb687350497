"""Mastermind with 4 pegs and 4 colours, against an adversary who never settles on a code.

`spielbaum solve examples/mastermind.py` proves that 4 guesses always suffice, and
`spielbaum solve examples/mastermind.py:guesses=3` that 3 do not.
"""

from typing import NamedTuple

import numpy as np

import spielbaum as sb

CODES = np.arange(256)[:, None] >> np.array([6, 4, 2, 0]) & 3  # The four pegs of each code.
NAMES = ["".join("RGBY"[peg] for peg in code) for code in CODES]
COLOURS = (CODES[:, :, None] == np.arange(4)).sum(axis=1)
BLACK = (CODES[:, None] == CODES).sum(axis=2)
WHITE = np.minimum(COLOURS[:, None], COLOURS).sum(axis=2) - BLACK
ANSWERS = (5 * BLACK + WHITE).astype(np.int8)  # For each guess and code.
CRACKED = 5 * 4  # The answer of four black pegs.
NO_GUESS = -1


class Mastermind(NamedTuple):
    """The guesser names a code. The adversary gives any answer that some code still allows."""

    guesses: int = 4

    @property
    def sides(self) -> tuple[str, str]:
        return "Guesser", "Adversary"

    def start(self) -> sb.State:
        possible = np.arange(256, dtype=np.uint8)  # The first `count` of them.
        return sb.record(possible=possible, count=256, guess=NO_GUESS, used=0, cracked=False)

    def to_move(self, state: sb.State) -> int:
        return 0 if state.guess == NO_GUESS else 1

    def moves(self, state: sb.State, out: np.ndarray) -> int:
        if state.cracked or state.used >= self.guesses:
            return 0
        if state.guess == NO_GUESS:
            # With one guess or one code left, only a possible code is worth naming.
            ending = state.used == self.guesses - 1 or state.count == 1
            count = state.count if ending else 256
            for index in range(count):
                out[index] = state.possible[index] if ending else index
            return count
        count = 0
        seen = 0  # A bit for each answer that is listed already.
        for code in state.possible[: state.count]:
            answer = int(ANSWERS[state.guess, code])
            if not seen >> answer & 1:
                out[count] = answer
                count += 1
                seen |= 1 << answer
        return count

    def play(self, state: sb.State, move: int) -> None:
        if state.guess == NO_GUESS:
            state.guess = move
            return
        kept = 0
        for code in state.possible[: state.count]:
            state.possible[kept] = code
            kept += int(ANSWERS[state.guess, code] == move)
        state.possible[kept:] = 0  # So that equal positions are equal states.
        state.count = kept
        state.guess = NO_GUESS
        state.cracked = move == CRACKED
        state.used += 1

    def result(self, state: sb.State) -> int:
        return 1 if state.cracked else -1

    def key(self, state: sb.State) -> int:
        key = 1024 * state.used + 2 * state.guess + int(state.cracked)
        for code in state.possible[: state.count]:
            key = sb.mix(key) ^ int(code)
        return key

    def move_text(self, state: sb.State, move: int) -> str:
        return NAMES[move] if state.guess == NO_GUESS else f"{move // 5}b{move % 5}w"

    def picture(self, state: sb.State) -> np.ndarray:
        """Show the codes that are still possible. Any code may be guessed."""
        names = np.where(np.isin(np.arange(256), state.possible[: state.count]), NAMES, "·")
        return names.reshape(16, 16)

    def click(self, state: sb.State, move: int) -> tuple[int, int] | None:
        """Return a guess's cell. An answer has none, and so gets a button."""
        return divmod(move, 16) if state.guess == NO_GUESS else None

    def diagram(self, state: sb.State) -> str:
        return f"Guesses left: {self.guesses - state.used}. Codes still possible: {state.count}."
