"""What can be done with a saved game."""

import random
from collections.abc import Mapping
from typing import NamedTuple

from spielbaum.api.beginning_again import beginning_again
from spielbaum.core.game import Game, Position
from spielbaum.core.view import View
from spielbaum.formats.annotations import Judgement
from spielbaum.formats.notations import Reading, read_moves
from spielbaum.formats.record import HUMAN, Notes
from spielbaum.play.agents import Agent
from spielbaum.play.referee import Referee
from spielbaum.searches.player import DEFAULT_SECONDS, Limits, Player
from spielbaum.support.errors import InputError
from spielbaum.support.units import counted
from spielbaum.web import limits
from spielbaum.web.catalog import WebCatalog
from spielbaum.web.engine_pool import EnginePool
from spielbaum.web.limits import RefusalError
from spielbaum.web.saved.game import SavedGame, Standing
from spielbaum.web.saved.move_tree import START
from spielbaum.web.saved.positions import Positions, turns_between
from spielbaum.web.saved.store import STALE, GameStore


class Played(NamedTuple):
    """Moves that have just been stored, and the node that they lead to."""

    saved: SavedGame
    node: int
    before: Position
    after: Position
    notice: str | None = None


class GameService:
    def __init__(self, catalog: WebCatalog, store: GameStore, engines: EnginePool) -> None:
        self.catalog = catalog
        self.store = store
        self.engines = engines
        self.positions = Positions(catalog)

    def new_game(
        self, end: Position, seats: list[str] | None, notes: Notes | None = None
    ) -> SavedGame:
        """Return the game that has led to a position. It is not stored yet."""
        game = end.game
        saved = SavedGame(game.name, game.settings(), end.origin, self._seated(game, seats))
        saved.moves.add(START, turns_between(end.rewound(0), end))
        saved.source = saved.cursor = saved.moves.main_end
        saved.notes = dict(notes or {})
        saved.standing = standing_of(end)
        self.positions.keep(saved, saved.cursor, end)
        return saved

    def replace(self, old: SavedGame, new: SavedGame) -> SavedGame:
        """Store a game in the place of another, unless someone has changed that."""
        with self.store.editing(old.id, old.revision) as saved:
            if saved.edits != old.edits:
                raise RefusalError(409, STALE)
            vars(saved).update(vars(new), id=old.id, revision=old.revision, edits=old.edits)
        return saved

    def position(self, saved: SavedGame, node: int | None = None) -> Position:
        """Return the position at a node, or at the cursor."""
        return self.positions.at(saved, saved.cursor if node is None else node)

    def viewer(self, saved: SavedGame, seat: int | None = None) -> int | None:
        """Return the side whose secrets may be shown, if any.

        That is the only person's. Of several, it is the one to move, once that `seat` is asked for.
        """
        people = [side for side, name in enumerate(saved.seats) if name == HUMAN]
        if len(people) == 1:
            return people[0]
        return seat if seat in people and seat == self.position(saved).to_move else None

    def shown(self, saved: SavedGame, node: int, seat: int | None = None) -> Position:
        """Return as much of the position at a node as may be shown."""
        position = self.position(saved, node)
        if not saved.has_secrets:
            return position
        if not saved.moves.is_main(node):
            saved.require_no_secrets()
        return position.seen_by(self.viewer(saved, seat))

    def to_decide(self, saved: SavedGame, node: int) -> Position:
        """Return the position at a node for a hint or an analysis, which see the mover's view."""
        position = self.shown(saved, node, self.position(saved).to_move)
        if saved.has_secrets and not position.moves:
            saved.require_no_secrets()
        position.require_a_decision()
        return position

    @beginning_again
    def move(
        self,
        saved: SavedGame,
        typed: str,
        node: int | None,
        notation: str | None,
        *,
        variation: bool = False,
    ) -> Played:
        """Play a person's move, or several. Anyone may move for any side, unless it has secrets.

        Chance then makes the moves that are due.
        """
        node = saved.cursor if node is None else node
        before = self.position(saved, node)
        if saved.has_secrets:
            if node != saved.cursor or variation:
                saved.require_no_secrets()
            view = self.to_decide(saved, node)
            assert isinstance(view, View)
            reading = Reading(before.play_legal(view.read_move(typed)))
        else:
            reading = read_typed(before, typed, notation)
        played = self._advance(saved, node, rolled(reading.position), variation=variation)
        return played._replace(notice=played.notice or reading.notice)

    @beginning_again
    def reply(self, saved: SavedGame) -> Played:
        """Play the move of the computer whose turn it is at the cursor, and those of chance."""
        before = self.position(saved)
        before.require_running()
        if before.awaits_chance:
            return self._advance(saved, saved.cursor, rolled(before))
        seat = saved.seats[before.to_move]
        if seat == HUMAN:
            raise RefusalError(409, "It is a person's turn.")
        player = self.catalog.player(seat, before.game)
        own = player.limits(None)
        # No level may think for longer than level 5.
        usual = DEFAULT_SECONDS if seat.startswith("level") else limits.MOVE_SECONDS
        bounded = Limits(own.seconds or usual, own.nodes, own.depth)
        with self.engines.engine(before.game, player) as engine:
            referee = Referee(before, {before.to_move: Agent(engine, bounded)})
            referee.move(self.engines.closing)
        if self.engines.closing:
            raise RefusalError(503, "The server is closing.")
        return self._advance(saved, saved.cursor, rolled(referee.position), player=player.name)

    def go_to(self, game_id: str, revision: int, node: int) -> SavedGame:
        with self.store.editing(game_id, revision, dated=False) as saved:
            saved.require_no_secrets()
            saved.play_on_from(node)
            self.update_standing(saved)
        return saved

    def seat(self, game_id: str, revision: int, seats: list[str]) -> SavedGame:
        with self.store.editing(game_id, revision) as saved:
            seats = self._seated(self.position(saved).game, seats)
            if any(
                (old == HUMAN) != (new == HUMAN)
                for old, new in zip(saved.seats, seats, strict=True)
            ):
                saved.require_no_secrets()
            saved.seats = seats
            saved.notes.pop("players", None)
        return saved

    def promote(self, game_id: str, revision: int, node: int, *, to_main: bool) -> SavedGame:
        with self.store.editing(game_id, revision) as saved:
            saved.require_no_secrets()
            saved.moves.promote(node, to_main=to_main)
            saved.follow_the_main_line()
            self.update_standing(saved)
        return saved

    def delete_from(self, game_id: str, revision: int, node: int) -> tuple[SavedGame, int]:
        """Delete a move and all that follows it. Return the game, and the node before the move."""
        with self.store.editing(game_id, revision) as saved:
            saved.require_no_secrets()
            parent = saved.moves[node].parent
            saved.moves.delete(node)
            saved.follow_the_main_line()
            self.update_standing(saved)
        return saved, parent

    def keep_review(self, reviewed: SavedGame, review: Mapping[int, Judgement]) -> None:
        """Store the judgements of those nodes that have not been deleted during the review."""
        with self.store.editing(reviewed.id, dated=False) as saved:
            for node in review.keys() & saved.moves.nodes.keys():
                saved.moves[node].review = review[node]

    def update_standing(self, saved: SavedGame) -> None:
        saved.standing = standing_of(self.position(saved, saved.moves.main_end))

    def learner_in(self, saved: SavedGame, game: Game) -> tuple[int, Player] | None:
        """Return the side and player that may yet learn from this game."""
        if saved.taught_at is not None or saved.paused or saved.seats.count(HUMAN) != 1:
            return None
        if not game.traits.is_combinatorial:
            return None
        side = 1 - saved.seats.index(HUMAN)
        try:
            player = self.catalog.player(saved.seats[side], game)
        except InputError:  # A user's player, whose file this server was not given.
            return None
        return (side, player) if player.learning() != player else None

    def _advance(
        self,
        seen: SavedGame,
        node: int,
        after: Position,
        *,
        player: str = "",
        variation: bool = False,
    ) -> Played:
        """Store the moves from a node to a position.

        Moves at the cursor or past the end of the main line are the game. Others are analysis.
        """
        before = self.position(seen, node)
        learner = None
        with self.store.editing(seen.id, seen.revision) as saved:
            old_end = saved.moves.main_end
            *passed, end = node, *saved.moves.add(node, turns_between(before, after))
            if player:
                saved.moves[end].player = player
            if old_end in passed or (node == saved.cursor and not variation):
                saved.play_on_from(end)
                learner = self._learner_that_moved(saved, after.game) if after.over else None
            if learner:
                saved.taught = learner[1].name
                saved.taught_at = end
            if saved.moves.main_end == end:
                saved.standing = standing_of(after)
            else:
                self.update_standing(saved)
        self.positions.keep(saved, end, after)
        try:
            if learner:
                self._let_learn(after, *learner)
        except InputError as error:  # Its store cannot be used. The move stands all the same.
            with self.store.editing(saved.id) as saved:
                saved.taught = None
            return Played(saved, end, before, after, str(error))
        return Played(saved, end, before, after)

    def _learner_that_moved(self, saved: SavedGame, game: Game) -> tuple[int, Player] | None:
        """Return the game's learner, if it has made a move of its own on the way to the cursor."""
        learner = self.learner_in(saved, game)
        if learner is None:
            return None
        side, player = learner
        nodes = (saved.moves[each] for each in saved.moves.path_to(saved.cursor))
        has_moved = any(each.side == side and each.player == player.name for each in nodes)
        return learner if has_moved else None

    def _let_learn(self, end: Position, side: int, player: Player) -> None:
        with self.engines.engine(end.game, player.learning()) as trainee:
            Referee(end, {side: Agent(trainee)}).let_agents_learn()
        self.engines.forget(end.game, player.name)  # Its idle engines may have opened no file yet.

    def _seated(self, game: Game, seats: list[str] | None) -> list[str]:
        if not (game.traits.has_players and seats):
            return [HUMAN] * len(game.sides)
        if len(seats) != len(game.sides):
            raise InputError(f"{game} has {counted(len(game.sides), 'seat')}, not {len(seats)}.")
        for seat in set(seats) - {HUMAN}:
            self.catalog.player(seat, game)
        return seats


def read_typed(position: Position, typed: str, notation: str | None = None) -> Reading:
    """Read at least one move, as a person may type it."""
    reading = read_moves(position, position.game.complete_move(position, typed.strip()), notation)
    if reading.position.history == position.history:
        raise InputError("Name a move.")
    return reading


def rolled(position: Position) -> Position:
    """Let chance move. No seed is kept, from which its next moves could be told."""
    return position.after_chance(random.SystemRandom())


def standing_of(position: Position) -> Standing:
    traits = position.game.traits
    score = position.score if traits.side_count == 1 and not position.has_secrets else None
    has_payoffs = position.over and traits.side_count > 1 and not traits.is_zero_sum
    payoffs = list(position.payoffs) if has_payoffs else None
    length = len(position.history)
    return Standing(position.over, position.winner, length, score, payoffs, position.has_secrets)
