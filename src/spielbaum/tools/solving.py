"""Choose how to solve a position, and share the time out among the attempts."""

import dataclasses

from spielbaum.core.game import RESULTS, Position
from spielbaum.parallel.threads import Interrupted
from spielbaum.searches.player import Analysis
from spielbaum.searches.solve.margin import final_margin, has_margin, proven_margin
from spielbaum.searches.solve.solver import can_use_a_network
from spielbaum.tools.graph_proof import GraphProof
from spielbaum.tools.optimum_proof import optimum_of
from spielbaum.tools.solution import OUT_OF_TIME, Settings, Solution
from spielbaum.tools.tree_proof import TreeProof

_LEAST_SECONDS = 0.001
_FIRST_TURN = 1.0
_TREES_SHARE = 32 * 2**20  # The tree has no more memory than this while the graph is at work.


def solution_of(root: Position, settings: Settings) -> Solution:
    """Solve a position. Raise a `DisagreementError` if the plain rules refute the solver's line."""
    if root.over:
        return _finished(root)
    if root.game.traits.side_count == 1:
        return optimum_of(root, settings)
    return _Attempts(settings).solve(root)


def _finished(root: Position) -> Solution:
    if root.game.traits.side_count == 1:
        return Solution("optimal", None, score=root.score, position=root)
    margin = final_margin(root) if has_margin(root) else None
    return Solution(RESULTS[int(root.payoffs[root.to_move])], None, margin=margin)


class _Attempts:
    """The attempts at the result, and then those at the margin. They share the time."""

    def __init__(self, settings: Settings) -> None:
        self._settings = dataclasses.replace(settings, progress=self._report)
        self._progress = settings.progress
        self._total = Solution("unknown", None, _needs_confirmation=False)

    def solve(self, root: Position) -> Solution:
        try:
            solution = self._with_table(root) if self._settings.table else self._prove(root)
        except Interrupted as interrupt:
            raise Interrupted(self._summed(self._count(interrupt.result))) from None
        if solution.result == "unknown" or not has_margin(root):
            return self._summed(solution)
        if solution.result == "draw":
            return self._summed(dataclasses.replace(solution, margin=0))
        try:
            found = proven_margin(root, solution.result, str(solution.best), self._verdict)
        except KeyboardInterrupt:
            raise Interrupted(self._summed(solution)) from None
        if found:  # The move for the largest margin need not be the quickest.
            plies = solution.plies if found[1] == solution.best else None
            solution = dataclasses.replace(solution, margin=found[0], best=found[1], plies=plies)
        return self._summed(solution)

    def _verdict(self, position: Position) -> tuple[str, str | None]:
        solution = self._prove(position)
        return solution.result, solution.best

    def _with_table(self, root: Position) -> Solution:
        solution = self._count(GraphProof(root, self._settings).run(self._seconds_left))
        self._settings = dataclasses.replace(self._settings, table=None)
        is_upset_by_repetitions = solution.result == "unknown" and solution.positions
        return self._prove(root) if is_upset_by_repetitions else solution

    def _prove(self, position: Position) -> Solution:
        """Try the graph and the tree.

        The graph gives distances and settles cycles, but must fit the memory. The tree needs no
        more than a corner of a large game, and is the quicker if all lines are short.
        """
        settings = self._settings
        if position.drawing_states:  # A network's proof has no length, by which to test it.
            settings = dataclasses.replace(settings, network=None)
        if settings.network:
            return self._count(TreeProof(position, settings).run(self._seconds_left))
        share = min(settings.memory // 8, _TREES_SHARE)
        graph = GraphProof(position, dataclasses.replace(settings, memory=settings.memory - share))
        small = self._count(graph.run_if_small(min(self._seconds_left / 2, _FIRST_TURN)))
        if small.best:
            return small
        if can_use_a_network(position.game) and not position.drawing_states:
            return self._count(TreeProof(position, settings).run(self._seconds_left))

        tree = TreeProof(position, dataclasses.replace(settings, memory=share))
        by_tree, by_graph = self._take_turns(tree, graph)
        if by_tree.reason == OUT_OF_TIME and by_graph.reason not in (None, OUT_OF_TIME):
            del tree  # The graph has given up, so a new search can have all the memory.
            by_tree = self._count(TreeProof(position, settings).run(self._seconds_left))
        if by_tree.best or by_graph.best:
            return by_tree if by_tree.best else by_graph
        reasons = dict.fromkeys((str(by_graph.reason), str(by_tree.reason)))
        return dataclasses.replace(by_tree, reason=" ".join(reasons))

    def _take_turns(self, tree: TreeProof, graph: GraphProof) -> tuple[Solution, Solution]:
        """Return the last answer of each, once there is a result or the graph cannot go on."""
        by_tree = by_graph = Solution("unknown", None, reason=OUT_OF_TIME)
        turn = _FIRST_TURN
        while by_graph.reason == OUT_OF_TIME and self._seconds_left > _LEAST_SECONDS:
            if by_tree.reason == OUT_OF_TIME:
                trees_turn = _FIRST_TURN if graph.outdoes_the_tree else turn
                by_tree = self._count(tree.run(min(trees_turn, self._seconds_left / 2)))
            if by_tree.best:
                break
            by_graph = self._count(graph.run(min(turn, self._seconds_left)))
            turn *= 2
        return by_tree, by_graph

    @property
    def _seconds_left(self) -> float:
        return max(self._settings.seconds - self._total.seconds, _LEAST_SECONDS)

    def _report(self, found: Analysis) -> None:
        nodes = self._total.nodes + found.nodes
        seconds = self._total.seconds + found.seconds
        self._progress(dataclasses.replace(found, nodes=nodes, seconds=seconds))

    def _count(self, attempt: Solution) -> Solution:
        """Add an attempt to the total, and return it."""
        total = self._total
        is_relied_on = bool(attempt.best or attempt._table)
        self._total = dataclasses.replace(
            total,
            depth=max(total.depth, attempt.depth),
            nodes=total.nodes + attempt.nodes,
            seconds=total.seconds + attempt.seconds,
            risk=total.risk + attempt.risk,
            failure=attempt.failure,
            _needs_confirmation=total._needs_confirmation
            or (is_relied_on and attempt._needs_confirmation),
            _table=total._table or attempt._table,
        )
        return attempt

    def _summed(self, solution: Solution) -> Solution:
        """Return a solution with the effort of all the attempts."""
        own = "result", "best", "margin", "plies", "positions", "reason"
        return dataclasses.replace(self._total, **{name: getattr(solution, name) for name in own})
