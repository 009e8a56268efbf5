// Draws edges: as curves with arrowheads while few are visible, and else as a density image.

import { PIXELS_PER_POINT } from "./frame.js";
import { PREVIEW } from "./layer.js";
import { formatColor } from "./nodes.js";
import { DensityBuffer } from "./raster.js";

export const MAX_LIVE_EDGE_COUNT = 1500; // more edges are rendered in time slices
export const MAX_VECTOR_EDGE_COUNT = 10_000;
const UNWEIGHTED_OPACITY = 0.65;
const MAX_COVERAGE = 0.08; // edges fade once they cover more than this fraction of the canvas
const CLIPPED_EDGE_COSTS = [1, 2, 8]; // factors of the coverage, by the number of clipped ends
const TAPER = 0.9; // a rasterized directed edge has 1 - TAPER of its density at the tail
const PASS_COUNT = 16; // each pass rasterizes a uniform sample of the edges
const MIN_PREVIEW_LENGTH = 1e7; // total pixels of edge length above which pass 1 is displayed
const PIXELS_PER_STEP = 2e5;

export function getWidthFactor(edges, edge) {
  return edges.emphasis?.widthFactors[edges.emphasis.indices[edge]] ?? 1;
}

export function getEdgeOpacity(edges, edge) {
  return edges.emphasis?.opacities[edges.emphasis.indices[edge]] ?? UNWEIGHTED_OPACITY;
}

function getMaxBend({ bends }, edge) {
  return bends ? Math.max(Math.abs(bends[2 * edge]), Math.abs(bends[2 * edge + 1])) : 0;
}

/** The part of an edge inside the canvas, between the fractions `start` and `end` of its length. */
class ClippedSegment {
  /** Clip the straight line of `edge` by the Liang-Barsky method. Return whether any is left. */
  clipEdge(frame, edge, margin) {
    const { tails, heads } = frame.graph.edges;
    this.x = frame.getX(tails[edge]);
    this.y = frame.getY(tails[edge]);
    this.deltaX = frame.getX(heads[edge]) - this.x;
    this.deltaY = frame.getY(heads[edge]) - this.y;
    this.start = 0;
    this.end = 1;
    this.#clipAxis(this.x + margin, this.deltaX, frame.camera.width + 2 * margin);
    this.#clipAxis(this.y + margin, this.deltaY, frame.camera.height + 2 * margin);
    return this.start < this.end;
  }

  /** The number of the edge's ends that are outside the canvas. */
  get clippedEndCount() {
    return Number(this.start > 0) + Number(this.end < 1);
  }

  get length() {
    return (this.end - this.start) * Math.sqrt(this.deltaX ** 2 + this.deltaY ** 2);
  }

  #clipAxis(origin, delta, size) {
    if (delta === 0) {
      if (origin < 0 || origin > size) this.end = -1;
      return;
    }
    const first = -origin / delta;
    const second = (size - origin) / delta;
    this.start = Math.max(this.start, Math.min(first, second));
    this.end = Math.min(this.end, Math.max(first, second));
  }
}

/** Return the visible `candidates` (null for all edges), and their totals by `clippedEndCount`. */
function* findVisibleEdges(frame, candidates) {
  const { edges } = frame.graph;
  const segment = new ClippedSegment();
  const visible = new Uint32Array((candidates ?? edges.tails).length);
  let count = 0;
  let totalLength = 0;
  const counts = new Uint32Array(3);
  const weightedLengths = new Float64Array(3);
  const scanRange = (begin, end) => {
    for (let index = begin; index < end; index++) {
      const edge = candidates ? candidates[index] : index;
      if (!frame.isEdgeShown(edge)) continue;
      if (segment.clipEdge(frame, edge, 0)) {
        counts[segment.clippedEndCount]++;
        totalLength += segment.length;
        weightedLengths[segment.clippedEndCount] +=
          segment.length * getWidthFactor(edges, edge) * getEdgeOpacity(edges, edge);
      } else {
        // A curve can enter the canvas although its chord is outside.
        const bulge =
          getMaxBend(edges, edge) * (Math.abs(segment.deltaX) + Math.abs(segment.deltaY));
        if (!bulge || !segment.clipEdge(frame, edge, bulge)) continue;
      }
      visible[count++] = edge;
    }
  };
  for (let begin = 0; begin < visible.length; begin += 50_000) {
    scanRange(begin, Math.min(begin + 50_000, visible.length));
    yield;
  }
  return { indices: visible.subarray(0, count), totalLength, counts, weightedLengths };
}

