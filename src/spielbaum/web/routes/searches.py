"""Starting, watching and stopping the server's search."""

from typing import Any

from spielbaum.web.bodies import NewSearch
from spielbaum.web.dependencies import Background
from spielbaum.web.routes import new_router

router = new_router("/searches")


@router.post("/background", status_code=202)
def start_in_the_background(background: Background, new: NewSearch) -> dict[str, Any]:
    """Start a search that goes on without its page."""
    background.start(new)
    return background.state()


@router.get("/background")
async def watch(background: Background, seen: int | None = None) -> dict[str, Any]:
    """Show the running or last search. `svg` is left out while `finds` is the number `seen`."""
    state = background.state()
    return state | {"svg": None} if state["finds"] == seen else state


@router.delete("/background", status_code=204)
async def stop(background: Background) -> None:
    background.stop()
