"""Text formats with a row for each move, as people type them: comments, titles and odd dashes."""

import re
from typing import NamedTuple

from spielbaum.records.record import TEXT_NOTES, GameRecord, Notes
from spielbaum.support.errors import InputError, quote

LONGEST_ROW = 1000
_TIDY = str.maketrans(dict.fromkeys("−–—‐‑", "-") | dict.fromkeys("\"'“”‘’\ufeff\x1a\u200b", " "))
_NOTE = re.compile(rf"({'|'.join(TEXT_NOTES)}): ?(.*)", re.IGNORECASE)
_OUR_HEADING = re.compile(r"Morpion Solitaire \d[TD], \d+ moves")


class Row(NamedTuple):
    number: int
    text: str

    def error(self, cause: str) -> InputError:
        return InputError(f"row {self.number}, {quote(self.text)}: {cause}")


def split_rows(text: str) -> tuple[list[Row], Notes]:
    """The rows that hold data, and the notes in the comments above them."""
    rows: list[Row] = []
    comments: list[str] = []
    for number, whole in enumerate(re.split(r"\r\n|\r|\n", text), start=1):
        data, _, comment = whole.partition("#")
        data = data.translate(_TIDY).strip()
        if len(data) > LONGEST_ROW:
            raise Row(number, data).error(f"a row has at most {LONGEST_ROW:,} characters.")
        if data.strip(",; \t") and (rows or not _is_title(data)):
            rows.append(Row(number, data))
        elif comment.strip() and not rows:
            comments.append(comment.strip())
    return rows, _notes_in(comments)


def _is_title(text: str) -> bool:
    """Mostly words, or a rule. A first row of numbers with a typo in it must not pass as one."""
    words = re.findall(r"\w+", text)
    numbers = sum(word.isdigit() for word in words)
    return (
        2 * numbers <= len(words) and not re.match(r"\(\s*\S+\s*,\s*\S+\s*\)", text)
    ) or not numbers


def _notes_in(comments: list[str]) -> Notes:
    notes: dict[str, list[str]] = {}
    for comment in comments:
        if match := _NOTE.fullmatch(comment):
            notes.setdefault(match[1].lower(), []).append(match[2])
        elif not _OUR_HEADING.fullmatch(comment):
            notes.setdefault("description", []).append(comment)
    return {key: "\n".join(parts) for key, parts in notes.items()}


def join_rows(record: GameRecord, variant: str, rows: list[str]) -> str:
    """A file of these rows, under comments that carry the record's notes."""
    comments = [f"Morpion Solitaire {variant}, {len(record.moves)} moves"] + [
        f"{key}: {part}" for key in TEXT_NOTES for part in record.notes.get(key, "").splitlines()
    ]
    return "".join(f"# {comment}\n" for comment in comments) + "".join(f"{row}\n" for row in rows)
