"""Corners of Python in which the compiler has gone wrong. Each source defines `run(n)`."""

IMPORTS = """
import collections, enum, itertools, math
from dataclasses import dataclass
from typing import NamedTuple
import numpy as np
"""

CORNERS = {
    "a base class reads a field before it is set": """
class A:
    kids = (1, 2)
    def __init__(self): self.total = len(self.kids)
class B(A):
    def __init__(self, n):
        super().__init__()
        self.kids = [n]
def run(n): return B(n).total
""",
    "a base class reads the class's value": """
class A:
    size = 3
    def __init__(self): self.total = self.size * 2
class B(A):
    def __init__(self, n):
        super().__init__()
        self.size = n
def run(n): return B(n).total
""",
    "@ on rows": """
def run(n):
    return (np.array([5, 7, n]) @ np.array([2, 3, 4]),)
""",
    "@ on matrices": """
def run(n):
    return ((np.array([[1, n], [3, 4]]) @ np.array([[5, 6], [7, 8]])),)
""",
    "@ on integers": """
def run(n):
    return (n + 7) @ 4
""",
    "@ on truth values": """
def run(n):
    return (np.arange(3) > n) @ (np.arange(3) > 1)
""",
    "a new array of records": """
D = np.dtype([("visits", "i8"), ("wins", "f8")])
def run(n):
    t = np.zeros(4, D)
    t[1]["visits"] += 1
    return int(t[1]["visits"])
""",
    "an enumeration derived from int": """
class C(int, enum.Enum):
    A = 0
    B = 1
def run(n): return n == C.B
""",
    "an IntEnum with a huge value": """
class D(enum.IntEnum):
    N = 0
    S = 2**64
def run(n): return D.N == n
""",
    "an IntEnum with its own operator": """
class S(enum.IntEnum):
    W = 0
    B = 1
    def __invert__(self): return S(1 - self.value)
def run(n): return int(~S(n % 2))
""",
    "an IntEnum with its own truth": """
class S(enum.IntEnum):
    W = 0
    B = 1
    def __bool__(self): return True
def run(n): return 1 if S(n % 2) else 0
""",
    "a generator in a list": """
def run(n):
    gs = []; gs.append(x + n for x in range(3)); return list(gs[0]), list(gs[0])
""",
    "generators from map": """
def run(n):
    rows = list(map(reversed, [[1, n]])); return list(rows[0]), list(rows[0])
""",
    "a generator among *arguments": """
def f(*gs): return sum(gs[0]), sum(gs[0])
def run(n): return f(x for x in range(n))
""",
    "a dataclass inherits its order": """
@dataclass(order=True)
class A:
    x: int
@dataclass
class B(A):
    y: int
def run(n): return B(1, n) < B(1, 3)
""",
    "a dataclass inherits its equality": """
@dataclass
class A:
    x: int
@dataclass(eq=False)
class B(A):
    y: int
def run(n): return B(1, n) == B(1, 3)
""",
    "a __post_init__ that is never called": """
@dataclass
class A:
    x: int
class B(A):
    def __post_init__(self): self.x += 1
def run(n): return B(n).x
""",
    "a NamedTuple with its own hash": """
class E(NamedTuple):
    a: int
    b: int
    def __eq__(self, o): return self.a + self.b == o.a + o.b
    def __hash__(self): return self.a + self.b
def run(n): return E(n, 9) in {E(9, n)}
""",
    "a NamedTuple with its own items": """
class Board(NamedTuple):
    cells: tuple
    side: int
    def __getitem__(self, i): return self.cells[i]
def run(n):
    cells, side = Board((7, 8, 9), n)
    return side, Board((7, 8, 9), n) == Board((7, 8, 0), 1)
""",
    "a NamedTuple with its own iteration": """
class Board(NamedTuple):
    cells: tuple
    side: int
    def __iter__(self): yield from self.cells
def f(*a): return a
def run(n): return [*Board((7, 8, 9), n)], f(*Board((7, 8, 9), n))
""",
    "a NamedTuple with its own length": """
class P(NamedTuple):
    a: int
    b: int
    def __len__(self): return 1
def run(n): return P(1, 5) == P(1, n), [x for x in P(n, 2)]
""",
    "a NamedTuple with its own equality": """
class P(NamedTuple):
    a: int
    b: int
    def __eq__(self, o): return self.a == o.a
def run(n): return P(1, 5) != P(1, n)
""",
    "a property hides a field": """
class P(collections.namedtuple("P", "x y")):
    @property
    def x(self): return 99
def run(n): return P(n, 1).x
""",
    "a tuple left of a NamedTuple's order": """
class P(NamedTuple):
    a: int
    b: int
    def __lt__(self, o): return self.b < o.b
def run(n): return (1, 5) > P(2, n)
""",
    "a tuple left of a NamedTuple's sum": """
class V(NamedTuple):
    x: int
    y: int
    def __add__(self, o): return V(self.x + o[0], self.y + o[1])
    __radd__ = __add__
def run(n): return tuple((1, 2) + V(n, 1))
""",
    "a NumPy number left of an object": """
class V:
    def __init__(self, x): self.x = x
    def __rmul__(self, k): return k * self.x
def run(n): return np.int8(n) * V(2)
""",
    "a NumPy number left of a NamedTuple": """
class V(NamedTuple):
    x: int
    y: int
    def __rmul__(self, k): return V(k * self.x, k * self.y)
def run(n): return np.int64(n) * V(2, 3)
""",
    "a dictionary grows under a new generator": """
def run(n):
    d = {1: 2}; g = (k for k in d); d[5] = n; return list(g)
""",
    "a later argument shrinks a set under a new generator": """
def run(n):
    s = {n, 8, 16}; return next((i for i in s if i > 0), s.pop())
""",
    "a keyword grows a dictionary under a new generator": """
def run(n):
    d = collections.defaultdict(int, {1: 2}); return max((k for k in d), default=d[5])
""",
    "an earlier generator shrinks a dictionary under a new one": """
def run(n):
    d = {1: 2, 3: n}
    return list(itertools.chain((d.pop(k) for k in [1]), (k for k in d)))
""",
    "a Counter grows in place": """
def run(n):
    a = collections.Counter([n, 1, 2]); b = a; a += collections.Counter([1, 5])
    a -= collections.Counter([2]); return b
""",
    "a group is used after the next has begun": """
def run(n):
    first = None
    for _, group in itertools.groupby([1, 1, n]): first = first or group
    return list(first)
""",
    "a set of words and numbers holds only numbers": """
def run(n):
    return list({8, n, 1 if n < 99 else "a"})
""",
    "a generator calls __iter__ at once": """
class Bag:
    def __init__(self): self.items = [1]
    def __iter__(self): return iter(self.items)
def run(n):
    b = Bag(); g = (x for x in b); b.items = [n, n]
    return list(g)
""",
    "one of two methods keeps a generator": """
class A:
    def update(self, g): self.g = g
class B:
    def update(self, g): self.g = g
def run(n):
    o = A() if n else B(); k = 1
    o.update(x * k for x in range(3)); k = 5
    return list(o.g)
""",
    "min returns a closure": """
def run(n):
    k = 1
    f = max([], default=None) or min(lambda: k, lambda: k, key=lambda g: 0)
    k = 5
    return f()
""",
    "a bare except round a yield": """
def g(log):
    try:
        yield 1
        yield 2
    except: log.append(1)
def run(n):
    log = []
    for x in g(log): break
    return log
""",
    "the class of a generator": """
import collections.abc as abc
def run(n): return isinstance((x for x in range(n)), abc.Iterable)
""",
    "super in a comprehension": """
class A:
    def count(self, x): return 100
class B(A):
    def count(self, xs): return [super().count(x) for x in xs]
def run(n): return B().count([n, 1])
""",
    "the sides of == in a search": """
class A:
    def __init__(self, v): self.v = v
    def __eq__(self, o): return self.v < o.v
def run(n):
    a, b = A(n), A(2)
    return a in [b], [b].count(a), a in (b,), a in {1: b}.values(), a in (x for x in [b])
""",
    "counting from a NumPy number": """
def run(n):
    return next(itertools.count(np.int64(n)))
""",
    "counting by zero": """
def run(n):
    return next(itertools.count(n, 0))
""",
    "popping None": """
def run(n):
    return [1, n].pop(None)
""",
    "where with two arguments": """
def run(n):
    try: return np.where(np.arange(3) > n, 1)[0]
    except IndexError: return -1
""",
    "a stable argsort": """
def run(n):
    return (np.array([1, 0, 0, n]).argsort(kind="mergesort"),)
""",
    "an object's __class__": """
class V:
    def __init__(self, x): self.x = x
    def copy(self): return self.__class__(self.x)
def run(n): return V(n).copy().x
""",
    "deleting every other item": """
def run(n):
    xs = list(range(6)); del xs[::2]; return xs
""",
    "asarray with a type": """
def run(n):
    return (np.asarray([1, n], dtype=np.int8),)
""",
    "constants of one length that meet other lists late": """
MILLS = [[1, 2, 3], [4, 5, 6]]
def run(n):
    mill, seen = MILLS[n % 2], []
    for _ in range(3):
        seen.append((len(mill), n in mill))
        mill = mill[1:] if n % 3 else MILLS[0]
    return seen
""",
    "copies of constants of one length": """
import copy
MILLS = [[1, 2, 3], [4, 5, 6]]
BOXES = [{"a", "b"}, {"c", "d"}]
def run(n):
    mills, box = copy.deepcopy(MILLS), copy.copy(BOXES[n % 2])
    mills[n % 2].append(n)
    box.add("e")
    return mills, len(MILLS[n % 2]), sorted(box), "e" in box, "e" in BOXES[n % 2]
""",
    "degrees and radians": """
def run(n): return math.radians(n * 7.3), math.degrees(n * 0.9)
""",
    "the ones of a wide negative number": """
import spielbaum as sb
def run(n): return sb.popcount(-(2**70) * (n > 9) - n)
""",
}
