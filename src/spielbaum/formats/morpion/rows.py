"""Text formats with a row for each move, as people type them: comments, titles and odd dashes."""

import re
from typing import NamedTuple

from spielbaum.formats.record import (
    LONGEST_ROW,
    MOST_MOVES,
    SHARED_NOTES,
    GameRecord,
    Notes,
    clean_notes,
    require_few_moves,
)
from spielbaum.games.morpion.game import MorpionGame
from spielbaum.support.errors import InputError, quote

_MOST_ROWS = 2 * MOST_MOVES + 1000  # Each move may have a blank row after it.
_MOST_TITLES = 100
_TIDY = str.maketrans(dict.fromkeys("−–—‐‑", "-") | dict.fromkeys("\"'“”‘’\ufeff\x1a\u200b", " "))
_NOTE = re.compile(rf"({'|'.join(SHARED_NOTES)}):\s?(.*)", re.IGNORECASE)
# What a comment cannot hold or would lose: control characters, line ends and space at its end.
_UNSAFE = re.compile(r"[\0-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]|\s\Z|\\(?=u\{)")
# `#` starts a comment, but not in a cell that a spreadsheet could not work out.
_FAILED_CELL = r"#(?:VALUE!|REF!|NUM!|NULL!|DIV/0!|NAME\?|N/A\b)"
_COMMENT = re.compile(rf"(?!{_FAILED_CELL})#")
_HEADER_REACH = 3  # Rows above the data. A rule or an empty row may come between.
_OUR_HEADING = re.compile(r"Morpion\sSolitaire\s([3-6][TD]),\s\d+\smoves")


class Row(NamedTuple):
    number: int
    text: str

    def error(self, cause: str) -> InputError:
        return InputError(f"row {self.number}, {quote(self.text)}: {cause}")


def split_rows(text: str) -> tuple[list[Row], Notes]:
    """Return the rows that hold data, and the notes in the comments above them."""
    rows: list[Row] = []
    comments: list[str] = []
    titles = 0
    wholes = text.replace("\r\n", "\n").replace("\r", "\n").split("\n", _MOST_ROWS)
    if len(wholes) > _MOST_ROWS:
        raise InputError(f"it has more than the limit of {_MOST_ROWS:,} rows.")
    for number, whole in enumerate(wholes, start=1):
        data, comment, *_ = *_COMMENT.split(whole, maxsplit=1), ""
        if len(data) > LONGEST_ROW:
            raise Row(number, data).error(f"a row has at most {LONGEST_ROW:,} characters.")
        data = data.translate(_TIDY).strip()
        if data.strip(",; \t"):
            if rows or titles == _MOST_TITLES or not _is_title(data):
                rows.append(Row(number, data))
                continue
            titles += 1
        if comment.strip() and not rows:
            comments.append(comment.strip())
    require_few_moves(len(rows))
    return rows, _notes_in(comments)


def columns_named(names: list[str], rows: list[Row], text: str) -> list[Row]:
    """Keep only these cells of each row, in this order, if a header in `text` names them."""
    above = re.split(r"\r\n?|\n", text, maxsplit=rows[0].number)[: rows[0].number - 1]
    for whole in reversed(above[-_HEADER_REACH:]):
        header = whole[:LONGEST_ROW].translate(_TIDY).lower().lstrip("# ")
        separator = next((each for each in ";,\t|" if each in header.strip()), None)
        cells = [cell.strip() for cell in header.split(separator)]
        if all(cells.count(name) == 1 for name in names) and list(filter(None, cells)) != names:
            places = [cells.index(name) for name in names]
            return [_only_cells(row, separator, places) for row in rows]
    return rows


def _only_cells(row: Row, separator: str | None, places: list[int]) -> Row:
    cells = row.text.split(separator)
    if len(cells) <= max(places):  # So what named them was a sentence, and no header.
        return row
    return row._replace(text=" ".join(cells[place] for place in places))


def game_in_heading(text: str) -> MorpionGame | None:
    """Return the game that our own heading names, if the file has one."""
    heading = _OUR_HEADING.search(text, 0, LONGEST_ROW)
    return MorpionGame(heading[1]) if heading else None


def _is_title(text: str) -> bool:
    """Tell whether a row is mostly words, or a rule. A move with a typo must not pass as one."""
    words = re.findall(r"\w+", text)
    numbers = sum(word.isdigit() for word in words)
    begins_with_a_point = re.match(r"\(\s*+[^\s,]++\s*+,\s*+[^\s)]++\s*+\)", text)
    return not numbers or (2 * numbers <= len(words) and not begins_with_a_point)


def _notes_in(comments: list[str]) -> Notes:
    notes: dict[str, list[str]] = {}
    for comment in comments:
        if match := _NOTE.fullmatch(comment):
            notes.setdefault(match[1].lower(), []).append(_unescaped(match[2]))
        elif not _OUR_HEADING.fullmatch(comment):
            notes.setdefault("description", []).append(comment)
    return clean_notes({key: "\n".join(parts) for key, parts in notes.items()})


def _escaped(text: str) -> str:
    """Escape what a comment cannot hold. Other backslashes stay, since people write paths."""
    return _UNSAFE.sub(lambda found: f"\\u{{{ord(found[0]):x}}}", text)


def _unescaped(text: str) -> str:
    return re.sub(r"\\u\{([0-9a-f]{1,4})\}", lambda found: chr(int(found[1], 16)), text)


def join_rows(record: GameRecord, variant: str, rows: list[str]) -> str:
    """Return a file of these rows, under comments that carry the record's notes."""
    comments = [f"Morpion Solitaire {variant}, {len(record.moves)} moves"] + [
        f"{key}: {_escaped(part)}"
        for key in SHARED_NOTES
        if record.notes.get(key)
        for part in str(record.notes[key]).split("\n")
    ]
    return "".join(f"# {comment}\n" for comment in comments) + "".join(f"{row}\n" for row in rows)
