"""The pieces of which random programs are made. `<kind>` stands for an expression of that kind.

`$kind` stands for a variable of that kind, and `@` for a block of statements.
"""

PRELUDE = """
import bisect, copy, enum, functools, heapq, itertools, math, operator
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field, replace
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

import spielbaum as sb

MASK, BOARD = 2**64 - 1, 2**81 - 1
TABLE = [3, -1, 4, 1, -5, 9, 2, 6]
ROWS = [[1, 2, 3], [4], [], [5, 6]]
NEIGHBOURS = ((1, 3), (0, 2, 4), (1,), ())
STEPS = ((0, 1), (1, 0), (-1, 1))
GROUPS = [{0, 1, 2}, {8, 16, 24, 3, 40}, frozenset(range(0, 90, 7)), {5} | {13, 21} - {5}]
BONUS = {1: 10, 2: 20.5, 3: -30}
NAMES = {"a": 1, "bc": 2, "": 3}
LINES = {("h", 0), ("v", 1), ("h", 2), ("diagonal line", 0), ("v", -1), ("h", 1)}
WEIGHTS = np.array([2, -3, 5, 7, 100], np.int8)
GRID = np.arange(12).reshape(3, 4) * 7 % 11


class Colour(enum.IntEnum):
    RED = 1
    BLUE = -2


class Phase(enum.Enum):
    SET = "set"
    MOVE = "move"


class Mark(str, enum.Enum):
    CROSS = "X"
    OTHER = "abcdefghijk"


class Pawn:
    def __init__(self, file):
        self.file = file

    def __eq__(self, other):
        return self.file % 3 == other.file % 3

    def __hash__(self):
        return self.file % 3 - 1


class Point(NamedTuple):
    x: int
    y: int = 5

    def size(self):
        return abs(self.x) + abs(self.y)


@dataclass(frozen=True, order=True)
class Card:
    rank: int
    suit: int = 0


@dataclass
class Hand:
    total: int
    cards: list = field(default_factory=list)


class Node:
    bonus = 3

    def __init__(self, value, parent=None):
        self.value, self.parent = value, parent
        self.children = []

    @property
    def depth(self):
        return 0 if self.parent is None else 1 + self.parent.depth

    def grow(self, value):
        self.children.append(Node(value, self))
        return self.children[-1]


def logged(log, value):
    log.append(len(log) * 7)
    return value


def counting(log, count):
    for number in range(count % 5):
        log.append(number)
        if number == 3:
            return
        yield number * number


def paths(log, path, left):
    log.append(left)
    if left % 4 == 0:
        yield sum(path)
        return
    for step in range(left % 3 + 1):
        yield from paths(log, (*path, step), left - 1)
    for total in paths(log, path, left - 1):
        if total < 2:
            yield total - len(log)


def weighed(first, second=2, *others):
    return first + 10 * second + 100 * len(others)


def collatz(number, steps=0):
    if number < 2 or steps > 20:
        return steps
    return collatz(3 * number + 1 if number % 2 else number // 2, steps=steps + 1)
"""

