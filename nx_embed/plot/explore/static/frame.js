// Computes what one camera shows: the visible nodes, and the sizes of markers, lines and text.
// The size formulas follow those of `plot.draw`, in points.

import { clamp } from "./camera.js";

export const PIXELS_PER_POINT = 4 / 3;
export const MAX_AUTOMATIC_FONT_SIZE = 10;
const MAX_DIAMETER = 20;
const MIN_DIAMETER = 0.6;
const SPARSE_LAYER_DIAMETER = 4;
const MAX_SPACING_FRACTION = 0.88;
const MAX_INSIDE_LABEL_COUNT = 200;
const FONT_FAMILY = "system-ui, sans-serif";
const measurementContext = new OffscreenCanvas(1, 1).getContext("2d");

export function formatFont(size, weight = "normal") {
  return `${weight} ${size}px ${FONT_FAMILY}`;
}

export function measureText(text, font) {
  measurementContext.font = font;
  return measurementContext.measureText(text);
}

/** Everything that the drawing functions read. Lengths are in CSS pixels. */
export class Frame {
  /** `filter` has the masks of the nodes and edge colors that the legend shows. */
  constructor(graph, camera, theme, filter) {
    this.graph = graph;
    this.camera = camera;
    this.theme = theme;
    this.filter = filter;
    this.sideLength = Math.sqrt(camera.width * camera.height) / PIXELS_PER_POINT;
    const nodeCount = Math.max(graph.nodes.names.length, 1);
    const automaticFontSize = clamp(
      (this.sideLength / 20) * nodeCount ** -0.25,
      8.5,
      MAX_AUTOMATIC_FONT_SIZE,
    );
    this.fontSize = (graph.fontSize ?? automaticFontSize) * PIXELS_PER_POINT;
    this.#chooseMarkerSizes(nodeCount);
    this.visibleRows = this.#findVisibleRows();
  }

  getX(row) {
    return this.camera.projectX(this.graph.nodes.x[row]);
  }

  getY(row) {
    return this.camera.projectY(this.graph.nodes.y[row]);
  }

  getRadius(row) {
    const { sizes, spacings } = this.graph.nodes;
    // One full layer must not hide the sparse ones.
    const minRadius = spacings
      ? Math.min((MAX_SPACING_FRACTION * spacings[row] * this.camera.scale) / 2, this.sparseRadius)
      : this.minRadius;
    return Math.max(this.unitRadius * (sizes?.[row] ?? 1), minRadius);
  }

  isEdgeShown(edge) {
    const { tails, heads, colors } = this.graph.edges;
    const { nodeMask, edgeColorMask } = this.filter;
    return nodeMask[tails[edge]] && nodeMask[heads[edge]] && edgeColorMask[colors.indices[edge]];
  }

  /** Return the width of an unweighted edge, if `edgeCount` edges are visible. */
  chooseLineWidth(edgeCount) {
    const width = (this.sideLength ** 0.5 / 5.2) * Math.max(edgeCount, 1) ** -0.27;
    return clamp(width, 0.3, 1.4) * PIXELS_PER_POINT;
  }

  /** Return the row of the visible node within `tolerance` pixels of a point, or null. */
  findNodeAt(x, y, tolerance) {
    let nearestRow = null;
    let minDistance = Number.POSITIVE_INFINITY;
    for (const row of this.visibleRows) {
      const distance = Math.sqrt((this.getX(row) - x) ** 2 + (this.getY(row) - y) ** 2);
      if (distance <= minDistance && distance <= this.getRadius(row) + tolerance) {
        nearestRow = row;
        minDistance = distance;
      }
    }
    return nearestRow;
  }

  #chooseMarkerSizes(nodeCount) {
    const { sizes, maxSize, hasAbsoluteSizes, spacing, labelRows } = this.graph.nodes;
    // Markers grow more slowly than distances, so that zooming in separates them.
    const growth = this.camera.zoom ** 0.7;
    const fraction = 0.3 * Math.max(nodeCount / 2000, 1) ** 0.17;
    const nominal = clamp(
      (fraction * this.sideLength * growth) / nodeCount ** 0.5,
      MIN_DIAMETER,
      MAX_DIAMETER,
    );
    const spacingInPoints = (spacing * this.camera.scale) / PIXELS_PER_POINT;
    let diameter = clamp(
      MAX_SPACING_FRACTION * spacingInPoints,
      this.graph.isLayered ? MIN_DIAMETER : Math.max(nominal / 3, Math.min(nominal, 2)),
      nominal,
    );
    if (hasAbsoluteSizes) diameter = Math.min(growth, Math.max(MAX_DIAMETER / maxSize, 1));
    else if (sizes)
      diameter = Math.min(diameter, (1.5 * MAX_DIAMETER * Math.max(growth, 1) ** 0.5) / maxSize);
    const minDiameter = clamp(this.graph.isLayered ? diameter / 2 : nominal, MIN_DIAMETER, 2);
    this.minRadius = sizes && !hasAbsoluteSizes ? (minDiameter * PIXELS_PER_POINT) / 2 : 0;
    this.sparseRadius = (Math.min(nominal, SPARSE_LAYER_DIAMETER) * PIXELS_PER_POINT) / 2;
    this.unitRadius = (diameter * PIXELS_PER_POINT) / 2;
    const areDisjoint = diameter * (hasAbsoluteSizes ? maxSize : 1) <= spacingInPoints;
    this.hasInsideLabels = areDisjoint && this.#canFitLabelsInside();
    if (!sizes && labelRows.length && !this.hasInsideLabels) {
      this.unitRadius = (Math.min(diameter, Math.max(0.65 * nominal, 4)) * PIXELS_PER_POINT) / 2;
    }
  }

  #canFitLabelsInside() {
    const { names, labelRows } = this.graph.nodes;
    if (names.length > MAX_INSIDE_LABEL_COUNT) return false;
    const font = formatFont(this.fontSize - 1);
    return labelRows.every(
      (row) =>
        Math.hypot(measureText(names[row], font).width, 0.7 * this.fontSize) <=
        2 * this.getRadius(row),
    );
  }

  #findVisibleRows() {
    const { nodeMask } = this.filter;
    const { width, height } = this.camera;
    const margin = this.unitRadius * this.graph.nodes.maxSize;
    const rows = new Uint32Array(nodeMask.length);
    let count = 0;
    for (let row = 0; row < nodeMask.length; row++) {
      const x = this.getX(row);
      const y = this.getY(row);
      if (
        nodeMask[row] &&
        x > -margin &&
        x < width + margin &&
        y > -margin &&
        y < height + margin
      ) {
        rows[count++] = row;
      }
    }
    return rows.subarray(0, count);
  }
}
