"""A text artist that skips matplotlib's layout, which takes a third of the time to draw one."""

from typing import Any

from matplotlib.text import Text

_BASELINE_OFFSET = 0.26  # below the center of a line, as a fraction of the font size


class MeasuredText(Text):  # type: ignore[misc]
    """One centered line of known width. After the user restyles it, it is an ordinary Text."""

    _measured_state: tuple[Any, ...] = ()

    def store_width(self, width: float) -> None:
        """Record the `width` in points of the current text and font."""
        self._width = width
        self._measured_state = self._get_state()

    def _get_state(self) -> tuple[Any, ...]:
        return (
            self.get_text(),
            self.get_fontproperties().copy(),
            self.get_horizontalalignment(),
            self.get_verticalalignment(),
            self.get_rotation(),
            self.get_alpha(),
            bool(self.get_bbox_patch() or self.get_path_effects() or self.get_clip_on()),
        )

    def draw(self, renderer: Any) -> None:
        if not self.get_visible() or self._measured_state != self._get_state():
            super().draw(renderer)
            return
        x, y = self.get_transform().transform(self.get_position())
        x -= renderer.points_to_pixels(self._width / 2)
        y -= renderer.points_to_pixels(_BASELINE_OFFSET * self.get_fontsize())
        if renderer.flipy():
            y = renderer.get_canvas_width_height()[1] - y
        context = renderer.new_gc()
        context.set_foreground(self.get_color())
        renderer.draw_text(context, x, y, self.get_text(), self.get_fontproperties(), 0)
        context.restore()
        self.stale = False