DTYPES = "np.int8 np.int64 np.int64 np.uint8 np.int32 np.uint64 np.int16 bool float np.float32"
EXPRESSIONS = {
    "dtype": "¦".join(DTYPES.split()),
    "small": "0 ¦ 1 ¦ 2 ¦ 3 ¦ -1 ¦ n % 4 ¦ m % 3 ¦ n % 5 - 2 ¦ <int> % 4",
    "count": "0 ¦ 1 ¦ 7 ¦ 31 ¦ 62 ¦ 63 ¦ 64 ¦ 80 ¦ n ¦ n + 60 ¦ <int> % 130 ¦ <small>",
    "relation": "== ¦ != ¦ < ¦ <= ¦ > ¦ >=",
    "ring": "+ ¦ - ¦ *",
    "bitwise": "& ¦ | ¦ ^",
    "operator": "+ ¦ - ¦ * ¦ / ¦ // ¦ % ¦ + ¦ - ¦ *",
    "slice": """: ¦ <small>: ¦ :<small> ¦ 1:-1 ¦ ::-1 ¦ ::2 ¦ <small>:<int> % 7 ¦ 1: ¦ :-1
        ¦ <small>:<small>:<small> ¦ -2::-2""",
    "int": """n ¦ m ¦ $int ¦ $int ¦ 5 ¦ -7 ¦ 100 ¦ 2**31 ¦ 2**62 ¦ -2**63 ¦ 2**63 - 1 ¦ MASK
        ¦ BOARD ¦ state.count ¦ state.wide ¦ <int> <ring> <int> ¦ <int> <ring> <int>
        ¦ <int> <bitwise> <int> ¦ <int> // <int> ¦ <int> % <int> ¦ <int> // 8 ¦ <int> % 1000003
        ¦ <int> << <count> ¦ <int> >> <count> ¦ 1 << <count> ¦ <int> ** <small> ¦ 3 ** <count>
        ¦ -<int> ¦ ~<int> ¦ abs(<int>) ¦ (<int> * 6364136223846793005 + <int>) & MASK
        ¦ (<int> << <count>) % 2**32 ¦ (<int> <ring> <int> <bitwise> <int>) & 255
        ¦ <int>.bit_count() ¦ <int>.bit_length() ¦ sb.popcount(<int>) ¦ sb.lowest_bit(<int>)
        ¦ sb.mix(<int>) ¦ pow(<int>, <count>, 97) ¦ int(<number>) ¦ round(<number>)
        ¦ math.floor(<number>) ¦ math.ceil(<float>) ¦ math.gcd(<int>, <int>) ¦ math.isqrt(<int>)
        ¦ math.comb(<count>, <small>) ¦ len(<sized>) ¦ <list>[<small>] ¦ $list.pop()
        ¦ $list.pop(<small>) ¦ sum(<items>) ¦ min(<int>, <int>) ¦ max(<items>, default=<int>)
        ¦ min(<items>, key=<key>) ¦ <list>.count(<number>) ¦ <list>.index(<small>)
        ¦ <tuple>[<small>] ¦ <pair>[n % 2] ¦ <dict>.get(<small>, <int>) ¦ <dict>[<small>]
        ¦ $dict.pop(<small>, <int>) ¦ $dict.setdefault(<small>, <int>) ¦ $set.pop()
        ¦ <int> if <test> else <int> ¦ <int> or <int> ¦ <int> and <int> ¦ ($int := <int>)
        ¦ logged(log, <int>) ¦ next((i for i in <items> if i > <small>), <int>)
        ¦ hash(<key_value>) ¦ collatz(<int> % 50) ¦ (lambda x, y=<int>: x - y + $int)(<int>)
        ¦ Point(*<pair>).size() ¦ $node.depth ¦ $node.value + $node.bonus ¦ Colour.BLUE * <int>
        ¦ Colour(<small>).value ¦ ord(<text>[0]) ¦ <text>.count(<text>) ¦ <text>.find(<text>)
        ¦ <text>.rfind(<text>) ¦ <text>.index(<text>, <small>) ¦ int(<text>)
        ¦ NAMES.get(<text>, 0) ¦ int(str(<int>)[-2:]) ¦ bisect.bisect(sorted(<items>), <int>)
        ¦ replace(Card(<int>), suit=<int>).suit ¦ copy.deepcopy($node).value
        ¦ math.prod(<items>) ¦ <range>[<small>] ¦ Point(<int>)._replace(y=<int>).y
        ¦ weighed(*<items>) ¦ weighed(<int>, *<list>) ¦ Point(*<list>).y ¦ max(*<list>)
        ¦ functools.reduce(operator.sub, <items>) ¦ functools.reduce(max, <items>, <int>)
        ¦ operator.itemgetter(1)(<list>) ¦ operator.attrgetter("parent.value")($node)
        ¦ math.lcm(<int>, <int>) ¦ <list>.index(<small>, <small>) ¦ len(<lines>)
        ¦ copy.deepcopy(SimpleNamespace(x=<int>, y=<list>)).x ¦ len({Pawn(i) for i in <items>})
        ¦ ($maybe if $maybe is not None else 0) ¦ ($number if isinstance($number, int) else 0)
        ¦ <counter>[<small>] ¦ NAMES.get(<mark>, 0) ¦ len(<mark>) ¦ $dict.popitem()[n % 2]
        ¦ dict(<dict>, a=<int>)["a"] ¦ sum(Hand(<int>, <list>).cards) ¦ <flag> + <flag>""",
    "float": """0.5 ¦ -2.675 ¦ 0.1 ¦ 1e16 ¦ 0.0 ¦ math.inf ¦ $float ¦ $float ¦ state.share
        ¦ n / 3 ¦ <int> / <int> ¦ <float> <operator> <float> ¦ <float> <operator> <int>
        ¦ -<float> ¦ <int> <operator> <float> ¦ float(<number>) ¦ abs(<float>)
        ¦ <float> ** <small> ¦ abs(<float>) ** <float> ¦ 2 ** -<small> ¦ round(<float>, <small>)
        ¦ math.sqrt(<number>) ¦ math.log(abs(<number>) + 1) ¦ math.exp(<small>)
        ¦ math.tanh(<float>) ¦ math.log2(<int>) ¦ math.hypot(<number>, <float>)
        ¦ math.dist(<pair>, <pair>) ¦ math.atan2(<float>, <int>) ¦ sum(i / 10 for i in <items>)
        ¦ math.pow(<number>, 0.5) ¦ math.sin(<float>)""",
    "scalar": """$array[<small>] ¦ $array[0] ¦ $scalar ¦ WEIGHTS[<small>] ¦ state.narrow
        ¦ <grid>[<small>, <small>] ¦ state.cells[n] ¦ <dtype>(<small>) ¦ <dtype>(<scalar>)
        ¦ <scalar> <operator> <number> ¦ <small> <operator> <scalar>
        ¦ <scalar> <bitwise> <scalar> ¦ <scalar> << <count> ¦ <int> >> <scalar> ¦ 1 << <scalar>
        ¦ <scalar> ** <small> ¦ -<scalar> ¦ ~<scalar> ¦ abs(<scalar>) ¦ <array>.sum()
        ¦ <grid>.sum() ¦ <array>.max() ¦ np.min(<grid>) ¦ <array>.argmax() ¦ np.argmin(<grid>)
        ¦ <grid>[tuple(<list>[:2])] ¦ np.count_nonzero(<array>) ¦ np.sign(<number>)
        ¦ <array>.mean() ¦ sum(<array>)
        ¦ np.dot($array, $array) ¦ np.abs(<number>) ¦ np.trace(<grid>)
        ¦ np.maximum(<number>, <small>) ¦ np.sqrt(<float>) ¦ round(<scalar>, 1)
        ¦ (np.arange(<count> * 3) / 7).sum()""",
    "number": """<int> ¦ <int> ¦ <float> ¦ <scalar> ¦ <small> ¦ $number ¦ <flag>
        ¦ <mixed>[<small>] ¦ <number> <operator> <number> ¦ max(<number>, <number>)
        ¦ <int> if <test> else <float> ¦ BONUS.get(<small>, <int>) ¦ sum(<mixed>)
        ¦ divmod(<number>, <number>)[n % 2] ¦ min(<mixed>, default=0) ¦ <maybe> or <small>""",
    "maybe": "None ¦ $maybe ¦ <int> ¦ <dict>.get(<small>) ¦ <int> if <test> else None",
    "flag": """n < m ¦ n % 2 == 0 ¦ state.is_set ¦ $flag ¦ <int> <relation> <int> ¦ not <test>
        ¦ <float> <relation> <int> ¦ <flag> <bitwise> <flag> ¦ bool(<test>)
        ¦ <number> in <sized> ¦ <small> not in <sized> ¦ <small> in [<int>, <int>]
        ¦ <int> in {1, 2, 3} ¦ <pair> in STEPS
        ¦ <small> <relation> <int> <relation> logged(log, <int>) ¦ <maybe> is None
        ¦ <line> in <lines> ¦ <lines> <relation> <lines> ¦ <mark> == <text> ¦ <text> != <mark>
        ¦ <mark> == <mark> ¦ <mark> in {<text>, <text>} ¦ math.isclose(<number>, <number>)
        ¦ <text> in [<text>, <text>][:] ¦ <maybe> in [None, <int>][:] ¦ <maybe> != <int>
        ¦ (<text> if <test> else None) == <text>
        ¦ <maybe> == <int> ¦ <list> <relation> <list> ¦ <tuple> <relation> <tuple>
        ¦ <set> <relation> <set> ¦ <text> <relation> <text> ¦ <dict> == <dict> ¦ $list is $list
        ¦ any(i > <small> for i in <items>) ¦ all(logged(log, i) for i in <items>)
        ¦ isinstance(<number>, int) ¦ type(<number>) is float ¦ <text> in <text>
        ¦ <set>.isdisjoint(<list>) ¦ Card(*<pair>) <relation> Card(<small>) ¦ <list> == <tuple>
        ¦ np.array_equal(<array>, <array>) ¦ <phase> is Phase.SET ¦ <float>.is_integer()
        ¦ <text> in {"a", "X", <text>} ¦ Card(<small>) in {Card(1), Card(<small>)}
        ¦ <text>.startswith(<text>) ¦ <text>.endswith((<text>, "a")) ¦ <text>.isupper()
        ¦ <text>.islower() ¦ <text>.isdigit() ¦ <text>.isalpha() ¦ <text>.isalnum()
        ¦ <text>.isspace() ¦ <array>.tobytes() == <array>.tobytes()
        ¦ <key_value> in {<key_value>: 1, <key_value>: 2}""",
    "mark": """Mark.CROSS ¦ list(Mark)[n % 2]""",
    "line": """("h", n % 3) ¦ (<text>, <small>) ¦ ("hv"[n % 2], <small>)""",
    "lines": """$lines ¦ $lines ¦ LINES ¦ {<line>} ¦ <lines> <bitwise> <lines> ¦ <lines> - <lines>
        ¦ {("h", i) for i in <items>} ¦ set(sorted(<lines>)[<slice>]) ¦ frozenset(<lines>)""",
    "counter": """Counter([n, 1, m, 1]) ¦ Counter(<items>) ¦ <counter> + <counter> ¦ +<counter>
        ¦ <counter> - <counter> ¦ Counter(<dict>)""",
    "phase": """Phase.SET ¦ Phase.MOVE if <test> else Phase.SET ¦ list(Phase)[n % 2]
        ¦ Phase("move")""",
    "test": """<flag> ¦ <flag> ¦ <number> ¦ <maybe> ¦ <list> ¦ <set> ¦ <text>
        ¦ <test> and <test> ¦ <test> or <test> ¦ <number> <relation> <number> ¦ <array>.any()
        ¦ np.all(<grid>)""",
    "key": """abs ¦ lambda i: -i ¦ lambda i: i % 3 ¦ lambda i: (i % 2, $int)
        ¦ lambda i: logged(log, 0)""",
    "key_value": "<int> ¦ <float> ¦ <pair> ¦ <tuple> ¦ frozenset(<items>) ¦ <text> ¦ <number>",
    "sized": "<list> ¦ <set> ¦ <dict> ¦ <tuple> ¦ <range> ¦ <mixed> ¦ <array> ¦ <dict>.values()",
    "range": """range(n) ¦ range(<count>) ¦ range(<small>, 9, 2) ¦ range(n, <small>, -1)
        ¦ range(<small>, <count>, <small>) ¦ <range>[<slice>]""",
    "items": """<list> ¦ <list> ¦ <set> ¦ <range> ¦ <tuple> ¦ <dict> ¦ <dict>.values()
        ¦ <generator> ¦ reversed(<list>) ¦ {n, 17, 9, m} ¦ {34, 8, 1, 16} ¦ [<int>, <int>]
        ¦ $queue""",
    "generator": """counting(log, <int>) ¦ $generator ¦ (i + <int> for i in <items>)
        ¦ (i * j for i in <items> if i % 2 for j in range(<small>)) ¦ map(<key_of_int>, <items>)
        ¦ filter(None, <items>) ¦ (i - j for i, j in <pairs>) ¦ itertools.chain(<items>, <list>)
        ¦ itertools.takewhile(<key_of_int>, <items>) ¦ map(len, <text>.split(<text>))
        ¦ paths(log, (n,), <small>) ¦ itertools.chain(*<rows>) ¦ itertools.islice(<items>, <small>)
        ¦ itertools.repeat(<int>, <small>) ¦ itertools.starmap(max, <pairs>) ¦ <counter>.elements()
        ¦ (i * len(list(run)) for i, run in itertools.groupby(<list>))
        ¦ (i + len(word) for word, i in sorted(<lines>, reverse=<flag>))
        ¦ itertools.accumulate(<items>) ¦ (i for row in <rows> for i in row)""",
    "key_of_int": "abs ¦ lambda i: i * $int ¦ collatz",
    "pairs": """enumerate(<items>, <small>) ¦ zip(<items>, <list>) ¦ <dict>.items() ¦ STEPS
        ¦ itertools.product(<list>, range(2)) ¦ itertools.combinations(<list>[:4], 2)
        ¦ itertools.permutations(range(<small>), 2) ¦ itertools.pairwise(<items>)
        ¦ zip(*<rows>[:2]) ¦ {(i, i % 3) for i in <items>} ¦ Counter(<items>).most_common(3)
        ¦ itertools.product(*<rows>[:2]) ¦ itertools.combinations_with_replacement(<list>[:3], 2)
        ¦ np.ndindex(<grid>.shape) ¦ itertools.product((0, n), repeat=2)""",
    "list": """$list ¦ $list ¦ [n, 2, m] ¦ TABLE[:] ¦ [] ¦ list(<items>) ¦ [<int>, <int>]
        ¦ <list>[<slice>] ¦ [<int>] * <small> ¦ <list> + <list> ¦ sorted(<items>)
        ¦ [*<items>, <int>] ¦ <list>.copy() ¦ sorted(<items>, key=<key>, reverse=<flag>)
        ¦ [i <ring> <int> for i in <items> if <test>] ¦ [($int := i + 1) for i in <items>]
        ¦ [f() for f in [lambda: i for i in <items>]] ¦ <rows>[<small>]
        ¦ [i for i in <items> if i <relation> <int>] ¦ [i for i, j in <pairs> if j in <sized>]
        ¦ sorted([i * <int> % 50 for i in range(<count>)], key=<key>, reverse=<flag>)
        ¦ [card.suit for card in sorted(Card(i % 2, i) for i in <items>)]
        ¦ heapq.nsmallest(2, <items>) ¦ np.array(<list>, int).tolist()
        ¦ [child.value for child in $node.children] ¦ <list> if <test> else <list>""",
    "mixed": """$mixed ¦ [0, 0] ¦ [False] * 3 ¦ [<number>, <number>] ¦ list(<array>)
        ¦ <array>.tolist() ¦ sorted(<mixed>) ¦ [i / 2 if i % 2 else i for i in <items>]
        ¦ list({<number>, <number>, 1})""",
    "rows": """$rows ¦ [[n], [m, 1]] ¦ [<list>] * 2 ¦ [[i] * 2 for i in <items>]
        ¦ copy.deepcopy(<rows>) ¦ copy.copy(<rows>) ¦ [copy.deepcopy(Hand(n, <list>)).cards]
        ¦ [row[:] for row in ROWS] ¦ sorted(<rows>) ¦ [list(row) for row in NEIGHBOURS]""",
    "pair": "(n, m) ¦ (<int>, <small>) ¦ STEPS[<small>] ¦ divmod(<int>, 3) ¦ Point(<int>) ¦ $pair",
    "tuple": """$tuple ¦ () ¦ <pair> ¦ tuple(<items>) ¦ <tuple> + (<int>,) ¦ <tuple>[<slice>]
        ¦ NEIGHBOURS[<small>] ¦ (*<tuple>, <int>) ¦ <tuple> * <small> ¦ max(<tuple>, <pair>)""",
    "set": """$set ¦ $set ¦ {n, 8, m} ¦ set() ¦ {1, 9, 17, 25} ¦ set(<items>) ¦ {<int>, <int>}
        ¦ {i * 8 for i in <items>} ¦ <set> <bitwise> <set> ¦ <set> - <set>
        ¦ set(GROUPS[<small>]) ¦ <set>.union(<items>) ¦ <set>.difference(<list>)
        ¦ <set>.intersection(<list>) ¦ <set>.copy() ¦ <set> | GROUPS[<small>]
        ¦ <set>.difference(<items>) ¦ set().union(*<rows>) ¦ <set>.symmetric_difference(<list>)
        ¦ copy.deepcopy(<set>) ¦ copy.copy(<set>)""",
    "dict": """$dict ¦ $dict ¦ {1: n, 2: m} ¦ {} ¦ {<small>: <int>, <int>: <int>}
        ¦ dict(<pairs>) ¦ {i % 5: i for i in <items>} ¦ Counter(<items>) ¦ defaultdict(int)
        ¦ {**<dict>, <small>: <int>} ¦ {1: n, **<dict>, **<dict>} ¦ dict.fromkeys(<items>, <int>)
        ¦ <dict> | <dict> ¦ <counter> ¦ <dict>.copy() ¦ copy.deepcopy(<dict>)
        ¦ copy.copy(<dict>)""",
    "queue": "deque([n, m]) ¦ deque(<items>) ¦ deque(<items>, <small>) ¦ copy.deepcopy($queue)",
    "node": "Node(n) ¦ $node.grow(<int>) ¦ Node(<int>, $node) ¦ $node.parent or $node",
    "text": """"a" ¦ "X" ¦ "" ¦ "abca" ¦ $text ¦ ".XOé"[<small>] ¦ <text>[<slice>]
        ¦ "b1-C2 a7" ¦ " Xa\\ta1 2-ab " ¦ "●a○" ¦ "-12" ¦ "abcdefghijk"[n:]
        ¦ <text> + <text> ¦ str(<int>) ¦ "-".join(str(i) for i in <items>) ¦ <text> * <small>
        ¦ chr(65 + n) ¦ <text>.upper() ¦ <phase>.value ¦ max(<text>, <text>)
        ¦ sorted({<text>, <text>})[0] ¦ f"{$text}:{$int}" ¦ <text>.replace(<text>, <text>)
        ¦ <text>.replace(<text>, <text>, <small>) ¦ <text>.swapcase() ¦ <text>.capitalize()
        ¦ <text>.lower() ¦ <text>.strip() ¦ <text>.lstrip(<text>) ¦ <text>.rstrip(<text>)
        ¦ <text>.join(<text>.split()) ¦ <text>.split(<text>)[<small>] ¦ str(<maybe>) ¦ str(<flag>)
        ¦ <text>.partition(<text>)[<small>] ¦ <text>.removeprefix(<text>) ¦ <text>.zfill(n)
        ¦ f"{$int:03d}{$text:>3}{$int:*<4}" ¦ "{}:{:2}".format(<int>, <text>) ¦ bin(<int>)
        ¦ "%s-%02d" % (<text>, <int>) ¦ "(%s)" % <maybe> ¦ <text> + <mark>
        ¦ <text>.translate(str.maketrans("aX", <text>)) ¦ <text>.ljust(n, <text>)
        ¦ <text>.rjust(n)""",
    "array": """$array ¦ $array ¦ state.cells ¦ np.arange(5) ¦ WEIGHTS.copy()
        ¦ np.zeros(4, <dtype>) ¦ np.full(5, <small>, <dtype>) ¦ np.array(<list>)
        ¦ np.array(<mixed>) ¦ <array>[<slice>] ¦ <array>.astype(<dtype>)
        ¦ <array> <operator> <number> ¦ <small> <operator> <array>
        ¦ $array <operator> $array[::-1] ¦ <array> <bitwise> <small>
        ¦ <array> <relation> <number> ¦ <array> << <small> ¦ <array> ** 2 ¦ -<array> ¦ ~<array>
        ¦ np.abs(<array>) ¦ <grid>[<small>] ¦ <grid>[:, <small>] ¦ <grid>.ravel()
        ¦ <grid>.sum(axis=<small>) ¦ np.max(<grid>, axis=0) ¦ <grid>.any(axis=1)
        ¦ $array[$array > 1] ¦ <array>[[0, <small>]] ¦ np.flatnonzero(<array>)
        ¦ np.where(<array> > 1, <number>, <small>) ¦ np.sort(<array>)
        ¦ np.roll(<array>, <small>) ¦ <array>.cumsum() ¦ np.minimum(<array>, <small>)
        ¦ np.concatenate((<array>, <array>)) ¦ np.diag(<grid>).copy() ¦ np.unique(<array>)
        ¦ np.argsort(<array>) ¦ np.nonzero(<grid>)[n % 2] ¦ np.logical_and(<array>, <small>)
        ¦ np.sign(<array>) ¦ np.zeros_like(<array>) ¦ <grid>.diagonal(n - 2).copy()
        ¦ copy.deepcopy(<array>)""",
    "grid": """$grid ¦ state.board ¦ GRID.copy() ¦ np.ones((2, 3), <dtype>) ¦ <grid>.T
        ¦ np.array(<rows>) ¦ <grid>[<slice>, <slice>] ¦ <grid> <operator> <number>
        ¦ $grid * $grid[0] ¦ <grid> == <small> ¦ np.rot90(<grid>, <small>) ¦ np.fliplr(<grid>)
        ¦ np.flip(<grid>) ¦ np.flip(<grid>, <small>) ¦ np.pad(<grid>, n % 3, constant_values=-1)
        ¦ <array>[:4].reshape(2, -1) ¦ <array>[:, None] + WEIGHTS ¦ np.argwhere(<grid>)""",
}
VARIABLE_KINDS = (
    "int float scalar number maybe flag list mixed rows pair tuple set dict text array grid"
)

