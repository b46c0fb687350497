"""Make a small random program of the grammar's pieces."""

import itertools
import random
import re
import textwrap

from tests.native.differential import grammar

_PLACEHOLDER = re.compile(r"<([a-z_]+)>|\$([a-z]+)")
_LONGEST = 700  # Characters. Short programs compile quickly, and their faults are easy to read.
_WORDS = {"dtype", "relation", "ring", "bitwise", "operator", "slice", "key", "key_of_int"}


def _choices(text):
    return [" ".join(each.split()).replace("\\n", "\n") for each in text.split("¦")]


EXPRESSIONS = {kind: _choices(text) for kind, text in grammar.EXPRESSIONS.items()}
SIMPLEST = {
    kind: [each for each in choices if not re.search(r"<[a-z_]+>", each)]
    for kind, choices in EXPRESSIONS.items()
}
SIMPLEST |= {"test": ["n > 2", "m"], "sized": ["$list"], "key_value": ["n"]}
SIMPLEST |= {"items": ["$list", "$set", "range(n)"], "mixed": ["$mixed", "[0, 0.5]"]}
STATEMENTS, IN_LOOPS, COMPOUNDS, INNER_FUNCTIONS = map(
    _choices, (grammar.STATEMENTS, grammar.IN_LOOPS, grammar.COMPOUNDS, grammar.INNER_FUNCTIONS)
)
FIRST_VALUES = {
    "int": ["n", "m", "n * 1000003 + m", "2**62 - n"],
    "float": ["n / 4", "-0.1 * m"],
    "scalar": ["WEIGHTS[n % 5]", "np.int64(m)"],
    "number": ["0", "-math.inf"],
    "maybe": ["None", "n"],
    "flag": ["n > 3"],
    "list": ["[n, 4, m, -1]", "list(range(n, 12))"],
    "mixed": ["[0, 0, 0]", "[True, n, 2.5]"],
    "rows": ["[[n, 1], [2, m]]", "[[0] * 2] * 2"],
    "pair": ["(n, 1)"],
    "tuple": ["()", "(1, n, m)"],
    "set": ["{n, 8, m + 16}", "set(range(0, 9 * n, 4))"],
    "dict": ["{1: n, 0: m, n: 3}", "defaultdict(int)"],
    "lines": ["set(LINES)", '{("h", n % 3), ("v", 1)}'],
    "queue": ["deque([n, m])", "deque([n, m], 3)"],
    "node": ["Node(n)"],
    "generator": ["counting(log, n)"],
    "text": ['"abc"[n % 3 :]'],
    "array": ["state.cells", "np.arange(n, n + 5).astype(<dtype>)"],
    "grid": ["state.board", "GRID.astype(<dtype>)"],
}


def program(seed):
    """Return the source of a function `run(n, m, state)`, which returns all its variables."""
    writers = (_Writer(random.Random(f"{seed} {attempt}")) for attempt in itertools.count())
    sources = (writer.function() for writer in writers)
    return next(each for each in sources if len(each) <= _LONGEST)


class _Writer:
    def __init__(self, chance):
        self._chance = chance
        self._variables = {}

    def function(self):
        body = self._block(
            self._chance.randint(1, 3), depth=self._chance.choice([1, 1, 2]), is_in_loop=False
        )
        if self._chance.random() < 0.1:
            inner = self._filled(self._chance.choice(INNER_FUNCTIONS), 1)
            inner = re.sub(r"(nonlocal (\w+)\n )\w+", r"\1\2", inner)
            body = [inner, *body, self._filled("$int = inner(<small>)", 1)]
        firsts = [f"{name} = {value}" for name, value in self._variables.items()]
        results = [name for name in self._variables if not name.startswith(("node", "generator"))]
        results = [f"sorted({name})" if name.startswith("lines") else name for name in results]
        lines = [
            "log, turns = [], 0",
            *firsts,
            *body,
            f"return {', '.join(results)}, log".replace(" ,", ""),
        ]
        return "def run(n, m, state):\n" + textwrap.indent("\n".join(lines), " ") + "\n"

    def _block(self, count, depth, is_in_loop):
        return [self._statement(depth, is_in_loop) for _ in range(count)]

    def _statement(self, depth, is_in_loop):
        chance = self._chance
        if is_in_loop and chance.random() < 0.15:
            return self._filled(chance.choice(IN_LOOPS), 1)
        if depth == 0 or chance.random() < 0.7:
            if chance.random() < 0.4:
                kind = chance.choice(grammar.VARIABLE_KINDS.split())
                return self._filled(f"${kind} = <{kind}>", 2)
            return self._filled(chance.choice(STATEMENTS), chance.randint(1, 2))
        *heads, last = self._filled(chance.choice(COMPOUNDS), 1).split("@")
        text = ""
        for head in heads:
            is_loop = head.startswith(("for", "while"))
            is_inside = is_in_loop or is_loop
            block = "\n".join(self._block(chance.randint(1, 2), depth - 1, is_inside))
            text += f"{head}\n{textwrap.indent(block, '  ')}\n"
        return (text + last).rstrip()

    def _filled(self, piece, depth):
        def fill(found):
            return self._expression(found[1], depth) if found[1] else self._variable(found[2])

        return _PLACEHOLDER.sub(fill, piece)

    def _expression(self, kind, depth):
        choices = EXPRESSIONS[kind] if depth > 0 or not SIMPLEST[kind] else SIMPLEST[kind]
        piece = self._chance.choice(choices)
        is_alias = re.fullmatch(r"<[a-z_]+>", piece)
        text = self._filled(piece, depth if is_alias else depth - 1)
        return text if kind in _WORDS or text.isidentifier() else f"({text})"

    def _variable(self, kind):
        name = f"{kind}{self._chance.randint(1, 2) if kind in ('int', 'list', 'set') else 1}"
        if name not in self._variables:
            self._variables[name] = self._filled(self._chance.choice(FIRST_VALUES[kind]), 0)
        return name
