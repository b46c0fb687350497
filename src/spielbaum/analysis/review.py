"""The review of a game: what each move has cost, and how accurately each side has played."""

import dataclasses
import itertools
import math
import statistics
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from spielbaum.analysis.luck import luck_of
from spielbaum.core.game import RESULTS, Position
from spielbaum.core.protocol import CHANCE
from spielbaum.formats import game_files, pictures
from spielbaum.formats.annotations import Judgement, Mark
from spielbaum.formats.record import GameRecord
from spielbaum.native import StopFlag
from spielbaum.play.stakes import stakes_of
from spielbaum.searches.player import Analysis, Engine, Limits, MoveValue, best_first, preference
from spielbaum.support.errors import InputError
from spielbaum.support.files import FileName, require_writable

SECONDS_A_MOVE = 0.3
MISTAKE = 0.25  # A move that loses this much value is a mistake,
BLUNDER = 0.55  # and this much a blunder. A change of a proven result loses at least 1.
_SECOND_LOOK = 3  # A second analysis takes so many times as long as the first.
_STEEPNESS = 2.2  # A mistake is then at most 58% accurate, and a blunder 30%.


@dataclass(frozen=True, kw_only=True)
class ReviewedMove(Judgement):
    """A judgement, with the move that it is about."""

    number: int
    move: str
    side: int

    def judgement(self) -> Judgement:
        names = (field.name for field in dataclasses.fields(Judgement))
        return Judgement(**{name: getattr(self, name) for name in names})


@dataclass(frozen=True)
class Review:
    """A game with a judgement of each of its moves."""

    position: Position
    """The end of the game."""
    moves: tuple[ReviewedMove, ...] = dataclasses.field(repr=False)
    _record: GameRecord = dataclasses.field(repr=False)

    @property
    def accuracy(self) -> dict[str, float | None]:
        """Each side's accuracy in percent, by its name."""
        return {
            name: accuracy(each for each in self.moves if each.side == side)
            for side, name in enumerate(self.position.game.sides)
        }

    @property
    def luck(self) -> dict[str, float] | None:
        """What chance has given each side in all, by its name, if that is known."""
        totals = total_luck(self.moves)
        return None if totals is None else dict(zip(self.position.game.sides, totals, strict=True))

    def save(self, file: FileName) -> None:
        """Write the game with its review. A move that was not reached keeps its earlier one."""
        require_room_for_a_review(Path(file))
        earlier = self._record.annotations
        judgements = earlier.review | {each.number: each.judgement() for each in self.moves}
        annotations = dataclasses.replace(earlier, review=dict(sorted(judgements.items())))
        game_files.save(Path(file), dataclasses.replace(self._record, annotations=annotations))


def require_room_for_a_review(path: Path) -> None:
    if path.suffix.lower() not in (".spiel", *pictures.ENDINGS):
        raise InputError(f"Cannot write {path}: only .spiel, .svg and .png can hold a review.")
    require_writable(path)


def accuracy(moves: Iterable[Judgement]) -> float | None:
    """Average the mean and the harmonic mean, so that many easy moves do not hide a blunder."""
    scores = [100 * math.exp(-_STEEPNESS * min(each.loss, 1)) for each in moves]
    if not scores:
        return None
    return round((statistics.fmean(scores) + statistics.harmonic_mean(scores)) / 2, 1)


def total_luck(moves: Iterable[Judgement]) -> list[float] | None:
    rolls = [each.luck for each in moves if each.luck]
    return [round(sum(column), 3) for column in zip(*rolls, strict=False)] or None


def require_reviewable(end: Position) -> None:
    if end.has_secrets:
        raise InputError("A review would show what is hidden, so the game must be over first.")


def is_the_only_good_move(move: Judgement) -> bool:
    """Return whether a move is the best, and every other would have been a mistake."""
    if move.value is None or move.next_value is None:
        return False
    return move.value - move.next_value >= MISTAKE * (move.stake or 1)


