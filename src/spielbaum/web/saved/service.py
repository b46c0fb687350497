"""What can be done with a saved game."""

from collections.abc import Mapping
from typing import NamedTuple

from spielbaum.core.game import Game, Position
from spielbaum.formats.annotations import Judgement
from spielbaum.formats.notations import read_moves
from spielbaum.formats.record import HUMAN, Notes
from spielbaum.players.game_runner import Contestant, GameRunner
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
    saved: SavedGame
    node: int
    before: Position
    after: Position
    notice: str | None = None


class GameService:
    def __init__(self, catalog: WebCatalog, store: GameStore, engines: EnginePool) -> None:
        self.catalog, self.store, self.engines = catalog, store, engines
        self.positions = Positions(catalog)

    def new_game(self, end: Position, seats: list[str], notes: Notes | None = None) -> SavedGame:
        """The game that has led to a position. It is not stored yet."""
        game = end.game
        saved = SavedGame(game.name, game.settings(), end.origin, self._seated(game, seats))
        nodes = saved.moves.add(START, turns_between(end.rewound(0), end))
        saved.source = saved.cursor = saved.tip = [START, *nodes][-1]
        saved.notes, saved.learnt, saved.standing = dict(notes or {}), end.over, standing_of(end)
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
        """At a node, or at the cursor."""
        return self.positions.at(saved, saved.cursor if node is None else node)

    def move(self, saved: SavedGame, typed: str, node: int | None = None) -> Played:
        """A person's move, or several. Anyone may move for either side."""
        node = saved.cursor if node is None else node
        before = self.position(saved, node)
        reading = read_moves(before, before.game.complete_move(before, typed.strip()))
        if reading.position.history == before.history:
            raise InputError("Name a move.")
        return self._advance(saved, node, reading.position)._replace(notice=reading.notice)

    def reply(self, saved: SavedGame) -> Played:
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
            runner = GameRunner(before, {before.to_move: Contestant(engine, bounded)})
            runner.move(self.engines.closing)
        if self.engines.closing:
            raise RefusalError(503, "The server is closing.")
        return self._advance(saved, saved.cursor, runner.position)

    def go_to(self, game_id: str, revision: int, node: int) -> SavedGame:
        with self.store.editing(game_id, revision, dated=False) as saved:
            saved.go_to(node)
            self._update_standing(saved)
        return saved

    def seat(self, game_id: str, revision: int, seats: list[str]) -> SavedGame:
        with self.store.editing(game_id, revision) as saved:
            saved.seats = self._seated(self.position(saved).game, seats)
            saved.notes.pop("players", None)
            saved.paused = False
        return saved

    def promote(self, game_id: str, revision: int, node: int, *, to_main: bool) -> SavedGame:
        """A game that stood on the main line goes on from the end of the new one."""
        with self.store.editing(game_id, revision) as saved:
            was_main = saved.moves.is_main(saved.cursor)
            saved.moves.promote(node, to_main=to_main)
            if was_main and not saved.moves.is_main(saved.cursor):
                saved.cursor, saved.paused = saved.moves.end_of(START), saved.has_a_computer
            saved.tip = saved.moves.end_of(saved.cursor)
            self._update_standing(saved)
        return saved

    def delete_from(self, game_id: str, revision: int, node: int) -> tuple[SavedGame, int]:
        """Returns the node before it too."""
        with self.store.editing(game_id, revision) as saved:
            parent = saved.moves[node].parent
            saved.moves.delete(node)
            if saved.cursor not in saved.moves.nodes:
                saved.cursor, saved.paused = parent, saved.has_a_computer
            saved.go_to(saved.cursor)
            self._update_standing(saved)
        return saved, parent

    def keep_review(self, reviewed: SavedGame, review: Mapping[int, Judgement]) -> None:
        """By node. The game may have changed while it was reviewed."""
        with self.store.editing(reviewed.id, dated=False) as saved:
            for node in review.keys() & saved.moves.nodes.keys():
                saved.moves[node].review = review[node]

    def learner_in(self, saved: SavedGame, game: Game) -> tuple[int, Player] | None:
        """The side and player that will learn from this game when it ends."""
        if saved.learnt or saved.seats.count(HUMAN) != 1:
            return None
        side = 1 - saved.seats.index(HUMAN)
        try:
            player = self.catalog.player(saved.seats[side], game)
        except InputError:  # A user's player, whose file this server was not given.
            return None
        return (side, player) if player.learning() != player else None

    def _advance(self, seen: SavedGame, node: int, after: Position) -> Played:
        before = self.position(seen, node)
        with self.store.editing(seen.id, seen.revision) as saved:
            # Against a computer, a move anywhere else is analysis, and leaves the game as it is.
            is_play = node == saved.cursor or not saved.has_a_computer
            replaces = node == saved.cursor and _follows_a_takeback(saved, after.game)
            end = saved.moves.add(node, turns_between(before, after))[-1]
            if replaces:
                saved.moves.promote(end, to_main=True)
            saved.go_to(end if is_play else saved.cursor)
            if is_play and saved.seats[before.to_move] == HUMAN:
                saved.paused = False
            self._update_standing(saved, {end: after})
            learner = self.learner_in(saved, after.game) if is_play and after.over else None
            if learner:
                saved.learnt, saved.taught = True, learner[1].name
        self.positions.keep(saved, end, after)
        if learner:
            self._let_learn(after, *learner)
        return Played(saved, end, before, after)

    def _let_learn(self, end: Position, side: int, player: Player) -> None:
        with self.engines.engine(end.game, player.learning()) as trainee:
            trainee.game_over(end, (side,))
        self.engines.forget(end.game, player.name)  # Its idle engines may have opened no file yet.

    def _update_standing(self, saved: SavedGame, new: Mapping[int, Position] | None = None) -> None:
        """`new` has the positions that are not stored yet."""
        is_puzzle = saved.standing.score is not None
        end = saved.tip if is_puzzle else saved.moves.end_of(START)
        saved.standing = standing_of(new[end] if new and end in new else self.position(saved, end))

    def _seated(self, game: Game, seats: list[str]) -> list[str]:
        if game.is_puzzle:
            return [HUMAN, HUMAN]
        for seat in set(seats) - {HUMAN}:
            self.catalog.player(seat, game)
        return seats


def _follows_a_takeback(saved: SavedGame, game: Game) -> bool:
    """Whether a move at the cursor is the game itself, even where another was played before.

    On an analysis board, and in a game that is over, the main line stays as it is.
    """
    is_played_alone = saved.has_a_computer or game.is_puzzle
    return is_played_alone and not saved.standing.over and saved.moves.is_main(saved.cursor)


def standing_of(position: Position) -> Standing:
    score = position.score if position.game.is_puzzle else None
    return Standing(position.over, position.winner, len(position.history), score)
