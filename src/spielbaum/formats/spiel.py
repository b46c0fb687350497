"""`.spiel`: our own readable JSON for a game of any kind.

Version 1 lacks the keys for comments, reviews and variations, and is otherwise the same.
"""

import dataclasses
import json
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
    require_few_moves,
)
from spielbaum.support.errors import InputError, quote
from spielbaum.support.files import as_bytes

FORMAT = "spiel"
VERSION = 2
_ANNOTATION_KEYS = [field.name for field in dataclasses.fields(Annotations)]


def recognises(document: dict[str, Any]) -> bool:
    return document.get("format") == FORMAT or ("game" in document and "variant" not in document)


def read(document: dict[str, Any], game: Game | None) -> GameRecord:
    version = field_of(document, "version", int)
    if not 1 <= version <= VERSION:
        raise InputError(f"it is .spiel version {version}, and this release reads 1 to {VERSION}.")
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
    if len(best) != 1 or not all(-1 <= (value or 0) <= 1 for value in values):
        raise InputError(f"the review of move {number} needs a best move, and values from -1 to 1.")
    return dataclasses.replace(judgement, best=best[0])


def write(record: GameRecord, indent: int | None = 2) -> str:
    document = {
        "format": FORMAT,
        "version": VERSION,
        "game": record.game.name,
        "options": record.game.settings(),
        "start": record.start,
        **record.notes,
        "moves": record.moves,
        **dataclasses.asdict(record.annotations, dict_factory=_without_defaults),
    }
    return json.dumps(document, indent=indent, ensure_ascii=False) + "\n"


def _without_defaults(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    required = "value", "best_value", "moves"
    return {key: item for key, item in fields if key in required or item not in (None, "", {}, ())}
