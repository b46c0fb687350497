"""English checkers with forced captures, jump chains and kings."""

from collections import namedtuple
from enum import IntEnum


class Side(IntEnum):
    BLACK = 0
    RED = 1


Piece = namedtuple("Piece", "side king", defaults=[False])
Position = namedtuple("Position", ["pieces", "turn", "quiet"])

SQUARES = [(r, c) for r in range(8) for c in range(8) if (r + c) % 2 == 1]
CROWN_ROW = {Side.BLACK: 7, Side.RED: 0}


def directions(piece):
    if piece.side == Side.BLACK or piece.king:
        yield from [(1, -1), (1, 1)]
    if piece.side == Side.RED or piece.king:
        yield from [(-1, -1), (-1, 1)]


def jump_chains(pieces, piece, path):
    """Yield every complete chain of jumps that begins with the given path."""
    r, c = path[-1]
    extended = False
    for dr, dc in directions(piece):
        over, land = (r + dr, c + dc), (r + 2 * dr, c + 2 * dc)
        victim = pieces.get(over)
        if victim and victim.side != piece.side and land in SQUARES and land not in pieces:
            extended = True
            rest = {sq: p for sq, p in pieces.items() if sq not in (over, path[0])}
            yield from jump_chains(rest, piece, (*path, land))
    if not extended and len(path) > 1:
        yield path


class Checkers:
    DRAW_AFTER = 80  # forty moves each without a capture or a move by a man

    def start(self):
        black = {sq: Piece(Side.BLACK) for sq in SQUARES[:12]}
        red = {sq: Piece(Side.RED) for sq in SQUARES[-12:]}
        return Position({**black, **red}, Side.BLACK, 0)

    def moves(self, pos):
        if pos.quiet >= self.DRAW_AFTER:
            return []
        jumps, steps = [], []
        for (r, c), piece in sorted(pos.pieces.items()):
            if piece.side == pos.turn:
                jumps += jump_chains(pos.pieces, piece, ((r, c),))
                for dr, dc in directions(piece):
                    if (to := (r + dr, c + dc)) in SQUARES and to not in pos.pieces:
                        steps.append(((r, c), to))
        # A move lists the squares visited, numbered from 1 to 32 as in the books.
        return [tuple(SQUARES.index(sq) + 1 for sq in path) for path in jumps or steps]

    def play(self, pos, move):
        path = [SQUARES[n - 1] for n in move]
        pieces = dict(pos.pieces)
        piece = pieces.pop(path[0])
        quiet = pos.quiet + 1 if piece.king else 0
        for (r1, c1), (r2, c2) in zip(path, path[1:]):
            if abs(r2 - r1) == 2:
                del pieces[(r1 + r2) // 2, (c1 + c2) // 2]
                quiet = 0
        if path[-1][0] == CROWN_ROW[piece.side]:
            piece = piece._replace(king=True)
        pieces[path[-1]] = piece
        return Position(pieces, Side(1 - pos.turn), quiet)

    def to_move(self, pos):
        return int(pos.turn)

    def result(self, pos):
        return 0 if pos.quiet >= self.DRAW_AFTER else (1 if pos.turn == Side.RED else -1)
