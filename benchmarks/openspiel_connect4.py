"""The Connect Four example, with the same bit tricks, written in Python for OpenSpiel."""

import pyspiel

WIDTH, HEIGHT = 7, 6
_KIND = pyspiel.GameType
_TYPE = _KIND(
    short_name="python_connect4",
    long_name="Connect Four in Python",
    dynamics=_KIND.Dynamics.SEQUENTIAL,
    chance_mode=_KIND.ChanceMode.DETERMINISTIC,
    information=_KIND.Information.PERFECT_INFORMATION,
    utility=_KIND.Utility.ZERO_SUM,
    reward_model=_KIND.RewardModel.TERMINAL,
    max_num_players=2,
    min_num_players=2,
    provides_information_state_string=False,
    provides_information_state_tensor=False,
    provides_observation_string=False,
    provides_observation_tensor=False,
)
_INFO = pyspiel.GameInfo(WIDTH, 0, 2, -1.0, 1.0, 0.0, WIDTH * HEIGHT)
_BOTTOMS = [1 << column * (HEIGHT + 1) for column in range(WIDTH)]
_TOPS = [bottom << HEIGHT - 1 for bottom in _BOTTOMS]


class ConnectFourGame(pyspiel.Game):
    def __init__(self, params: dict | None = None) -> None:
        super().__init__(_TYPE, _INFO, params or {})

    def new_initial_state(self) -> "ConnectFourState":
        return ConnectFourState(self)


class ConnectFourState(pyspiel.State):
    def __init__(self, game: ConnectFourGame) -> None:
        super().__init__(game)
        self.own = self.taken = self.side = self.winner = 0

    def current_player(self) -> int:
        return pyspiel.PlayerId.TERMINAL if self.is_terminal() else self.side

    def _legal_actions(self, player: int) -> list[int]:
        return [column for column, top in enumerate(_TOPS) if not self.taken & top]

    def _apply_action(self, action: int) -> None:
        disc = (self.taken + _BOTTOMS[action]) & ~self.taken
        discs = self.own | disc
        self.taken |= disc
        for step in (1, HEIGHT, HEIGHT + 1, HEIGHT + 2):
            pairs = discs & discs >> step
            if pairs & pairs >> 2 * step:
                self.winner = 1 - 2 * self.side
        self.own = self.taken ^ discs
        self.side = 1 - self.side

    def is_terminal(self) -> bool:
        return self.winner != 0 or self.taken.bit_count() == WIDTH * HEIGHT

    def returns(self) -> list[float]:
        return [float(self.winner), float(-self.winner)]
