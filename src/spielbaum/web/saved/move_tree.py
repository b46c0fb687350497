"""A game's moves with all their variations."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from spielbaum.formats.annotations import Judgement
from spielbaum.web import limits
from spielbaum.web.limits import RefusalError

START = 0
Turn = tuple[str, int]
"""A move, and the side that makes it."""


@dataclass
class Node:
    parent: int
    move: str
    side: int
    children: list[int] = field(default_factory=list)
    """The first child carries the line on, and the others begin variations."""
    comment: str = ""
    review: Judgement | None = None
    player: str = ""
    """The computer player that has made the move here, if one has."""


@dataclass
class MoveTree:
    """A node's number stands for one position for good, even after others are deleted."""

    nodes: dict[int, Node] = field(default_factory=lambda: {START: Node(START, "", 0)})
    newest: int = START

    def __post_init__(self) -> None:
        links = [(parent, child) for parent, node in self.nodes.items() for child in node.children]
        parents = [(node.parent, child) for child, node in self.nodes.items() if child != START]
        in_order = all(START <= parent < child <= self.newest for parent, child in parents)
        has_a_start = START in self.nodes
        if not (has_a_start and in_order and sorted(links) == sorted(parents)):
            raise ValueError("the moves form no tree")

    def __getitem__(self, node: int) -> Node:
        if node not in self.nodes:
            raise RefusalError(404, "The game has no such move.")
        return self.nodes[node]

    def path_to(self, node: int) -> list[int]:
        """Return the nodes after the start, up to this one."""
        path = []
        while node != START:
            path.append(node)
            node = self[node].parent
        return path[::-1]

    def line_from(self, node: int) -> list[int]:
        """Return a node and those that carry its line on."""
        line = [node]
        while children := self[line[-1]].children:
            line.append(children[0])
        return line

    def end_of(self, node: int) -> int:
        return self.line_from(node)[-1]

    @property
    def main_end(self) -> int:
        """The last node of the main line."""
        return self.end_of(START)

    def is_main(self, node: int) -> bool:
        return self.end_of(node) == self.main_end

    def add(self, node: int, turns: Iterable[Turn]) -> list[int]:
        """Follow or grow the tree from a node, and return the nodes on the way."""
        path = []
        for move, side in turns:
            children = self[node].children
            child = next((each for each in children if self[each].move == move), None)
            if child is None:
                limits.require_moves(len(self.nodes))
                self.newest += 1
                child = self.newest
                self.nodes[child] = Node(node, move, side)
                children.append(child)
            path.append(child)
            node = child
        return path

    def promote(self, node: int, *, to_main: bool) -> None:
        """Let a variation change places with the line that it leaves, or with all up to the top."""
        for each in reversed(self.path_to(node)):
            siblings = self[self[each].parent].children
            if siblings[0] != each:
                siblings.remove(each)
                siblings.insert(0, each)
                if not to_main:
                    return

    def delete(self, node: int) -> None:
        """Delete a move and all that follows it."""
        if node == START:
            raise RefusalError(422, "The start of a game cannot be deleted.")
        self[self[node].parent].children.remove(node)
        doomed = [node]
        while doomed:
            doomed += self.nodes.pop(doomed.pop()).children

    def set_comment(self, node: int, text: str) -> None:
        self[node].comment = text
        self.require_few_comments()

    def require_few_comments(self) -> None:
        if sum(len(node.comment) for node in self.nodes.values()) > limits.COMMENTS:
            raise RefusalError(
                413, f"Here a game's comments have at most {limits.COMMENTS:,} characters."
            )
