"""The protocol of a game's rules, which is also the one table of its members.

Rules are a NamedTuple of options with methods. A state is a record that `play` changes in place,
and a move is a whole number from 0. Results and evaluations are from side 0's point of view.

Each member of `Rules` is a row of `MEMBERS`. The defaults that `bind` fills in, the guards round a
user's methods, the inspection of a user's game and the tables in docs/own-game.md all come from it.
"""

import math
import sys
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from spielbaum.core.members import Span, Topic, constant, default_method, members_of, method, whole
from spielbaum.core.move_notes import note_slot, slot_of
from spielbaum.native import (
    MISSING,
    Array,
    Record,
    copy_record,
    default_member,
    random_below,
    scratch,
)

State = Record
MOVE = np.int32
NO_MOVE = -1  # Never 0: a zero-filled table would favour move 0.
CHANCE = -1
"""`to_move` gives this where chance moves next."""
DECISIVE = -1
"""`proof_moves` gives this in the place of a count if it has found a move that ends the proof."""
MOST_SIDES = 16
TOO_LONG = "The game is longer than its max_length."

KEY = Span(-math.inf, math.inf, int, "a whole number")
_POINTS = Span(-(2**63), 2**63 - 1, int, "a whole number that fits 64 bits")
_SCORE = Span(-(2**62) + 1, 2**62 - 1, float, "a number that fits 62 bits")
_NUMBER = Span(-math.inf, math.inf, float, "a number")
_NOT_NEGATIVE = Span(0.0, math.inf, float, "a number from 0")
_POSITIVE = Span(math.ulp(0.0), math.inf, float, "a number above 0")
_ODDS = Span(math.ulp(0.0), sys.float_info.max, float, "a finite number above 0")
ALL, PUZZLES, TURNS, TWO_PLAYERS, NETWORKS, LOWERING, INTERNAL = Topic


def _a_count_of_moves(rules: "Rules") -> Span:
    return whole(0, rules.max_moves)


def _a_side(rules: "Rules") -> Span:
    last = rules.side_count - 1
    words = f"sb.CHANCE, by that name, or {whole(0, last).words if last else 0}"
    return Span(CHANCE if rules.has_chance else 0, last, int, words)


def _a_head(rules: "Rules") -> Span:
    return whole(0, rules.feature_heads - 1)


