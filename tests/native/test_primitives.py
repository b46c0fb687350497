import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spielbaum.native import (
    bind,
    kernel,
    lowest_bit,
    mix,
    new_rng,
    nth_bit,
    popcount,
    random_below,
    random_fraction,
    record,
    shift_right,
)

WORDS = st.integers(-(2**63), 2**63 - 1).filter(bool)


@kernel
def tricks(game, word, skip):
    return popcount(word), lowest_bit(word), nth_bit(word, skip), shift_right(word, skip), mix(word)


compiled_tricks = bind(tricks, ())


@given(WORDS, st.integers(0, 63))
def test_bit_tricks_are_right_both_plain_and_compiled(word, skip):
    ones = [bit for bit in range(64) if word >> bit & 1]
    skip %= len(ones)
    plain = tricks((), word, skip)
    assert plain[:3] == (len(ones), ones[0], ones[skip])
    assert plain[3] % 2**64 == word % 2**64 >> skip
    assert compiled_tricks(word, skip) == plain


def test_the_pdep_form_of_nth_bit_agrees_with_the_portable_one(monkeypatch):
    import numba
    from numba.core.registry import cpu_target

    from spielbaum.native.compiler import twins

    if "+bmi2" not in cpu_target.target_context.codegen().magic_tuple()[2]:
        pytest.skip("this processor has no pdep")
    monkeypatch.setattr(twins, "TWINS", {})
    twins._on_words(nth_bit, twins._deposit)
    twin = twins.TWINS[nth_bit]
    deposit = numba.njit(lambda word, skip: twin(word, skip))
    for word in map(mix, range(1, 50)):
        for skip in range(popcount(word)):
            assert deposit(word, skip) == nth_bit(word, skip)


@kernel
def roll(game, rng, dice):
    for index in range(len(dice)):
        dice[index] = random_below(rng, 6) + random_fraction(rng)


def test_random_numbers_are_uniform_and_the_same_plain_and_compiled():
    plain, compiled = np.zeros(6000), np.zeros(6000)
    roll((), new_rng(1), plain)
    bind(roll, ())(new_rng(1), compiled)
    assert plain.tolist() == compiled.tolist()
    assert all(430 < count < 570 for count in np.histogram(plain, 12, (0, 6))[0])


def test_seeds_and_streams_differ():
    assert len({new_rng(seed, stream).counter for seed in range(9) for stream in range(9)}) == 81


@pytest.mark.parametrize("fields", [{"size": 1}, {"name": "text"}, {"huge": 2**70}])
def test_a_record_refuses_fields_that_would_not_work(fields):
    with pytest.raises(TypeError, match=next(iter(fields))):
        record(**fields)
