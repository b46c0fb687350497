"""The expressions that write out a tuple, a list, a set or a dictionary."""

import ast
import itertools
from typing import Any

from spielbaum.native.exact import attributes
from spielbaum.native.exact.evaluation import Evaluation
from spielbaum.native.exact.library import dictionaries
from spielbaum.native.exact.scopes import constant_node
from spielbaum.native.exact.source import codes_in
from spielbaum.native.exact.types import UnsupportedError
from spielbaum.native.exact.values import Value, is_tuple

_IN_A_LITERAL = (
    *(ast.Constant, ast.UnaryOp, ast.BinOp, ast.Tuple, ast.Subscript),
    *(ast.operator, ast.unaryop, ast.Load),
)


class Displays(Evaluation):
    def evaluate_for_reading(self, node: ast.expr) -> Value:
        """Return what a loop runs over or `in` looks into, which need not be a new container."""
        if isinstance(node, ast.List) and self.is_reachable and not _has_star(node):
            return self.evaluate(ast.copy_location(ast.Tuple(node.elts, ast.Load()), node))
        if isinstance(node, ast.Set) and (constant := self._constant_set(node)) is not None:
            return self.evaluate(ast.copy_location(constant_node(constant), node))
        return self.evaluate_fresh(node)

    def _evaluate_tuple(self, node: ast.Tuple | ast.List) -> Value:
        fixed: list[Value] = []
        listed: Value | None = None  # From the first starred item of an unknown length on.
        for each in node.elts:
            is_starred = isinstance(each, ast.Starred)
            value = self._item_of_display(each)
            self.at(node)
            if listed is None and (is_tuple(value.type) or not is_starred):
                fixed += value.items if is_starred else [value]
                continue
            listed = listed or self.call(list, self._struct(tuple, fixed))
            method = attributes.read(self, listed, "extend" if is_starred else "append")
            self.call_value(method, [value], {})
        if isinstance(node, ast.List):
            return listed or self.call(list, self._struct(tuple, fixed))
        return self.call(tuple, listed) if listed else self._struct(tuple, fixed)

    _evaluate_list = _evaluate_tuple

    def _item_of_display(self, node: ast.expr) -> Value:
        if isinstance(node, ast.Starred):
            return self.evaluate_fresh(node.value)
        return self.evaluate(node)

    def _evaluate_set(self, node: ast.Set) -> Value:
        constant = self._constant_set(node)
        if constant is not None and len(node.elts) > 2:  # Python copies such a set from a constant.
            return self.call(set, self.constant(constant))
        if _has_star(node):
            raise UnsupportedError("Compiled code has no * in a set. Use | or `update`.")
        items = self._struct(tuple, [self.evaluate(each) for each in node.elts])
        self.at(node)
        return self.call(set, items)

    def _constant_set(self, node: ast.Set) -> frozenset[Any] | None:
        """Return the very frozenset that Python has made of the literal, for its order."""
        inner_nodes = (each for item in node.elts for each in ast.walk(item))
        if not all(isinstance(each, _IN_A_LITERAL) for each in inner_nodes):
            return None
        try:
            wanted = set(map(repr, eval(compile(ast.Expression(node), "", "eval"))))
        except (ArithmeticError, TypeError, ValueError, LookupError):
            return None
        codes = codes_in(self.definition.function.__code__)
        sets = (each for code in codes for each in code.co_consts if type(each) is frozenset)
        found = [each for each in sets if set(map(repr, each)) == wanted]
        if len({tuple(each) for each in found}) > 1:
            raise UnsupportedError("The order of this set is not known. Define it at module level.")
        return found[0] if found else None

    def _evaluate_dict(self, node: ast.Dict) -> Value:
        entries = list(zip(node.keys, node.values, strict=True))
        made = None
        for is_spread, run in itertools.groupby(entries, lambda entry: entry[0] is None):
            if is_spread:
                made = made or self.call(dict)
                for _, value in run:
                    self.call(dictionaries.spread_into, made, self.evaluate(value))
                continue
            pairs = [
                self._struct(tuple, list(map(self.evaluate, filter(None, each)))) for each in run
            ]
            self.at(node)
            if made is None:
                made = self.call(dict, self._struct(tuple, pairs))
            else:
                self.call(dictionaries.Dict.update, made, self._struct(tuple, pairs))
        return made or self.call(dict)


def _has_star(node: ast.List | ast.Set) -> bool:
    return any(isinstance(each, ast.Starred) for each in node.elts)
