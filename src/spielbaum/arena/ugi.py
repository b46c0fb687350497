"""Our side of the Universal Game Interface, for any two-player game."""

import contextlib
import gc
import itertools
import threading
from collections.abc import Callable, Iterable
from typing import NamedTuple

from spielbaum.core.game import Game, Position
from spielbaum.formats.notations import Reading, read_moves, read_setup, write_moves
from spielbaum.formats.openings import split_ugi_position
from spielbaum.native import StopFlag
from spielbaum.play.time_control import MOVE_OVERHEAD, TimeManager
from spielbaum.searches.player import Analysis, Engine, Limits, Player
from spielbaum.support.errors import InputError, SpielbaumError, quote
from spielbaum.support.machine import most_threads, require_memory
from spielbaum.support.options import Number, require
from spielbaum.support.version import VERSION

_GO_FIELDS = "p1time", "p2time", "p1inc", "p2inc", "movetime", "depth", "nodes", "movestogo"
_UCI_NAMES = {"wtime": "p1time", "btime": "p2time", "winc": "p1inc", "binc": "p2inc"}
_RESULTS = {0: "p1win", 1: "p2win", None: "draw"}
_TWO_WORDS = "codingame"  # A runner takes one word for the move, so we never answer in it.
_NEED_THE_PLAYER = "isready", "uginewgame", "go"
_HURRY = 0.1  # With fewer seconds, a line for each depth would take much of the time.
_LAST_WORD = 10.0  # Seconds that a search may go on once the input has ended.
_MOST_OVERHEAD = 5000  # Milliseconds.


def _allowed_by(words: list[str], position: Position, manager: TimeManager) -> Limits:
    """Return the limits in the words after `go`."""
    given: dict[str, int] = {
        name: max(require(name, value, Number(-(10**12), 10**12)), 1)
        for name, value in itertools.pairwise(_UCI_NAMES.get(word, word) for word in words)
        if name in _GO_FIELDS
    }
    limits = Limits(given.get("movetime", 0) / 1000 or None, given.get("nodes"), given.get("depth"))
    side = position.to_move
    if not (clock := given.get(f"p{side + 1}time")):
        return limits
    increment = given.get(f"p{side + 1}inc", 0)
    allotted = manager.allot(position, clock / 1000, increment / 1000, given.get("movestogo"))
    return limits.within(allotted)


class _Setup(NamedTuple):
    """A `position` command, and what it has led to."""

    text: str | None
    moves: list[str]
    reading: Reading


