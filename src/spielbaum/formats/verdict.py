"""Replay a record by the plain rules."""

import dataclasses
from dataclasses import dataclass, field
from pathlib import Path

from spielbaum.core.game import Game, Position
from spielbaum.formats import game_files
from spielbaum.formats.annotations import replay
from spielbaum.formats.record import GameRecord
from spielbaum.games.morpion.game import MorpionGame
from spielbaum.support.errors import IllegalMoveError, InputError


@dataclass(frozen=True)
class Verdict:
    """Whether a file holds a legal game. The figures are for its moves up to the first fault."""

    valid: bool
    game: str
    score: int
    moves_left: int
    reason: str | None
    legal_as_disjoint: bool | None
    """This is set only for a Morpion file that does not say whether its lines may touch."""
    position: Position = field(repr=False)

    def for_an_onlooker(self) -> "Verdict":
        """Return it without anything that is hidden from a side."""
        if not self.position.has_secrets:
            return self
        view = self.position.seen_by(None)
        return dataclasses.replace(self, score=view.score, moves_left=0, position=view)


def verify_record(record: GameRecord) -> Verdict:
    position, reason = _replay(record)
    disjoint = None
    if record.variant_is_guessed and isinstance(record.game, MorpionGame) and not reason:
        stricter = dataclasses.replace(record.game, variant=f"{record.game.length}D")
        disjoint = not stricter.begin().follow(record.moves)[1]
    return Verdict(
        valid=not reason,
        game=str(record.game),
        score=position.score,
        moves_left=len(position.moves),
        reason=reason,
        legal_as_disjoint=disjoint,
        position=position,
    )


def read_legal(path: Path, game: Game | None = None) -> tuple[Position, GameRecord]:
    """Return the last position of a file's game, which must be legal, and its record."""
    record = game_files.read(path, game)
    position, reason = _replay(record)
    if reason:
        raise IllegalMoveError(f"{path} is not a legal game of {record.game}. {reason}")
    return position, dataclasses.replace(record, moves=position.history)


def other_game_in(path: Path, game: Game) -> Game | None:
    """Return the game that a file names, if that is not this one with these options."""
    record = game_files.read(path, None if game.is_built_in else type(game)())
    fits = game.includes(record.game) if isinstance(game, MorpionGame) else record.game == game
    return None if record.variant_is_guessed or fits else record.game


def _replay(record: GameRecord) -> tuple[Position, str | None]:
    """Return the last legal position, and the first fault if there is one."""
    try:
        start = record.game.begin(record.start)
    except InputError as error:
        raise InputError(f"The file's start position cannot be used. {error}") from None
    position, illegal = start.follow(record.moves)
    if illegal or record.fault:
        return position, str(illegal or record.fault)
    try:
        if record.annotations.variations:
            list(replay(start, record.annotations.lines(record.moves)))
    except InputError as error:
        return position, str(error)
    return position, None
