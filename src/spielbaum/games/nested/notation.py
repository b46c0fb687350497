"""Names and places of cells and boards. A path is a number in base `parts`, largest step first."""

import functools
import re
from dataclasses import dataclass

from spielbaum.support.errors import InputError, quote

# From the smallest level up. The third is U+2135 to U+2137: Hebrew letters would reverse the text.
_ALPHABETS = "ABC", "αβγ", "ℵℶℷ"
_LAYERS = "xyz"
_LETTERS = {
    letter: (row, level)
    for alphabet, level in (("abc", None), ("αβγ", 1), ("ℵℶℷ", 2), ("אבג", 2))
    for row, letter in enumerate(alphabet)
}
_STEP = re.compile(rf"([{''.join(_LETTERS)}])([1-3])([{_LAYERS}]?)")
_FILLER = re.compile(r"(?:[\s;:,|.\u200e\u200f]+|(?<![^\s|])\d+\.)*")


@dataclass(frozen=True)
class Notation:
    levels: int
    dims: int

    @property
    def parts(self) -> int:
        return int(3**self.dims)

    def steps(self, path: int, count: int) -> list[int]:
        return [path // self.parts**power % self.parts for power in reversed(range(count))]

    def plain(self, path: int, count: int) -> str:
        """Spell a path of `count` steps as files do: `A2A1B1`."""
        return self._plain_names[count][path]

    @functools.cached_property
    def _plain_names(self) -> list[list[str]]:
        """The plain names of all paths, indexed by the number of steps and then by the path."""
        steps = [self._step(part, _ALPHABETS[0]) for part in range(self.parts)]
        names = [[""]]
        for _ in range(self.levels):
            names.append([board + step for board in names[-1] for step in steps])
        return names

    def shown(self, path: int, count: int) -> str:
        """Spell a path of `count` steps as people see it: `ℵ2;α1;B1`."""
        steps = enumerate(self.steps(path, count))
        return ";".join(self._step(part, self.alphabet(depth)) for depth, part in steps)

    def alphabet(self, depth: int) -> str:
        return _ALPHABETS[self.levels - 1 - depth if self.levels <= len(_ALPHABETS) else 0]

    def _step(self, part: int, alphabet: str) -> str:
        layer = _LAYERS[part // 9] if self.dims == 3 else ""
        return f"{alphabet[2 - part // 3 % 3]}{part % 3 + 1}{layer}"

    def read(self, text: str, count: int) -> list[int]:
        """Return the paths of `count` steps that a text of any spelling holds."""
        lowered = text.lower()
        paths = []
        path = depth = 0
        at = begun = _skip(lowered, 0)
        while at < len(lowered) or depth:
            step = _STEP.match(lowered, at)
            row, level = _LETTERS[step[1]] if step else (0, None)
            fits = level in (None, self.levels - 1 - depth)
            if not step or not fits or bool(step[3]) != (self.dims == 3):
                example = 4 * sum(self.parts**power for power in range(count))
                spellings = dict.fromkeys([self.shown(example, count), self.plain(example, count)])
                raise InputError(
                    f"{quote(text[begun:])} is not a {'move' if count == self.levels else 'board'} "
                    f"such as {' or '.join(spellings)}: a row, counted from the bottom, and a "
                    "column for each level, the largest first."
                )
            part = 9 * _LAYERS.index(step[3]) + 3 * (2 - row) + int(step[2]) - 1
            path = self.parts * path + part
            depth += 1
            at = _skip(lowered, step.end())
            if depth == count:
                paths.append(path)
                path = depth = 0
                begun = at
        return paths

    def shape(self, depth: int) -> tuple[int, int]:
        """Return how many columns and rows of parts a board has.

        The layers of a smallest solid board lie side by side, and those of larger ones are stacked.
        """
        if self.dims == 2:
            return 3, 3
        return (9, 3) if depth == self.levels - 1 else (3, 9)

    def place(self, part: int, depth: int) -> tuple[int, int]:
        """Return a part's column and row in its board."""
        if self.shape(depth) == (9, 3):
            return part // 9 * 3 + part % 3, part // 3 % 3
        return part % 3, part // 3

    @functools.cached_property
    def grid(self) -> list[list[int]]:
        """All cells, as rows from the top."""
        rows: dict[int, dict[int, int]] = {}
        for path in range(self.parts**self.levels):
            x = y = 0
            for depth, part in enumerate(self.steps(path, self.levels)):
                columns, lines = self.shape(depth)
                column, line = self.place(part, depth)
                x, y = x * columns + column, y * lines + line
            rows.setdefault(y, {})[x] = path
        return [[path for _, path in sorted(row.items())] for _, row in sorted(rows.items())]


def _skip(text: str, at: int) -> int:
    filler = _FILLER.match(text, at)
    return filler.end() if filler else at
