from pathlib import Path

import pytest

from recipes import networks
from spielbaum import catalog
from spielbaum.nnue import files
from spielbaum.support.options import parse_settings
from spielbaum.training import table_values
from spielbaum.training.recipe import NetRecipe
from spielbaum.training.rounds import rounds_of


@pytest.mark.parametrize("game", ["meta", "meta:tiebreak=boards", "titan", "explode", "foxhens"])
def test_a_recipe_has_known_options_and_ends_in_the_shipped_shape(game):
    steps = [NetRecipe().configured(parse_settings(each)) for _, each in networks.RECIPES[game]]
    sizes = files.shipped(catalog.game(game)).weights.stored_sizes
    if game == "foxhens":  # Its recipe makes the teacher of the shipped one.
        assert (steps[0].width, sizes["width"]) == (128, table_values._WIDTH)
        return
    is_on_patterns = "encoder" in sizes
    assert (steps[0].width or (128 if is_on_patterns else 256)) == sizes["width"]
    assert (steps[-1].encoder or 64) == sizes.get("encoder", 64)


def test_a_recipe_carries_on_where_its_store_has_stopped(monkeypatch):
    steps = [(3, "nodes=2,gate=2"), (4, "nodes=2,gate=2,round=2")]
    for known in (steps[:1], steps, steps):
        monkeypatch.setitem(networks.RECIPES, "meta", known)
        networks.train("meta", Path("mine.net"))
    assert [each.games for each in rounds_of(files.read(Path("mine.net")))] == [3, 2, 2]
