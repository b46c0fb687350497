"""The options and the notation of Fox and Hens."""

import itertools
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from spielbaum.core.game import Position
from spielbaum.core.protocol import State
from spielbaum.games import fen
from spielbaum.games.foxhens import picture
from spielbaum.games.foxhens.board import NAMES, POINTS, landings, members
from spielbaum.games.foxhens.rules import FOXES, HENS, QUIET_MOVES, FoxAndHens, is_jump, sets_of
from spielbaum.games.foxhens.turn import last_turn
from spielbaum.games.state_game import StateGame
from spielbaum.support.errors import InputError, quote
from spielbaum.support.options import Choice, Number, Switch, option, require

if TYPE_CHECKING:
    from spielbaum.core.canvas import Canvas

_ROWS = [[point for point in NAMES if point >> 3 == rank] for rank in reversed(range(7))]
_ROUTE = re.compile(r"@[a-g][1-7]|[a-g][1-7](?:[-–−x×:]?[a-g][1-7])+")


@dataclass(frozen=True)
class FoxHensGame(StateGame):
    """Fox and Hens: twenty hens try to fill the stall past two foxes."""

    name = "foxhens"
    sides = "Hens", "Foxes"
    network_player = "alphabeta:net=shipped,impatience=0.15"
    foxes: str = option(
        "front", Choice("front", "back"), "the foxes start on c5 and e5, or c7 and e7"
    )
    diagonals: bool = option(False, Switch(), "hens also step diagonally forward")
    stall: int = option(9, Choice(9, 13), "points that the hens must fill")
    capture: str = option(
        "forced", Choice("forced", "penalty"), "a fox must jump, or else leave the board"
    )

    def make_rules(self) -> FoxAndHens:
        return FoxAndHens(
            foxes_at_the_back=self.foxes == "back",
            diagonals=self.diagonals,
            wide_stall=self.stall == 13,
            penalty=self.capture == "penalty",
        )

    def move_text(self, state: State, move: int) -> str:
        source, target = NAMES[move >> 6], NAMES[move & 63]
        if source == target:
            return f"@{target}"
        return f"{source}{'x' if is_jump(move) else '-'}{target}"

    def read_moves(self, text: str) -> list[str]:
        moves = []
        words = " ".join(text.lower().replace(",", " ").split())
        for word in super().read_moves(re.sub(" ?([-–−x×]) ?", r"\1", words)):
            if not _ROUTE.fullmatch(word):
                raise InputError(f"{quote(word)} is not a move such as d4-d5, c5xc3xe3 or @d4.")
            names = re.findall("[a-g][1-7]", word)
            if stray := set(names) - POINTS.keys():
                raise InputError(f"{min(stray)} is not a point of the board.")
            hops = [word] if len(names) == 1 else []
            for source, target in itertools.pairwise(names):
                joint = "x" if is_jump(64 * POINTS[source] + POINTS[target]) else "-"
                hops.append(source + joint + target)
            moves += hops
        return moves

    def position_text(self, state: State) -> str:
        pieces = dict.fromkeys(members(state.hens), "H") | dict.fromkeys(members(state.foxes), "F")
        rows = ("".join(pieces.get(point, fen.EMPTY) for point in row) for row in _ROWS)
        due = NAMES[members(state.jumper)[0]] if state.jumper else "@" if state.returning else "-"
        return f"{fen.write_rows(rows)} {'hf'[state.side]} {due} {state.quiet}"

    def read_position(self, text: str) -> State:
        state: State = self.rules.start()
        board, side, due, quiet = fen.split_fields(text, self.position_text(state))
        pieces = "".join(fen.read_rows(board, list(map(len, _ROWS)), "HF"))
        if pieces.count("H") > 20 or pieces.count("F") > 2:
            raise InputError("A position has at most 20 hens and 2 foxes.")
        placed = list(zip(itertools.chain(*_ROWS), pieces, strict=True))
        state.hens, state.foxes = (sum(1 << at for at, p in placed if p == kind) for kind in "HF")
        state.side = self.read_side(side)
        state.quiet = require("The count of quiet moves", quiet or 0, Number(0, QUIET_MOVES))
        hens, foxes, empty = sets_of(state)
        if due == "@":
            if self.capture != "penalty" or state.side != HENS or pieces.count("F") != 1:
                raise InputError("@ needs capture=penalty, one fox, and the hens to move.")
            state.returning = True
        elif due not in ("", "-"):
            state.jumper = foxes & 1 << POINTS.get(due.lower(), 0)
            if state.side != FOXES or not landings(int(state.jumper), hens, empty):
                raise InputError(
                    f"{quote(due)} is not the point of a fox that is to go on jumping."
                )
        return state

    def prompt(self, position: Position) -> str | None:
        state = position.state()
        if position.over:
            return None
        if state.returning:
            return "the fox must first be put back on an empty point"
        if state.jumper:
            return f"the fox on {NAMES[members(state.jumper)[0]]} must go on jumping"
        if self.rules.is_unsettled(state):
            return "a fox must jump" + (" or leave the board" if self.capture == "penalty" else "")
        return None

    def remark(self, position: Position) -> str:
        state = position.state()
        hens, foxes = len(members(state.hens)), len(members(state.foxes))
        if not position.over:
            return f"Hens: {hens}, of which {self.stall} must reach the stall. Foxes: {foxes}."
        if position.winner is None:
            return "A hundred moves have brought no capture and no step forward."
        if not self.rules.decided(state):
            return f"The {self.sides[state.side].lower()} cannot move."
        if position.winner == FOXES:
            return f"Fewer than {self.stall} hens are left."
        return "The stall is full." if foxes else "No fox is left."

    def named_points(self) -> dict[str, tuple[float, float]]:
        return {name: picture.place(point) for name, point in POINTS.items()}

    def diagram(self, position: Position) -> str:
        return picture.diagram(position.state())

    def draw(self, position: Position) -> "Canvas":
        last = last_turn(position)
        return picture.picture(position.state(), self.rules.stall, position.numbered_moves(), last)
