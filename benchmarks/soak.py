"""Kill commands, let them collide and damage their files. No game that was saved may be lost.

Each round takes one activity and one mishap, by a seeded draw. An activity keeps its files from
round to round, so later rounds also test what earlier ones have left behind.
"""

import argparse
import contextlib
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from subprocess import DEVNULL, PIPE

import httpx

import spielbaum as sb

MISHAPS = "kill", "collision", "damage"


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


@contextlib.contextmanager
def until_killed(*arguments: object) -> Iterator[subprocess.Popen[str]]:
    command = [sys.executable, "-m", "spielbaum", *map(str, arguments)]
    with subprocess.Popen(command, stdout=PIPE, stderr=DEVNULL, text=True) as process:
        try:
            yield process
            assert process.poll() is None, f"{arguments} has ended by itself"
        finally:
            process.kill()


def expect_refusal(call: Callable[[], object]) -> None:
    refusal = "none"
    try:
        call()
    except sb.InputError as error:
        refusal = str(error)
    assert "is in use by" in refusal, refusal


class Activity(ABC):
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng

    def suffer(self, mishap: str) -> None:
        """Run one round with this mishap. Every round ends in a kill, at a random moment."""
        with self.running():
            if mishap == "collision":
                self.collide()
            time.sleep(self.rng.uniform(0, 0.3))
            self.note_what_is_saved()
        self.check()
        if mishap == "damage":
            self.damage()
            self.check()

    def spoil(self, file: Path) -> None:
        content = file.read_bytes()
        file.write_bytes(content[: self.rng.randrange(len(content) - 10)] + b"\0junk")

    @abstractmethod
    def running(self) -> contextlib.AbstractContextManager[object]:
        """Run the activity's command, and enter the block once it has saved something new."""

    @abstractmethod
    def note_what_is_saved(self) -> None: ...

    @abstractmethod
    def collide(self) -> None: ...

    @abstractmethod
    def damage(self) -> None: ...

    @abstractmethod
    def check(self) -> None:
        """Check that all that was noted is still there, and that the work can go on."""


class Search(Activity):
    score = 0

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        Path("best.psol").unlink(missing_ok=True)
        files = "--checkpoint", "search", "--out", "best.psol"
        with until_killed("search", "morpion", "--method", "nrpa", "--time", "1h", *files):
            wait_until(Path("best.psol").exists)
            yield

    def note_what_is_saved(self) -> None:
        if Path("search/best.spiel").exists():
            self.score = sb.load("search/best.spiel").score

    def resume(self) -> int:
        return sb.search("morpion", "nrpa", time="1ms", checkpoint="search").best

    def collide(self) -> None:
        expect_refusal(self.resume)

    def damage(self) -> None:
        files = (file for file in Path("search").rglob("*.*") if ".damaged" not in file.name)
        self.spoil(self.rng.choice(sorted(file for file in files if file.name[0] != ".")))

    def check(self) -> None:
        assert self.resume() >= self.score
        assert sb.verify("best.psol").valid


class Match(Activity):
    def __init__(self, rng: random.Random) -> None:
        super().__init__(rng)
        self.saved: dict[Path, sb.Position] = {}
        self.folder = Path("match")

    def arguments(self) -> tuple[object, ...]:
        self.folder = Path(tempfile.mkdtemp(prefix="match-", dir="."))
        return "match", "meta", "random", "random", "--games", 10**6, "--out", self.folder

    def files(self) -> list[Path]:
        return sorted(self.folder.rglob("*.spiel"))

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        arguments = self.arguments()
        before = set(self.files())  # Also those that were written just before the last kill.
        with until_killed(*arguments):
            wait_until(lambda: set(self.files()) - before)
            yield

    def note_what_is_saved(self) -> None:
        self.saved |= {file: sb.load(file) for file in self.files() if file not in self.saved}

    def collide(self) -> None:
        expect_refusal(lambda: sb.match("meta", "random", "random", out=self.folder))

    def damage(self) -> None:
        file = self.rng.choice(self.files())
        self.spoil(file)
        self.saved.pop(file, None)

    def check(self) -> None:
        here = [file for file in self.saved if file.is_relative_to(self.folder)]
        assert all(sb.load(file) == self.saved[file] for file in here)
        assert all(file.exists() for file in self.saved)


