"""Call a game's rules in plain Python, and hold each answer to the protocol."""

from typing import Any

import numpy as np

from spielbaum.core.members import Member, Span, Topic
from spielbaum.core.protocol import MEMBERS, MOVE, NO_MOVE, State
from spielbaum.games.user.derived import LARGEST_PAYOFF
from spielbaum.games.user.plain_rules import has_rivals
from spielbaum.native import mistake_at
from spielbaum.support.errors import GameError

_MOST_SHOWN = 300  # Moves in a message.
_PAYOFF = Span(-LARGEST_PAYOFF, LARGEST_PAYOFF, float, "a number")


def members_for(rules: Any) -> dict[str, Member]:
    """Return the members for this kind of game. It may use the others' names as it likes."""
    topics = [Topic.TWO_PLAYERS, Topic.NETWORKS] if has_rivals(rules) else [Topic.PUZZLES]
    if has_rivals(rules) or rules.defines("to_move"):
        topics += Topic.TURNS, Topic.LOWERING
    members = {name: each for name, each in MEMBERS.items() if each.topic in (Topic.ALL, *topics)}
    others = filter(rules.defines, ("to_move", "write_observation"))
    return members | {name: MEMBERS[name] for name in others}


def spelt(texts: list[str]) -> str:
    """Return a line of moves for a message, without its beginning if it is long."""
    return "… " * (len(texts) > _MOST_SHOWN) + " ".join(texts[-_MOST_SHOWN:])


class Examiner:
    """It calls unguarded rules, and raises a `GameError` at the line of a wrong answer."""

    def __init__(self, rules: Any, file: str) -> None:
        self.rules = rules
        self.file = file
        self.definition: Any = getattr(rules, "definition", type(rules.original))
        self.members = members_for(rules)
        self.defined = set(filter(rules.defines, self.members))
        self.has_rivals = has_rivals(rules)
        self.has_turns = "to_move" in self.members

    def ask(self, name: str, state: State, *more: object) -> Any:
        """Return a method's answer, which must be allowed and leave the state as it was."""
        before = state.tobytes()
        value = getattr(self.rules, name)(state, *more)
        self.expect(state.tobytes() == before, name, "must not change the state")
        span = MEMBERS[name].span(self.rules)
        if span is None:
            return value
        if value not in span:
            raise self.mistake(name, f"must return {span.words}, not {value}")
        return value if span.kind is float else int(value)

    def legal_moves(self, state: State) -> list[int]:
        """Return the legal moves. `is_over` must agree with them."""
        out = np.full(self.rules.max_moves, NO_MOVE, MOVE)
        legal: list[int] = out[: self.ask("moves", state, out)].tolist()
        self.expect(min(legal, default=0) >= 0, "moves", "must fill `out` with numbers from 0")
        self.expect(len(set(legal)) == len(legal), "moves", "lists a move twice")
        if "is_over" in self.defined:
            agrees = bool(self.ask("is_over", state)) == (not legal)
            self.expect(agrees, "is_over", "must be true exactly when there are no moves")
        return legal

    def outcome(self, state: State) -> float:
        """Return side 0's payoff, margin or result, or a puzzle's score with more being better."""
        if "write_payoffs" in self.defined:
            return self.payoffs(state)[0]
        if self.has_rivals:
            return int(self.ask("margin" if "margin" in self.defined else "result", state))
        return self.oriented(self.ask("score", state))

    def payoffs(self, state: State) -> list[float]:
        """Return the payoffs of a finished game that has such a method."""
        out = np.zeros(self.rules.side_count)
        given = self.ask("payoffs", state) if "payoffs" in self.defined else out
        is_a_row = isinstance(given, tuple | list | np.ndarray) and len(given) == len(out)
        are_numbers = is_a_row and all(each in _PAYOFF for each in given)
        problem = f"must return a number for each of the {len(out)} `sides`, not {given!r:.60}"
        self.expect(are_numbers, "payoffs", problem)
        self.ask("write_payoffs", state, out)
        return list(out.tolist())

    def oriented(self, score: Any) -> float:
        """Negate a puzzle's score if less is better. Doing so twice gives the score back."""
        number: float = score.item() if isinstance(score, np.generic) else score
        return -number if self.rules.minimise else number

    def move_text(self, state: State, move: int) -> str:
        """Return a move as the game spells it."""
        return str(self.rules.move_text(state, move) if "move_text" in self.defined else move)

    def expect(self, is_fine: bool, name: str, problem: str) -> None:
        """Raise the mistake of this member, unless all is fine."""
        if not is_fine:
            raise self.mistake(name, problem)

    def mistake(self, name: str, problem: str) -> GameError:
        """Return an error that names a member, with its line if it has one."""
        found = getattr(self.definition, name, None)
        code = getattr(getattr(found, "fget", found), "__code__", None)
        if code is None:
            return GameError(f"{self.file}: `{name}` {problem}.")
        return mistake_at(code.co_filename, code.co_firstlineno, f"`{name}` {problem}.")
