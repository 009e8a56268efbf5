// The mapping from layout coordinates to CSS pixels.

const MIN_ZOOM = 0.25;
const MAX_ZOOM = 1e5; // float32 positions resolve about 1e-7 of the layout's extent

export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/** An immutable view: (`x`, `y`) is at the center, and `zoom` is 1 when the whole graph fits. */
export class Camera {
  constructor(viewport, x = 0, y = 0, zoom = 1) {
    this.viewport = viewport;
    this.width = viewport.width;
    this.height = viewport.height;
    this.x = x;
    this.y = y;
    this.zoom = clamp(zoom, MIN_ZOOM, MAX_ZOOM);
    this.scale = viewport.fitScale * this.zoom;
    this.offsetX = this.width / 2 - x * this.scale;
    this.offsetY = this.height / 2 - y * this.scale;
  }

  get isOverview() {
    return this.x === 0 && this.y === 0 && this.zoom === 1;
  }

  projectX(x) {
    return x * this.scale + this.offsetX;
  }

  projectY(y) {
    return y * this.scale + this.offsetY;
  }

  /** Return the camera that shows the content moved by (`deltaX`, `deltaY`) pixels. */
  panBy(deltaX, deltaY) {
    return new Camera(
      this.viewport,
      this.x - deltaX / this.scale,
      this.y - deltaY / this.scale,
      this.zoom,
    );
  }

  /** Return the camera zoomed by `factor`, with the content at (`pixelX`, `pixelY`) unmoved. */
  zoomBy(factor, pixelX = this.width / 2, pixelY = this.height / 2) {
    const zoomed = new Camera(this.viewport, this.x, this.y, this.zoom * factor);
    const growth = zoomed.scale / this.scale - 1;
    return zoomed.panBy((this.width / 2 - pixelX) * growth, (this.height / 2 - pixelY) * growth);
  }

  /** Return the camera at `fraction` of the transition to `target`. */
  interpolateTo(target, fraction) {
    const zoom = this.zoom * (target.zoom / this.zoom) ** fraction;
    // The target's center moves across the screen at a constant speed.
    const remainder = ((1 - fraction) * this.zoom) / zoom;
    const x = target.x + (this.x - target.x) * remainder;
    const y = target.y + (this.y - target.y) * remainder;
    return new Camera(this.viewport, x, y, zoom);
  }
}

/** Return the size of the canvas, and the scale at which a layout of `extent` fits in it. */
export function createViewport(width, height, extent, margins) {
  const fitAxis = (size, axis) =>
    Math.max(size - 2 * margins[axis], size / 2) / Math.max(extent[axis], 1e-3);
  const fitScale = Math.min(fitAxis(width, 0), fitAxis(height, 1));
  return { width, height, fitScale, pixelRatio: devicePixelRatio };
}