def review_backwards(
    end: Position, analyst: Engine, limits: Limits, cancel: StopFlag
) -> Iterator[ReviewedMove]:
    """Judge the moves from the last to the first, so that later proofs settle earlier moves."""

    def analyse(position: Position, factor: float = 1) -> Analysis:
        if position.over:
            return _analysis_of_end(position)
        allowed = limits._replace(seconds=limits.seconds and factor * limits.seconds)
        return analyst.think(position, allowed, cancel, thorough=True)

    if not end.game.traits.is_combinatorial:
        yield from itertools.takewhile(lambda _: not cancel, _review_with_luck(end, analyse))
        return
    later = analyse(end)
    for before, move in reversed(list(end.turns())):
        found = _with_hindsight(analyse(before), move, later)
        judged = _judged(found, move)
        # If only one side of a mark is proven, the other may turn out to have the same result.
        if judged.mark and limits.seconds and judged.best_result and not judged.result:
            found = _with_hindsight(found, move, analyse(later.position, _SECOND_LOOK))
        elif judged.mark and limits.seconds and judged.result and not judged.best_result:
            found = _with_hindsight(analyse(before, _SECOND_LOOK), move, later)
        if cancel:
            return
        later = found
        yield _judged(found, move)


def _review_with_luck(
    end: Position, analyse: Callable[[Position, float], Analysis]
) -> Iterator[ReviewedMove]:
    """Judge each move by what its side could know, and never by what came of it.

    Several moves of chance in a row are one roll, whose luck the last of them gets.
    """
    traits = end.game.traits
    stake = None if traits.is_zero_sum else round(stakes_of(end.game).usual, 3)
    positions = [*(before for before, _ in end.turns()), end]
    for number in range(len(end.history), 0, -1):
        before, after = positions[number - 1 : number + 1]
        move = end.history[number - 1]
        if not before.awaits_chance:
            found = analyse(before, 1)
            yield _judged(dataclasses.replace(found, moves=best_first(found.moves)), move, stake)
            continue
        luck = None
        if not (after.awaits_chance or traits.has_hidden_information):
            roll = itertools.takewhile(lambda each: each.awaits_chance, positions[number - 1 :: -1])
            luck = luck_of(list(roll)[-1], after, analyse)
        yield ReviewedMove(None, move, None, luck=luck, number=number, move=move, side=CHANCE)


def _with_hindsight(found: Analysis, move: str, later: Analysis) -> Analysis:
    """Add to an analysis what the `later` one, of the position after the move, has found."""
    moves_again = found.position.to_move == later.position.to_move
    hindsight = _one_move_earlier(later, move, moves_again)
    moves = (_merged(each, hindsight) if each.move == move else each for each in found.moves)
    return dataclasses.replace(found, moves=best_first(moves))


def _analysis_of_end(end: Position) -> Analysis:
    """Analyse a finished game, as if its side to move had one move left that takes no time."""
    value = int(end.payoffs[end.to_move])
    nothing = MoveValue("", float(value), RESULTS[value], {"plies": 0} if value else {})
    return Analysis(end, (nothing,), 0, 0, 0.0)


def _one_move_earlier(found: Analysis, move: str, moves_again: bool) -> MoveValue:
    """Return what the analysis of a position says of the move that has led to it."""
    best = found.moves[0]
    if best.value is None:
        return MoveValue(move, None)
    value = best.value if moves_again else 0.0 - best.value
    if not found.result:
        return MoveValue(move, max(-0.999, min(0.999, value)))
    details = {} if best.plies is None else {"plies": best.plies + 1}
    return MoveValue(move, value, RESULTS[round(value)], details)


def _merged(own: MoveValue, hindsight: MoveValue) -> MoveValue:
    """Let only a proof overrule a value, so that a review agrees with the position's analysis."""
    adds_a_proof = hindsight.result and not own.result
    adds_a_length = hindsight.plies and not own.plies
    return hindsight if adds_a_proof or adds_a_length or own.value is None else own


def _judged(found: Analysis, move: str, stake: float | None = None) -> ReviewedMove:
    played = next(each for each in found.moves if each.move == move)
    best = played if preference(played) == preference(found.moves[0]) else found.moves[0]
    judged = ReviewedMove(
        number=len(found.position.history) + 1,
        move=move,
        side=found.position.to_move,
        value=_rounded(played.value),
        result=played.result,
        plies=played.plies,
        best=best.move,
        best_value=_rounded(best.value),
        best_result=best.result,
        best_plies=best.plies,
        next_value=_rounded(found.moves[1].value) if len(found.moves) > 1 else None,
        stake=stake,
    )
    return dataclasses.replace(judged, mark=_mark(judged))


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 3)


def _mark(move: Judgement) -> Mark:
    if move.loss < MISTAKE:
        return ""
    is_decisive = move.result == "loss" or move.best_result == "win"
    return "??" if is_decisive or move.loss >= BLUNDER else "?"
