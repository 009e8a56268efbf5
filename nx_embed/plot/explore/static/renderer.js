// Paints the canvas. Small layers are drawn on every frame. Large ones are rendered once the
// camera stops, and until then their cached bitmaps are translated and scaled.

import { Camera, createViewport } from "./camera.js";
import { drawEdges, MAX_LIVE_EDGE_COUNT } from "./edges.js";
import { Frame, PIXELS_PER_POINT } from "./frame.js";
import { computeLabelDirections, LabelPainter, measureLayerTicks } from "./labels.js";
import { Layer, runToCompletion } from "./layer.js";
import { drawNodes, drawRing, MAX_LIVE_NODE_COUNT } from "./nodes.js";

const IDLE_DELAY_MS = 100;
const TIME_SLICE_MS = 24;
const TRANSITION_MS = 300;
const MIN_SELECTED_RADIUS = 2;
const MAX_AUTOMATIC_RADIUS = 14;
const UNSELECTED_OPACITY = 0.2;

/** Dispatches "complete" whenever the canvas shows the current state in full detail. */
export class Renderer extends EventTarget {
  camera;
  #frame = null;
  #selection = null;
  #hoveredRow = null;
  #transition = null;
  #lastMoveTime = Number.NEGATIVE_INFINITY;
  #isScheduled = false;
  #needsRepaint = false;
  #baseParts;
  #selectionParts = [];

  constructor(canvas, graph, theme, filter) {
    super();
    this.canvas = canvas;
    this.context = canvas.getContext("2d", { alpha: false });
    this.graph = graph;
    this.theme = theme;
    this.filter = filter;
    this.labelDirections = computeLabelDirections(graph);
    this.#baseParts = [
      createPart(
        (context, frame) => drawEdges(context, frame, null, false),
        () => graph.edges.tails.length <= MAX_LIVE_EDGE_COUNT,
      ),
      createPart(
        (context, frame) => drawNodes(context, frame, frame.visibleRows, graph.nodes.highlightMask),
        (frame) => frame.visibleRows.length <= MAX_LIVE_NODE_COUNT,
      ),
    ];
    this.#resize();
    new ResizeObserver(() => this.#resize()).observe(canvas);
  }

  get frame() {
    this.#frame ??= new Frame(this.graph, this.camera, this.theme, this.filter);
    return this.#frame;
  }

  /** The camera at the end of the running transition, or else the current one. */
  get targetCamera() {
    return this.#transition?.target ?? this.camera;
  }

