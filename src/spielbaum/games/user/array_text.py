"""Read a table of numbers from text, as people type it or as spreadsheets save it."""

import re

from spielbaum.support.errors import InputError, quote

# What spreadsheets write for a failed formula, in any language: #N/A, #NV, #DIV/0!, #¡VALOR!, ###.
_FAILED = re.compile(r'#(?:[¡¿]?[^\W\d_][\w/]*[!?]|\w/\w|N[VB]|IN[DF]|GETTING_DATA)(?![^\s,;"])')
_TOO_WIDE = re.compile(r'#{3,}(?="?\s*[,;\t]\s*"?[-+]?[\d#])')
_WORD = re.compile(r'[^\s,;"]+')


def rows_in(text: str, columns: int | None = None) -> dict[int, list[float]]:
    """Return each row's numbers by its line's number.

    Spaces, tabs, commas or semicolons separate the numbers, and # begins a comment. A separator
    at a line's end may be what is left of a column, so it passes only after `columns` numbers.
    """
    lines = {
        number: _without_comment(line, number).replace("\N{MINUS SIGN}", "-")
        for number, line in enumerate(text.splitlines(), start=1)
    }
    lines = {number: line for number, line in lines.items() if _WORD.search(line)}
    if not lines:
        raise InputError("it holds no numbers.")
    # If the rows have different numbers of tabs, those only align the columns.
    has_tab_cells = len({line.count("\t") for line in lines.values()}) == 1
    rows = {number: _row(line, number, has_tab_cells, columns) for number, line in lines.items()}
    first = min(rows)
    for number, row in rows.items():
        if len(row) != len(rows[first]):
            raise InputError(
                f"its rows differ in length: line {first} has {len(rows[first])} numbers, "
                f"and line {number} has {len(row)}."
            )
    return rows


def _without_comment(line: str, number: int) -> str:
    data, mark, comment = line.partition("#")
    failed = _FAILED.match(mark + comment) or _TOO_WIDE.match(mark + comment)
    if failed and failed[0] == failed[0].upper():
        raise InputError(
            f"line {number} has {quote(failed[0])} in the place of a number. "
            "If that is a comment, put a space after the #."
        )
    return data.rstrip() if mark else data


def _row(line: str, number: int, has_tab_cells: bool, columns: int | None) -> list[float]:
    if re.search(r"\d,\d", line) and re.search(r'\d"?\s*;|\d"?\s+"?[-\d]|"[-+]?\d+,\d+"', line):
        raise InputError(f"in line {number} a comma may be a decimal point. Write 1.5 for 1,5.")
    row = [_number(word, number) for word in _WORD.findall(line)]
    is_tabbed = has_tab_cells and not re.search("[,;]", line)
    cells = re.split("\t" if is_tabbed else "[,;]", line)
    for column, cell in enumerate(cells[:columns] if len(row) == columns else cells, start=1):
        if not _WORD.search(cell):
            advice = "Fill it, or remove the column."
            raise InputError(f"line {number} has an empty cell in column {column}. {advice}")
    return row


def _number(word: str, line: int) -> float:
    try:
        return int(word) if word.lstrip("+-").isdecimal() else float(word)
    except ValueError:
        raise InputError(f"{quote(word)} in line {line} is not a number.") from None
