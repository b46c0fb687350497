"""From a game file to a saved game, and back."""

import contextlib
import dataclasses
import re
from collections.abc import Callable
from pathlib import Path

from spielbaum.api.plain import plain_verdict
from spielbaum.core.game import Game, Position
from spielbaum.formats import game_files, pictures
from spielbaum.formats.annotations import Annotations, Variation, replay
from spielbaum.formats.record import HUMAN, GameRecord
from spielbaum.formats.verdict import Verdict, verify_record
from spielbaum.support.errors import InputError
from spielbaum.support.files import as_bytes
from spielbaum.web import limits
from spielbaum.web.saved.game import SavedGame
from spielbaum.web.saved.move_tree import START, MoveTree
from spielbaum.web.saved.positions import turns_between
from spielbaum.web.saved.service import GameService

_PICTURES: dict[str, Callable[[GameRecord, Position], str | bytes]] = {
    ".svg": pictures.write_svg,
    ".png": pictures.write_png,
}
_LONGEST_STEM = 60  # Characters of up to four bytes, since a file's name has at most 255.


def import_game(service: GameService, content: bytes, game: Game | None) -> SavedGame:
    """Verify a file, and store its legal moves. A `game` that is given wins over the file's own."""
    try:
        record = game_files.parse(content, game, service.catalog.own_game)
    except InputError as error:
        raise InputError(f"Cannot read the file: {error}") from None
    service.catalog.fitting(record.game)
    lines = record.annotations.lines(record.moves)
    limits.require_moves(sum(len(line.moves) for line in lines) + len((record.start or "").split()))
    verdict = _likeliest_verdict(record)
    saved = service.new_game(verdict.position, _seats_in(service, record), record.notes)
    saved.verdict = plain_verdict(verdict.for_an_onlooker())
    saved.name = saved.notes.pop("name", "")[: limits.NAME]
    if saved.notes.get("players") == saved.seats:
        del saved.notes["players"]
    if record.annotations:
        with contextlib.suppress(InputError):  # The verdict names the fault.
            _annotate(saved.moves, record)
        saved.moves.require_few_comments()
        saved.cursor = saved.moves.main_end  # A variation may carry the file's main line on.
        service.update_standing(saved)
    saved.paused = saved.has_a_computer and not saved.standing.over  # Opening plays no move.
    service.store.add(saved)
    return service.store.get(saved.id)


def _likeliest_verdict(record: GameRecord) -> Verdict:
    """Verify a record. A Morpion file that names no variant is disjoint if it is finished so."""
    verdict = verify_record(record)
    if record.has_our_heading or not verdict.legal_as_disjoint:
        return verdict
    variant = record.game.settings()["variant"].replace("T", "D")
    disjoint = record.game.configured({"variant": variant}, typed=False)
    stricter = verify_record(dataclasses.replace(record, game=disjoint))
    return stricter if stricter.position.over else verdict


def _seats_in(service: GameService, record: GameRecord) -> list[str] | None:
    """Return the file's players, with a person for each name that is none of this server's.

    While the game has secrets, `best` takes such a seat, since a person would see its cards.
    """

    def seat(name: str) -> str:
        try:
            service.catalog.player(name, record.game)
        except InputError:
            return "best" if name != HUMAN and record.has_secrets else HUMAN
        return name

    names = record.notes.get("players", ())
    return list(map(seat, names)) if len(names) == len(record.game.sides) else None


def _annotate(moves: MoveTree, record: GameRecord) -> None:
    start = record.game.begin(record.start)
    lines = record.annotations.lines(record.moves)
    # Some games spell their start as moves, which are in the tree but not in the file's count.
    first = moves.line_from(START)[len(start.history)]
    nodes_by_line: list[dict[int, int]] = []
    for line, (before, after) in zip(lines, replay(start, lines), strict=True):
        fork = nodes_by_line[line.parent][line.after] if nodes_by_line else first
        path = [fork, *moves.add(fork, turns_between(before, after))]
        nodes = dict(enumerate(path, start=line.after))
        nodes_by_line.append(nodes)
        for number, comment in line.comments.items():
            moves[nodes.get(number, first)].comment = comment
        for number, judgement in line.review.items():
            moves[nodes[number]].review = judgement


def export_game(
    service: GameService, saved: SavedGame, node: int, ending: str
) -> tuple[str, bytes]:
    """Return the name and the content of a file, for someone who is looking at `node`."""
    holds_variations = ending in (".spiel", *_PICTURES)
    record = _record(service, saved, saved.moves.end_of(START if holds_variations else node))
    name = _fit_for_a_file(saved.name) or _fit_for_a_file(
        f"{record.game.label}-{len(record.moves)}"
    )
    if ending in _PICTURES:
        content = _PICTURES[ending](record, service.shown(saved, node))
    else:
        content = game_files.encode(Path(name + ending), record)
    return name + ending, as_bytes(content)


def _fit_for_a_file(name: str) -> str:
    """Return a name without the characters that some file system refuses."""
    return re.sub(r"[^\w ,.()'+-]+", "-", name[:_LONGEST_STEM]).strip(" .-")


def _record(service: GameService, saved: SavedGame, end: int) -> GameRecord:
    position = service.position(saved, end)
    notes: dict[str, object] = {"players": saved.seats} if position.game.traits.has_players else {}
    notes |= saved.notes_for(end) | ({"name": saved.name} if saved.name else {})
    record = GameRecord.of(position, notes)
    if saved.has_secrets:  # A note of how it has ended would leave it unsealed.
        notes.pop("ending", None)
    return dataclasses.replace(record, annotations=_annotations(saved.moves, end))


def _annotations(moves: MoveTree, end: int) -> Annotations:
    """Return the tree as a file holds it, with the line to `end` as its main line."""
    paths = [(0, 0, [START, *moves.path_to(end)])]
    lines = []
    for number, (parent, after, path) in enumerate(paths):  # It grows on the way.
        own = dict(enumerate(path, start=after))
        if number:
            del own[after]  # The fork belongs to the parent.
        comments = {at: moves[node].comment for at, node in own.items() if moves[node].comment}
        review = {at: judged for at, node in own.items() if (judged := moves[node].review)}
        texts = tuple(moves[node].move for node in path[1:])
        lines.append(Variation(parent, after, texts, comments, review))
        for at, node in own.items():
            for child in moves[node].children:
                if child != own.get(at + 1):
                    paths.append((number, at, [node, *moves.line_from(child)]))
    return Annotations(lines[0].comments, lines[0].review, tuple(lines[1:]))
