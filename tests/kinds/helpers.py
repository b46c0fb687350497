import functools
import random

import spielbaum as sb
from tests.helpers import ROOT

GAMES = ROOT / "tests" / "kinds" / "games"
KUHN = str(GAMES / "kuhn.py")
RACE = str(GAMES / "race.py")
URN = str(GAMES / "urn.py")
LEDUC = str(ROOT / "examples" / "leduc.py")
PIG = f"{ROOT / 'examples' / 'pig.py'}:goal=10"
CARDS = "jack", "queen", "king"


def cards_in(text):
    return {card for card in CARDS if card in str(text)}


def played_out(game, seed):
    position, chance = sb.start(game), random.Random(seed)
    while not position.over:
        position = position.play_legal(position.random_move(chance))
    return position


def max_n(root, depth=None):
    """Return each side's value by plain recursion. At the depth's end all get 0."""

    @functools.cache
    def values(position, left):
        if position.over:
            return position.payoffs
        if left == 0:
            return (0,) * len(position.game.sides)
        after = {move: values(position.play(move), left and left - 1) for move in position.moves}
        if odds := position.odds:
            columns = zip(*after.values(), strict=True)
            return tuple(sum(map(float.__mul__, odds.values(), map(float, c))) for c in columns)
        return max(after.values(), key=lambda each: round(each[position.to_move], 9))

    return values(root, depth)