STATEMENTS = """$int = <int> ¦ $int <ring>= <int> ¦ $int <bitwise>= <int> ¦ $int <<= <count>
    ¦ $int &= MASK ¦ $int, $int = $int, <int> ¦ $int, *$list = <items> ¦ $int, $int = <tuple>
    ¦ $int = $int = <int> ¦ $float <operator>= <number> ¦ $number = <number>
    ¦ $number <operator>= <number> ¦ $scalar = <scalar> ¦ $maybe = <maybe> ¦ $flag = <flag>
    ¦ $text += <text> ¦ $tuple += (<int>,) ¦ $list = <list> ¦ $list.append(<int>)
    ¦ $list.extend(i for i in <items>) ¦ $list += $list ¦ $list *= 2 ¦ $list[<small>] = <int>
    ¦ $list[logged(log, 0)] <ring>= <int> ¦ $list[<slice>] = <list>
    ¦ $list.insert(<small>, <int>) ¦ $list.remove(<small>) ¦ del $list[<small>]
    ¦ del $list[<slice>] ¦ $list.sort(key=<key>) ¦ $list.reverse()
    ¦ $list[0], $list[-1] = $list[-1], $list[0] ¦ heapq.heappush($list, <int>)
    ¦ heapq.heapify($list) ¦ $int = heapq.heappop($list) ¦ bisect.insort($list, <int>)
    ¦ $mixed[<small>] = <number> ¦ $mixed[0] += <number> ¦ $mixed.append(<number>)
    ¦ $rows[<small>].append(<int>) ¦ $rows[0][0] = <int> ¦ $rows.append($list) ¦ $set = <set>
    ¦ $set.add(<int>) ¦ $set.discard(<int>) ¦ $set.remove(<small>) ¦ $set.update(<list>)
    ¦ $set.update(<set>) ¦ $set.update(<dict>) ¦ $list.extend(<range>) ¦ $set <bitwise>= <set>
    ¦ $set -= <set> ¦ $set.difference_update(<list>) ¦ $dict[<small>] = <int>
    ¦ $dict[<small>] += <int> ¦ del $dict[<small>] ¦ $dict.update(<dict>) ¦ $queue.append(<int>)
    ¦ $queue.appendleft(<int>) ¦ $int = $queue.popleft() ¦ $node = <node> ¦ $node.value += <int>
    ¦ $node.bonus = <int> ¦ $generator = <generator> ¦ $array = <array>
    ¦ $array[<small>] = <number> ¦ $array[<slice>] = <number>
    ¦ $array[1:] <bitwise>= $array[:-1] ¦ $array[1:] = $array[:-1]
    ¦ $array[<slice>] = $array[<slice>] ¦ $array <operator>= <number> ¦ $array[:2] = <list>[:2]
    ¦ $array[0] <operator>= <number> ¦ $array[$array > 1] = <small> ¦ $array.fill(<number>)
    ¦ $array[[0, <small>]] = <number> ¦ $array.sort() ¦ $grid = <grid>
    ¦ $grid[<small>] = <number> ¦ $grid[<small>, <small>] <ring>= <small>
    ¦ $grid[:] = $grid[::-1] ¦ $grid[:2, :2] += $grid[:2, :2].T
    ¦ $grid[0], $grid[1] = $grid[1], $grid[0] ¦ state.count = <number>
    ¦ state.wide <bitwise>= <int> ¦ state.share += <number> ¦ state.narrow = <number>
    ¦ state.is_set = <number> ¦ state.cells = <array> ¦ state.board = <number> ¦ assert <test>
    ¦ $lines = set(<lines>) ¦ $lines.add(<line>) ¦ $lines.discard(<line>)
    ¦ $lines <bitwise>= <lines>
    ¦ $lines -= <lines> ¦ $dict |= <dict> ¦ $queue.rotate(<small>) ¦ $queue = <queue>
    ¦ $queue[<small>] = <int> ¦ $queue.extend(<list>) ¦ $queue.insert(<small>, <int>)
    ¦ $dict = Counter(<items>); $dict.subtract(<items>) ¦ log.append(<int>)"""
