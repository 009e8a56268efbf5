"""The result of `explore`."""

import html
from collections.abc import Hashable
from os import PathLike
from pathlib import Path


class GraphView:
    """An interactive HTML view of a graph. Later changes to the graph do not affect it."""

    def __init__(
        self, page: str, node_count: int, edge_count: int, node_attributes: list[Hashable]
    ) -> None:
        self._page = page
        self._summary = f"{node_count:,} nodes, {edge_count:,} edges, {node_attributes=}"

    def save(self, path: str | PathLike[str]) -> None:
        """Write the view as one HTML file, which opens without a network and without Python."""
        path = Path(path)
        if path.suffix.lower() in (".png", ".jpg", ".jpeg", ".svg", ".pdf", ".eps"):
            raise ValueError(
                f"save writes HTML, but path is {str(path)!r}; for an image, use plot.draw or "
                "the view's PNG button"
            )
        path.expanduser().write_text(self._page, encoding="utf-8")

    def to_html(self) -> str:
        """Return the HTML document that `save` writes."""
        return self._page

    def __repr__(self) -> str:
        return f"GraphView({self._summary})"

    def _repr_html_(self) -> str:
        # The sandbox isolates the view from the notebook and from other views.
        return (
            '<iframe title="Network" sandbox="allow-scripts allow-downloads" '
            'style="width: 100%; height: 600px; box-sizing: border-box; border: 1px solid #8884" '
            f'srcdoc="{html.escape(self._page)}"></iframe>'
        )