/** Draw `candidates` (null for all edges). The edges of a selection are stronger, and not faded. */
export function* drawEdges(context, frame, candidates, isSelection) {
  const { indices, totalLength, counts, weightedLengths } = yield* findVisibleEdges(
    frame,
    candidates,
  );
  const { width, height } = frame.camera;
  const maxCoverage = (isSelection ? 2 : 1) * MAX_COVERAGE * width * height;
  // Edges that leave or only cross the view must not hide those inside it. Each of the three
  // kinds therefore thins and fades by its own amount and that of the kinds before it.
  const lineWidths = new Float64Array(3);
  const coverageRatios = new Float64Array(3);
  let count = 0;
  let coverage = 0;
  for (const [kind, cost] of CLIPPED_EDGE_COSTS.entries()) {
    count += counts[kind];
    lineWidths[kind] = frame.chooseLineWidth(isSelection ? 4 * indices.length : count);
    coverage += weightedLengths[kind] * lineWidths[kind] * (isSelection ? 1 : cost);
    coverageRatios[kind] = Math.max(coverage / maxCoverage, 1);
  }
  // Curves can be read one by one, so their widths must depend on the weights alone.
  if (indices.length <= MAX_VECTOR_EDGE_COUNT) lineWidths.fill(lineWidths[2]);
  const highlightMask = isSelection ? null : frame.graph.edges.highlightMask;
  // Colored edges are nearly opaque, so that they match their legend.
  const opacityExponent = isSelection || frame.graph.edges.hasColorScale ? 0.25 : 1;
  const pen = { lineWidths, coverageRatios, highlightMask, opacityExponent };
  let vectorEdges = indices;
  if (indices.length > MAX_VECTOR_EDGE_COUNT) {
    yield* rasterizeEdges(context, frame, indices, pen, totalLength > MIN_PREVIEW_LENGTH);
    // Self-loops have no length to rasterize, and a highlighted path must stay distinct.
    const { tails, heads } = frame.graph.edges;
    const highlighted = highlightMask ? indices.filter((edge) => highlightMask[edge]) : [];
    const loops = indices.filter((edge) => tails[edge] === heads[edge] && !highlightMask?.[edge]);
    vectorEdges = highlighted.length > MAX_VECTOR_EDGE_COUNT ? loops : [...loops, ...highlighted];
  }
  yield* strokeEdges(context, frame, vectorEdges, pen);
}

function* rasterizeEdges(context, frame, indices, pen, showPreview) {
  const { edges, fadedOpacity } = frame.graph;
  const palette = edges.colors[frame.theme.name];
  const buffer = new DensityBuffer(context, palette);
  const { a: ratioX, d: ratioY } = context.getTransform();
  const baseDensities = pen.coverageRatios.map(
    (ratio, kind) => 1.4 * pen.lineWidths[kind] * ratioX * ratio ** -0.85,
  );
  const taper = edges.isDirected ? TAPER : 0;
  const segment = new ClippedSegment();
  const addEdge = (edge) => {
    // The negative margin keeps rounding errors inside the buffer.
    if (!segment.clipEdge(frame, edge, -1e-3)) return 0;
    const { x, y, deltaX, deltaY, start, end } = segment;
    const colorIndex = edges.colors.indices[edge];
    const opacity = (getEdgeOpacity(edges, edge) * palette[4 * colorIndex + 3]) / 255;
    const fading = pen.highlightMask?.[edge] === 0 ? fadedOpacity : 1;
    const density =
      baseDensities[segment.clippedEndCount] * getWidthFactor(edges, edge) * opacity * fading;
    buffer.addLine(
      (x + start * deltaX) * ratioX,
      (y + start * deltaY) * ratioY,
      (x + end * deltaX) * ratioX,
      (y + end * deltaY) * ratioY,
      density * (1 + taper * (2 * start - 1)),
      density * (1 + taper * (2 * end - 1)),
      colorIndex,
    );
    return segment.length * ratioX;
  };
  for (let pass = 0; pass < PASS_COUNT; pass++) {
    let pixelCount = 0;
    for (let index = pass; index < indices.length; index += PASS_COUNT) {
      pixelCount += addEdge(indices[index]) + 10;
      if (pixelCount > PIXELS_PER_STEP) {
        pixelCount = 0;
        yield;
      }
    }
    if (pass === 0 && showPreview) {
      buffer.writeImage(PASS_COUNT);
      yield PREVIEW;
    } else yield;
  }
  buffer.writeImage();
}

function* strokeEdges(context, frame, indices, pen) {
  const { edges, fadedOpacity } = frame.graph;
  const palette = edges.colors[frame.theme.name];
  const segment = new ClippedSegment();
  const isHighlighted = (edge) => pen.highlightMask?.[edge] ?? 0;
  const sortedEdges = indices.toSorted(
    (a, b) =>
      isHighlighted(a) - isHighlighted(b) || getWidthFactor(edges, a) - getWidthFactor(edges, b),
  );
  for (const [index, edge] of sortedEdges.entries()) {
    let lineWidth = pen.lineWidths[2] * getWidthFactor(edges, edge);
    let opacity = getEdgeOpacity(edges, edge) ** pen.opacityExponent;
    if (isHighlighted(edge)) {
      lineWidth = 1.3 * lineWidth + 1;
      opacity = 1;
    } else {
      const emphasis = edges.emphasis?.levels[edges.emphasis.indices[edge]] ?? 0;
      segment.clipEdge(frame, edge, 0);
      opacity *= pen.coverageRatios[segment.clippedEndCount] ** (-0.6 * (1 - emphasis));
    }
    context.globalAlpha = Math.max(
      opacity * (pen.highlightMask?.[edge] === 0 ? fadedOpacity : 1),
      0.02,
    );
    context.lineWidth = lineWidth;
    context.strokeStyle = formatColor(palette, edges.colors.indices[edge]);
    if (edges.dashedMask)
      context.setLineDash(edges.dashedMask[edge] ? [3 + 3 * lineWidth, 2 + lineWidth] : []);
    if (edges.tails[edge] === edges.heads[edge]) strokeLoop(context, frame, edge);
    else strokeCurve(context, frame, edge);
    if (index % 200 === 0) yield;
  }
  context.globalAlpha = 1;
  context.setLineDash([]);
}

