"""What a game's figures say, in a few sentences for the terminal and the page alike."""

import itertools
import statistics
from collections.abc import Sequence

from spielbaum.reporting.figures import Figures
from spielbaum.reporting.levels import Level, SideScore, overall_scores
from spielbaum.searches.player import MoveValue
from spielbaum.support.units import counted

_FEW_GAMES = 30
_FEW_NODES = 100


def findings_of(figures: Figures) -> dict[str, str]:
    """Return a sentence or two for each topic on which there is something to say."""
    has_rivals = len(figures.sides) > 1
    findings = {
        "Ending": _ending(figures),
        "Perfect play": _perfect_play(figures),
        "Balance": has_rivals and figures.unfinished < 1 and _balance(figures),
        "Draws": has_rivals and _draws(figures),
        "Skill": _skill(figures) if has_rivals else _skill_alone(figures),
        "Suspense": _suspense(figures.main_level),
        "Caution": _caution(figures),
    }
    return {topic: text for topic, text in findings.items() if text}


def percent(share: float) -> str:
    """Return a share as text, which reads 0% or 100% only if that is exact."""
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def show_number(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 100 else f"{round(number, 3) + 0.0:.3g}"


def show_side(side: SideScore) -> str:
    """Return a side's mean payoff if it has one, or else its score, with the interval."""
    payoff = side.payoff
    if payoff is None:
        return f"{side.score:.0%} ({side.score_low:.0%} to {side.score_high:.0%})"
    if payoff.low is None or payoff.high is None:
        return show_number(payoff.mean)
    return "{} ({} to {})".format(*map(show_number, (payoff.mean, payoff.low, payoff.high)))


def show_exact(figures: Figures) -> str:
    """Return the value with perfect play in a word or two."""
    exact = figures.exact
    traits = figures.game.traits
    if exact is None:
        return "unknown"
    if traits.is_combinatorial:
        return f"{exact.winner} wins" if exact.winner else "draw"
    if traits.is_zero_sum:
        return f"{figures.game.sides[0]} {(exact.values[0] + 1) / 2:.1%}"
    return ", ".join(map(show_number, exact.values))


def show_value(figures: Figures, move: MoveValue) -> str:
    """Return a first move's proven result, or else the mover's expected score or payoff."""
    if move.result or move.value is None:
        return move.result or "?"
    if figures.game.traits.is_zero_sum:
        return f"{min(max((move.value + 1) / 2, 0.01), 0.99):.0%}"
    return show_number(figures.game.oriented(move.value))


def _ending(figures: Figures) -> str:
    worst = max(figures.levels, key=lambda level: (level.unfinished, level.nodes))
    limit = counted(figures.setup.max_moves, "move")
    sentences = []
    if all(level.unfinished == 1 for level in figures.levels):
        sentences.append(f"The game may never end: no game was over after {limit}.")
    elif worst.unfinished:
        sentences.append(
            f"The game may never end: with {figures.strength_of(worst)}, "
            f"{percent(worst.unfinished)} of the games were not over after {limit}."
        )
    if figures.cycle:
        first, second = figures.cycle
        earlier = f"the position after move {first}" if first else "the start"
        sentences.append(
            f"Play can go round in circles for ever. In one game, move {second} brought back "
            f"{earlier}. A rule on repetitions would end such a game."
        )
    return " ".join(sentences)


def _perfect_play(figures: Figures) -> str | None:
    exact = figures.exact
    game = figures.game
    if not exact:
        return None
    if exact.winner:
        length = f" within {counted(exact.plies, 'move')}" if exact.plies else ""
        moves_first = exact.best and exact.winner == game.sides[figures.setup.root.to_move]
        how = f", beginning with {game.show_move(str(exact.best))}" if moves_first else ""
        return f"{exact.winner} can force a win{length}{how}."
    if game.traits.is_combinatorial:
        return "Neither side can force a win, so perfect play is a draw."
    if len(exact.values) == 1:
        return f"The best mean score is {show_number(exact.values[0])}."
    values = f"The expected payoffs are {game.show_payoffs(exact.values)}"
    if exact.exploitability is not None:
        return f"{values}, for a strategy with an exploitability of {exact.exploitability:.2g}."
    if game.traits.is_zero_sum:
        return f"The score of {game.sides[0]} is {(exact.values[0] + 1) / 2:.1%}."
    return f"{values}. A side that has equally good moves may change what the others get."


def _balance(figures: Figures) -> str:
    best, is_favoured = _best_of(figures.sides)
    strongest = f"With {figures.strength_of(figures.main_level)}, {_figure_of(best)}."
    if is_favoured:
        return f"The advantage lies with {best.name}. {strongest}"
    overall, is_favoured_overall = _best_of(overall_scores(figures.game, figures.levels))
    if not is_favoured_overall:
        return f"No side has shown an advantage. {strongest}"
    verdict = "The strongest play has shown no advantage."
    highest = best.payoff.high if best.payoff else best.score_high
    if best.name == overall.name and highest is not None and highest >= _mean_of(overall):
        verdict = f"The advantage seems to lie with {best.name}."  # Only its games are too few.
    return f"{verdict} {strongest} Over all levels, weak ones included, {_figure_of(overall)}."


def _mean_of(side: SideScore) -> float:
    return side.payoff.mean if side.payoff else side.score or 0


def _best_of(sides: Sequence[SideScore]) -> tuple[SideScore, bool]:
    """Return the side that has fared best, and whether its interval lies above a fair share."""
    best = max(sides, key=_mean_of)
    if best.payoff and best.payoff.low is not None:
        fair = statistics.fmean(map(_mean_of, sides))
        return best, best.payoff.low > fair
    return best, (best.score_low or 0) > 1 / len(sides)


def _figure_of(side: SideScore) -> str:
    return f"the {'mean payoff' if side.payoff else 'score'} of {side.name} is {show_side(side)}"


def _draws(figures: Figures) -> str | None:
    weakest = figures.levels[0]
    level = figures.main_level
    if not any(each.draws for each in figures.levels):
        return None if level.unfinished == 1 else "No game was drawn."
    verdict = "Most games are drawn. " if level.draws > 0.5 else ""
    shares = f"With {figures.strength_of(level)}, {percent(level.draws)} end in a draw"
    if level is not weakest:
        shares += f", and with {figures.strength_of(weakest)} {percent(weakest.draws)}"
    return f"{verdict}{shares}."


def _skill(figures: Figures) -> str | None:
    steps = [
        (low, high, step)
        for low, high in itertools.pairwise(figures.levels)
        if (step := high.step) and (step.games >= _FEW_GAMES or step.elo_low > 0)
    ]
    gains = [(low, high, step) for low, high, step in steps if step.elo_low > 0]
    if not gains:
        return "More thinking has not been seen to win." if steps else None
    low, high, step = gains[-1]
    match = f"{figures.strength_of(high)} score {percent(step.score)}"
    match += f" against {figures.strength_of(low)}"
    if high is steps[-1][1]:
        return f"More thinking wins, as far as was tried: {match}."
    return f"More thinking wins up to a point: {match}, and beyond that no gain has shown."


def _skill_alone(figures: Figures) -> str:
    shown = figures.levels[0].nodes, figures.main_level.nodes
    scores = (
        f"{show_side(level.sides[0])} with {figures.strength_of(level)}"
        for level in figures.levels
        if level.nodes in shown
    )
    return f"The mean score is {', and '.join(scores)}."


def _suspense(level: Level) -> str | None:
    if level.comebacks is None or level.decided_after is None:
        return None
    return (
        f"The lead changes {level.lead_changes:.1f} times a game. The winner has been behind in "
        f"{percent(level.comebacks)} of the wins, and leads for good after "
        f"{percent(level.decided_after)} of the moves."
    )


def _caution(figures: Figures) -> str | None:
    level = figures.main_level
    is_solved_by_search = 0 < max(log.most_nodes for log in level.logs) < level.nodes
    if level.games >= _FEW_GAMES and (level.nodes >= _FEW_NODES or is_solved_by_search):
        return None
    return (
        f"The time has allowed only {counted(level.games, 'game')} with "
        f"{figures.strength_of(level)}. More time would tell more."
    )