  /** Redraw everything, after a change of `theme`, `filter` or the size of the canvas. */
  invalidate() {
    for (const { layer } of this.#parts) layer.clear();
    this.#frame = null;
    this.#requestRepaint();
  }

  setCamera(camera) {
    this.#transition = null;
    this.#moveCamera(camera);
  }

  animateCamera(target) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) this.setCamera(target);
    else this.#transition = { source: this.camera, target, startTime: performance.now() };
    this.#requestRepaint();
  }

  setHoveredRow(row) {
    if (row === this.#hoveredRow) return;
    this.#hoveredRow = row;
    this.#requestRepaint();
  }

  setSelection(selection) {
    for (const { layer } of this.#selectionParts) layer.clear();
    this.#selection = selection;
    this.#selectionParts = selection ? createSelectionParts(selection) : [];
    this.#requestRepaint();
  }

  /** Resolve once the canvas shows the current state in full detail. */
  waitUntilComplete() {
    this.#requestRepaint();
    return new Promise((resolve) => this.addEventListener("complete", resolve, { once: true }));
  }

  get #parts() {
    return [...this.#baseParts, ...this.#selectionParts];
  }

  #resize() {
    // A notebook may load the page in a hidden frame of size zero.
    const width = Math.max(this.canvas.clientWidth, 1);
    const height = Math.max(this.canvas.clientHeight, 1);
    if (width === this.camera?.width && height === this.camera?.height) return;
    const { nodes, edges, extent } = this.graph;
    const markerRadius = nodes.hasAbsoluteSizes
      ? (nodes.maxSize * PIXELS_PER_POINT) / 2
      : MAX_AUTOMATIC_RADIUS;
    const margin = Math.max(
      0.06 * Math.min(width, height),
      markerRadius * (edges.hasLoops ? 2.5 : 1) + 14,
    );
    const viewport = createViewport(
      width,
      height,
      extent,
      measureLayerTicks(this.graph).map((size) => size + margin),
    );
    this.camera = new Camera(viewport, this.camera?.x, this.camera?.y, this.camera?.zoom);
    this.#transition = null;
    this.canvas.width = Math.ceil(width * viewport.pixelRatio);
    this.canvas.height = Math.ceil(height * viewport.pixelRatio);
    this.context.scale(this.canvas.width / width, this.canvas.height / height);
    this.invalidate();
    this.#paint(); // resizing has cleared the canvas
  }

  #moveCamera(camera) {
    this.camera = camera;
    this.#frame = null;
    this.#lastMoveTime = performance.now();
    this.#requestRepaint();
  }

  #requestRepaint() {
    this.#needsRepaint = true;
    this.canvas.ariaBusy = "true";
    this.#scheduleUpdate();
  }

  #scheduleUpdate() {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    requestAnimationFrame(() => {
      this.#isScheduled = false;
      this.#update();
    });
  }

  #update() {
    const now = performance.now();
    if (this.#transition) {
      const { source, target, startTime } = this.#transition;
      const progress = (now - startTime) / TRANSITION_MS;
      if (progress >= 1) this.setCamera(target);
      else this.#moveCamera(source.interpolateTo(target, progress * (2 - progress)));
    }
    const { frame } = this;
    const isPending = ({ layer, isLive }) => !isLive(frame) && !layer.isCurrent(frame);
    if (now - this.#lastMoveTime >= IDLE_DELAY_MS) {
      // The selection comes before the rest, and nodes before edges.
      for (const { layer } of this.#parts.filter(isPending).reverse()) {
        if (layer.renderUntil(frame, now + TIME_SLICE_MS)) this.#needsRepaint = true;
      }
    }
    if (this.#needsRepaint) this.#paint();
    this.#needsRepaint = false;
    if (this.#transition || this.#parts.some(isPending)) this.#scheduleUpdate();
    else {
      this.canvas.ariaBusy = "false";
      this.dispatchEvent(new Event("complete"));
    }
  }

  #paint() {
    const { context, frame, camera } = this;
    const selection = this.#selection;
    const fillBackground = (opacity) => {
      context.globalAlpha = opacity;
      context.fillStyle = this.theme.background;
      context.fillRect(0, 0, camera.width, camera.height);
      context.globalAlpha = 1;
    };
    const paintPart = ({ layer, draw, isLive }) => {
      if (isLive(frame)) runToCompletion(draw(context, frame));
      else layer.paint(context, camera);
    };
    fillBackground(1);
    this.#baseParts.forEach(paintPart);
    if (selection) {
      fillBackground(1 - UNSELECTED_OPACITY);
      this.#selectionParts.forEach(paintPart);
      drawRing(context, frame, selection.row, 3, 2);
    }
    if (this.#hoveredRow !== null) drawRing(context, frame, this.#hoveredRow, 2, 1.5);
    new LabelPainter(context, frame, selection).drawLabels(this.labelDirections);
  }
}

/** `isLive(frame)` returns whether `draw` is fast enough to run on every frame. */
function createPart(draw, isLive) {
  return { layer: new Layer(draw), draw, isLive };
}

function createSelectionParts({ edgeIndices, rankedRows, nodeMask }) {
  return [
    createPart(
      (context, frame) => drawEdges(context, frame, edgeIndices, true),
      () => edgeIndices.length <= MAX_LIVE_EDGE_COUNT,
    ),
    createPart(
      (context, frame) => {
        const rows = frame.visibleRows.filter((row) => nodeMask[row]);
        return drawNodes(
          context,
          frame,
          rows,
          null,
          rows.length > MAX_LIVE_NODE_COUNT ? MIN_SELECTED_RADIUS / 2 : MIN_SELECTED_RADIUS,
        );
      },
      () => rankedRows.length <= MAX_LIVE_NODE_COUNT,
    ),
  ];
}