/** Return the x, y and radius of the ring that represents the self-loop `edge`. */
function computeLoop(frame, edge) {
  const { tails, bends } = frame.graph.edges;
  const nodeRadius = frame.getRadius(tails[edge]);
  const radius = (0.7 * nodeRadius + 1) * (1 + 0.5 * (bends?.[2 * edge] ?? 0));
  return [frame.getX(tails[edge]), frame.getY(tails[edge]) - 0.5 * nodeRadius - radius, radius];
}

/** Return the four control points of the cubic Bézier curve of `edge`. */
function computeCurve(frame, edge) {
  const { tails, heads, bends } = frame.graph.edges;
  const x = frame.getX(tails[edge]);
  const y = frame.getY(tails[edge]);
  const deltaX = frame.getX(heads[edge]) - x;
  const deltaY = frame.getY(heads[edge]) - y;
  return [0, bends?.[2 * edge] ?? 0, bends?.[2 * edge + 1] ?? 0, 0].map((bend, index) => [
    x + (index * deltaX - 4 * bend * deltaY) / 3,
    y + (index * deltaY + 4 * bend * deltaX) / 3,
  ]);
}

/** Return the control points of the part of `curve` from 0 to `t`, by de Casteljau's algorithm. */
function truncateCurve(curve, t) {
  if (curve.length === 1) return curve;
  const reduced = curve
    .slice(1)
    .map(([x, y], index) => [(1 - t) * curve[index][0] + t * x, (1 - t) * curve[index][1] + t * y]);
  return [curve[0], ...truncateCurve(reduced, t)];
}

function evaluateCurve(curve, t) {
  return truncateCurve(curve, t).at(-1);
}

/** Return the point at `fraction` of `edge`, or the top of a self-loop. */
export function computeEdgePoint(frame, edge, fraction) {
  const { tails, heads } = frame.graph.edges;
  if (tails[edge] !== heads[edge]) return evaluateCurve(computeCurve(frame, edge), fraction);
  const [x, y, radius] = computeLoop(frame, edge);
  return [x, y - radius - frame.fontSize / 2];
}

function strokeLoop(context, frame, edge) {
  context.beginPath();
  context.arc(...computeLoop(frame, edge), 0, 2 * Math.PI);
  context.stroke();
}

function strokeCurve(context, frame, edge) {
  const { edges } = frame.graph;
  const curve = computeCurve(frame, edge);
  const [[x0, y0], , [controlX, controlY], [x1, y1]] = curve;
  const length = Math.hypot(x1 - x0, y1 - y0);
  const arrowLength = Math.min(
    (2 + 4 * (context.lineWidth / PIXELS_PER_POINT) ** 0.7) * PIXELS_PER_POINT,
    length / 2,
  );
  const headRadius = frame.getRadius(edges.heads[edge]);
  const speed = 3 * Math.hypot(x1 - controlX, y1 - controlY); // of the curve, at its head
  const hasArrowhead = edges.isDirected && length > headRadius;
  // The line ends inside its arrowhead, since a wide line would blunt the tip.
  const end = hasArrowhead ? Math.max(1 - (headRadius + 0.8 * arrowLength) / speed, 0) : 1;
  const [, firstControl, secondControl, [endX, endY]] = hasArrowhead
    ? truncateCurve(curve, end)
    : curve;
  context.beginPath();
  context.moveTo(x0, y0);
  if (getMaxBend(edges, edge)) context.bezierCurveTo(...firstControl, ...secondControl, endX, endY);
  else context.lineTo(endX, endY);
  context.stroke();
  if (!hasArrowhead) return;
  const [tipX, tipY] = evaluateCurve(curve, 1 - headRadius / speed);
  const backX = (endX - tipX) / 0.8;
  const backY = (endY - tipY) / 0.8;
  context.beginPath();
  context.moveTo(tipX, tipY);
  context.lineTo(tipX + backX - 0.4 * backY, tipY + backY + 0.4 * backX);
  context.lineTo(endX, endY);
  context.lineTo(tipX + backX + 0.4 * backY, tipY + backY - 0.4 * backX);
  context.globalAlpha **= 0.6;
  context.fillStyle = context.strokeStyle;
  context.fill();
}
