"""Test that a class has the members that the protocol asks for, before any game is played."""

import inspect
from typing import Any

import numpy as np

from spielbaum.core.members import Member
from spielbaum.core.protocol import MOST_SIDES
from spielbaum.games.user import chance
from spielbaum.games.user.class_options import is_plain_form
from spielbaum.games.user.examiner import Examiner
from spielbaum.native import mistake_at
from spielbaum.support.errors import GameError

_MOST_PATTERNS = 2**16
_MOST_TRAITS = 512
_LARGEST_TRAIT = 8


def require_conformance(examiner: Examiner) -> None:
    """Raise a `GameError` for the first member that is missing or of the wrong form."""
    members = examiner.members.values()
    for member in members:
        if member.arguments is not None:
            _check_method(examiner, member)
    if function := chance.function_that_rolls(examiner.definition):
        problem = f"`{function.__name__}` must not use `random`. {chance.ADVICE}."
        raise mistake_at(function.__code__.co_filename, function.__code__.co_firstlineno, problem)
    # This precedes the constants, since a `start` that refuses its options explains most.
    is_record = isinstance(examiner.rules.start(), np.record)
    examiner.expect(
        is_record,
        "start",
        "must return spielbaum.record(...) of numbers, since `moves` takes `out`",
    )
    for member in members:
        if member.arguments is None and _is_in_use(examiner, member):
            _check_constant(examiner, member)
    if examiner.has_rivals:
        _check_sides(examiner)
        problem = "cannot be 1, which would draw the game at its start"
        examiner.expect(examiner.rules.repetitions != 1, "repetitions", problem)
        _check_network_tables(examiner)
    else:
        _check_direction(examiner)


def _is_in_use(examiner: Examiner, member: Member) -> bool:
    return (member.required_with or member.name) in examiner.defined


def _check_method(examiner: Examiner, member: Member) -> None:
    wanted = member.signature("self")
    if member.name in examiner.defined:
        if not hasattr(examiner.definition, member.name):  # The lowering has made it.
            return
        if member.name == "moves" and is_plain_form(examiner.definition):
            return
        method = getattr(examiner.definition, member.name)
        count = len(inspect.signature(method).parameters) if inspect.isfunction(method) else 0
        problem = f"must be a method {wanted}. If it means something else, rename it"
        examiner.expect(count == 1 + len(member.arguments or ()), member.name, problem)
    elif member.is_required and not (member.name == "result" and "payoffs" in examiner.defined):
        puzzle = "A puzzle, which has no to_move,"
        kind = "A two-player game" if examiner.has_rivals else puzzle
        raise GameError(f"{examiner.file}: {kind} needs a method {wanted}.")
    elif member.required_with and member.required_with in examiner.defined:
        raise examiner.mistake(member.required_with, f"needs a method {wanted} beside it")


def _check_constant(examiner: Examiner, member: Member) -> None:
    if span := member.span(examiner.rules):
        value = getattr(examiner.rules, member.name, None)
        problem = f"must be a @property, an int from {span.low} to {span.high:,}"
        examiner.expect(type(value) is int and value in span, member.name, problem)


def _check_sides(examiner: Examiner) -> None:
    sides = examiner.rules.sides
    are_names = isinstance(sides, tuple | list) and all(type(side) is str for side in sides)
    is_fine = are_names and 2 <= len(set(sides)) == len(sides) <= MOST_SIDES
    problem = f"must be a tuple of 2 to {MOST_SIDES} different names. A game for one has a `score`"
    examiner.expect(is_fine, "sides", problem)
    if "payoffs" in examiner.defined:
        for name in sorted(examiner.defined & {"result", "margin"}):
            raise examiner.mistake(name, "cannot stand beside `payoffs`, which takes its place")
    else:
        problem = "serves only two sides. Write payoffs(self, state), with a number for each side"
        examiner.expect(len(sides) == 2, "result", problem)


def _check_direction(examiner: Examiner) -> None:
    """Refuse what would maximise a score that is meant to be minimised."""
    rules = examiner.rules
    is_switch = isinstance(rules.minimise, bool | np.bool_)
    examiner.expect(is_switch, "minimise", "must be True or False")
    if "minimise" not in examiner.defined:
        misspelt = getattr(rules.original, "minimize", False)
        is_harmless = callable(misspelt) or not misspelt
        examiner.expect(is_harmless, "minimize", "has no effect. Write `minimise`, with an s")


def _check_network_tables(examiner: Examiner) -> None:
    rules = examiner.rules
    if {"features", "feature_symmetries"} <= examiner.defined:
        inputs = rules.feature_planes * rules.feature_bits
        is_fine = _reorders(rules.feature_symmetries, inputs, rules.feature_heads)
        examiner.expect(
            is_fine, "feature_symmetries", "must reorder the inputs, and then the heads"
        )
    if "local_patterns" not in examiner.defined:
        return
    examiner.expect(
        _are_traits(getattr(rules, "pattern_traits", None)),
        "pattern_traits",
        f"must be an array of up to {_MOST_PATTERNS:,} rows, "
        f"each with up to {_MOST_TRAITS} numbers from -{_LARGEST_TRAIT} to {_LARGEST_TRAIT}",
    )
    if "pattern_symmetries" in examiner.defined:
        places = rules.pattern_regions * rules.pattern_places
        patterns = len(rules.pattern_traits)
        examiner.expect(
            _reorders(rules.pattern_symmetries, places, patterns, rules.feature_heads),
            "pattern_symmetries",
            "must reorder the places, the patterns and then the heads",
        )


def _are_traits(table: object) -> bool:
    if not isinstance(table, np.ndarray) or table.ndim != 2 or table.dtype.kind not in "biuf":
        return False
    fits = 0 < len(table) <= _MOST_PATTERNS and 0 < table.shape[1] <= _MOST_TRAITS
    return fits and bool((np.abs(table) <= _LARGEST_TRAIT).all())


def _reorders(table: Any, *sizes: int) -> bool:
    """Return whether each row consists of permutations of these sizes."""
    rows = np.asarray(table)
    if rows.ndim != 2 or len(rows) == 0 or rows.shape[1] != sum(sizes):
        return False
    parts = np.split(rows, np.cumsum(sizes[:-1]), axis=1)
    return all((np.sort(part) == np.arange(part.shape[1])).all() for part in parts)
