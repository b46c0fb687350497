"""The `match` statement."""

import ast
import collections.abc
import operator
from collections.abc import Callable, Sequence

from spielbaum.native.exact import attributes, classes, operators
from spielbaum.native.exact.builder import Label
from spielbaum.native.exact.statements import Statements
from spielbaum.native.exact.types import Type, UnsupportedError
from spielbaum.native.exact.values import Value, is_a, word

_MATCHED_WHOLE = bool, int, float, str, tuple, list, set, frozenset, dict


class Patterns(Statements):
    def _run_match(self, node: ast.Match) -> None:
        subject = self.evaluate(node.subject)
        end = Label()
        for case in node.cases:
            failed, chosen = Label(), Label()
            self._match(case.pattern, subject, failed)
            if case.guard:
                self.branch(case.guard, chosen, failed)
                self.arrive(chosen)
            self.run(case.body)
            self.jump(end)
            self.arrive(failed)
        self.jump(end)
        self.arrive(end)

    def _match(self, pattern: ast.pattern, subject: Value, failed: Label) -> None:
        """Go on if the subject fits the pattern. As in Python, only then are its names bound."""
        found = self._captures(pattern, subject, failed)
        if self.is_reachable:
            for name in _names_in(pattern):
                self.set_variable(name, found[name])

    def _captures(self, pattern: ast.pattern, subject: Value, failed: Label) -> dict[str, Value]:
        """Jump to `failed` unless the subject fits, and return the values of the names."""
        match pattern:
            case ast.MatchValue(value):
                is_equal = operators.binary(self, operator.eq, subject, self.evaluate(value))
                self._go_on_if(is_equal, failed)
            case ast.MatchSingleton(value):
                self._go_on_if(operators.identical(self, subject, self.constant(value)), failed)
            case ast.MatchAs(inner, name):
                found = self._captures(inner, subject, failed) if inner else {}
                return found | {name: subject} if name else found
            case ast.MatchStar(name):
                return {name: subject} if name else {}
            case ast.MatchOr(choices) if not _names_in(pattern):
                matched = Label()
                for choice in choices:
                    other = Label()
                    self._captures(choice, subject, other)
                    self.jump(matched)
                    self.arrive(other)
                self.jump(failed)
                self.arrive(matched)
            case ast.MatchSequence(items):
                return self._sequence_captures(items, subject, failed)
            case ast.MatchClass():
                return self._class_captures(pattern, subject, failed)
            case _:
                raise UnsupportedError(
                    "Compiled code matches values, sequences and classes. Use `if`."
                )
        return {}

    def _sequence_captures(
        self, patterns: Sequence[ast.pattern], subject: Value, failed: Label
    ) -> dict[str, Value]:
        if any(map(_may_be_another_sequence, subject.type.members)):
            self.refuse("match a sequence with", subject)
        self._go_on_if(self.truth_of_tags(subject, classes.is_sequence), failed)
        row = self._those(subject, classes.is_sequence)
        stars = [at for at, each in enumerate(patterns) if isinstance(each, ast.MatchStar)]
        has_room = operator.ge if stars else operator.eq
        least = word(len(patterns) - len(stars))
        self._go_on_if(operators.binary(self, has_room, self.call(len, row), least), failed)
        items = self.dispatch(lambda each: self.unpacked(len(patterns), stars, each), row)
        return self._all_captures(patterns, self.items_of(items, len(patterns)), failed)

    def _class_captures(
        self, pattern: ast.MatchClass, subject: Value, failed: Label
    ) -> dict[str, Value]:
        cls = self.evaluate(pattern.cls).known
        by_place = getattr(cls, "__match_args__", ())[: len(pattern.patterns)]
        is_whole = cls in _MATCHED_WHOLE and len(pattern.patterns) == 1
        names = [*by_place, *pattern.kwd_attrs]
        patterns = [*pattern.patterns, *pattern.kwd_patterns]
        if not isinstance(cls, type) or len(set(names)) + is_whole != len(patterns):
            raise UnsupportedError("This pattern does not fit its class.")
        self._go_on_if(self.call(isinstance, subject, self.constant(cls)), failed)
        owner = self._those(subject, lambda each: is_a(each, cls))
        fields = [attributes.read(self, owner, name) for name in names]
        return self._all_captures(patterns, [owner] * is_whole + fields, failed)

    def _all_captures(
        self, patterns: Sequence[ast.pattern], subjects: Sequence[Value], failed: Label
    ) -> dict[str, Value]:
        found: dict[str, Value] = {}
        for pattern, subject in zip(patterns, subjects, strict=True):
            found |= self._captures(pattern, subject, failed)
        return found

    def _go_on_if(self, condition: Value, failed: Label) -> None:
        fits = Label()
        self.jump_on(operators.truth(self, condition), fits, failed)
        self.arrive(fits)

    def _those(self, value: Value, is_wanted: Callable[[Type], bool]) -> Value:
        """Return the value without the members of its union that have just been ruled out."""
        return self.dispatch(lambda each: each if is_wanted(each.type) else self.give_up(), value)


def _names_in(pattern: ast.pattern) -> list[str]:
    """Return the names that a pattern binds."""
    captures = (each for each in ast.walk(pattern) if isinstance(each, ast.MatchAs | ast.MatchStar))
    return list(dict.fromkeys(each.name for each in captures if each.name))


def _may_be_another_sequence(kind: Type) -> bool:
    """Tell whether Python may take it for a sequence, where `is_sequence` does not."""
    return is_a(kind, collections.abc.Sequence) and not (
        classes.is_sequence(kind) or is_a(kind, str)
    )
