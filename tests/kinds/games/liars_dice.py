from dataclasses import dataclass, field

from spielbaum import CHANCE


@dataclass
class Table:
    dice: list = field(default_factory=list)
    bid: tuple | None = None
    turn: int = CHANCE
    called: bool = False


@dataclass
class LiarsDice:
    """Each bids on all the dice, and sees only its own. The view has only the last bid."""

    dice: int = 1
    faces: int = 6

    def start(self):
        return Table()

    def to_move(self, table):
        return table.turn

    def moves(self, table):
        if table.called:
            return
        if len(table.dice) < 2 * self.dice:
            yield from range(1, self.faces + 1)
            return
        for count in range(1, 2 * self.dice + 1):
            for face in range(1, self.faces + 1):
                if table.bid is None or (count, face) > table.bid:
                    yield count, face
        if table.bid:
            yield "liar"

    def play(self, table, move):
        if len(table.dice) < 2 * self.dice:
            table.dice.append(move)
            if len(table.dice) == 2 * self.dice:
                table.turn = 0
        elif move == "liar":
            table.called = True
        else:
            table.bid = move
            table.turn = 1 - table.turn

    def view(self, table, side):
        return tuple(sorted(table.dice[side * self.dice : (side + 1) * self.dice])), table.bid

    def result(self, table):
        count, face = table.bid
        is_true = sum(die in (face, self.faces) for die in table.dice) >= count
        return 1 if is_true == (table.turn == 1) else -1
