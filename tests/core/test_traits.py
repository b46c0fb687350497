import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.core.traits import TWO_SIDES, Needs, Traits


@pytest.mark.parametrize(
    ("game", "traits"),
    [
        ("morpion", Traits(1, is_zero_sum=False)),
        ("morpion:players=2", Traits(2)),
        ("meta", Traits(2)),
        ("foxhens", Traits(2, has_cycles=True)),
    ],
)
def test_the_traits_come_from_the_rules(game, traits):
    assert catalog.game(game).traits == traits


@pytest.mark.parametrize(
    ("traits", "misfit"),
    [
        (Traits(2, has_cycles=True), None),
        (Traits(3), "is for 3 players"),
        (Traits(2, has_chance=True), "has chance"),
        (Traits(2, has_hidden_information=True), "has hidden information"),
        (Traits(2, is_zero_sum=False), "has payoffs, and no result"),
    ],
)
def test_needs_name_the_trait_that_does_not_fit(traits, misfit):
    assert TWO_SIDES.unmet_by(traits) == misfit


def test_a_refusal_names_the_searches_that_would_do():
    with pytest.raises(sb.InputError, match=r"5T is for one player.* nrpa, .*lend\.$"):
        catalog.player("mcts", catalog.game("morpion"))
    with pytest.raises(
        sb.InputError, match=r"meta is for two players.* mcts, perfect, matchbox\.$"
    ):
        catalog.method("nrpa", catalog.game("meta"))
    with pytest.raises(sb.InputError, match=r"thumb plays only explode.* fh2002, matchbox\.$"):
        catalog.player("thumb", catalog.game("foxhens"))
    with pytest.raises(sb.InputError, match="foxhens has no max_length"):
        catalog.require(Needs(has_cycles=False), catalog.game("foxhens"))


def test_a_finished_game_has_a_payoff_for_each_side():
    won = sb.start("tictactoe", moves="A1 A2 B1 B2 C1")
    assert (won.payoffs, won.winner) == ((1, -1), 0)
    lost = sb.start("tictactoe", moves="A1 A2 B1 B2 C3 C2")
    assert (lost.payoffs, lost.winner) == ((-1, 1), 1)
