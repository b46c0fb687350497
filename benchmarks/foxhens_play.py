"""Count the results of Fox and Hens between two players that keep their sides."""

import argparse
import contextlib
import random
from collections import Counter

import spielbaum as sb
from spielbaum.arena.external_players import any_player
from spielbaum.play.agents import Agent, seed_agents
from spielbaum.play.referee import Referee
from spielbaum.support.seeds import choose_seed
from spielbaum.support.units import parse_duration

_MOST_MOVES = 1000
_FIRST_TURNS = 10


def play(referee: Referee, random_turn: int | None, chance: random.Random) -> float:
    """Return the hens' points. The foxes' move of this number is made at random."""
    turn = 0
    while referee.outcome is None:
        position = referee.position
        if position.to_move and turn == random_turn:
            referee.position = position.play(chance.choice(position.moves))
        else:
            referee.move()
        turn += position.to_move
    return referee.outcome.points(0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hens")
    parser.add_argument("foxes")
    parser.add_argument("--game", default="foxhens")
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--times", nargs=2, type=parse_duration, default=[0.02, 0.2])
    parser.add_argument(
        "--random-move",
        action="store_true",
        help=f"in every other game, one of the foxes' first {_FIRST_TURNS} moves is random",
    )
    options = parser.parse_args()
    start = sb.start(options.game)
    seed = choose_seed(None)
    chance = random.Random(seed)
    results = Counter[tuple[bool, float]]()
    different = set()
    with contextlib.ExitStack() as engines:
        agents = []
        for spec, seconds in zip((options.hens, options.foxes), options.times, strict=True):
            player = any_player(spec, start.game)
            engine = engines.enter_context(contextlib.closing(player.engine(start.game, seed)))
            agents.append(Agent(engine, player.limits(seconds)))
        for number in range(options.games):
            seed_agents(agents, seed, number)
            referee = Referee(start, dict(enumerate(agents)), max_moves=_MOST_MOVES)
            is_varied = options.random_move and number % 2 == 1
            turn = chance.randrange(_FIRST_TURNS) if is_varied else None
            results[is_varied, play(referee, turn, chance)] += 1
            different.add(referee.position.history)
            counts = [[results[each, points] for points in (1, 0.5, 0)] for each in (False, True)]
            print(
                f"Won, drawn and lost by the hens: {counts[0]} from the start, and {counts[1]} "
                f"with a random move. {len(different)} games differ, and have "
                f"{sum(map(len, different)) / len(different):.0f} moves on average.",
                flush=True,
            )
