"""What can be done with a saved game."""

from collections.abc import Mapping
from typing import NamedTuple

from spielbaum.core.game import Game, Position
from spielbaum.formats.annotations import Judgement
from spielbaum.formats.notations import Reading, read_moves
from spielbaum.formats.record import HUMAN, Notes
from spielbaum.play.agents import Agent
from spielbaum.play.referee import Referee
from spielbaum.searches.player import DEFAULT_SECONDS, Limits, Player
from spielbaum.support.errors import InputError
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

    def new_game(self, end: Position, seats: list[str], notes: Notes | None = None) -> SavedGame:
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

    def move(
        self,
        saved: SavedGame,
        typed: str,
        node: int | None,
        notation: str | None,
        *,
        variation: bool = False,
    ) -> Played:
        """Play a person's move, or several. Anyone may move for either side."""
        node = saved.cursor if node is None else node
        reading = read_typed(self.position(saved, node), typed, notation)
        played = self._advance(saved, node, reading.position, variation=variation)
        return played._replace(notice=played.notice or reading.notice)

    def reply(self, saved: SavedGame) -> Played:
        """Play the move of the computer whose turn it is at the cursor."""
        before = self.position(saved)
        before.require_running()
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
        return self._advance(saved, saved.cursor, referee.position, player=player.name)

    def go_to(self, game_id: str, revision: int, node: int) -> SavedGame:
        with self.store.editing(game_id, revision, dated=False) as saved:
            saved.play_on_from(node)
            self.update_standing(saved)
        return saved

    def seat(self, game_id: str, revision: int, seats: list[str]) -> SavedGame:
        with self.store.editing(game_id, revision) as saved:
            saved.seats = self._seated(self.position(saved).game, seats)
            saved.notes.pop("players", None)
        return saved

    def promote(self, game_id: str, revision: int, node: int, *, to_main: bool) -> SavedGame:
        with self.store.editing(game_id, revision) as saved:
            saved.moves.promote(node, to_main=to_main)
            saved.follow_the_main_line()
            self.update_standing(saved)
        return saved

    def delete_from(self, game_id: str, revision: int, node: int) -> tuple[SavedGame, int]:
        """Delete a move and all that follows it. Return the game, and the node before the move."""
        with self.store.editing(game_id, revision) as saved:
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

    def _seated(self, game: Game, seats: list[str]) -> list[str]:
        if game.traits.side_count == 1:
            return [HUMAN, HUMAN]
        for seat in set(seats) - {HUMAN}:
            self.catalog.player(seat, game)
        return seats


def read_typed(position: Position, typed: str, notation: str | None = None) -> Reading:
    """Read at least one move, as a person may type it."""
    reading = read_moves(position, position.game.complete_move(position, typed.strip()), notation)
    if reading.position.history == position.history:
        raise InputError("Name a move.")
    return reading


def standing_of(position: Position) -> Standing:
    score = position.score if position.game.traits.side_count == 1 else None
    return Standing(position.over, position.winner, len(position.history), score)
