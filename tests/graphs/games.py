"""Games for the tests of solving on graphs, and a plain analysis to compare with."""

import random
from pathlib import Path
from typing import NamedTuple

import numpy as np

import spielbaum as sb
from spielbaum import catalog
from tests.helpers import ROOT

REPORTED = Path(__file__).with_name("reported")
CONNECT4 = ROOT / "examples" / "connect4.py"
SIDE, RESULT, FIRST_EDGE = range(3)
MOST_EDGES = 4


class Board(NamedTuple):
    """A token moves along the edges of a graph. A row has a node's side, result and edges."""

    rows: np.ndarray = np.array([[0, 0, -1, -1, -1, -1]])
    repetitions: int = 0

    def start(self):
        return sb.record(at=0)

    def moves(self, state, out):
        count = 0
        while count < MOST_EDGES and self.rows[state.at, FIRST_EDGE + count] >= 0:
            out[count] = count
            count += 1
        return count

    def play(self, state, move):
        state.at = self.rows[state.at, FIRST_EDGE + move]

    def to_move(self, state):
        return self.rows[state.at, SIDE]

    def result(self, state):
        return self.rows[state.at, RESULT]

    def position_text(self, state):
        return str(state.at)

    def read_position(self, text):
        return sb.record(at=int(text))


def random_graphs(count, most_nodes, repetitions=0):
    """Return one game that holds many graphs side by side, and the first node of each."""
    rows, firsts = [], []
    for seed in range(count):
        chance = random.Random(seed)
        size = chance.randint(2, most_nodes)
        first = len(rows)
        firsts.append(first)
        ends = chance.choice([0.05, 0.15, 0.3])
        has_cycles = seed % 4 != 0
        for node in range(size):
            others = [each for each in range(size) if each != node and (has_cycles or each > node)]
            if chance.random() < 0.5:  # Near neighbours make for long games.
                others = [each for each in others if abs(each - node) <= 2]
            degree = 0 if node and chance.random() < ends else chance.randint(1, MOST_EDGES)
            edges = [first + chance.choice(others) for _ in range(degree if others else 0)]
            padding = [-1] * (MOST_EDGES - len(edges))
            rows.append([chance.randrange(2), chance.choice([-1, -1, 0, 1, 1]), *edges, *padding])
    return catalog.game(Board(np.array(rows), repetitions)), firsts


def plain_analysis(root):
    """Return the result for side 0 and the plies to the end, or None, of each reachable state.

    Round n finds the positions that are won in n moves. It ignores `repetitions`.
    """
    rules = getattr(root.game.rules, "unguarded", root.game.rules)
    states, children = {root.state().tobytes(): root.state()}, {}
    waiting = list(states)
    out = np.zeros(rules.max_moves, np.int32)
    for name in waiting:
        children[name] = []
        for move in out[: rules.moves(states[name], out)].tolist():
            child = np.frombuffer(bytearray(name), states[name].dtype)[0]
            rules.play(child, move)
            children[name].append(child.tobytes())
            if states.setdefault(child.tobytes(), child) is child:
                waiting.append(child.tobytes())
    results = {name: int(rules.result(states[name])) for name in states if not children[name]}
    won = {name: (result, 0) for name, result in results.items() if result}
    signs = {name: 1 - 2 * int(rules.to_move(states[name])) for name in states if children[name]}
    for plies in range(1, len(states) + 1):
        new = {}
        for name in signs.keys() - won.keys():
            known = [won[child][0] for child in children[name] if child in won]
            if signs[name] in known:
                new[name] = signs[name], plies
            elif len(known) == len(children[name]):
                new[name] = -signs[name], plies
        if not new:
            break
        won |= new
    return [(state, won.get(name, (0, None))) for name, state in states.items()]


def for_the_mover(position, result):
    return {1: "win", 0: "draw", -1: "loss"}[-result if position.to_move else result]