IN_LOOPS = "if <test>: break ¦ if <test>: continue"
COMPOUNDS = """if <test>:@ ¦ if <test>:@else:@ ¦ if <test>:@elif <test>:@
    ¦ for $int in <items>:@ ¦ for $int in <items>:@else:@ ¦ for $int, $int in <pairs>:@
    ¦ for $scalar in <array>:@ ¦ for $number in <mixed>:@ ¦ for _ in range(n):@
    ¦ while (turns := turns + 1) < 9 and <test>:@ ¦ try:@except (IndexError, ValueError):@
    ¦ try:@except LookupError:@else:@ ¦ try:@except Exception:@
    ¦ if <test>:@if <test>: return <number>, log
    ¦ match <maybe>:\\n case None | 1:@ case 2 if <test>:@ case _:@
    ¦ match <tuple>:\\n case ($int, 0):@ case [_]:@ case [_, *$list, 1]:@
    ¦ match Card(<small>, n) if <test> else <maybe>:\\n case Card(1, suit=$int):@ case int($int):@
    ¦ if $maybe is None:@else:@ ¦ if isinstance($number, float) and <test>:@
    ¦ try:@except LookupError as error:@"""
INNER_FUNCTIONS = """def inner(x):\\n nonlocal $int\\n $int += x\\n return <int>
    ¦ def inner(x, y=<int>):\\n return <int> + y if x < 1 else inner(x % 5 - 1) + len($list)
    ¦ def inner(x):\\n $list.append(x)\\n return $int"""
