import inspect
from pathlib import Path

import numpy as np
import pytest

import spielbaum as sb
from spielbaum.api.argument_types import checked

_CALLABLES = [name for name in sb.__all__ if callable(getattr(sb, name))]
CALLS = [name for name in _CALLABLES if getattr(sb, name).__module__.startswith("spielbaum.api")]


@pytest.mark.parametrize("name", CALLS)
def test_every_default_is_accepted_and_no_stray_object(name):
    parameters = inspect.signature(getattr(sb, name)).parameters.values()
    for each in parameters:
        alone = each.replace(kind=each.POSITIONAL_ONLY, default=each.empty)

        def take(value):
            return value

        take.__signature__ = inspect.Signature([alone])
        if each.default is not each.empty:
            assert checked(take)(each.default) is each.default
        if each.name != "cluster":  # Dask's client is checked where it is used.
            with pytest.raises(sb.InputError, match=f"{each.name} cannot be .* of type object"):
                checked(take)(object())


@pytest.mark.parametrize(
    ("name", "arguments", "keywords"),
    [
        ("start", [b"meta"], {}),
        ("start", ["meta"], {"moves": [1, 2]}),
        ("start", ["meta"], {"moves": b"B2B2"}),
        ("load", [b"a.spiel"], {}),
        ("save", ["a.spiel", "a.spiel"], {}),
        ("families", ["a.spiel", 5], {}),
        ("perft", ["meta", 1], {"distinct": "no"}),
        ("search", ["morpion"], {"out": ["a.spiel", None]}),
        ("search", ["morpion"], {"progress": True}),
    ],
)
def test_an_argument_of_the_wrong_type_is_refused(name, arguments, keywords):
    with pytest.raises(sb.InputError, match=f"{name}: .* cannot be"):
        getattr(sb, name)(*arguments, **keywords)


def test_numpys_values_and_generators_are_ordinary_arguments():
    position = sb.start("tictactoe", moves=(move for move in ["B2", "A1"]))
    assert position == sb.start(np.str_("tictactoe"), moves=np.array(["B2", "A1"]))
    assert sb.perft(position, np.int64(1), distinct=np.True_) == [7]
    assert sb.perft(position, "1", distinct=1) == [7]
    assert sb.start(position.game).history == ()
    result = sb.search("morpion", "nrpa:level=1", time=np.float32(0.01), out=(Path("a.spiel"),))
    assert sb.families(iter(["a.spiel"])).families[0].score == result.best
