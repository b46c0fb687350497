from dataclasses import dataclass

import numpy as np
import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.native import blanks, new_rng
from spielbaum.searches.mcts import puct
from spielbaum.searches.mcts.player import Mcts
from spielbaum.searches.mcts.tree import LOSS, new_tree
from spielbaum.searches.player import Limits
from tests.helpers import random_game


def test_an_estimate_that_a_slow_thread_has_left_in_a_proven_node_is_not_backed_up():
    nodes = blanks(puct.NODE, 3)
    tree = new_tree(catalog.game("tictactoe").rules, nodes, new_rng(0))
    root, lost, other = nodes
    root.first_child, root.child_count, root.own_reward = 1, 2, 0.25
    lost.visits, lost.proof, lost.minimax_reward, lost.mean_reward = 5, LOSS, 0.875, 0.875
    other.visits, other.minimax_reward, other.mean_reward = 2, 0.25, 0.25
    puct.back_up(tree, root)
    assert (root.minimax_reward, root.mean_reward) == (0.25, pytest.approx(0.25))


def positions_by_children(tree, position):
    """Walk a graph, and return the positions of the nodes that have each set of children."""
    found = {}

    def walk(node, position):
        children = tree.children(node)
        assert children["move"].tolist() in ([], list(position.numbered_moves()))
        if len(children):
            ways = found.setdefault(int(node.first_child), [])
            ways.append(position)
            for child in children if len(ways) == 1 else ():
                walk(child, position.play(position.numbered_moves()[child.move]))

    for child in tree.children():
        walk(child, position.play(position.numbered_moves()[child.move]))
    return list(found.values())


@pytest.mark.parametrize("memory", [2**24, 2**19], ids=["roomy", "pruned"])
def test_the_ways_to_one_position_share_its_children(memory):
    position = list(random_game("meta", 3).turns())[30][0]
    engine = Mcts(net="shipped", memory=memory).engine(position.game, 1)
    engine.think(position, Limits(nodes=3000))
    key = position.game.rules.search_key
    groups = positions_by_children(engine._trees[0], position)
    assert sum(len(ways) > 1 for ways in groups) > 3
    assert all(len({key(each.state()) for each in ways}) == 1 for ways in groups)


def test_a_new_game_finds_nothing_of_the_last_ones_graph():
    position = sb.start("meta")
    engine = Mcts(net="shipped").engine(position.game, 1)
    first = engine.think(position, Limits(nodes=3000)).moves
    engine.new_game(1)
    assert engine.think(position, Limits(nodes=3000)).moves == first


@dataclass
class Counters:
    left: int = 0
    right: int = 0


class Mirrored:
    """Its `search_key` joins mirror images, whose moves are the same but mean the opposite."""

    def start(self):
        return Counters()

    def to_move(self, state):
        return (state.left + state.right) % 2

    def moves(self, state):
        return [0, 1] if state.left + state.right < 6 else []

    def play(self, state, move):
        state.left += 1 - move
        state.right += move

    def result(self, state):
        return 0

    def search_key(self, state):
        return 8 * min(state.left, state.right) + max(state.left, state.right)


def test_mirror_images_with_one_search_key_do_not_share_their_children():
    position = sb.start(Mirrored)
    player = sb.puct(lambda observations: np.zeros(len(observations)))
    engine = player.engine(position.game, 1)
    engine.think(position, Limits(nodes=1000))
    groups = positions_by_children(engine._trees[0], position)
    assert any(len(ways) > 1 for ways in groups)
    assert all(len({each.state().tobytes() for each in ways}) == 1 for ways in groups)
