"""Quoridor on 5 by 5 squares, without jumps."""

from __future__ import annotations

import dataclasses
from collections import deque
from enum import Enum, auto
from typing import NamedTuple


class Vec(NamedTuple):
    x: int
    y: int

    def __add__(self, other):
        return Vec(self.x + other.x, self.y + other.y)


class Way(Enum):
    N = Vec(0, -1)
    S = Vec(0, 1)
    E = Vec(1, 0)
    W = Vec(-1, 0)


class Lie(Enum):
    FLAT = auto()
    UPRIGHT = auto()


class Wall(NamedTuple):
    at: Vec
    lie: Lie

    def cuts(self):
        across, along = (Vec(0, 1), Vec(1, 0)) if self.lie is Lie.FLAT else (Vec(1, 0), Vec(0, 1))
        return {frozenset({p, p + across}) for p in (self.at, self.at + along)}


@dataclasses.dataclass
class Player:
    pawn: Vec
    goal: int
    walls: int = 3


@dataclasses.dataclass
class State:
    players: list[Player]
    walls: list[Wall] = dataclasses.field(default_factory=list)
    turn: int = 0


class Quoridor:
    N = 5

    def start(self):
        return State([Player(Vec(2, 0), 4), Player(Vec(2, 4), 0)])

    @classmethod
    def steps(cls, at, cut):
        for way in Way:
            to = at + way.value
            if 0 <= min(to) and max(to) < cls.N and frozenset((at, to)) not in cut:
                yield way, to

    def has_path(self, player, cut):
        todo, seen = deque([player.pawn]), {player.pawn}
        while todo:
            at = todo.popleft()
            if at.y == player.goal:
                return True
            new = [to for _, to in self.steps(at, cut) if to not in seen]
            seen.update(new)
            todo.extend(new)
        return False

    def moves(self, state):
        if state.turn > 80 or any(p.pawn.y == p.goal for p in state.players):
            return
        me, you = state.players[state.turn % 2], state.players[~state.turn & 1]
        cut = set().union(*(wall.cuts() for wall in state.walls))
        yield from (way for way, to in self.steps(me.pawn, cut) if to != you.pawn)
        for x in range((self.N - 1) * bool(me.walls)):
            for y in range(self.N - 1):
                for wall in (Wall(Vec(x, y), lie) for lie in Lie):
                    if wall.at in [w.at for w in state.walls] or wall.cuts() & cut:
                        continue
                    if all(self.has_path(p, cut | wall.cuts()) for p in state.players):
                        yield wall

    def play(self, state, move):
        me = state.players[state.turn % 2]
        if isinstance(move, Wall):
            state.walls.append(move)
            me.walls -= 1
        else:
            me.pawn += move.value
        state.turn += 1

    def to_move(self, state):
        return state.turn % 2

    def result(self, state):
        first, second = (p.pawn.y == p.goal for p in state.players)
        return first - second
