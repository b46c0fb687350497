"""An engine that hands each request to one of two others."""

from collections.abc import Callable, Sequence

from spielbaum.searches.player import Analysis, Engine, MoveValue, SearchRequest


class SwitchingEngine(Engine):
    """Both of its engines are ready beforehand, so a switch takes none of a move's time."""

    def __init__(
        self, engines: Sequence[Engine], needs_the_second: Callable[[SearchRequest], bool]
    ) -> None:
        self._engines = engines
        self._latest = engines[0]
        self._needs_the_second = needs_the_second
        self.manages_time = engines[0].manages_time

    def new_game(self, seed: int) -> None:
        for engine in self._engines:
            engine.new_game(seed)

    def answer(self, request: SearchRequest) -> Analysis:
        self._latest = self._engines[self._needs_the_second(request)]
        return self._latest.answer(request)

    def moves_after(self, line: Sequence[int]) -> dict[int, MoveValue]:
        return self._latest.moves_after(line)
