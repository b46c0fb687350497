"""An install without the extras does the main jobs, and names the extra for the others."""

import importlib.util
import shlex
import subprocess
import sys

import pytest

import spielbaum as sb

WITHOUT_EXTRAS = """
import sys
missing = "scipy", "matplotlib", "PIL", "distributed", "gymnasium", "pettingzoo"
sys.modules.update(dict.fromkeys(missing))
import spielbaum as sb, spielbaum.web.server
for name in sb.__all__:
    getattr(sb, name)
sb.list_games()
"""


def test_everything_can_be_imported_without_them():
    subprocess.run([sys.executable, "-c", WITHOUT_EXTRAS], check=True)


@pytest.mark.parametrize(
    ("extra", "work"),
    [
        ("statistics", lambda: sb.compare("morpion", "nrpa")),
        ("statistics", lambda: sb.tournament("meta", ["random", "mcts"])),
        ("statistics", lambda: sb.match("meta", "random", "random", sprt=(0, 10))),
        ("training", lambda: sb.train("meta", "net")),
        ("plots", lambda: sb.train("tictactoe", "matchbox", games=1).save("a.svg")),
        ("rl", lambda: sb.env("meta")),
        ("cluster", lambda: sb.search("morpion", cluster="never-reached")),
    ],
)
def test_work_that_lacks_a_library_names_its_extra(extra, work, monkeypatch):
    find_spec = importlib.util.find_spec
    missing = "scipy", "matplotlib", "distributed", "pettingzoo"
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda name: None if name in missing else find_spec(name)
    )
    with pytest.raises(sb.InputError) as refusal:
        work()
    assert shlex.split(str(refusal.value).partition("run: ")[2]) == [
        *(sys.executable, "-m", "pip", "install", "-e", f".[{extra}]")
    ]
