"""Other programs as players: `ugi:COMMAND`, `ugi/NOTATION:COMMAND` and `codingame:COMMAND`."""

import dataclasses
import functools
import logging
import os
import shlex
import shutil
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from spielbaum import catalog
from spielbaum.arena import codingame
from spielbaum.arena.process import Process
from spielbaum.core.game import Game, Position
from spielbaum.core.traits import TWO_SIDES_AND_DICE
from spielbaum.formats import notations
from spielbaum.formats.notations import OUR_NAME
from spielbaum.native import StopFlag
from spielbaum.play.referee import EngineError
from spielbaum.searches.player import Analysis, Engine, Player, SearchRequest, choice_of
from spielbaum.support.digests import Digests, file_digest
from spielbaum.support.errors import InputError, quote
from spielbaum.support.syntax import source_digest

# An engine counts as hung after so many seconds.
GREETING_ALLOWANCE = 15.0
START_ALLOWANCE = 60.0  # It may have to compile or to load a network.
MOVE_ALLOWANCE = 3.0  # Beyond twice its thinking time, or beyond its clock.
log = logging.getLogger("spielbaum")


class _Reply(NamedTuple):
    move: str
    """The move in our spelling, or else whatever the engine has said."""
    seconds: float


class _Client(Engine):
    """An engine that asks another program for its moves, and ends that after any fault."""

    _patience = 0.0  # Seconds that the engine gets to end by itself.

    def __init__(self, command: tuple[str, ...]) -> None:
        self._command = command
        self._process: Process | None = None

    def answer(self, request: SearchRequest) -> Analysis:
        try:
            move, seconds = self.ask(request)
            if move not in request.position.moves:
                raise EngineError(f"played the illegal move {quote(move)}")
        except EngineError:
            self.close()
            raise
        return dataclasses.replace(choice_of(request, move), seconds=seconds)

    @abstractmethod
    def ask(self, request: SearchRequest) -> _Reply:
        """Get the program's move, and start the program first if need be."""

    def close(self) -> None:
        if self._process:
            self._process.close(self._patience)
        self._process = None


class _UgiClient(_Client):
    """A client for UGI. If it is told no notation, it tries ours, and then the engine's own."""

    _patience = 0.3

    def __init__(self, command: tuple[str, ...], notation: str | None) -> None:
        super().__init__(command)
        self._notation = notation
        self._is_ready = False

    def new_game(self, seed: int) -> None:
        self._is_ready = False

    def answer(self, request: SearchRequest) -> Analysis:
        position = request.position
        try:
            answer = super().answer(request)
        except EngineError:
            if self._notation or not self._find_its_notation(position.game, request.cancel):
                raise
            return super().answer(request)
        if position.history:  # So it has understood us.
            self._notation = self._notation or OUR_NAME
        return answer

    def ask(self, request: SearchRequest) -> _Reply:
        position = request.position
        process = self._ready_process(request.cancel)
        go, allowance = self._go(request)
        setup = self._position_command(position)
        began = time.perf_counter()
        process.send(setup, go)
        reply = process.expect("bestmove", allowance, request.cancel)
        return _Reply(self._read(position, reply), time.perf_counter() - began)

    def _position_command(self, position: Position) -> str:
        start = position.game.begin(position.origin)
        words = ["position", "startpos"]
        if position.origin:
            words[1:] = "fen", notations.write_position(start, self._notation)
        if position.history:
            words += "moves", *notations.write_moves(start, position.history, self._notation)
        return " ".join(words)

    def _go(self, request: SearchRequest) -> tuple[str, float]:
        """Return the `go` command, and the seconds that we wait for its answer."""
        clocks = request.clocks
        if clocks is None:
            seconds = request.limits.seconds or 1
            return f"go movetime {max(round(1000 * seconds), 1)}", 2 * seconds + MOVE_ALLOWANCE
        first, second = (max(int(1000 * seconds), 1) for seconds in clocks.remaining)
        gain = round(1000 * clocks.increment)
        go = f"go p1time {first} p2time {second} p1inc {gain} p2inc {gain}"
        return go, round(clocks.remaining[request.position.to_move] + MOVE_ALLOWANCE, 1)

    def _read(self, position: Position, reply: str) -> str:
        """Return the engine's move in our spelling, or else a text that is no legal move."""
        text = " ".join(reply.split()[: 2 if self._notation == "codingame" else 1])
        try:
            after = notations.read_moves(position, text, self._notation or OUR_NAME).position
            (move,) = after.history[len(position.history) :]
        except ValueError:
            return reply if reply not in position.moves else f"{reply}, not in its notation"
        if not self._notation and notations.read_moves(position, text).notice:
            _warn_once(
                f"{self._command[0]} spells its moves as bttt does, but they are read as ours. "
                "If it means bttt's, give --notation bttt, or write ugi/bttt:COMMAND."
            )
        return move

    def _find_its_notation(self, game: Game, cancel: StopFlag) -> bool:
        """Ask for a move from the empty board. Return whether that comes in another notation."""
        self._notation = OUR_NAME
        if cancel or not notations.has_other_notations(game):
            return False
        try:
            process = self._ready_process(cancel)
            process.send("position startpos", "go movetime 10")
            found = notations.notation_of_reply(
                process.expect("bestmove", MOVE_ALLOWANCE, cancel).split()
            )
        except EngineError:
            self.close()
            return False
        self._notation = found or OUR_NAME
        self._is_ready = False
        if found:
            _warn_once(f"{self._command[0]} is spoken to in its own notation, {found}.")
        return found is not None

    def _ready_process(self, cancel: StopFlag) -> Process:
        if self._process is None:
            self._process = Process(self._command)
            self._is_ready = False
            self._process.send("ugi")
            self._process.expect("ugiok", GREETING_ALLOWANCE, cancel)
            self._process.send("isready")  # An engine may ignore all else until then.
            self._process.expect("readyok", START_ALLOWANCE, cancel)
        if not self._is_ready:
            self._process.send("uginewgame", "isready")
            self._process.expect("readyok", START_ALLOWANCE, cancel)
            self._is_ready = True
        return self._process

    def close(self) -> None:
        if self._process:
            self._process.send("quit")
        super().close()


