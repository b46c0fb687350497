"""Writing a Matplotlib figure, with no window and no global state."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from spielbaum.support.extras import require_extra
from spielbaum.support.files import require_writable, write_output

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ENDINGS = (".svg", ".png", ".pdf")


def require_plottable(path: Path) -> None:
    require_writable(path, *ENDINGS)
    require_extra("plots", "A plot")


@contextmanager
def figure_file(path: Path, width: float, height: float) -> Iterator["Figure"]:
    """Yield a figure of this size in inches to draw on, and then write it to `path`."""
    require_plottable(path)
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(
        {"axes.spines.top": False, "axes.spines.right": False, "text.parse_math": False}
    ):
        figure = Figure((width, height), layout="constrained")
        yield figure
        out = io.BytesIO()
        figure.savefig(out, format=path.suffix[1:].lower(), dpi=130)
    write_output(path, out.getvalue())
