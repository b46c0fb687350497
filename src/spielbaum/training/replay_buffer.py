"""The latest rounds of self-play, kept in a folder beside the network, one file for each."""

import contextlib
import logging
from pathlib import Path

import numpy as np

from spielbaum.core.game import RULE_MEMBERS, Game
from spielbaum.nnue.observed_inputs import outputs_for
from spielbaum.support.binary_files import pack, unpacked
from spielbaum.support.digests import require_unchanged
from spielbaum.support.errors import InputError
from spielbaum.support.files import read_bytes, write_atomically
from spielbaum.support.folders import make_folder
from spielbaum.training.greedy_selfplay import LONGEST_PUZZLE
from spielbaum.training.selfplay import Games

VERSION = 3
_KIND = "self-play"
_TYPES = "<i4", "<i4", "<f4"  # They are those of the lengths, the moves and the targets.
_LARGEST_FILE = 2**30
log = logging.getLogger("spielbaum")


class ReplayBuffer:
    def __init__(self, folder: Path, game: Game, rounds: int) -> None:
        self.folder = make_folder(folder)
        self._game = game
        self._size = rounds
        self._outputs = outputs_for(game.traits)
        self._digests = game.digests(RULE_MEMBERS)
        self._rounds: dict[Path, Games] = {}
        files = self._files()
        self._number = int(files[-1].stem) if files else 0
        for path in files[-rounds:]:
            try:
                self._rounds[path], digests = self._read(path)
            except InputError as error:
                log.warning("%s Training goes on without it.", error)
                continue
            remedy = f"choose another store, or move {folder} away"
            require_unchanged(digests, self._digests, whose=game, store=path, remedy=remedy)

    def games(self) -> Games:
        return Games.joined(list(self._rounds.values()))

    def add(self, games: Games) -> None:
        self._number += 1
        path = self.folder / f"{self._number:06}.games"
        self._rounds[path] = games
        header = {
            "game": self._game.identity,
            "digests": self._digests,
            "games": len(games.lengths),
            "outputs": self._outputs,
        }
        parts = (part.astype(kind).tobytes() for part, kind in zip(games, _TYPES, strict=True))
        try:
            write_atomically(path, pack(_KIND, VERSION, header, parts))
        except InputError as error:
            log.warning("%s Training goes on.", error)
        for old in list(self._rounds)[: -self._size]:
            del self._rounds[old]
        for old in self._files()[: -self._size]:
            with contextlib.suppress(OSError):
                old.unlink()

    def _files(self) -> list[Path]:
        return sorted(self.folder.glob(f"{'[0-9]' * 6}.games"))

    def _read(self, path: Path) -> tuple[Games, object]:
        """Return a file's games, and the digests of the rules by which they were played."""
        content = read_bytes(path, _LARGEST_FILE)
        with unpacked(_KIND, VERSION, str(path), content) as (header, numbers):
            if header["game"] != self._game.identity:
                raise InputError(f"{path} holds games of {header['game']}.")
            lengths, rest = np.split(np.frombuffer(numbers, "<i4"), [header["games"]])
            moves, targets = np.split(rest, [lengths.sum()])
            if (
                header.get("outputs", 1) != self._outputs
                or len(targets) != self._outputs * lengths.sum()
            ):
                raise ValueError
            if lengths.min() < 1 or lengths.max() > LONGEST_PUZZLE:
                raise ValueError
            if not (np.abs(targets.view("<f4") - 0.5) <= 0.5).all():
                raise ValueError
            return Games(lengths, moves, targets.view("<f4")), header.get("digests")
