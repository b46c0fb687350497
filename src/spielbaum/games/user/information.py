"""Look for two games that a side cannot tell apart, but in which it has different legal moves."""

import random
import time
from collections.abc import Iterator, Sequence

from spielbaum.core.protocol import NO_MOVE
from spielbaum.core.view import observation, remembering
from spielbaum.games.user.examiner import Examiner, spelt
from spielbaum.native import clone

_VARIANTS = 20  # Of each game.


def require_visible_moves(
    examiner: Examiner, lines: Sequence[Sequence[int]], seconds: float
) -> None:
    """Refuse a `view` that hides a side's own legal moves, in these games or in ones like them."""
    end = time.thread_time() + seconds
    chance = random.Random(0)
    first_seen: dict[int, tuple[list[str], list[str]]] = {}
    for variant in range(_VARIANTS):
        for line in filter(None, lines):
            changed = chance.randrange(len(line)) if variant else None
            for key, side, legal, played in _turns(examiner, line, changed, chance):
                known, before = first_seen.setdefault(key, (legal, played))
                if known != legal:
                    raise examiner.mistake(
                        "view",
                        f"hides side {side}'s own moves. It sees the same after "
                        f"{spelt(before)} as after {spelt(played)}, yet its moves are "
                        f"{spelt(known)} in one case, and {spelt(legal)} in the other",
                    )
            if time.thread_time() > end:
                return


def _turns(
    examiner: Examiner, line: Sequence[int], changed: int | None, chance: random.Random
) -> Iterator[tuple[int, int, list[str], list[str]]]:
    """Follow a line as far as may be, but for the move at the index `changed`.

    At each side's turn, yield the key of its information state, the side, and the texts of its
    legal moves and of the moves so far.
    """
    rules = examiner.rules
    state = clone(rules.start())
    keys = list(range(rules.side_count))
    played: list[str] = []
    mover = move = None
    for index, wanted in enumerate(line):
        for side, key in enumerate(keys):
            own_move = move if side == mover and move is not None else NO_MOVE
            keys[side] = remembering(key, own_move, observation(rules, state, side))
        texts = {each: examiner.move_text(state, each) for each in examiner.legal_moves(state)}
        if not texts:
            return
        mover = rules.to_move(state)
        if mover >= 0:
            yield keys[mover], mover, sorted(texts.values()), played.copy()
        move = wanted if wanted in texts and index != changed else chance.choice(list(texts))
        played.append(texts[move])
        rules.play(state, move)
