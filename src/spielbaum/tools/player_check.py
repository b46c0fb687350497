"""`check` for a user's player: it plays compiled and as plain Python, and its proofs are tested."""

import random
from collections.abc import Iterator

from spielbaum.core.game import Game, Position
from spielbaum.native import working_on
from spielbaum.searches.minimax.alphabeta_player import AlphaBeta
from spielbaum.searches.player import Analysis, Engine, Limits, Player
from spielbaum.searches.user.player import UserPlayer
from spielbaum.support.errors import GameError, InputError
from spielbaum.tools.check import Report

_GAMES = 20
_LONGEST_GAME = 300
_MOST_TURNS = 400
_COMPARED_TURNS = 10  # Plain Python is slow.
_LIMITS = Limits(seconds=5.0, nodes=2000)
_TO_CONFIRM = Limits(seconds=0.05)


def check_player(player: Player, game: Game) -> Report:
    """Let it play against random moves, and raise a `GameError` at its first mistake."""
    if not isinstance(player, UserPlayer):
        raise InputError(f"Only a player of your own needs a check, and {player} is built in.")
    with working_on(game, player):
        engine = player.engine(game, seed=0)
        turns = _Turns(player, game, engine)
        points = list(turns.play_games())
        remarks = [
            f"It has scored {sum(points):g} of {len(points)} against random moves at {game}."
        ]
        if proofs := [each for each in turns.answers if any(move.result for move in each.moves)]:
            remarks.append(_test_proofs(player, game, proofs))
    if engine.was_cut_off:
        raise GameError(f"{player} must return once run.running() is false.")
    if engine.obstacles:
        remarks += ["It runs as plain Python, because these do not compile:"]
        remarks += map(str, engine.obstacles)
    count = min(len(turns.answers), _COMPARED_TURNS)
    return Report(True, None, "player", len(points), count, tuple(remarks), not engine.obstacles)


class _Turns:
    """A player's turns in a few games. In the first ones, plain Python must answer alike."""

    def __init__(self, player: UserPlayer, game: Game, engine: Engine) -> None:
        self._player = player
        self._game = game
        self._engine = engine
        self._plain = player.plain_engine(game, seed=0)
        self.answers: list[Analysis] = []

    def play_games(self) -> Iterator[float]:
        """Yield the player's points in each game."""
        for seed in range(_GAMES):
            self._engine.new_game(seed)
            self._plain.new_game(seed)
            chance = random.Random(seed)
            side = seed % self._game.traits.side_count
            position = self._game.begin()
            while not position.over and len(position.history) < _LONGEST_GAME:
                is_own = position.to_move == side
                move = self._answer(position).best if is_own else position.random_move(chance)
                position = position.play_legal(move)
            yield position.points(side)
            if len(self.answers) >= _MOST_TURNS:
                return

    def _answer(self, position: Position) -> Analysis:
        seen = position.seen_by(position.to_move)
        found = self._engine.think(seen, _LIMITS)
        if len(self.answers) < _COMPARED_TURNS:
            expected = self._plain.think(seen, _LIMITS._replace(seconds=None))
            if found.seconds < (_LIMITS.seconds or 0) and found.moves != expected.moves:
                raise GameError(
                    f"{self._player}: compiled and plain Python disagree {_where(position)}. "
                    "Global values are fixed when they are compiled, and chance must come from "
                    "`run.rng`."
                )
        self.answers.append(found)
        return found


def _test_proofs(player: UserPlayer, game: Game, answers: list[Analysis]) -> str:
    """Compare each proof with that of alpha-beta, the shortest first, and return a remark."""
    judge = AlphaBeta().engine(game, seed=0)
    claimed = confirmed = 0
    for answer in sorted(answers, key=lambda each: -len(each.position.history)):
        judged = judge.think(answer.position, _TO_CONFIRM, thorough=True)
        truths = {each.move: each.result for each in judged.moves}
        for claim in (each for each in answer.moves if each.result):
            if truths[claim.move] not in (None, claim.result):
                raise GameError(
                    f"{player} has proven that {claim.move} is a {claim.result} "
                    f"{_where(answer.position)}, yet it is a {truths[claim.move]}. "
                    "`run.prove` takes the result for the side that makes the move."
                )
            claimed += 1
            confirmed += truths[claim.move] is not None
    return f"Of its {claimed:,} proofs, {confirmed:,} were confirmed, and none was refuted."


def _where(position: Position) -> str:
    moves = " ".join(position.history)
    return (
        f"after the moves {moves} of {position.game}"
        if moves
        else f"at the start of {position.game}"
    )
