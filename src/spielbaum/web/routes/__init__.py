"""The JSON API, version 1."""

from fastapi import APIRouter

from spielbaum.web.bodies import Refusal


def new_router(prefix: str = "") -> APIRouter:
    """Return a router whose routes are complete. To include one in another builds them anew."""
    return APIRouter(prefix=f"/api/v1{prefix}", responses={"4XX": {"model": Refusal}})
