"""What `report` returns: the figures of a game or of several settings, and their page."""

import html
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from spielbaum.reporting.figures import Figures
from spielbaum.reporting.findings import findings_of
from spielbaum.support.files import FileName, require_writable, write_output

ENDINGS = ".html", ".htm"


class _Page(ABC):
    @abstractmethod
    def _settings(self) -> Mapping[str, Figures]: ...

    def html(self) -> str:
        """Return the whole page."""
        from spielbaum.reporting.page import page_of

        return page_of(self._settings())

    def save(self, file: FileName) -> None:
        """Write the page."""
        require_writable(Path(file), *ENDINGS)
        write_output(Path(file), self.html())

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 80vh; border: 0"
        page = html.escape(self.html())
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


@dataclass(frozen=True)
class Report(Figures, _Page):
    """The report on one game."""

    @property
    def findings(self) -> dict[str, str]:
        """Return what the figures say, in a sentence or two for each topic."""
        return findings_of(self)

    def _settings(self) -> Mapping[str, Figures]:
        return {"": self}

    def __repr__(self) -> str:
        return f"<Report on {self.game}, from {self.games:,} games>"


@dataclass(frozen=True)
class Comparison(_Page):
    """The reports on several settings of a game."""

    settings: Mapping[str, Report]
    """Each has a name such as `size=4`."""

    def _settings(self) -> Mapping[str, Figures]:
        return self.settings
