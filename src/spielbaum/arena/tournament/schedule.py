"""Who plays whom: a round robin, or a gauntlet of the first player against each of the others."""

import dataclasses
import itertools
import logging
from collections.abc import Callable
from pathlib import Path

from spielbaum.arena.match import Match, MatchSettings, WorkDone, play_pairs
from spielbaum.arena.tournament import checkpoint
from spielbaum.arena.tournament.results import Anchor, TournamentResult, sum_up
from spielbaum.parallel.executor import Executor
from spielbaum.parallel.threads import Interrupted
from spielbaum.play.match_worker import MatchWorker
from spielbaum.support.folders import make_folder
from spielbaum.support.units import counted

log = logging.getLogger("spielbaum")


def pairings(players: int, gauntlet: bool) -> list[tuple[int, int]]:
    """Return the indices of every two players that meet."""
    return [(a, b) for a, b in itertools.combinations(range(players), 2) if a == 0 or not gauntlet]


class Tournament:
    """A match for each pairing of the players in `settings`, all from the same openings."""

    def __init__(
        self, settings: MatchSettings, gauntlet: bool, anchor: Anchor | None, folder: Path
    ) -> None:
        self._settings = settings
        self._gauntlet = gauntlet
        self._anchor = anchor
        self._folder = folder
        self._matches: dict[tuple[int, int], Match] = {}

    def run(self, executor: Executor, report: Callable[[WorkDone], None]) -> TournamentResult:
        """Play the games that the folder lacks. Ctrl-C raises `Interrupted` with the result."""
        each_game = self._settings.each_game
        for player in each_game.players:
            executor.warm_up(MatchWorker, each_game._replace(players=(player,)))
        with checkpoint.opened(self._folder, self._settings, self._gauntlet):
            for a, b in pairings(len(each_game.players), self._gauntlet):
                self._matches[a, b] = self._restored_match(a, b)
            if done := self._progress().done:
                log.warning("Resuming after %s.", counted(done, "game"))
            else:
                log.warning("If this is cut short, --checkpoint %s resumes it.", self._folder)
            tasks = itertools.chain.from_iterable(map(Match.tasks, self._matches.values()))
            interrupted = play_pairs(executor, tasks, lambda: report(self._progress()))
        names = list(map(str, each_game.players))
        result = sum_up(names, self._matches, self._anchor, self._folder)
        if interrupted:
            raise Interrupted(result) if result.matches else KeyboardInterrupt
        return result

    def _restored_match(self, a: int, b: int) -> Match:
        each_game = self._settings.each_game
        folder = make_folder(checkpoint.pairing_folder(self._folder, a, b))
        two = each_game._replace(players=(each_game.players[a], each_game.players[b]))
        match = Match(dataclasses.replace(self._settings, each_game=two, folder=folder))
        match.restore(checkpoint.saved_games(folder, two.game, self._settings.games))
        return match

    def _progress(self) -> WorkDone:
        done = sum(match.finished_games for match in self._matches.values())
        return WorkDone(done, len(self._matches) * self._settings.games)
