import dataclasses
import sys
from types import SimpleNamespace

import pytest

import spielbaum as sb
from spielbaum.core.traits import Traits
from spielbaum.native import StopFlag
from spielbaum.play.agents import Agent, seating
from spielbaum.play.referee import EngineError, Referee
from spielbaum.play.time_control import TimeControl
from spielbaum.searches.player import Engine, choice_of


class FirstMove(Engine):
    """It claims to have thought for `seconds`, and keeps what it is told."""

    def __init__(self, seconds=0.0, memory=None):
        self.seconds, self.memory = seconds, memory
        self.clocks, self.taught = [], []

    def new_game(self, seed):
        pass

    def answer(self, request):
        self.clocks.append(request.clocks)
        choice = choice_of(request, request.position.moves[0])
        return dataclasses.replace(choice, seconds=self.seconds)

    def game_over(self, position, sides):
        self.taught.append(sides)

    def shares_memory_with(self, other):
        return self.memory is not None and self.memory == other.memory


@dataclasses.dataclass
class RoundOfThree:
    """A position of a game in which three sides move twice each, and the last one wins."""

    history: tuple = ()
    game = SimpleNamespace(traits=Traits(3), rules=SimpleNamespace(defines=lambda _: False))
    moves = ("a",)
    drawing_states = ()
    awaits_chance = False
    payoffs = -1, -1, 1
    to_move = property(lambda self: len(self.history) % 3)
    over = property(lambda self: len(self.history) == 6)

    def play_legal(self, move):
        return RoundOfThree((*self.history, move))

    def require_a_decision(self):
        assert not self.over

    def seen_by(self, side):
        return self


def agents_of(*engines):
    return {side: Agent(engine, name=f"side {side}") for side, engine in enumerate(engines)}


def test_it_plays_to_the_end_or_to_the_limit():
    agents = agents_of(FirstMove(), FirstMove())
    won = Referee(sb.start("tictactoe"), agents).play()
    assert (won.payoffs, won.ending, won.points(0), won.points(1)) == ((1, -1), None, 1, 0)
    cut = Referee(sb.start("tictactoe"), agents, max_moves=3).play()
    assert (cut.payoffs, cut.ending) == ((0, 0), "Drawn at the limit of 3 moves.")


def test_it_waits_for_a_person_and_plays_no_cancelled_move():
    referee = Referee(sb.start("tictactoe"), agents_of(FirstMove()))
    cancel = StopFlag()
    cancel.set()
    referee.move(cancel)
    assert not referee.position.history
    assert (referee.play(), len(referee.position.history)) == (None, 1)


def test_each_of_three_sides_has_its_clock_and_its_payoff():
    engines = FirstMove(1), FirstMove(2), FirstMove(3)
    outcome = Referee(RoundOfThree(), agents_of(*engines), TimeControl(10, 0.5)).play()
    assert outcome.payoffs == (-1, -1, 1)
    assert [each.remaining for each in engines[1].clocks] == [(9.5, 10, 10), (9, 8.5, 7.5)]


def test_whoever_oversteps_its_clock_forfeits_and_the_others_win():
    agents = agents_of(FirstMove(), FirstMove(6), FirstMove())
    outcome = Referee(RoundOfThree(), agents, TimeControl(10, 0)).play()
    assert outcome.payoffs == (1, -1, 1)
    assert outcome.ending == "Lost by side 1. The engine ran out of time, by 2000 ms."
    with pytest.raises(EngineError):
        Referee(RoundOfThree(("a",)), agents, TimeControl(1, 0)).move()


def test_a_shared_memory_learns_once_for_all_its_sides():
    engines = FirstMove(memory="one"), FirstMove(), FirstMove(memory="one")
    Referee(RoundOfThree(), agents_of(*engines)).let_agents_learn()
    assert [each.taught for each in engines] == [[(0, 2)], [(1,)], []]


def test_the_players_take_every_side_in_turn():
    def seatings(sides):
        return " ".join("".join("AB"[each] for each in seating(sides, n)) for n in range(6))

    assert seatings(1) == "A B A B A B"
    assert seatings(2) == "AB BA AB BA AB BA"
    assert seatings(3) == "ABB BAA BAB ABA BBA AAB"


def test_a_broken_opponent_ends_a_training():
    with pytest.raises(sb.SpielbaumError, match="The engine exited"):
        sb.train("tictactoe", "matchbox", games=3, vs=f"ugi:{sys.executable} -Sc pass")
