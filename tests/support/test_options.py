import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.support.files import write_atomically
from spielbaum.support.options import parse_settings
from spielbaum.support.statistics import mean_interval
from spielbaum.support.units import parse_duration, parse_size


def test_settings_take_spaces_and_quoted_commas():
    assert parse_settings(' A = 1 ,b="x,y",') == {"a": "1", "b": "x,y"}


def test_durations_and_sizes():
    assert [parse_duration(text) for text in ("20ms", "30 s", "2H", 1.5)] == [0.02, 30, 7200, 1.5]
    assert [parse_duration(text) for text in ("1h30m", "1min 30s")] == [5400, 90]
    assert parse_size("64MB") == parse_size("64 MiB") == 2**26


@pytest.mark.parametrize("text", ["0", "-1s", "nan", "inf", "3 weeks", "1h30", ""])
def test_what_is_no_duration(text):
    with pytest.raises(sb.InputError, match="duration"):
        parse_duration(text)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("nprа", "Did you mean 'nrpa'|Choose from"),
        ("nrpa:levle=2", "Did you mean 'level'"),
        ("nrpa:level=0", "whole number from 1 to 8"),
        ("nrpa:alpha=nan", "not a number"),
        ("nrpa:level=1,level=2", "twice"),
        ("nrpa:3", "key=value"),
        ("nmcs:remember=maybe", "yes or no"),
    ],
)
def test_a_bad_method_names_the_cause(method, message):
    with pytest.raises(sb.InputError, match=message):
        sb.search("morpion", method)


def test_a_method_prints_as_it_is_typed():
    spec = "nrpa:time=20ms,level=2,dominated=keep"
    assert str(catalog.method(spec, catalog.game("morpion"))) == spec


def test_intervals_match_the_tables():
    assert mean_interval([0, 2]) == pytest.approx((1 - 12.706, 1 + 12.706), abs=1e-3)
    assert mean_interval([1, 2, 3, 4, 5]) == pytest.approx((1.037, 4.963), abs=1e-3)
    assert mean_interval([-3, 3] * 5) == pytest.approx((-2.262, 2.262), abs=1e-3)


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "game.spiel"
    write_atomically(path, "old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(sb.InputError, match="No space"):
        write_atomically(path, "new")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
