"""Test a table against a game's rules, in plain Python and with none of the solver's code.

Each position's entry must follow from the entries after its moves. If that holds everywhere, the
table is right: a win leads to the end in as many moves as it says, and from a draw no side has a
move that is better. A table with gaps need hold only what its entries rest on. It tells no lengths,
so its game must have no cycles.
"""

import itertools
import random
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from spielbaum.core.game import Position
from spielbaum.core.protocol import State
from spielbaum.games.state_game import StateGame
from spielbaum.games.user.examiner import Examiner, spelt
from spielbaum.native import clone
from spielbaum.searches.graph.table import Entry, Table
from spielbaum.support.units import counted

_LONGEST_GAME = 300
_STEPS_A_POSITION = 5


class Findings(NamedTuple):
    positions: int
    """So many were tested."""
    is_complete: bool
    """Whether they were all that can be reached."""
    fault: str | None


class _Visit(NamedTuple):
    state: State
    before: "_Visit | None" = None
    move: int = 0


class TableCheck:
    """A test of the positions that can follow a root."""

    def __init__(self, table: Table, root: Position) -> None:
        self._table = table
        self._root = root
        self._rules = getattr(root.game.rules, "unguarded", root.game.rules)
        self._examiner = Examiner(self._rules, str(root.game))
        self._seen: set[Hashable] = set()

    def run(self, most: int, seed: int) -> Findings:
        """Test no more than `most` positions, which are a sample if the table holds more."""
        is_small = self._table.positions <= most and not self._table.has_gaps
        visits = self._all_positions() if is_small else self._sample(most, random.Random(seed))
        count = 0
        for count, visit in enumerate(itertools.islice(visits, most), start=1):
            if fault := self._fault_in(visit):
                return Findings(count, False, fault)
        return Findings(count, is_small and next(visits, None) is None, None)

    def _all_positions(self) -> Iterator[_Visit]:
        waiting = [_Visit(self._root.state())]
        self._is_new(waiting[0].state)
        while waiting:
            visit = waiting.pop()
            yield visit
            waiting += [each for each in self._children(visit) if self._is_new(each.state)]

    def _sample(self, most: int, chance: random.Random) -> Iterator[_Visit]:
        """Yield the positions of games in which each move is perfect or random, by lot."""
        steps = _STEPS_A_POSITION * most  # Such games may keep to a few positions.
        while steps > 0:
            visit = _Visit(self._root.state())
            skill = chance.random()
            for _ in range(_LONGEST_GAME):
                if self._is_new(visit.state):
                    yield visit
                steps -= 1
                children = self._children(visit)
                if self._table.has_gaps:
                    children = list(filter(self._entry, children))
                if not children:
                    break
                chance.shuffle(children)
                is_perfect = chance.random() < skill
                visit = self._best_of(children, visit) if is_perfect else children[0]

    def _is_new(self, state: State) -> bool:
        """Note a position. Mirror images are tested apart, since their key may be wrong."""
        is_keyed = self._table.uses_keys and "key" in self._examiner.defined
        if is_keyed and self._examiner.legal_moves(state):  # The state may count the moves.
            identity: Hashable = int(self._rules.key(state))
        elif is_keyed:
            identity = int(self._rules.key(state)), int(self._rules.result(state))
        else:
            identity = state.tobytes()
        count = len(self._seen)
        self._seen.add(identity)
        return len(self._seen) > count

    def _children(self, visit: _Visit) -> list[_Visit]:
        children = []
        for move in self._examiner.legal_moves(visit.state):
            state = clone(visit.state)
            self._rules.play(state, move)
            children.append(_Visit(state, visit, move))
        return children

    def _best_of(self, children: list[_Visit], parent: _Visit) -> _Visit:
        side = self._rules.to_move(parent.state)
        return max(children, key=lambda each: (self._entry(each) or Entry(0)).rank(side))

    def _entry(self, visit: _Visit) -> Entry | None:
        return self._table.entry(visit.state)

    def _fault_in(self, visit: _Visit) -> str | None:
        children = self._children(visit)
        entries = [self._entry(each) for each in (visit, *children)]
        if self._table.has_gaps:
            if entries[0] is None:
                return None
            if entries[0].rank(self._rules.to_move(visit.state))[0] > 0:  # One move will do.
                entries = [each or Entry(0) for each in entries]
        if None in entries:
            missing = (visit, *children)[entries.index(None)]
            return f"The table lacks the position {self._place_of(missing)}."
        stored, *later = filter(None, entries)
        if later:
            side = self._rules.to_move(visit.state)
            right = max(later, key=lambda entry: entry.rank(side)).one_move_earlier()
        else:
            right = Entry.at_the_end(int(self._rules.result(visit.state)))
        if stored == right or (stored.delay and stored.result == right.result):
            return None
        source = "the entries after its moves give" if later else "the rules give"
        claims = f"it has {self._shown(stored)}, but {source} {self._shown(right)}"
        return f"The table is wrong {self._place_of(visit)}: {claims}."

    def _shown(self, entry: Entry) -> str:
        if not entry.result:
            return "no proven win" if self._table.has_gaps else "a draw"
        length = "" if entry.plies is None else f" in {counted(entry.plies, 'move')}"
        return f"a win for {self._root.game.sides[entry.result < 0]}{length}"

    def _place_of(self, visit: _Visit) -> str:
        moves = []
        while visit.before:
            moves.append(visit.move)
            visit = visit.before
        texts = [*self._root.history]
        state = self._root.state()
        game = self._root.game
        for move in reversed(moves):
            texts.append(game.move_text(state, move) if isinstance(game, StateGame) else str(move))
            self._rules.play(state, move)
        return f"after the moves {spelt(texts)}" if texts else "at the start"
