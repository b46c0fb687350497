import threading

import spielbaum as sb
from spielbaum.native.notice import compiling
from spielbaum.runner.worker import Worker


def test_compiling_in_the_middle_of_a_search_takes_none_of_its_time(monkeypatch):
    """`rebuild` does so when a game needs a larger board."""
    search, stopped_while_compiling = Worker._search, []

    def compile_first(worker, stop, gains):
        if not stopped_while_compiling:
            with compiling("a larger board"):
                was_stopped = bool(worker._stop)  # A busy machine may have used up the time.
                threading.Event().wait(1.0)
                stopped_while_compiling.append(bool(worker._stop) and not was_stopped)
        search(worker, stop, gains)

    monkeypatch.setattr(Worker, "_search", compile_first)
    (run,) = sb.search("morpion", "random", time=0.5, threads=1).runs
    assert stopped_while_compiling == [False]
    assert run.seconds >= 0.5