class UgiServer:
    """A player that obeys UGI's commands. Without a `notation` it answers in the one it is told."""

    def __init__(
        self,
        game: Game,
        player: Player,
        seed: int,
        threads: int,
        say: Callable[[str], None],
        notation: str | None = None,
    ) -> None:
        if notation == _TWO_WORDS:
            raise InputError(
                f"A move in UGI is one word, and the notation {notation} has two. "
                "Choose another, or --protocol codingame."
            )
        self._game = game
        self._player = player
        self._threads = threads
        self._wanted = player, threads  # The options ask for these, from the next `isready` on.
        self._seeds = itertools.count(seed)
        self._say = say
        self._saying = threading.Lock()
        self._notation = notation
        self._has_given_notice = False
        self._position: Position | None = game.begin()
        self._last = _Setup(None, [], Reading(game.begin()))
        self._result_of_refusal = "none"
        self._overhead = MOVE_OVERHEAD
        self._reset_clocks()
        self._compiled: Engine | None = None
        self._search: threading.Thread | None = None
        self._cancel = StopFlag()
        self._may_answer = threading.Event()  # `go infinite` must not be answered before `stop`.

    def serve(self, lines: Iterable[str], seconds: float | None) -> None:
        """Obey commands until `quit` or the last line. `seconds` is for a `go` with no limit."""
        self._seconds = seconds
        try:
            for command, *words in filter(None, map(str.split, lines)):
                if command == "quit":
                    return
                try:
                    self._obey(command, words)
                except InputError as error:
                    if self._compiled is None and command in _NEED_THE_PLAYER:
                        raise
                    self._complain(error)
            self._finish_search(_LAST_WORD)
        finally:
            self._stop()

    def _obey(self, command: str, words: list[str]) -> None:
        if command in ("position", "go", "uginewgame", "setoption"):
            self._finish_search()
        match command:
            case "ugi":
                self._identify()
            case "isready":
                self._engine()
                self._send("readyok")
            case "uginewgame":
                self._engine().new_game(next(self._seeds))
                self._position = self._game.begin()
                self._reset_clocks()
            case "setoption":
                self._set_option(words)
            case "position":
                self._set_position(words)
            case "go":
                self._go(words)
            case "stop":
                self._stop()
            case "query":
                self._respond(" ".join(words))
            case _:
                raise InputError(f"Unknown command {quote(command)}.")

    def _identify(self) -> None:
        self._send(f"id name Spielbaum {VERSION} {self._player}")
        self._send("id author the Spielbaum developers")
        threads = f"default {self._threads} min 1 max {most_threads()}"
        self._send(f"option name Threads type spin {threads}")
        if size := getattr(self._player, "memory", 0) >> 20:
            self._send(f"option name Hash type spin default {size} min 1 max 32768")
        overhead = f"default {1000 * MOVE_OVERHEAD:.0f} min 0 max {_MOST_OVERHEAD}"
        self._send(f"option name MoveOverhead type spin {overhead}")
        self._send("ugiok")

    def _engine(self) -> Engine:
        """Return the engine. New options take effect here, as UGI allows no costly work sooner."""
        if self._wanted != (self._player, self._threads):
            try:
                self._build(*self._wanted)
            except InputError as error:
                self._wanted = self._player, self._threads
                self._complain(error)
        return self._compiled or self._build(*self._wanted)

    def _build(self, player: Player, threads: int) -> Engine:
        self._compiled = player.engine(self._game, next(self._seeds), threads)
        self._player = player
        self._threads = threads
        gc.freeze()  # As `short_pauses` does, for the rest of the process.
        return self._compiled

    def _set_option(self, words: list[str]) -> None:
        player, threads = self._wanted
        match [word.lower() for word in words]:
            case ["name", "threads", "value", count]:
                self._wanted = player, require("Threads", count, Number(1, most_threads()))
            case ["name", "hash", "value", size] if "memory" in player.declared():
                resized = player.configured({"memory": f"{size}MB"})
                require_memory(getattr(resized, "memory", 0))
                self._wanted = resized, threads
            case ["name", *name, "value", lag] if "".join(name) == "moveoverhead":
                self._overhead = require("MoveOverhead", lag, Number(0, _MOST_OVERHEAD)) / 1000
                self._reset_clocks()
            case _:
                raise InputError(f"Unknown option {quote(' '.join(words))}.")

    def _reset_clocks(self) -> None:
        self._managers = TimeManager(self._overhead), TimeManager(self._overhead)
        self._moves_at_last_go = -1

    def _set_position(self, words: list[str]) -> None:
        self._position = None  # Better no answer than one about the wrong position.
        self._result_of_refusal = "none"
        text, moves = split_ugi_position(words)
        try:
            self._last = _Setup(text, moves, self._replay(text, moves))
        except InputError:
            with contextlib.suppress(InputError):
                before = self._replay(text, moves[:-1]).position
                winner = before.winner if before.over else 1 - before.to_move
                self._result_of_refusal = _RESULTS[winner]  # An illegal last move loses.
            raise
        self._position, _, notice = self._last.reading
        if notice and not self._has_given_notice:
            self._has_given_notice = True
            self._send(f"info string {notice}")

    def _replay(self, text: str | None, moves: list[str]) -> Reading:
        """Read a position. One that continues the last, as in a game, is not replayed whole."""
        last = self._last
        known = len(last.moves)
        if known and (text, moves[:known]) == (last.text, last.moves) and not last.reading.notation:
            return read_moves(last.reading.position, " ".join(moves[known:]), self._notation)
        return read_setup(self._game, text, " ".join(moves), self._notation)

    def _spell(self, position: Position, moves: Iterable[str]) -> str:
        notation = self._notation or self._last.reading.notation
        return " ".join(write_moves(position, moves, None if notation == _TWO_WORDS else notation))

    def _current(self) -> Position:
        if self._position is None:
            raise InputError("There is no position, since the last one was refused.")
        return self._position

    def _respond(self, what: str) -> None:
        """Respond to a query, even to an unknown one, since whoever asks is waiting."""
        answers = self._answers()
        if what not in answers:
            self._complain(InputError(f"Unknown query {quote(what)}."))
        self._send(f"response {str(answers.get(what)).lower()}")

    def _answers(self) -> dict[str, object]:
        """Return the answer to each query."""
        position = self._position
        if position is None:
            # cutegames checks no move, and takes all but `true` for false. It would play on for
            # ever after an illegal move, unless we claim the turn and then the end of the game.
            return {"p1turn": True, "gameover": True, "result": self._result_of_refusal}
        result = _RESULTS[position.winner] if position.over else "none"
        return {"p1turn": position.to_move == 0, "gameover": position.over, "result": result}

    def _go(self, words: list[str]) -> None:
        self._cancel = StopFlag()
        self._may_answer = threading.Event()
        if "infinite" not in words:
            self._may_answer.set()
        self._search = threading.Thread(target=self._think, args=(self._engine(), words))
        self._search.start()

    def _think(self, engine: Engine, words: list[str]) -> None:
        best = "none"
        try:
            position = self._current()
            limits = self._limits(words, position)
            report = None if limits.seconds and limits.seconds < _HURRY else self._inform
            analysis = engine.think(position, limits, self._cancel, report=report)
            self._managers[position.to_move].spend(analysis.seconds, engine.time_limit(limits))
            self._inform(analysis)
            best = self._spell(position, [analysis.best])
        except SpielbaumError as error:
            self._complain(error)
        self._may_answer.wait()
        self._send(f"bestmove {best}")

    def _limits(self, words: list[str], position: Position) -> Limits:
        """Return the tighter of what `go` allows and what the player was given."""
        if "infinite" in words:
            return Limits()
        if len(position.history) <= self._moves_at_last_go:  # So it is not the same game going on.
            self._reset_clocks()
        self._moves_at_last_go = len(position.history)
        allowed = _allowed_by(words, position, self._managers[position.to_move])
        if allowed == Limits():
            return self._player.limits(self._seconds)
        return allowed.within(self._player.own_limits())

    def _inform(self, analysis: Analysis) -> None:
        effort = f"nodes {analysis.nodes} nps {analysis.nodes / max(analysis.seconds, 1e-6):.0f}"
        figures = (
            f"score cp {1000 * analysis.value:.0f} time {1000 * analysis.seconds:.0f} {effort}"
        )
        line = self._spell(analysis.position, analysis.line[:12])
        self._send(f"info depth {analysis.depth} {figures} pv {line}")

    def _finish_search(self, patience: float | None = None) -> None:
        if not self._may_answer.is_set():
            self._stop()
        if self._search:
            self._search.join(patience)

    def _stop(self) -> None:
        self._cancel.set()
        self._may_answer.set()
        if self._search:
            self._search.join()

    def _complain(self, error: SpielbaumError) -> None:
        self._send(f"info string error: {' '.join(str(error).split())}")

    def _send(self, line: str) -> None:
        with self._saying:
            self._say(line)
