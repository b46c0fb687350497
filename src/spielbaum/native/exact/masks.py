"""Find the arithmetic of which only the lowest 64 bits matter, since a mask cuts off the rest.

Such arithmetic may wrap round, so `(key * 6364136223846793005 + cell) & MASK` needs no check and
no wider type.
"""

import ast
from collections.abc import Callable
from typing import Any

from spielbaum.native.exact.scopes import Definition

_RING = ast.Add | ast.Sub | ast.Mult | ast.BitAnd | ast.BitOr | ast.BitXor | ast.LShift
_WORDS = 2**64


def masked_operations(definition: Definition, look_up: Callable[[str], Any]) -> set[ast.AST]:
    """Return the nodes that may wrap. `look_up` gives what a name at module level stands for."""
    nodes = [node for statement in definition.body for node in ast.walk(statement)]
    if not any(isinstance(node, ast.BitAnd | ast.Mod) for node in nodes):
        return set()
    names = [node for node in nodes if isinstance(node, ast.Name)]
    reads = [name for name in names if isinstance(name.ctx, ast.Load)]
    captured = set[str]().union(*(each.definition.used for each in definition.closures))
    # Take every variable for one whose high bits never matter, until it turns out otherwise.
    variables = definition.locals - captured
    while True:
        search = _Search(variables, look_up)
        for node in nodes:
            search.visit(node)
        needed = search.needed | {each.id for each in reads if each not in search.masked}
        if not needed & variables:
            return {each for each in search.masked if not isinstance(each, ast.Name)}
        variables -= needed


class _Search:
    """One pass over a function, which takes it that the high bits of `variables` never matter."""

    def __init__(self, variables: set[str], look_up: Callable[[str], Any]) -> None:
        self._variables = variables
        self._look_up = look_up
        self.masked: set[ast.AST] = set()
        """The nodes of which only the lowest 64 bits matter."""
        self.needed: set[str] = set()
        """The variables that an augmented assignment needs whole."""

    def visit(self, node: ast.AST) -> None:
        match node:
            case ast.BinOp(value, operator, mask) if self._is_mask(operator, mask):
                self._mask(value)
            case ast.BinOp(mask, ast.BitAnd() as operator, value) if self._is_mask(operator, mask):
                self._mask(value)
            case ast.Assign([ast.Name(name)], value) if name in self._variables:
                self._mask(value)
            case ast.AugAssign(ast.Name(name), operator, value):
                if self._is_mask(operator, value):
                    return
                if name in self._variables and isinstance(operator, _RING):
                    self.masked.add(node)
                    if not isinstance(operator, ast.LShift):
                        self._mask(value)
                else:
                    self.needed.add(name)

    def _mask(self, node: ast.expr) -> None:
        match node:
            case ast.Name():
                self.masked.add(node)
            case ast.BinOp(left, operator, right) if isinstance(operator, _RING):
                self.masked.add(node)
                self._mask(left)
                if not isinstance(operator, ast.LShift):
                    self._mask(right)

    def _is_mask(self, operator: ast.operator, node: ast.expr) -> bool:
        if not isinstance(operator, ast.BitAnd | ast.Mod) or (number := self._number(node)) is None:
            return False
        if isinstance(operator, ast.BitAnd):
            return 0 <= number < _WORDS
        return 0 < number <= _WORDS and number.bit_count() == 1

    def _number(self, node: ast.expr) -> int | None:
        """Return the value of a constant such as `MASK`, `2**64` or `(1 << 64) - 1`."""
        match node:
            case ast.Constant(value):
                return value if type(value) is int else None
            case ast.Name(name):
                value = self._look_up(name)
                return value if type(value) is int else None
            case ast.BinOp(ast.Constant(2), ast.Pow()) | ast.BinOp(ast.Constant(1), ast.LShift()):
                bits = self._number(node.right)
                if self._number(node.left) and bits is not None and 0 <= bits <= 64:
                    return 1 << bits
            case ast.BinOp(power, ast.Sub(), one) if self._number(one) == 1:
                value = self._number(power)
                return value - 1 if value else None
        return None
