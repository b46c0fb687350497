"""What to search, and when to stop."""

import dataclasses
import logging
from dataclasses import dataclass

from spielbaum.games.position import Position
from spielbaum.games.protocols import NO_MOVE
from spielbaum.native import new_rng
from spielbaum.records.verdict import read_legal
from spielbaum.runs.checkpoint import Checkpoint
from spielbaum.runs.seat import NOTHING, Find
from spielbaum.searches.method import Method
from spielbaum.searches.team import NestedMethod

DEFAULT_SECONDS = 30.0
log = logging.getLogger("spielbaum")


@dataclass(frozen=True)
class Task:
    root: Position
    method: Method
    time: float | None = None
    target: int | None = None
    checkpoint: Checkpoint | None = None
    guide: Find = NOTHING
    """A finished game that the search starts from."""
    started_from: int | None = None
    """Its score as the user has given it, before it was finished."""
    earlier: Find = NOTHING
    """The best game in the checkpoint, which may be newer than its inner states."""

    def resumed(self) -> "Task":
        assert self.checkpoint is not None
        given = {self.started_from, self.checkpoint.started_from()}
        task = dataclasses.replace(
            self, started_from=max((each for each in given if each is not None), default=None)
        )
        if not self.checkpoint.best_game.exists():
            return task
        earlier = read_legal(self.checkpoint.best_game, self.root.game)[0]
        if not (earlier.over and self.root.leads_to(earlier)):
            return task
        log.warning("Carrying on from the checkpoint, whose best game scores %s.", earlier.score)
        return dataclasses.replace(task, earlier=Find.of(earlier, self.root))

    def guided_by(self, game: Position, seed: int) -> "Task":
        """This task, starting from a game through its root. An open game is finished at random."""
        rules, state, rng = self.root.game.rules, game.state(), new_rng(seed)
        line = list(Find.of(game, self.root).line)
        while len(line) < rules.max_length and (extra := rules.random_move(state, rng)) != NO_MOVE:
            line.append(extra)
            rules.play(state, extra)
        guide = Find(int(rules.score(state)), tuple(line))
        return dataclasses.replace(self, guide=guide, started_from=game.score)

    @property
    def seconds(self) -> float | None:
        bounded = self.method.ends or self.method.nodes or self.target is not None
        return self.method.time or self.time or (None if bounded else DEFAULT_SECONDS)

    @property
    def restarts(self) -> bool:
        return self.seconds is not None or not self.method.ends

    @property
    def for_a_team(self) -> NestedMethod | None:
        """The method, if several threads are to share one search and not to race."""
        method = self.method
        if not isinstance(method, NestedMethod) or method.level == 1:
            return None
        together = not self.restarts if method.together is None else method.together
        return method if together else None
