"""A nested board as a picture."""

from spielbaum.core.canvas import Canvas
from spielbaum.core.protocol import State
from spielbaum.games import fen
from spielbaum.games.nested.layout import Box, layout_of
from spielbaum.games.nested.notation import Notation
from spielbaum.games.nested.positions import forced_leaf, mark_at
from spielbaum.games.nested.rules import Nested
from spielbaum.games.nested.tables import rows_of_three

_PIXELS = 120, 54, 28, 14  # The width of a cell, by the number of levels.
_LABELS = 0.26, 0.48, 0.95, 1.8  # The size of the labels, from the smallest level up.


class Picture:
    def __init__(self, rules: Nested, notation: Notation, state: State, last: int | None) -> None:
        self._rules = rules
        self._notation = notation
        self._state = state
        self._last = last
        self._layout = layout_of(notation)
        self._open = rules.open_leaves(state)
        whole = self._layout.box(0, 0)
        margin = 1.7 * sum(_LABELS[: rules.levels]) + 0.1
        size = whole.width + 1.3 * margin, whole.height + 1.3 * margin
        pixels = _PIXELS[rules.levels + rules.dims - 3]
        self.canvas = Canvas(-margin, -0.3 * margin, *size, cell=pixels)
        self._draw_board(0, 0, 0)
        self.canvas.end_floor()  # Only empty cells get a tint, so it can lie on top.
        self._draw_labels(whole)
        self._draw_last_move()
        self._draw_winning_row()
        leaf = forced_leaf(rules, state)
        if leaf is not None:
            forced = self._layout.box(leaf, rules.levels - 1).grown(0.12)
            self.canvas.box(*forced, stroke="ink", stroke_width=0.06, rx=0.16)
            if rules.max_moves > 81:
                self._zoom_to(leaf)

    def _zoom_to(self, leaf: int) -> None:
        """Zoom to the forced board, and label what is in view, as the edges will be hidden."""
        rules = self._rules
        notation = self._notation
        layout = self._layout
        flat = rules.dims == 2
        # Every move in this leaf sends the reply into one larger board, which must be in view.
        reply = leaf % rules.parts ** (rules.levels - 2)
        shown = [layout.box(path, rules.levels - 2) for path in (leaf // rules.parts, reply)]
        if self._last is not None:  # It is usually in another board, and must not be hidden.
            shown.append(layout.box(self._last // rules.parts, rules.levels - 1))
        xs, ys = zip(*(corner for box in shown for corner in box.grown(0.6).outline()), strict=True)
        self.canvas.focus((min(xs), min(ys)), (max(xs), max(ys)))
        for board in range(leaf - leaf % 9, leaf - leaf % 9 + 9) if flat else [leaf]:
            box = layout.box(board, rules.levels - 1)
            name = notation.shown(board, rules.levels - 1)
            self.canvas.text(name, box.centre[0], box.y - 0.27, 0.21, fill="muted")
        for cell in range(rules.parts):
            if self._state.free[leaf] >> cell & 1:
                centre = layout.box(rules.parts * leaf + cell, rules.levels).centre
                self.canvas.text(notation.plain(cell, 1), *centre, 0.3, fill="muted")

    def _draw_last_move(self) -> None:
        """Frame the last move on top of all else, since it may have closed its board."""
        if self._last is not None and self._rules.levels > 1:
            cell = self._layout.box(self._last, self._rules.levels)
            pen = 0.05 * self._rules.levels
            self.canvas.box(*cell, stroke="mark", stroke_width=pen, rx=0.1, class_="last")

    def _draw_winning_row(self) -> None:
        for side, colour in enumerate(("first", "second")):
            held = int(self._state.marks[side, 0])
            for row in rows_of_three(self._rules.dims).tolist():
                if all(held >> part & 1 for part in row):
                    boxes = [self._layout.box(part, 1) for part in row]
                    pen = 0.2 * min(boxes[0].width, boxes[0].height)
                    self.canvas.path(
                        *(box.centre for box in boxes),
                        stroke=colour,
                        stroke_width=pen,
                        stroke_opacity=0.45,
                        class_="winning",
                    )

    def add_target(self, move: int, text: str, reply: int | None) -> None:
        """Add a move's click target. `reply` is the leaf that it forces, or None for any."""
        sent_to = (0, 0) if reply is None else (reply, self._rules.levels - 1)
        outline = self._layout.box(*sent_to).grown(0.12).outline() if self._rules.levels > 1 else []
        centre = self._layout.box(move, self._rules.levels).centre
        self.canvas.target(text, *centre, 0.53, None, outline, self._notation.shown(*sent_to))

    def _draw_board(self, board: int, path: int, depth: int) -> None:
        rules = self._rules
        boxes = [
            self._layout.box(rules.parts * path + part, depth + 1) for part in range(rules.parts)
        ]
        if board >= rules.first_leaf:
            self._draw_cells(path, boxes)
            if not self._state.marks[:, board].any():
                return
        for part, box in enumerate(boxes):
            mark = mark_at(rules, self._state, board, part)
            if board < rules.first_leaf:
                self._draw_board(
                    rules.parts * board + 1 + part, rules.parts * path + part, depth + 1
                )
                if mark != fen.EMPTY:
                    self.canvas.box(*box.grown(0.05), fill="paper", fill_opacity=0.72)
            if mark != fen.EMPTY:
                self._draw_mark(mark, box)

    def _draw_cells(self, leaf: int, boxes: list[Box]) -> None:
        legal = int(self._state.free[leaf]) if leaf in self._open else 0
        for fill, wanted in (("cell", 0), ("open", 1)):
            corners = [box[:2] for cell, box in enumerate(boxes) if legal >> cell & 1 == wanted]
            self.canvas.tiles(corners, fill=fill)
        if self._last is not None and self._last // len(boxes) == leaf:
            self.canvas.tiles([boxes[self._last % len(boxes)][:2]], fill="mark", fill_opacity=0.45)

    def _draw_mark(self, mark: str, box: Box) -> None:
        x, y = box.centre
        side = min(box.width, box.height)
        reach = 0.27 * side
        pen = 0.1 * side
        if mark == "O":
            self.canvas.circle(x, y, 1.1 * reach, stroke="second", stroke_width=pen)
        elif mark == "X":
            for slope in (reach, -reach):
                self.canvas.path(
                    (x - reach, y - slope), (x + reach, y + slope), stroke="first", stroke_width=pen
                )
        else:
            self.canvas.path((x - reach, y), (x + reach, y), stroke="muted", stroke_width=pen)

    def _draw_labels(self, whole: Box) -> None:
        notation = self._notation
        away = 0.0
        for depth in reversed(range(notation.levels)):
            size = _LABELS[notation.levels - 1 - depth]
            away += 0.85 * size
            for path in range(notation.parts ** (depth + 1)):
                box = self._layout.box(path, depth + 1)
                if box.x and box.y:
                    continue
                step = notation.shown(path, depth + 1)
                letter, digit, layer = (*step.split(";")[-1], "")[:3]
                stacked = notation.shape(depth) == (3, 9)
                x, y = box.centre
                if box.x == 0:
                    self.canvas.text(letter + layer * stacked, -away - 0.1, y, size, fill="muted")
                if box.y == 0:
                    below = whole.height + away + 0.1
                    self.canvas.text(digit + layer * (not stacked), x, below, size, fill="muted")
            away += 0.85 * size