class Rules(Protocol):
    """What a game may define. A kernel can use every member that is required or has a default."""

    # The rules themselves

    @method(ALL, is_required=True, is_compiled=False)
    def start(self) -> State:
        """Return the first state, which must be the same at every call."""

    @method(ALL, _a_count_of_moves, is_required=True)
    def moves(self, state: State, out: Array) -> int:
        """Return or yield the legal moves. A game that has none is over."""
        # The docs show the plain form. Kernels write the moves to `out`, and return their count.

    @method(ALL, is_required=True)
    def play(self, state: State, move: int) -> None:
        """Change the state, or return the next one."""
        # Kernels change it in place.

    @method(PUZZLES, _SCORE, is_required=True)
    def score(self, state: State) -> int:
        """Return the score so far."""

    @method(TWO_PLAYERS, _a_side, is_required=True)
    def to_move(self, state: State) -> int:
        """Return the side's number from 0, or `sb.CHANCE`. A side may move twice in a row."""

    @default_method(TWO_PLAYERS, whole(-1, 1), is_required=True)
    def result(self, state: State) -> int:
        """Return 1, 0 or −1 for side 0, once there are no moves. `payoffs` may take its place."""
        payoffs = scratch(self.side_count, np.float64)
        self.write_payoffs(state, payoffs)
        return int(payoffs[0] > 0) - int(payoffs[0] < 0)

    @method(TWO_PLAYERS, is_compiled=False)
    def payoffs(self, state: State) -> Sequence[float]:
        """Return [a number for each side](kinds.md#more-sides), once there are no moves."""
        # Kernels call `write_payoffs`.

    @default_method(TURNS, _ODDS)
    def odds(self, state: State, move: int) -> float:
        """Return the weight of an outcome of [chance](kinds.md#chance). By default all are
        equal."""
        return 1.0

    @method(TURNS, is_compiled=False, required_with="resample")
    def view(self, state: State, side: int) -> Any:
        """Return [what that side can see](kinds.md#hidden-information) now, as text or a tuple."""
        # Kernels call `view_key`.

    @default_method(TURNS)
    def resample(self, state: State, side: int, rng: Record) -> None:
        """Deal anew all that this side cannot see. Change the state, or return a new one."""

    @method(TWO_PLAYERS, whole(-(10**9), 10**9))
    def margin(self, state: State) -> int:
        """Return side 0's lead in a finished game. `solve` then proves by how much it is won."""

    # For people

    @method(ALL, is_compiled=False)
    def move_text(self, state: State, move: int) -> str:
        """Return the move's name, with no space in it."""

    @method(ALL, is_compiled=False)
    def diagram(self, state: State) -> str:
        """Return the board as text."""

    @method(ALL, is_compiled=False)
    def picture(self, state: State) -> Any:
        """Return [a board to click on](#in-the-browser), such as rows of symbols."""

    @method(ALL, is_compiled=False)
    def click(self, state: State, move: int) -> Any:
        """Return the place in the picture that plays the move."""

    @method(ALL, is_compiled=False)
    def remark(self, state: State) -> str | None:
        """Return what the board does not show, such as why the game has ended, or `None`."""

    @method(ALL, is_compiled=False, required_with="read_position")
    def position_text(self, state: State) -> str:
        """Return the position as text, for `--position` and UGI's `fen`."""

    @method(ALL, is_compiled=False, required_with="position_text")
    def read_position(self, text: str) -> State:
        """Return the state that `position_text` has written."""

    # Advice to the searches

    @default_method(TWO_PLAYERS, _POINTS)
    def evaluate(self, state: State) -> int:
        """Return side 0's lead in whole points, up to 20,000 either way. It makes `alphabeta` the
        `best` player."""
        return 0

    @default_method(TWO_PLAYERS, _POINTS)
    def material(self, state: State) -> int:
        """Return an evaluation that only counts what each side holds."""
        return self.evaluate(state)

    @default_method(TWO_PLAYERS, whole(0, 10**6))
    def quiet_moves(self, state: State) -> int:
        """Return how many moves in a row have made no progress, for `alphabeta:impatience=`."""
        return 0

    @default_method(TWO_PLAYERS)
    def is_unsettled(self, state: State) -> bool:
        """Return whether `alphabeta` must not stop here, as before a forced capture. With a
        network, this holds only on the main line."""
        return False

    @default_method(TURNS)
    def playout_move(self, state: State, rng: Record) -> int:
        """Return a random legal move that favours good ones, or −1 if there is none, for
        `policy=tuned`."""
        return self.random_move(state, rng)

    @default_method(PUZZLES, _POSITIVE)
    def weight(self, state: State, move: int) -> float:
        """Return how strongly the playouts of `policy=tuned` favour the move, as a number above
        0."""
        return 1.0

    @default_method(PUZZLES)
    def dominant(self, state: State, move: int) -> int:
        """Return a legal move that is at least as good as this one, for `nrpa`."""
        return move

    @default_method(PUZZLES, KEY)
    def family(self, state: State) -> int:
        """Return one key for finished games that `evolve` should count as one."""
        return 0

    # Shortcuts

    @method(ALL, KEY, is_shortcut=True)
    def key(self, state: State) -> int:
        """Return a number that tells positions apart. By default the whole state is hashed."""

    @default_method(TWO_PLAYERS, KEY, is_shortcut=True)
    def search_key(self, state: State) -> int:
        """Return a `key` that leaves out what has no bearing on the rest of the game, for the
        searches' tables."""
        return self.key(state)

    @default_method(ALL, KEY, is_shortcut=True)
    def canonical_key(self, state: State) -> int:
        """Return one key for symmetric positions, for `perft --symmetry`, `solve` and
        `matchbox`."""
        return self.key(state)

    @default_method(PUZZLES, _NUMBER, is_shortcut=True)
    def bound(self, state: State) -> int:
        """Return a score that no way on from here can beat. It shortens `solve`."""
        return 2**62

    @default_method(TWO_PLAYERS, _NOT_NEGATIVE, is_shortcut=True)
    def hope(self, state: State, side: int) -> float:
        """Return roughly that side's chance to win, and 0 only if no play could still win. It
        shortens `solve` with a network."""
        return 1.0

    @default_method(ALL, is_shortcut=True)
    def is_over(self, state: State) -> bool:
        """Return whether there are no moves, faster than by listing them."""
        return self.moves(state, scratch(self.max_moves, MOVE)) == 0

    @default_method(ALL)
    def random_move(self, state: State, rng: Record) -> int:
        """Return a uniformly random legal move, or −1 if there is none, faster than by listing
        them."""
        moves = scratch(self.max_moves, MOVE)
        count = self.moves(state, moves)
        return int(moves[random_below(rng, count)]) if count else NO_MOVE

    @default_method(ALL, is_shortcut=True)
    def copy(self, target: State, source: State) -> None:
        """Make `target` equal to `source`, faster where most of a state is unused."""
        copy_record(target, source)

    # Constants

    max_moves: int = constant(
        "No position has more legal moves than this.", ALL, whole(1, 2**14), default=1024
    )
    max_length: int = constant(
        "No game has more moves than this. A two-player game is limited only if it says so, and "
        "under 250 `solve` with a network follows each line to its end.",
        ALL,
        whole(1, 2**16),
        default=1024,
    )
    move_range: int = constant(
        "Every move is below this number. `nrpa` learns by number, so a number should mean the "
        "same in every position.",
        PUZZLES,
        whole(1, 2**24),
        default=4096,
    )
    minimise: bool = constant("If it is true, a lower score is better.", PUZZLES, default=False)
    sides: tuple[str, ...] = constant(
        "These are the sides' names, and so their number.", TWO_PLAYERS, default=("First", "Second")
    )
    repetitions: int = constant(
        "The game is [drawn when a position occurs this often](solving.md#repetitions). With 0 it "
        "never is.",
        TWO_PLAYERS,
        whole(0, 1000),
        default=0,
    )
    decisive_lead: int = constant(
        "This evaluation stands for a value of 0.76.", TWO_PLAYERS, whole(1, 20_000), default=100
    )
    playout_length: int = constant(
        "`mcts` cuts a playout off after this many moves, and evaluates it.",
        TURNS,
        whole(0, 10**6),
        default=1000,
    )

    # The inputs of a network

    @method(NETWORKS, _a_head)
    def features(self, state: State, out: Array) -> int:
        """Write sets of bits to `out`, as the mover sees the position. Return the head, or 0."""

    feature_planes: int = constant(
        "`features` writes this many sets.", NETWORKS, whole(1, 63), required_with="features"
    )
    feature_bits: int = constant(
        "Each set has this many bits.", NETWORKS, whole(1, 63), required_with="features"
    )
    feature_symmetries: Array = constant(
        "This array has a row for each symmetry: the image of each bit, set after set, and then "
        "of each head.",
        NETWORKS,
    )

    @method(NETWORKS, _a_head)
    def local_patterns(self, state: State, out: Array) -> int:
        """Write the number of each place's pattern to `out`, as the mover sees it. Return the
        head, or 0."""

    pattern_places: int = constant(
        "A region has this many places.", NETWORKS, whole(1, 63), required_with="local_patterns"
    )
    pattern_regions: int = constant(
        "The board has this many like parts. Their places are listed one region after another.",
        NETWORKS,
        whole(1, 63),
        default=1,
    )
    pattern_traits: Array = constant(
        "This array has a row for each of up to 65,536 patterns. A row describes its pattern by up "
        "to 512 numbers, best from −1 to 1, and at most 8 either way.",
        NETWORKS,
        required_with="local_patterns",
    )
    pattern_symmetries: Array = constant(
        "This array has a row for each symmetry: the image of each place of all regions, then of "
        "each pattern, and then of each head.",
        NETWORKS,
    )
    feature_heads: int = constant(
        "This many kinds of position have a head of their own, in both kinds of network.",
        NETWORKS,
        whole(1, 256),
        default=1,
    )

    # Set by Spielbaum

    @default_method(LOWERING)
    def play_at_random(self, state: State, rng: Record, count: int) -> None:
        """Play so many random moves, or until the game is over."""
        for _ in range(count):
            move = self.random_move(state, rng)
            if move == NO_MOVE:
                break
            self.play(state, move)

    @default_method(LOWERING)
    def play_by_averages(self, state: State, rng: Record, count: int, notes: Record) -> None:
        """Do as `play_at_random`, but choose and note the moves as `move_notes` describes."""
        moves = scratch(self.max_moves, MOVE)
        for _ in range(count):
            if notes.draws == 1:
                moves[0] = self.random_move(state, rng)
                legal = int(moves[0] != NO_MOVE)
            else:
                legal = self.moves(state, moves)
            if legal == 0:
                break
            side = self.to_move(state)
            best = int(moves[random_below(rng, legal)])
            for _ in range(min(notes.draws, legal) - 1):
                move = int(moves[random_below(rng, legal)])
                if notes.averages[slot_of(move, side)] > notes.averages[slot_of(best, side)]:
                    best = move
            note_slot(notes, slot_of(best, side))
            self.play(state, best)

    @default_method(LOWERING)
    def write_payoffs(self, state: State, out: Array) -> None:
        """Write what a finished game is worth to each side. More is always better."""
        out[0] = self.result(state)
        out[1] = -out[0]

    @default_method(INTERNAL)
    def estimate_payoffs(self, state: State, out: Array) -> None:
        """Write a guess at the payoffs of a game that is not over."""
        value = math.tanh(self.evaluate(state) / self.decisive_lead) if self.side_count == 2 else 0
        for side in range(self.side_count):
            out[side] = -value if side else value

    @default_method(INTERNAL)
    def proof_moves(self, state: State, attacker: int, moves: Array, priorities: Array) -> int:
        """Write the moves that decide whether the attacker wins, and return their count.

        It may leave out moves that surely fail the mover. Of several moves, those with higher
        priorities are tried first. If one surely succeeds, it may put that first and return
        `DECISIVE`. The game is not over.
        """
        count = self.moves(state, moves)
        if self.hope(state, attacker) == 0:
            return 0 if self.to_move(state) == attacker else DECISIVE
        for index in range(count):
            priorities[index] = 0
        return count

    @default_method(LOWERING, KEY)
    def view_key(self, state: State, side: int) -> int:
        """Return a hash of that side's `view`, which is the same in every run."""
        return 0

    @method(LOWERING)
    def write_observation(self, state: State, side: int, out: Array) -> None:
        """Write what a side observes of a plain state or of its `view` to a row of zeros."""

    observed_entries: Any = constant("They are what `write_observation` writes.", INTERNAL)
    side_count: int = constant("A game with `to_move` has so many sides.", INTERNAL, default=2)
    has_chance: bool = constant("Whether `to_move` may give `CHANCE`.", INTERNAL, default=False)
    is_users: bool = constant("It is true for a user's game.", INTERNAL, default=False)
    merit_scale: int = constant(
        "Kernels see a user's score times this, as a whole number of which more is better. It is "
        "negative for costs, and large for fractions.",
        INTERNAL,
        default=1,
    )


MEMBERS = members_of(Rules)
for _member in MEMBERS.values():
    if _member.default is not MISSING:
        default_member(_member.name, _member.default)
