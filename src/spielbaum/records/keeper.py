"""Keep a search's best game on disk, and never overwrite a better one."""

import contextlib
import logging
import time
from collections.abc import Sequence
from pathlib import Path

from spielbaum.games.game import Game
from spielbaum.records import formats, pictures
from spielbaum.records.record import GameRecord
from spielbaum.records.verdict import other_game_in, read_legal
from spielbaum.support.errors import InputError
from spielbaum.support.files import require_writable
from spielbaum.support.folders import new_data_file

_PICTURE_INTERVAL = 2.0  # Seconds. Drawing takes time from the search.
log = logging.getLogger("spielbaum")


class Keeper:
    """Writes each better game to a file of its own in the data folder, and to the outputs."""

    def __init__(self, game: Game, outputs: Sequence[Path]) -> None:
        self.own_file: Path | None = None
        self.written: dict[Path, int] = {}
        self.spared: dict[Path, int] = {}  # Files that hold as good a game from another run.
        self.failures: dict[Path | None, str] = {}
        self._game, self._outputs = game, list(dict.fromkeys(outputs))
        self._best: tuple[int, GameRecord] | None = None
        self._drawn_at = time.monotonic()
        for path in self._outputs:
            formats.require_fit(path, game)
            self._score_in(path)
        try:
            require_writable(new_data_file("found", game.name))
        except InputError as error:
            self._fail(None, error)

    def offer(self, score: int, record: GameRecord) -> None:
        self._best = score, record
        try:
            path = new_data_file("found", f"{self._game.label}-{score}")
            formats.write(path, record)
        except InputError as error:
            self._fail(None, error)
        else:
            if self.own_file and self.own_file != path:
                with contextlib.suppress(OSError):
                    self.own_file.unlink()
            self.own_file = path
            self.failures.pop(None, None)
        self.flush()

    def flush(self, *, final: bool = False) -> None:
        """Bring the outputs up to date: pictures only now and then, unless this is the end."""
        if self._best is None:
            return
        score, record = self._best
        draw = final or time.monotonic() > self._drawn_at + _PICTURE_INTERVAL
        for path in self._outputs:
            held = self.written.get(path, self.spared.get(path))
            stale = held is None or held < score
            wanted = draw if path.suffix.lower() in pictures.ENDINGS else True
            if stale and wanted and (draw or path not in self.failures):
                self._write(path, score, record)
        if draw:
            self._drawn_at = time.monotonic()

    def _write(self, path: Path, score: int, record: GameRecord) -> None:
        try:
            held = self._score_in(path)  # Read again: another search may share the file.
            if held is not None and held >= score:
                self.written.pop(path, None)
                self.spared[path] = held
            else:
                formats.write(path, record)
                self.spared.pop(path, None)
                self.written[path] = score
            self.failures.pop(path, None)
        except InputError as error:
            self._fail(path, error)

    def _score_in(self, path: Path) -> int | None:
        if not path.exists() or path.stat().st_size == 0:
            return None
        try:
            if other := other_game_in(path, self._game):
                raise InputError(f"it holds another game, {other}.")
            position = read_legal(path, self._game)[0]
        except InputError as error:
            raise InputError(
                f"Will not overwrite {path}. Remove it or choose another name. ({error})"
            ) from None
        return position.score

    def _fail(self, path: Path | None, error: InputError) -> None:
        if path not in self.failures:
            log.warning("%s The search goes on.", error)
        self.failures[path] = str(error)
