// Accumulates antialiased lines and disks in floating point. Unlike 8-bit blending on a canvas,
// the result is independent of the drawing order, and keeps very faint lines.

const MARKER_DENSITY = 200;
const OPACITY_STEPS_PER_UNIT = 256;
// Opacity by the square root of density, with the tone curve of `plot.draw`'s bitmaps.
const OPACITY_TABLE = Uint8Array.from({ length: 16 * OPACITY_STEPS_PER_UNIT }, (_, index) =>
  Math.round(255 * (1 - 1 / Math.sqrt(1 + 1.5 * (index / OPACITY_STEPS_PER_UNIT) ** 1.5))),
);

/** A buffer with the size of the canvas of `context`. Coordinates are in its pixels. */
export class DensityBuffer {
  /** `palette` has four bytes (RGBA) for each color. */
  constructor(context, palette) {
    this.context = context;
    this.palette = palette;
    this.width = context.canvas.width;
    this.height = context.canvas.height;
    // A border of one pixel removes the bounds checks from the inner loops.
    this.stride = this.width + 2;
    this.densities = new Float32Array(this.stride * (this.height + 2));
    this.colorSums = palette.length > 4 ? new Float32Array(3 * this.densities.length) : null;
  }

  #addDensity(index, amount, colorIndex) {
    this.densities[index] += amount;
    const { colorSums, palette } = this;
    if (colorSums === null) return;
    colorSums[3 * index] += amount * palette[4 * colorIndex];
    colorSums[3 * index + 1] += amount * palette[4 * colorIndex + 1];
    colorSums[3 * index + 2] += amount * palette[4 * colorIndex + 2];
  }

  /** Add Wu's line between two points inside the canvas, with a density for each end. */
  addLine(x0, y0, x1, y1, density0, density1, colorIndex) {
    const isSteep = Math.abs(y1 - y0) > Math.abs(x1 - x0);
    const majorStep = isSteep ? this.stride : 1;
    const minorStep = isSteep ? 1 : this.stride;
    const origin = isSteep ? y0 : x0;
    const run = isSteep ? y1 - y0 : x1 - x0;
    if (run === 0) return;
    const slope = (isSteep ? x1 - x0 : y1 - y0) / run;
    const lengthFactor = Math.sqrt(1 + slope * slope);
    const densitySlope = (density1 - density0) / run;
    const minorOrigin = (isSteep ? x0 : y0) + 0.5;
    const low = Math.min(origin, origin + run);
    const high = Math.max(origin, origin + run);
    const first = low | 0;
    const last = high | 0;
    // The line covers only a part of its first and its last pixel.
    for (let major = first; major <= last; major += Math.max(last - first, 1)) {
      const start = Math.max(major, low);
      const end = Math.min(major + 1, high);
      const offset = (start + end) / 2 - origin;
      const amount = (end - start) * lengthFactor * (density0 + densitySlope * offset);
      this.#addSample(
        (major + 1) * majorStep,
        minorStep,
        minorOrigin + slope * offset,
        amount,
        colorIndex,
      );
    }
    const offset = first + 1.5 - origin;
    const amountStep = lengthFactor * densitySlope;
    let position = minorOrigin + slope * offset;
    let amount = lengthFactor * density0 + amountStep * offset;
    for (let base = (first + 2) * majorStep; base <= last * majorStep; base += majorStep) {
      this.#addSample(base, minorStep, position, amount, colorIndex);
      position += slope;
      amount += amountStep;
    }
  }

  /** Split `amount` between the two pixels around `position` on the line's minor axis. */
  #addSample(base, minorStep, position, amount, colorIndex) {
    const minor = position | 0;
    const index = base + minor * minorStep;
    const nextAmount = amount * (position - minor);
    this.#addDensity(index, amount - nextAmount, colorIndex);
    this.#addDensity(index + minorStep, nextAmount, colorIndex);
  }

  /** Add a disk. One that is smaller than a pixel is spread over a pixel at a lower density. */
  addDisk(x, y, radius, opacity, colorIndex) {
    const outerRadius = Math.max(radius, 0.5) + 0.5;
    const density = MARKER_DENSITY * (opacity * Math.min(2 * radius, 1)) ** 4;
    const endRow = Math.min(y + outerRadius, this.height);
    const endColumn = Math.min(x + outerRadius, this.width);
    for (let row = Math.max(y - outerRadius, 0) | 0; row < endRow; row++) {
      for (let column = Math.max(x - outerRadius, 0) | 0; column < endColumn; column++) {
        const coverage = outerRadius - Math.sqrt((column + 0.5 - x) ** 2 + (row + 0.5 - y) ** 2);
        // The fourth power approximately inverts the tone curve.
        const amount = coverage < 1 ? density * coverage ** 4 : density;
        if (coverage > 0)
          this.#addDensity((row + 1) * this.stride + column + 1, amount, colorIndex);
      }
    }
  }

  /** Replace the content of the canvas, with the densities multiplied by `gain`. */
  writeImage(gain = 1) {
    const { width, height, densities, colorSums, palette } = this;
    const image = new ImageData(width, height);
    const { data } = image;
    for (let row = 0; row < height; row++) {
      for (let column = 0; column < width; column++) {
        const index = (row + 1) * this.stride + column + 1;
        const density = densities[index];
        if (density <= 0) continue;
        const offset = 4 * (row * width + column);
        for (let channel = 0; channel < 3; channel++) {
          data[offset + channel] = colorSums
            ? colorSums[3 * index + channel] / density
            : palette[channel];
        }
        const step = Math.sqrt(density * gain) * OPACITY_STEPS_PER_UNIT;
        data[offset + 3] = OPACITY_TABLE[Math.min(step, OPACITY_TABLE.length - 1) | 0];
      }
    }
    this.context.putImageData(image, 0, 0);
  }
}
