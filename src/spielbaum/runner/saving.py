"""Keep a search's best game on disk, and never overwrite a better one."""

import contextlib
import logging
from collections.abc import Container, Sequence
from pathlib import Path

from spielbaum.core.game import Game
from spielbaum.formats import game_files, pictures
from spielbaum.formats.record import GameRecord
from spielbaum.formats.verdict import other_game_in, read_legal
from spielbaum.support.clock import Every
from spielbaum.support.errors import InputError
from spielbaum.support.files import keep_old, require_writable
from spielbaum.support.folders import new_data_file
from spielbaum.support.locks import locked

_PICTURE_INTERVAL = 2.0  # Seconds. Drawing takes time from the search.
_LOCK_PATIENCE = 10.0
log = logging.getLogger("spielbaum")


class OutputFiles:
    """The files that the user has named, and one of the search's own in the data folder."""

    def __init__(self, game: Game, paths: Sequence[Path], own: Container[Path] = ()) -> None:
        """Refuse unfit `paths`. Those that are the search's `own` get no copy when replaced."""
        self.own_file: Path | None = None
        self.written: dict[Path, int] = {}
        self.spared: dict[Path, int] = {}  # Files that hold as good a game from another search.
        self.failures: dict[Path | None, str] = {}  # None stands for the search's own file.
        self._game = game
        self._paths = list(dict.fromkeys(paths))
        self._own_score: int | None = None
        self._drawings = Every(_PICTURE_INTERVAL)
        for path in self._paths:
            game_files.require_fit(path, game)
            self._score_in(path)  # It refuses a file that holds anything else.
        self._not_yet_kept = {path for path in self._paths if path.exists() and path not in own}
        try:
            require_writable(new_data_file("found", game.name))
        except InputError as error:
            self._fail(None, error)

    def save(self, score: int, record: GameRecord, *, final: bool = False) -> None:
        """Bring the files up to date: pictures and failed ones only now and then, or at the end."""
        if score != self._own_score:
            self._save_own(score, record)
        is_due = final or self._drawings.is_due()
        for path in self._paths:
            held = self.written.get(path, self.spared.get(path))
            is_slow = path.suffix.lower() in pictures.ENDINGS or path in self.failures
            if self._beats(score, held) and (is_due or not is_slow):
                self._write(path, score, record)

    def _beats(self, score: int, held: int | None) -> bool:
        return held is None or self._game.merit_of(score) > self._game.merit_of(held)

    def _save_own(self, score: int, record: GameRecord) -> None:
        self._own_score = score
        try:
            path = new_data_file("found", f"{self._game.label}-{score}")
            game_files.write(path, record)
        except InputError as error:
            self._fail(None, error)
            return
        if self.own_file and self.own_file != path:
            with contextlib.suppress(OSError):
                self.own_file.unlink()
        self.own_file = path
        self.failures.pop(None, None)

    def _write(self, path: Path, score: int, record: GameRecord) -> None:
        try:
            with locked(path, "a search", _LOCK_PATIENCE):  # Another search may share the file.
                held = self._score_in(path)
                if held is not None and not self._beats(score, held):
                    self.written.pop(path, None)
                    self.spared[path] = held
                else:
                    if path in self._not_yet_kept:
                        keep_old(path)
                        self._not_yet_kept.remove(path)
                    game_files.write(path, record)
                    self.spared.pop(path, None)
                    self.written[path] = score
            self.failures.pop(path, None)
        except InputError as error:
            self._fail(path, error)

    def _score_in(self, path: Path) -> int | None:
        """Return the score of the game in a file, or None if that is missing or empty."""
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
