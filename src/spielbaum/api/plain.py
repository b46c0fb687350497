"""The results that both `--json` and the server give, so that they spell them alike."""

import dataclasses
from typing import Any

from spielbaum.analysis.review import Review
from spielbaum.formats.verdict import Verdict
from spielbaum.searches.player import Analysis
from spielbaum.support.plain import fields


def plain_verdict(verdict: Verdict) -> dict[str, Any]:
    return fields(verdict, "valid", "game", "score", "moves_left", "reason", "legal_as_disjoint")


def plain_analysis(found: Analysis, most: int | None = None) -> dict[str, Any]:
    keys = "best", "value", "result", "depth", "nodes", "seconds", "line", "heat"
    move_keys = "move", "value", "result", "plies", "details"
    moves = [fields(each, *move_keys) for each in found.moves[:most]]
    return fields(found, *keys) | {"moves": moves}


def plain_review(review: Review) -> dict[str, Any]:
    moves = [
        fields(each, "number", "move", "side") | dataclasses.asdict(each) for each in review.moves
    ]
    return {"game": str(review.position.game), **fields(review, "accuracy", "luck"), "moves": moves}
