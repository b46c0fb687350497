"""Kalah: sow seeds around the board and gather more than your opponent."""

from typing import NamedTuple


class Position(NamedTuple):
    pits: tuple[int, ...]  # south's houses, south's store, north's houses, north's store
    player: int = 0


class Kalah(NamedTuple):
    houses: int = 6
    seeds: int = 4

    def store(self, player):
        return self.houses + player * (self.houses + 1)

    def row(self, player):
        return slice(self.store(player) - self.houses, self.store(player))

    def start(self):
        return Position(pits=((self.seeds,) * self.houses + (0,)) * 2)

    def moves(self, pos):
        if all(any(pos.pits[self.row(p)]) for p in (0, 1)):
            for number, seeds in enumerate(pos.pits[self.row(pos.player)], start=1):
                if seeds:
                    yield number

    def play(self, pos, number):
        pits = list(pos.pits)
        me, you = pos.player, 1 - pos.player
        own = self.row(me)
        i = own.start + number - 1
        hand, pits[i] = pits[i], 0
        while hand:
            i = (i + 1) % len(pits)
            if i != self.store(you):
                pits[i] += 1
                hand -= 1

        if i == self.store(me):  # free turn
            return pos._replace(pits=tuple(pits))

        opposite = 2 * self.houses - i
        if i in range(own.start, own.stop) and pits[i] == 1 and pits[opposite]:
            pits[self.store(me)] += pits[opposite] + 1
            pits[i] = pits[opposite] = 0
        return pos._replace(pits=tuple(pits), player=you)

    def to_move(self, pos):
        return pos.player

    def result(self, pos):
        # Seeds left in the houses go to their owner.
        south, north = (sum(pos.pits[self.row(p)]) + pos.pits[self.store(p)] for p in (0, 1))
        if south == north:
            return 0
        return 1 if south > north else -1
