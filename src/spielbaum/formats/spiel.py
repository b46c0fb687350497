"""`.spiel`: our own readable JSON for a game of any kind.

Version 1 lacks the keys for comments, reviews and variations, and is otherwise the same.
Version 3 adds a review's `luck` and `stake`, and `sealed`, which holds the whole document of a
running game with hidden information. A game that can have none of these is written as version 2.
"""

import dataclasses
import json
import math
import sys
from typing import Any

from spielbaum import catalog
from spielbaum.core.game import Game
from spielbaum.formats.annotations import Annotations, Judgement, Variation
from spielbaum.formats.record import (
    LONGEST_POSITION,
    LONGEST_ROW,
    GameRecord,
    clean_notes,
    field_of,
    moves_of,
    parse_json,
    require_few_moves,
)
from spielbaum.support.errors import InputError, quote
from spielbaum.support.files import as_bytes
from spielbaum.support.sealing import seal, unseal

FORMAT = "spiel"
VERSION = 3
_ANNOTATION_KEYS = [field.name for field in dataclasses.fields(Annotations)]


def recognises(document: dict[str, Any]) -> bool:
    return document.get("format") == FORMAT or ("game" in document and "variant" not in document)


def read(document: dict[str, Any], game: Game | None) -> GameRecord:
    version = field_of(document, "version", int)
    if not 1 <= version <= VERSION:
        raise InputError(f"it is .spiel version {version}, and this release reads 1 to {VERSION}.")
    if version > 2 and "sealed" in document:
        document = parse_json(unseal(field_of(document, "sealed", str)))
    name = field_of(document, "game", str)
    settings = {key: str(value) for key, value in field_of(document, "options", dict).items()}
    if game is None:
        game = catalog.stored_game(name, settings)
    elif game.name != name:
        raise InputError(f"it holds a game of {quote(name)}, not of {game.name}.")
    elif not game.is_built_in and game == type(game)():  # Named only so that it may be run.
        game = game.configured(settings, typed=False)
    start = None if document.get("start") is None else field_of(document, "start", str)
    if len(start or "") > LONGEST_POSITION:
        raise InputError(f"its start has more than {LONGEST_POSITION:,} characters.")
    moves = _read_moves(game, moves_of(document))
    record = GameRecord(game, moves, start, clean_notes(document))
    given = {key: document[key] for key in _ANNOTATION_KEYS if document.get(key) is not None}
    if version == 1 or not given:
        return record
    return dataclasses.replace(record, annotations=_read_annotations(given, game, moves))


def _read_moves(game: Game, texts: list[Any], after: int = 0) -> tuple[str, ...]:
    moves: list[str] = []
    for number, text in enumerate(texts, start=after + 1):
        try:
            if type(text) not in (str, int):
                raise InputError("it must be text.")
            if len(str(text)) > LONGEST_ROW:
                raise InputError(f"it has more than {LONGEST_ROW:,} characters.")
            moves += game.read_moves(str(text))
        except InputError as error:
            raise InputError(f"move {number}: {error}") from None
        require_few_moves(len(moves))
    return tuple(moves)


def _read_annotations(given: dict[str, Any], game: Game, moves: tuple[str, ...]) -> Annotations:
    lines = _validated(given).lines(moves)
    count = 0
    for number, line in enumerate(lines):
        try:
            if number:
                _require_branch(line, number, lines)
            lines[number] = _read_line(game, line)
        except InputError as error:
            raise InputError(f"variation {number}: {error}") if number else error from None
        count += len(lines[number].moves)
        require_few_moves(count)
    return Annotations(lines[0].comments, lines[0].review, tuple(lines[1:]))


def _validated(given: dict[str, Any]) -> Annotations:
    from pydantic import TypeAdapter, ValidationError  # It is slow to load, and seldom needed.

    try:
        return TypeAdapter(Annotations).validate_json(
            as_bytes(json.dumps(given, ensure_ascii=False))
        )
    except ValidationError as error:
        first = error.errors()[0]
        place = quote(".".join(map(str, first["loc"])))
        raise InputError(f"{place} is wrong: {first['msg']}.") from None


def _require_branch(line: Variation, number: int, lines: list[Variation]) -> None:
    if not 0 <= line.parent < number:
        raise InputError("its parent must be 0, or the number of an earlier variation.")
    parent = lines[line.parent]
    if not parent.after <= line.after <= parent.after + len(parent.moves):
        raise InputError(f"its parent has no move {line.after} for it to come after.")


def _read_line(game: Game, line: Variation) -> Variation:
    moves = _read_moves(game, list(line.moves), line.after)
    numbers = range(line.after + 1, line.after + len(moves) + 1)
    for number in (line.comments.keys() - {0}) | line.review.keys():
        if number not in numbers:
            raise InputError(f"a comment or review is about move {number}, which the line lacks.")
    review = {number: _read_judgement(game, each, number) for number, each in line.review.items()}
    return dataclasses.replace(line, moves=moves, review=review)


def _read_judgement(game: Game, judgement: Judgement, number: int) -> Judgement:
    best = _read_moves(game, [judgement.best], number - 1)
    values = judgement.value, judgement.best_value, judgement.next_value
    largest = 1 if game.traits.is_zero_sum else sys.float_info.max
    if len(best) != 1 or not all(abs(value or 0) <= largest for value in values):
        raise InputError(f"the review of move {number} needs a best move, and values from -1 to 1.")
    luck = judgement.luck or [0] * len(game.sides)
    stake = 1 if judgement.stake is None else judgement.stake
    if len(luck) != len(game.sides) or not all(map(math.isfinite, [*luck, stake])) or stake <= 0:
        raise InputError(f"the review of move {number} has a wrong luck or stake.")
    return dataclasses.replace(judgement, best=best[0])


def write(record: GameRecord, indent: int | None = 2) -> str:
    traits = record.game.traits
    head = {
        "format": FORMAT,
        "version": VERSION if traits.has_players and not traits.is_combinatorial else 2,
        "game": record.game.name,
        "options": record.game.settings(),
    }
    document = {
        **head,
        "start": record.start,
        **record.notes,
        "moves": record.moves,
        **dataclasses.asdict(record.annotations, dict_factory=_without_defaults),
    }
    if record.has_secrets:
        document = head | {"sealed": seal(json.dumps(document, ensure_ascii=False))}
    return json.dumps(document, indent=indent, ensure_ascii=False) + "\n"


def _without_defaults(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    required = "value", "best_value", "moves"
    return {key: item for key, item in fields if key in required or item not in (None, "", {}, ())}
