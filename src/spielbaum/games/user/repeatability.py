"""Refuse a game that is not the same at every call of `start`, and in every process.

Its proofs would be about a random deal, and its saved games would not replay. The verdict always
rests on a difference that was seen. The source is only searched to decide whether another process
is worth starting, and to name the line.
"""

import ast
import contextlib
import hashlib
import linecache
import os
import pickle
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.protocol import MEMBERS
from spielbaum.games.user.chance import ADVICE
from spielbaum.games.user.class_options import default_of
from spielbaum.games.user.examiner import Examiner
from spielbaum.games.user.loading import Program
from spielbaum.games.user.lowering.rules import rules_of
from spielbaum.native import clone, mistake_at
from spielbaum.support.errors import OutgrownError
from spielbaum.support.folders import cache_folder

_TRIES = 20  # A toss of a coin comes out the same so often once in a million.
_PATIENCE = 0.3  # Seconds after which a slow game has had enough tries.
_GAMES = 3
_MOVES = 100
_DIFFERS = 3  # The other process's exit code.
_LONGEST_WAIT = 120.0
_CLOCK = r"time|now\b|today|perf_counter|monotonic"
_CHANCE = r"(?i)rand(?!om_(below|fraction|move))|rng|shuffle|choice|sample|seed|secrets|uuid|getpid"
_ACCIDENT = r"^(hash|id|set|frozenset)$|empty"
_SEEDED = r"(seed|rng|Random|RandomState)\((\d+|self\.\w+)\)"
_PROBLEM = (
    "`start` and the rules must be the same every time, yet they differ from one {} to the next"
)
_ADVICE = {
    _CLOCK: "Do not read the clock",
    _CHANCE: f"Draw from `random.Random(self.seed)`, with an option `seed: int = 1`. {ADVICE}",
    _ACCIDENT: "Do not rely on `hash`, `id`, the order of a set or what `np.empty` holds",
}


class _Suspect(NamedTuple):
    """A line that may give another value in another run. The likeliest sorts first."""

    is_doubtful: bool
    distance: int
    """This is 0 within `start`, 1 in what `start` mentions, and 2 elsewhere."""
    file: str
    line: int
    kind: str


@dataclass(frozen=True)
class Recipe:
    """All that it takes to make a game's rules afresh."""

    definition: Any
    arguments: dict[str, Any]
    unset: list[str]
    """The options that have their default, which the file might draw at random."""
    files: list[str]

    def rules(self) -> Examiner:
        """Return new rules, whose properties are worked out anew."""
        name = self.definition.__name__
        return Examiner(rules_of(self.definition, self.arguments, self.files), name)

    def behaviour(self, examiner: Examiner) -> str:
        """Return a digest of the defaults, the start and a few short games."""
        defaults = [default_of(self.definition, name) for name in self.unset]
        seen = [np.asarray(each).tolist() for each in defaults], list(_short_games(examiner))
        return hashlib.sha256(repr(seen).encode()).hexdigest()


def require_repeatable(examiner: Examiner, recipe: Recipe, program: Program | None) -> None:
    """Raise a `GameError`, at the likeliest line, if the game differs between calls or runs."""
    suspects = sorted(each for file in recipe.files for each in _suspects_in(file, program))
    first = examiner.rules.start().tobytes()
    if any(examiner.rules.start().tobytes() != first for _ in _tries(_PATIENCE / 10)):
        problem = _PROBLEM.format("call")
        suspects = [each for each in suspects if each.distance < 2 or not each.is_doubtful]
    elif suspects and _differs_between_runs(recipe.behaviour(examiner), recipe, program, suspects):
        problem = _PROBLEM.format("run")
    else:
        return
    if not suspects:
        raise examiner.mistake("start", "must return the same state at every call")
    raise mistake_at(suspects[0].file, suspects[0].line, f"{problem}. {_ADVICE[suspects[0].kind]}.")


def _tries(seconds: float) -> Iterator[None]:
    end = time.thread_time() + seconds
    for _ in range(_TRIES):
        yield
        if time.thread_time() > end:
            return


