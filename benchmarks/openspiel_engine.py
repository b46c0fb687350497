"""OpenSpiel's C++ MCTS as a UGI engine for `meta`, on a clock.

spielbaum match meta mcts "ugi:python benchmarks/openspiel_engine.py" --time 20ms --games 200
"""

import secrets
import sys

import pyspiel

GAME = pyspiel.load_game("ultimate_tic_tac_toe")
NAMES = [row + column for row in "CBA" for column in "123"]
EXPLORATION = 1.2  # Ours, on its scale of -1 to 1.


def is_choosing_a_board(state: pyspiel.State) -> bool:
    return state.action_to_string(state.legal_actions()[0]).startswith("Choose")


def replay(moves: list[str]) -> pyspiel.State:
    state = GAME.new_initial_state()
    for move in moves:
        if is_choosing_a_board(state):
            state.apply_action(NAMES.index(move[:2]))
        state.apply_action(NAMES.index(move[2:]))
    return state


def best_move(moves: list[str], seconds: float) -> str:
    """Return OpenSpiel's move. A free move is two actions there, and each gets the whole time."""
    seed = secrets.randbelow(2**31)
    state = replay(moves)
    evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
    bot = pyspiel.MCTSBot(
        GAME, evaluator, EXPLORATION, 10**9, 1000, True, seed, False, max_wall_clock_time=seconds
    )
    if not is_choosing_a_board(state):
        return moves[-1][2:] + NAMES[bot.step(state)]
    board = bot.step(state)
    return NAMES[board] + NAMES[bot.step(state.child(board))]


def main() -> None:
    moves: list[str] = []
    for command, *words in map(str.split, sys.stdin):
        if command == "position":
            moves = words[2:]
        elif command == "go":
            print("bestmove", best_move(moves, int(words[1]) / 1000), flush=True)
        elif command in ("ugi", "isready"):
            print("ugiok" if command == "ugi" else "readyok", flush=True)


if __name__ == "__main__":
    main()
