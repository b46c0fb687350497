import functools

import numpy as np
import pytest
from hypothesis import given, strategies as st

from spielbaum.native import (
    address_of,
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
    word_at,
)
from spielbaum.support.errors import GameError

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


@kernel
def loops_and_fills(game, table, fields, start, stop):
    """It has each thing for which `lowering` has a short cut."""
    table[1][:] = start
    fields.marks[:] = stop & 1
    bounds = range(start, stop)
    total = 2**40
    last = -99
    for outer in bounds:
        last = outer
        for inner in range(outer):
            if inner == 3:
                break
            total += inner * outer
        else:
            total += 1000
    for again in bounds:
        table[0, again % 3] += again
    for falling in range(stop, start, -2):
        total = 3 * total % 1009 + falling
    return total, last


compiled_loops_and_fills = bind(loops_and_fills, ())


@given(st.integers(-9, 9), st.integers(-9, 9))
def test_loops_and_fills_are_the_same_plain_and_compiled(start, stop):
    def outcome(function):
        table = np.ones((3, 3), np.int16)
        fields = record(marks=np.ones(5, np.bool_), after=7)
        return function(table, fields, start, stop), table.tolist(), fields.tobytes()

    assert outcome(compiled_loops_and_fills) == outcome(functools.partial(loops_and_fills, ()))


def test_nth_bit_is_the_same_without_pdep(monkeypatch, tmp_path):
    from spielbaum.native.compiler import machines

    definitions = machines._ENTRY + machines._NTH_BIT_BY_A_LOOP
    machine = machines.this_processor()._replace(definitions=definitions)
    monkeypatch.setattr(machines, "this_processor", lambda: machine)
    monkeypatch.setenv("SPIELBAUM_CACHE", str(tmp_path))
    by_a_loop = bind(kernel(lambda game, word, skip: nth_bit(word, skip)), ())
    for word in map(mix, range(1, 50)):
        for skip in range(popcount(word)):
            assert by_a_loop(word, skip) == nth_bit(word, skip)


@kernel
def describe(game, flag, real, table, fields, nothing):
    if table.shape[0] > 2:
        raise IndexError("too many rows")
    return not flag, real / 2, table[1, 2], fields.word, address_of(fields)


def test_every_kind_of_value_passes_through_the_entry():
    table, fields = np.arange(12, dtype=np.int16).reshape(2, 6), record(word=np.uint64(2**64 - 1))
    call = bind(describe, ()).compiled(True, 0.5, table[:, ::2], fields, None)
    address = np.frombuffer(fields, np.uint8).ctypes.data
    assert call(np.False_, 3, table[:, ::2], fields, None) == (True, 1.5, 10, 2**64 - 1, address)
    with pytest.raises(GameError, match="IndexError: too many rows"):
        call(True, 0.5, table.reshape(4, 3)[:, ::2], fields, None)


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


@kernel
def last_word(game, state, count):
    word = 0
    for index in range(count):
        word = word_at(state, 8 * index)
    return word


def test_a_records_last_word_is_filled_up_with_zeros():
    state = record(cells=np.full(10, 1, np.uint8))
    assert bind(last_word, ())(state, 2) == last_word((), state, 2) == 0x0101
