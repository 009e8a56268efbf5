// A part of the drawing that is rendered in time slices, and cached as a bitmap.

const MAX_LAYER_PIXEL_COUNT = 4e6;

/** Yielded by a drawing generator when its canvas holds an approximate image to display. */
export const PREVIEW = Symbol("preview");

/** Run the drawing generator `steps` to its end. */
export function runToCompletion(steps) {
  while (!steps.next().done);
}

export class Layer {
  #draw;
  #job = null;
  #latest = null;
  #overview = null;

  /** `draw(context, frame)` is a generator that yields after every few milliseconds of work. */
  constructor(draw) {
    this.#draw = draw;
  }

  /** Discard the bitmaps, after a change other than a movement of the camera. */
  clear() {
    this.#latest?.bitmap.close();
    this.#overview?.bitmap.close();
    this.#latest = null;
    this.#overview = null;
    this.#job = null;
  }

  isCurrent(frame) {
    return this.#job?.frame === frame && this.#job.isDone;
  }

  /** Render `frame` until `deadline`, a `performance.now()` value. Return whether to repaint. */
  renderUntil(frame, deadline) {
    if (this.#job?.frame !== frame) this.#job = this.#createJob(frame);
    const job = this.#job;
    while (!job.isDone && performance.now() < deadline) {
      const { done, value } = job.steps.next();
      job.isDone = done;
      if (done || value === PREVIEW) {
        this.#storeBitmap(job.context.canvas.transferToImageBitmap(), frame.camera);
        return true;
      }
      // A canvas defers its commands. Reading a pixel runs them inside this time slice.
      job.context.getImageData(0, 0, 1, 1);
    }
    return false;
  }

  /** Paint the latest bitmap as `camera` sees it, and the overview where that one has no data. */
  paint(context, camera) {
    if (!this.#latest) return;
    const bounds = projectBounds(this.#latest.camera, camera);
    if (this.#overview && this.#overview !== this.#latest && this.#latest.camera !== camera) {
      const outside = new Path2D();
      outside.rect(0, 0, camera.width, camera.height);
      outside.rect(...bounds);
      context.save();
      context.clip(outside, "evenodd");
      context.drawImage(this.#overview.bitmap, ...projectBounds(this.#overview.camera, camera));
      context.restore();
    }
    context.drawImage(this.#latest.bitmap, ...bounds);
  }

  #createJob(frame) {
    const { width, height, pixelRatio } = frame.camera.viewport;
    const ratio = Math.min(pixelRatio, Math.sqrt(MAX_LAYER_PIXEL_COUNT / (width * height)));
    const canvas = new OffscreenCanvas(Math.ceil(width * ratio), Math.ceil(height * ratio));
    const context = canvas.getContext("2d", { willReadFrequently: true });
    context.scale(canvas.width / width, canvas.height / height);
    return { frame, context, steps: this.#draw(context, frame), isDone: false };
  }

  #storeBitmap(bitmap, camera) {
    if (this.#latest !== this.#overview) this.#latest.bitmap.close();
    this.#latest = { bitmap, camera };
    if (camera.isOverview) {
      this.#overview?.bitmap.close();
      this.#overview = this.#latest;
    }
  }
}

/** Return the x, y, width and height at which `camera` shows the area that `source` shows. */
function projectBounds(source, camera) {
  const ratio = camera.scale / source.scale;
  const x = camera.offsetX - source.offsetX * ratio;
  const y = camera.offsetY - source.offsetY * ratio;
  return [x, y, source.width * ratio, source.height * ratio];
}
