"""A game in the terminal. It is saved after every move."""

import contextlib
import random
import re
import textwrap
from collections.abc import Mapping
from pathlib import Path

from spielbaum import catalog
from spielbaum.analysis.hints import Adviser
from spielbaum.api.beginning_again import afresh, beginning_again
from spielbaum.cli.analysis import show_value
from spielbaum.cli.output import note
from spielbaum.core.game import Position
from spielbaum.core.view import View
from spielbaum.formats import game_files
from spielbaum.formats.record import HUMAN, GameRecord
from spielbaum.formats.verdict import read_legal
from spielbaum.parallel.threads import Interrupted, off_the_main_thread
from spielbaum.play.agents import Agent
from spielbaum.play.referee import Referee
from spielbaum.searches.player import Player
from spielbaum.support.errors import InputError, quote, unknown
from spielbaum.support.files import typed_path
from spielbaum.support.folders import new_data_file

_MOST_LISTED = 40
_CLEAR_SCREEN = "\x1b[2J\x1b[3J\x1b[H"  # With what has scrolled out of it.
_COMMANDS = {
    "moves": "list all legal moves",
    "undo": "take back your last move",
    "hint": "ask the computer",
    "save": "save FILE writes the game, as .spiel or as a picture",
    "help": "show this",
    "quit": "leave; the game is saved after every move",
}


def resumed(file: Path, game: str) -> tuple[Position, list[str]]:
    """Return a saved game and its players. `best` replaces one that would run or read a file."""
    named = catalog.game(game)
    has_options = ":" in game or not named.is_built_in
    position, record = read_legal(file, named if has_options else None)
    if position.game.name != named.name:
        raise InputError(f"{file} holds a game of {position.game.name}, not of {named.name}.")
    names = record.notes.get("players", [])
    if len(names) != position.game.traits.side_count or HUMAN not in names:
        return position, []
    for seat, name in enumerate(names):
        try:
            if name != HUMAN:
                catalog.player(name, position.game, typed=False)
        except InputError:
            note(f"This game was against {quote(name, 200)}. Unless --vs names it, `best` plays.")
            names[seat] = "best"
    return position, names


