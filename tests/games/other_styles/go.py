"""Go on a small board, with positional superko and area scoring."""

import collections

State = collections.namedtuple("State", "board colour passes seen")
PASS = "pass"


class Go:
    def __init__(self, n=4, komi=0.5):
        self.n = n
        self.komi = komi
        self.adjacent = {
            p: [q for q in range(n * n) if abs(p // n - q // n) + abs(p % n - q % n) == 1]
            for p in range(n * n)
        }

    def start(self):
        return State("." * self.n**2, "x", 0, frozenset())

    def flood(self, board, p, chain=None):
        chain = chain if chain is not None else set()
        chain.add(p)
        for q in self.adjacent[p]:
            if board[q] == board[p] and q not in chain:
                self.flood(board, q, chain)
        return chain

    def borders(self, board, chain):
        return {board[q] for p in chain for q in self.adjacent[p]} - {board[min(chain)]}

    def put(self, board, p, colour):
        cells = list(board)
        cells[p] = colour
        for q in self.adjacent[p] + [p]:
            if cells[q] != "." and (q == p or cells[q] != colour):
                chain = self.flood(cells, q)
                if "." not in self.borders(cells, chain):
                    if q == p:
                        return None
                    for stone in chain:
                        cells[stone] = "."
        return "".join(cells)

    def moves(self, state):
        if state.passes == 2 or len(state.seen) > 60:
            return []
        after = {p: self.put(state.board, p, state.colour) for p in self.adjacent if state.board[p] == "."}
        return [p for p, board in after.items() if board and board not in state.seen] + [PASS]

    def play(self, state, move):
        other = state.colour.translate(str.maketrans("xo", "ox"))
        if isinstance(move, str):
            return state._replace(colour=other, passes=state.passes + 1)
        board = self.put(state.board, move, state.colour)
        return State(board, other, 0, state.seen.union([board]))

    def to_move(self, state):
        return "xo".find(state.colour)

    def result(self, state):
        area = dict(x=0, o=self.komi)
        for p, cell in enumerate(state.board):
            owners = {cell} if cell != "." else self.borders(state.board, self.flood(state.board, p))
            if len(owners) == 1:
                area[owners.pop()] += 1
        return 1 if area["x"] > area["o"] else -1