@functools.cache
def _warn_once(message: str) -> None:
    log.warning("%s", message)


class _CodinGameClient(_Client):
    """A client for CodinGame's protocol, which needs a new process for each game."""

    _known: tuple[str, ...] = ()  # The moves that the bot has seen.

    def new_game(self, seed: int) -> None:
        self.close()

    def ask(self, request: SearchRequest) -> _Reply:
        position = request.position
        allowance = MOVE_ALLOWANCE
        if self._process is None or len(position.history) < 2:
            if position.origin or len(position.history) > 1:
                raise InputError(codingame.NO_SET_UP)
            self.close()
            allowance = START_ALLOWANCE
            self._process = Process(self._command, {codingame.START_TIME: str(allowance)})
        elif position.history[:-1] != self._known:
            raise InputError("CodinGame's protocol cannot take a move back.")
        legal = {codingame.spell(move): text for move, text in position.numbered_moves().items()}
        last = codingame.spell(position.numbers[-1]) if position.numbers else codingame.NO_MOVE
        self._process.send(last, str(len(legal)), *legal)
        reply = self._process.expect("", allowance, request.cancel)
        move = legal.get(" ".join(reply.split()[:2]), reply)
        self._known = (*position.history, move)
        return _Reply(move, request.seconds)


@dataclass(frozen=True)
class ExternalPlayer(Player, ABC):
    """Another program, with the command that starts it."""

    command: tuple[str, ...] = ()
    notation: str | None = None

    def __str__(self) -> str:
        return f"{'/'.join(filter(None, [self.name, self.notation]))}:{shlex.join(self.command)}"

    def digests(self, game: Game) -> Digests:
        """Return the digests of the files that its command names, except Python itself and logs."""
        program, *arguments = self.command
        files = {each: each.rpartition("=")[2] for each in arguments if not each.endswith(".log")}
        if not Path(program).name.startswith("python"):
            files[program] = shutil.which(program) or program
        return {
            word: source_digest(Path(file)) if file.endswith(".py") else file_digest(Path(file))
            for word, file in files.items()
            if os.path.isfile(file)  # noqa: PTH113 (it never raises)
        }


class UgiPlayer(ExternalPlayer):
    name = "ugi"
    needs = TWO_SIDES_AND_DICE

    def engine(self, game: Game, seed: int, threads: int = 1) -> Engine:
        return _UgiClient(self.command, self.notation)


class CodinGameBot(ExternalPlayer):
    name = "codingame"
    only_for = "meta"

    def engine(self, game: Game, seed: int, threads: int = 1) -> Engine:
        return _CodinGameClient(self.command)


def any_player(spec: catalog.Spec, game: Game, notation: str | None = None) -> Player:
    """Return one of our players or an outside engine. `notation` is for one that names none."""
    if not isinstance(spec, str):
        return catalog.player(spec, game)
    head, _, line = spec.partition(":")
    name, _, own_notation = head.strip().lower().partition("/")
    kind = {"ugi": UgiPlayer, "codingame": CodinGameBot}.get(name)
    if kind is None or (own_notation and (kind is not UgiPlayer or head.endswith(".py"))):
        return catalog.player(spec, game)
    catalog.require_players(game)
    notation = notations.require_notation(game, own_notation or notation)
    try:
        command = _words(line)
    except ValueError as error:
        raise InputError(f"Cannot read the command {quote(line)}: {error}.") from None
    if not command or not shutil.which(command[0]):
        raise InputError(f"{name}: needs a command, and {quote(line, 200)} names no program.")
    engine = kind(command=command, notation=notation if kind is UgiPlayer else None)
    catalog.require_fit(engine, game)
    return engine


def _words(line: str) -> tuple[str, ...]:
    """Split a command as a shell would. On Windows a backslash escapes nothing."""
    return tuple(shlex.split(line.replace("\\", "\\\\") if os.sep == "\\" else line))
