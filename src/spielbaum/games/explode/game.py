"""The options and the notation of Explode!"""

import itertools
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from spielbaum.core.game import Position
from spielbaum.core.protocol import State
from spielbaum.games.explode import picture
from spielbaum.games.explode.rules import (
    FULL,
    Explode,
    any_of,
    charge,
    content,
    explode,
    owned,
    put,
    wave,
)
from spielbaum.games.state_game import StateGame
from spielbaum.support.errors import InputError, quote
from spielbaum.support.options import Number, option

if TYPE_CHECKING:
    from spielbaum.core.canvas import Canvas


@dataclass(frozen=True)
class ExplodeGame(StateGame):
    """Explode!: charge your cells until they burst and take their neighbours."""

    name = "explode"
    network_player = "alphabeta:prune=no,net=shipped"

    size: int = option(5, Number(4, 9), "cells along each edge")
    players: int = option(2, Number(2, 4), "players, each from a corner")

    @property
    def sides(self) -> tuple[str, ...]:  # type: ignore[override]
        return picture.SIDES[: self.players]

    def settings(self) -> dict[str, str]:
        """Spell the options out, but not two players. Stored games and knowledge name none."""
        settings = super().settings()
        return settings if self.is_spelt("players") else {"size": settings["size"]}

    @property
    def identity(self) -> str:
        """Return what stored knowledge is tied to, which for the usual game is the bare name."""
        return super().identity if self.spelt_settings() else self.name

    @property
    def best_player(self) -> str:
        return "alphabeta:prune=no" if self.players == 2 else "mcts"

    def make_rules(self) -> Explode:
        return explode(self.size, self.players)

    def move_text(self, state: State, move: int) -> str:
        return str(self.rules.cells.index(move) + 1)

    def read_moves(self, text: str) -> list[str]:
        return [word.lstrip("0") or word for word in super().read_moves(text.replace(",", " "))]

    def position_text(self, state: State) -> str:
        counts = [self._cell_text(*content(self.rules, state, cell)) for cell in self.rules.cells]
        rows = map(",".join, picture.in_rows(counts, self.size))
        return f"{'/'.join(rows)} {self.sides[state.side][0].lower()}"

    def _cell_text(self, side: int, count: int) -> str:
        """Return a count with its side: a minus for Blue, or a letter if there are more sides."""
        if self.players == 2 or not count:
            return str(-count if side else count)
        return f"{self.sides[side][0].lower()}{count}"

    def _read_cell(self, word: str) -> tuple[int, int]:
        if self.players == 2 and re.fullmatch(rf"[+-]?[0-{FULL}]", word):
            return int(word[0] == "-"), abs(int(word))
        if self.players == 2:
            raise InputError(f"A cell holds -{FULL} (Blue) to {FULL} (Red), not {quote(word)}.")
        if not re.fullmatch(rf"0|[A-Za-z][1-{FULL}]", word):
            raise InputError(
                f"A cell holds 0, or a side and a count such as g3, not {quote(word)}."
            )
        return self.read_side(word[:-1] or "r"), int(word[-1])

    def read_position(self, text: str) -> State:
        state: State = self.rules.start()
        rows = [re.findall(r"[^\s,]+", row) for row in text.replace("−", "-").split("/")]
        side = rows[-1].pop() if len(rows[-1]) == self.size + 1 else "r"
        if list(map(len, rows)) != [self.size] * self.size:
            raise InputError(f"{quote(text)} is not a position such as {self.begin().text!r}.")
        state.side = self.read_side({"+": "r", "-": "b"}.get(side, side))
        state.owned[:] = state.over[:] = 0
        for cell, word in zip(self.rules.cells, itertools.chain(*rows), strict=True):
            put(self.rules, state, cell, *self._read_cell(word))
        if not state.over.any():
            raise InputError("The position has no piece.")
        if not (self.rules.is_over(state) or any_of(owned(self.rules, state, state.side))):
            raise InputError(f"{self.sides[state.side]} has no cell, so it cannot be to move.")
        return state

    def named_points(self) -> dict[str, tuple[float, float]]:
        return {str(at + 1): divmod(at, self.size)[::-1] for at in range(self.size**2)}

    def remark(self, position: Position) -> str | None:
        if position.winner is None:
            return None
        if self.players > 2:
            return f"Only {self.sides[position.winner]} has cells left."
        return f"{self.sides[1 - position.winner]} has no cell left."

    def diagram(self, position: Position) -> str:
        return picture.diagram(self.rules, position.state())

    def draw(self, position: Position) -> "Canvas":
        last = position.numbers[-1] if position.numbers else None
        return picture.picture(self.rules, position.state(), position.numbered_moves(), last)

    def animate(self, position: Position, move: str) -> list["Canvas"]:
        state = position.state()
        cell = position.number_of(move)
        frames = []
        bursting = charge(self.rules, state, cell)
        while any_of(bursting):
            frames.append(picture.picture(self.rules, state, {}, cell, bursting))
            bursting = wave(self.rules, state, bursting)
        return frames