class TerminalGame:
    """A person's game on the sides that have none of the `opponents`."""

    def __init__(
        self,
        position: Position,
        opponents: Mapping[int, Player],
        seconds: float | None,
        seed: int,
        threads: int,
    ) -> None:
        self._opponents = opponents
        self._seconds = seconds
        self._seed = seed
        self._threads = threads
        self._set_up(position)
        self._dice = random.Random(f"{seed}/{len(position.history)}/dice")
        people = set(range(self._game.traits.side_count)) - set(opponents)
        self._viewer = min(people) if len(people) == 1 else None
        """The side whose secrets the screen may show."""
        self._file = new_data_file("games", self._game.label)
        self._has_learnt = position.over
        self._is_unsaved = False

    def _set_up(self, position: Position) -> None:
        self._position = position
        self._game = position.game
        self._agents: dict[int, Agent] = {}
        for count, (side, opponent) in enumerate(self._opponents.items()):
            engine = opponent.learning().engine(self._game, self._seed + count, self._threads)
            self._agents[side] = Agent(engine, opponent.limits(self._seconds), str(opponent))
        self._adviser = Adviser(self._game, self._seed, self._threads)

    def _renew(self) -> None:
        """Go on with new rules and engines, if a state has needed more room."""
        if self._game.is_outdated:
            self.close()
            self._set_up(afresh(self._position))

    def run(self) -> None:
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401 (gives `input` its line editing)
        print(f"{self._game}. Type a move, or {', '.join(_COMMANDS)}.")
        try:
            self._carry_on(self._position)
            while (typed := input("> ").strip()).lower() not in ("quit", "exit"):
                try:
                    self._obey(typed)
                except InputError as error:
                    print(error)
        except EOFError:
            print()
        finally:
            self._say_where_it_is()

    def _say_where_it_is(self) -> None:
        if self._is_unsaved:
            self._keep(self._position)
        if self._is_unsaved:
            moves = self._position.seen_by(self._viewer).history
            print("The game could not be saved. Its moves are:", *moves)
        elif self._file.exists():
            print(f"Saved {self._file}. Go on with --resume.")

    def close(self) -> None:
        for agent in self._agents.values():
            agent.engine.close()

    def _obey(self, typed: str) -> None:
        command, _, rest = typed.partition(" ")
        match command.lower():
            case "" | "help" | "?":
                print("\n".join(f"  {name:<7}{about}" for name, about in _COMMANDS.items()))
            case "moves":
                self._list_moves(len(self._position.moves))
            case "undo":
                self._undo()
            case "hint":
                self._hint()
            case "save":
                self._save_as(typed_path(rest.strip().strip("\"'")) if rest else self._file)
            case _:
                self._carry_on(self._read(typed))

    @beginning_again
    def _read(self, typed: str) -> Position:
        self._renew()
        position = self._position
        if isinstance(view := position.seen_by(self._viewer), View):
            return position.play_legal(view.read_move(typed))
        try:
            for move in self._game.read_moves(self._game.complete_move(position, typed)):
                if not self._is_ours(position) and not position.over:
                    raise InputError("That is more than your turn. Type one move.")
                position = position.play(move)
        except InputError:
            if re.fullmatch(r"[A-Za-z]{3,}( \S+)?", typed):
                raise unknown("move or command", typed.split()[0], _COMMANDS) from None
            raise
        return position

    def _is_ours(self, position: Position) -> bool:
        return position.to_move not in self._agents and not position.awaits_chance

    def _carry_on(self, position: Position) -> None:
        """Go to a position, let the opponent reply, and show where that leads."""
        self._keep(position)
        referee = self._let_others_move()
        self._hand_over()
        self._show()
        if self._position.over and not self._has_learnt:
            self._has_learnt = True
            referee.let_agents_learn()

    @beginning_again
    def _let_others_move(self) -> Referee:
        self._renew()
        referee = Referee(self._position, self._agents, dice=self._dice)
        while referee.can_move:
            before = referee.position
            off_the_main_thread(referee.move)
            self._tell(before, referee.position)
            self._keep(referee.position)
        return referee

    def _tell(self, before: Position, after: Position) -> None:
        """Print the moves that chance or an opponent has made, as far as they may be seen."""
        is_shared = self._game.traits.side_count - len(self._agents) > 1
        moves = after.seen_by(None if is_shared else self._viewer).history[len(before.history) :]
        print(f"{self._game.side_name(before.to_move)}:", *map(self._game.show_move, moves))

    def _hand_over(self) -> None:
        """Clear the screen and wait, if it is another person's turn in a game with secrets."""
        position = self._position
        if position.has_secrets and position.to_move != self._viewer:
            self._viewer = None
            print(_CLEAR_SCREEN, end="")
            input(f"Hand over to {self._game.sides[position.to_move]}, and then press Enter. ")
            self._viewer = position.to_move
            print("So far:", *position.seen_by(self._viewer).history)

    def _show(self) -> None:
        position = self._position.seen_by(self._viewer)
        summary = ": ".join(filter(None, [position.summary(), self._game.prompt(position)]))
        print(f"\n{position}\n\n{summary[0].upper()}{summary[1:]}.")
        if not position.has_secrets and (remark := self._game.remark(position)):
            print(remark)
        if not position.over:
            self._list_moves(_MOST_LISTED)

    def _keep(self, position: Position) -> None:
        self._position = position
        if position.history or self._file.exists():
            try:
                game_files.write(self._file, self._record())
                self._is_unsaved = False
            except InputError as error:
                self._is_unsaved = True
                note(f"{error} Use `save FILE`.")

    def _record(self) -> GameRecord:
        sides = range(self._game.traits.side_count)
        names = [self._agents[side].name if side in self._agents else HUMAN for side in sides]
        notes = {"players": names} if self._game.traits.has_players else {}
        return GameRecord.of(self._position, notes)

    def _list_moves(self, most: int) -> None:
        moves = [self._game.show_move(move) for move in self._position.moves]
        more = [f"… (`moves` lists all {len(moves)})"] if len(moves) > most else []
        print(
            textwrap.fill(" ".join(["Moves:", *moves[:most], *more]), 100, break_on_hyphens=False)
        )

    def _undo(self) -> None:
        if self._game.traits.has_hidden_information:
            raise InputError("In a game with hidden information, no move can be taken back.")
        for count in reversed(range(len(self._position.history))):
            earlier = self._position.rewound(count)
            if self._is_ours(earlier):
                self._carry_on(earlier)
                return
        raise InputError("There is no move of yours to take back.")

    @beginning_again
    def _hint(self) -> None:
        self._renew()
        self._position.require_running()
        try:
            hint = off_the_main_thread(
                lambda stop: self._adviser.advise(self._position, self._seconds, stop)
            )
        except Interrupted as interruption:
            hint = interruption.result
        reaches = hint.details.get("score")
        why = f"on the way to {reaches}" if reaches is not None else show_value(hint)
        print(f"Hint: {self._game.show_move(hint.move)} ({why})")

    def _save_as(self, path: Path) -> None:
        if not path.name:
            raise InputError("Name a file, such as `save mine.spiel`.")
        path = path if path.suffix else Path(f"{path}.spiel")
        if path != self._file and path.exists() and input(f"Replace {path}? [y/N] ").lower() != "y":
            return
        game_files.save(path, self._record())
        print(f"Saved {path}")