class Tournament(Match):
    """One tournament, which goes on after each kill."""

    PLAYERS = "random", "random:nodes=1", "random:nodes=2"

    def arguments(self) -> tuple[object, ...]:
        self.folder = Path("tournament")
        return "tournament", "meta", *self.PLAYERS, "--games", 10_000, "--checkpoint", self.folder

    def files(self) -> list[Path]:
        return [file for file in super().files() if ".damaged" not in file.name]

    def note_what_is_saved(self) -> None:
        for file in set(self.files()) - self.saved.keys():
            with contextlib.suppress(sb.InputError):  # The damaged one may await its replay.
                self.saved[file] = sb.load(file)

    def collide(self) -> None:
        same = {"games": 10_000, "checkpoint": self.folder}
        expect_refusal(lambda: sb.tournament("meta", self.PLAYERS, **same))


class Training(Activity):
    games = 0

    def stored(self) -> int:
        with contextlib.suppress(sqlite3.OperationalError):
            if Path("boxes.sqlite").exists():
                with contextlib.closing(sqlite3.connect("boxes.sqlite", timeout=60)) as store:
                    return store.execute("SELECT count(*) FROM games").fetchone()[0]
        return 0

    def train(self, store: str = "boxes.sqlite") -> int:
        return sb.train("tictactoe", "matchbox", vs="random", games=3, store=store).facts["games"]

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        before = self.stored()
        with until_killed(
            *["train", "tictactoe", "matchbox", "--vs", "random", "--store", "boxes.sqlite"]
        ):
            wait_until(lambda: self.stored() > before)
            yield

    def note_what_is_saved(self) -> None:
        self.games = self.stored()

    def collide(self) -> None:
        before = self.stored()
        assert self.train() >= before + 3

    def damage(self) -> None:
        """Check that a damaged store is refused and left as it is, since it has no spare copy."""
        copy = Path("copy.sqlite")
        damaged = Path("boxes.sqlite").read_bytes()[:-5000]
        copy.write_bytes(damaged)
        with contextlib.suppress(sb.InputError):
            self.train(copy.name)
        assert copy.read_bytes() == damaged

    def check(self) -> None:
        assert self.train() >= self.games + 3


class Server(Activity):
    def __init__(self, rng: random.Random) -> None:
        super().__init__(rng)
        self.lengths: dict[str, int] = {}

    @contextlib.contextmanager
    def serving(self) -> Iterator[httpx.Client]:
        with until_killed("serve", "--no-browser", "--port", 0) as server:
            url = server.stdout.readline().split()[-1]
            with httpx.Client(base_url=f"{url}api/v1", timeout=60, trust_env=False) as api:
                yield api

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        with self.serving() as self.api:
            yield

    def play(self, api: httpx.Client) -> None:
        view = api.post("/games", json={"game": "meta"}).raise_for_status().json()
        for _ in range(self.rng.randint(1, 8)):
            move = {"revision": view["revision"], "move": self.rng.choice(list(view["legal"]))}
            view = api.post(f"/games/{view['id']}/moves", json=move).raise_for_status().json()
        self.lengths[view["id"]] = view["length"]

    def note_what_is_saved(self) -> None:
        self.play(self.api)
        self.play(self.api)

    def collide(self) -> None:
        with self.serving() as second:
            self.play(second)

    def damage(self) -> None:
        victim = self.rng.choice(sorted(self.lengths))
        del self.lengths[victim]
        with contextlib.closing(sqlite3.connect("data/games.sqlite")) as games, games:
            games.execute("UPDATE games SET document = substr(document, 9) WHERE id = ?", [victim])

    def check(self) -> None:
        with self.serving() as api:
            api.get("/games").raise_for_status()
            assert {id_: api.get(f"/games/{id_}").json()["length"] for id_ in self.lengths} == (
                self.lengths
            )


ACTIVITIES = Search, Match, Tournament, Training, Server


def soak(rounds: int, seed: int) -> Counter[str]:
    """Let the activities take turns in the current folder, with `data` as the data folder."""
    rng = random.Random(seed)
    done = Counter[str]()
    activities = [kind(rng) for kind in ACTIVITIES]
    for number in range(rounds):
        activity = activities[number % len(activities)]
        mishap = rng.choice(MISHAPS)
        activity.suffer(mishap)
        done[f"{type(activity).__name__.lower()}: {mishap}"] += 1
    return done


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["SPIELBAUM_DATA"] = str(Path("data").absolute())
        for what, count in sorted(soak(given.rounds, given.seed).items()):
            print(f"{count:4}  {what}")
    print(f"No saved game was lost in {given.rounds} rounds.")