def _short_games(examiner: Examiner) -> Iterator[object]:
    start = examiner.rules.start()
    yield start.tobytes()
    chance = random.Random(0)
    for _ in range(_GAMES):
        state = clone(start)
        with contextlib.suppress(OutgrownError):
            for _ in range(_MOVES):
                yield (legal := examiner.legal_moves(state))
                if not (legal and examiner.has_rivals):
                    yield examiner.outcome(state)
                if not legal:
                    break
                examiner.rules.play(state, chance.choice(legal))


def _differs_between_runs(
    expected: str, recipe: Recipe, program: Program | None, suspects: list[_Suspect]
) -> bool:
    if program is None:  # A class from a notebook exists only in this process.
        return any(recipe.behaviour(recipe.rules()) != expected for _ in _tries(_PATIENCE))
    # A file that has passed is remembered together with its behaviour, so that it starts quickly.
    digest = hashlib.sha256(repr((expected, *program.sources.values())).encode()).hexdigest()
    passed = cache_folder() / "repeatable" / digest[:32]
    if passed.exists():
        return False
    if any(each.kind == _CLOCK for each in suspects):
        time.sleep(1)  # A seed may be the clock's whole seconds.
    order = program.file, program.sources, recipe.arguments, recipe.unset, expected
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        code = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=pickle.dumps(order),
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONHASHSEED": "random"},
            capture_output=True,
            timeout=_LONGEST_WAIT,
        ).returncode
        if code:
            return code == _DIFFERS
        passed.parent.mkdir(parents=True, exist_ok=True)
        passed.touch()
    return False


def _compare_in_this_process() -> int:
    """Load a file several times, and make its rules twice each time."""
    file, sources, arguments, unset, expected = pickle.load(sys.stdin.buffer)
    for _ in _tries(_PATIENCE):
        definition = Program(file, sources).classes_with("moves", "play")[0]
        recipe = Recipe(definition, arguments, unset, list(sources))
        if any(recipe.behaviour(recipe.rules()) != expected for _ in range(2)):
            return _DIFFERS
    return 0


def _suspects_in(file: str, program: Program | None) -> Iterator[_Suspect]:
    try:
        tree = ast.parse(program.sources[file] if program else "".join(linecache.getlines(file)))
    except SyntaxError:  # A notebook's cell may hold magic commands.
        return
    starts = (each for each in ast.walk(tree) if getattr(each, "name", None) == "start")
    used_by_start = {name for start in starts for name in _names_in(start)} - {"np", "sb", "self"}
    for part in _parts_of(tree):
        name = getattr(part, "name", None)
        is_plain_function = isinstance(part, ast.FunctionDef) and not part.decorator_list
        if is_plain_function and name in MEMBERS and name != "start":
            continue
        is_used = not used_by_start.isdisjoint({name} if name else _names_in(part))
        distance = 0 if name == "start" else 1 if is_used else 2
        for node in ast.walk(part):
            kind = _kind_of(node)
            # Sets and `np.empty` are common in the helpers of `moves`, and do no harm there.
            if kind and not (kind == _ACCIDENT and is_plain_function and distance == 2):
                is_doubtful = kind == _ACCIDENT or bool(re.search(_SEEDED, ast.unparse(node)))
                yield _Suspect(is_doubtful, distance, file, getattr(node, "lineno", 1), kind)


def _parts_of(scope: ast.Module | ast.ClassDef) -> Iterator[ast.stmt]:
    for statement in scope.body:
        yield from _parts_of(statement) if isinstance(statement, ast.ClassDef) else [statement]


def _names_in(part: ast.AST) -> set[str]:
    nodes = (each for each in ast.walk(part) if isinstance(each, ast.Name | ast.Attribute))
    return {each.id if isinstance(each, ast.Name) else each.attr for each in nodes}


def _kind_of(node: ast.AST) -> str | None:
    if isinstance(node, ast.Set | ast.SetComp):
        return _ACCIDENT
    called = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
    return next((kind for kind in _ADVICE if re.search(kind, called)), None)


if __name__ == "__main__":
    sys.exit(_compare_in_this_process())
