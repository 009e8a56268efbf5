// Places labels greedily, most important first, so that no two overlap.

import { computeEdgePoint } from "./edges.js";
import { formatFont, MAX_AUTOMATIC_FONT_SIZE, measureText, PIXELS_PER_POINT } from "./frame.js";
import { drawRing } from "./nodes.js";

const GRID_CELL_SIZE = 48;
const MAX_LABEL_LENGTH = 40; // in graphemes
const MAX_CANDIDATE_COUNT = 300; // with more visible nodes than this, fewer are tried
const MIN_CANDIDATE_COUNT = 30;
const MIN_IMPORTANT_COUNT = 12; // these labels cover markers if there is no other space
const LEADER_LENGTHS = [0, 12, 24, 40];
const MIN_OBSTACLE_RADIUS = 3; // labels may cover smaller markers
const FADED_LABEL_OPACITY = 0.45;
const DIRECTIONS = Array.from({ length: 12 }, (_, index) => [
  Math.cos((index * Math.PI) / 6),
  Math.sin((index * Math.PI) / 6),
]);
const segmenter = new Intl.Segmenter();

/** A spatial hash of boxes, each `[left, top, right, bottom]`. */
class BoxGrid {
  #cells = new Map();

  addBox(box) {
    for (const key of listCellKeys(box)) {
      if (!this.#cells.has(key)) this.#cells.set(key, []);
      this.#cells.get(key).push(box);
    }
  }

  intersectsBox(box) {
    const intersects = (other) =>
      other[0] < box[2] && box[0] < other[2] && other[1] < box[3] && box[1] < other[3];
    return listCellKeys(box).some((key) => this.#cells.get(key)?.some(intersects));
  }
}

function listCellKeys(box) {
  const [left, top, right, bottom] = box.map((value) => Math.floor(value / GRID_CELL_SIZE));
  const keys = [];
  for (let column = left; column <= right; column++) {
    for (let row = top; row <= bottom; row++) keys.push(row * 4096 + column);
  }
  return keys;
}

/** Return `text` on one line with its middle elided, and isolated so that it sets its direction. */
export function formatLabel(text) {
  let line = text.replaceAll(/\s+/g, " ");
  if (line.length > MAX_LABEL_LENGTH) {
    const graphemes = Array.from(segmenter.segment(line), ({ segment }) => segment);
    if (graphemes.length > MAX_LABEL_LENGTH) {
      graphemes.splice(MAX_LABEL_LENGTH / 2, graphemes.length - MAX_LABEL_LENGTH + 1, "…");
    }
    line = graphemes.join("");
  }
  return `\u2068${line}\u2069`;
}

/** Return for each node the sum of the unit vectors that point away from its edges. */
export function computeLabelDirections({ nodes, edges }) {
  const directions = new Float32Array(2 * nodes.names.length);
  for (let edge = 0; edge < edges.tails.length; edge++) {
    const tail = edges.tails[edge];
    const head = edges.heads[edge];
    const deltaX = nodes.x[head] - nodes.x[tail];
    const deltaY = nodes.y[head] - nodes.y[tail];
    if (tail === head) directions[2 * tail + 1] += 2; // a self-loop is above its node
    const length = Math.sqrt(deltaX ** 2 + deltaY ** 2) || 1;
    directions[2 * head] += deltaX / length;
    directions[2 * head + 1] += deltaY / length;
    directions[2 * tail] -= deltaX / length;
    directions[2 * tail + 1] -= deltaY / length;
  }
  return directions;
}

/** Draws the labels of one frame, and records the space that they occupy. */
export class LabelPainter {
  #labelBoxes = new BoxGrid();
  #markerBoxes = new BoxGrid();
  #labeledNodeBoxes = new BoxGrid();
  #placedLabels = [];

  /** With a `selection`, only its nodes and edges are labeled. */
  constructor(context, frame, selection) {
    this.context = context;
    this.frame = frame;
    this.selection = selection;
    this.visibleMask = new Uint8Array(frame.graph.nodes.names.length);
    this.visibleCount = 0;
    for (const row of frame.visibleRows) {
      if (selection && !selection.nodeMask[row]) continue;
      this.visibleMask[row] = 1;
      this.visibleCount++;
      const radius = frame.getRadius(row);
      if (radius > MIN_OBSTACLE_RADIUS) {
        this.#markerBoxes.addBox(
          createBox(frame.getX(row), frame.getY(row), 0.85 * radius, 0.85 * radius),
        );
      }
    }
    context.textAlign = "center";
    context.textBaseline = "middle";
    context.lineJoin = "round";
  }

  /** `directions` is the result of `computeLabelDirections`. */
  drawLabels(directions) {
    const { context, frame } = this;
    this.#placeLayerTicks();
    this.#placeNodeLabels(directions);
    this.#placeEdgeLabels();
    // Many small markers show through a thin halo.
    context.lineWidth = frame.unitRadius > MIN_OBSTACLE_RADIUS ? 3 : 5;
    context.strokeStyle = frame.theme.background;
    context.fillStyle = frame.theme.foreground;
    for (const { text, font, x, y, isFaded } of this.#placedLabels) {
      context.font = font;
      context.globalAlpha = 0.9;
      context.strokeText(text, x, y);
      context.globalAlpha = isFaded ? FADED_LABEL_OPACITY : 1;
      context.fillText(text, x, y);
    }
    context.globalAlpha = 1;
  }

  #isFaded(row) {
    return !this.selection && this.frame.graph.nodes.highlightMask?.[row] === 0;
  }

  #placeLayerTicks() {
    const { camera, graph, fontSize } = this.frame;
    for (const [coordinate, text] of graph.layerAxis?.ticks ?? []) {
      const label = measureLabel(text, fontSize);
      const isVertical = graph.layerAxis.axis === 1;
      const x = isVertical ? label.halfWidth + 4 : camera.projectX(coordinate);
      const y = isVertical ? camera.projectY(coordinate) : camera.height - label.halfHeight - 4;
      if (this.#isFree(label, x, y, false)) this.#placeLabel(label, x, y);
    }
  }

  #placeNodeLabels(directions) {
    const { frame, selection } = this;
    const { names, labelRows, hasForcedLabels } = frame.graph.nodes;
    const candidateCount = hasForcedLabels
      ? 4 * MAX_CANDIDATE_COUNT
      : Math.max(MAX_CANDIDATE_COUNT ** 2 / this.visibleCount, MIN_CANDIDATE_COUNT);
    const importantCount = Math.max(
      Math.min(this.visibleCount, candidateCount) / 3,
      MIN_IMPORTANT_COUNT,
    );
    let rank = 0;
    for (const row of selection?.rankedRows ?? labelRows) {
      if (!this.visibleMask[row]) continue;
      if (frame.hasInsideLabels && labelRows.includes(row)) this.#drawInsideMarker(row);
      else {
        const label = measureLabel(
          names[row],
          frame.fontSize,
          row === selection?.row ? "bold" : "normal",
        );
        this.#placeBesideMarker(
          label,
          row,
          directions,
          rank < importantCount,
          rank < MIN_IMPORTANT_COUNT,
        );
      }
      if (++rank >= candidateCount) break;
    }
  }

  #placeEdgeLabels() {
    const { frame, selection } = this;
    const { tails, heads, labels } = frame.graph.edges;
    let candidateCount = 0;
    for (const [edge, text] of labels) {
      if (
        !(this.visibleMask[tails[edge]] || this.visibleMask[heads[edge]]) ||
        !frame.isEdgeShown(edge)
      )
        continue;
      if (selection && tails[edge] !== selection.row && heads[edge] !== selection.row) continue;
      const label = measureLabel(text, 0.85 * frame.fontSize);
      const point = [0.5, 0.38, 0.62, 0.27, 0.73]
        .map((fraction) => computeEdgePoint(frame, edge, fraction))
        .find(([x, y]) => this.#isFree(label, x, y, true));
      if (point) this.#placeLabel(label, ...point);
      if (++candidateCount >= MAX_CANDIDATE_COUNT) break;
    }
  }

  #drawInsideMarker(row) {
    const { context, frame } = this;
    const { names, colors } = frame.graph.nodes;
    const [red, green, blue] = colors[frame.theme.name].subarray(4 * colors.indices[row]);
    const radius = frame.getRadius(row);
    if (
      this.#labelBoxes.intersectsBox(
        createBox(frame.getX(row), frame.getY(row), 0.8 * radius, 0.4 * frame.fontSize),
      )
    )
      return;
    const isFaded = this.#isFaded(row);
    const isLight = 0.3 * red + 0.59 * green + 0.11 * blue > 0.55 * 255;
    context.font = formatFont(frame.fontSize - 1);
    const contrastColor = isLight ? frame.graph.themes.light.foreground : "white";
    context.fillStyle = isFaded ? frame.theme.foreground : contrastColor;
    context.globalAlpha = isFaded ? FADED_LABEL_OPACITY : 1;
    context.fillText(formatLabel(names[row]), frame.getX(row), frame.getY(row) + 0.5);
    context.globalAlpha = 1;
  }

  #placeBesideMarker(label, row, directions, allowLeader, mayCoverMarkers) {
    const { context, frame } = this;
    const nodeX = frame.getX(row);
    const nodeY = frame.getY(row);
    const radius = frame.getRadius(row);
    const isSmall = radius <= MIN_OBSTACLE_RADIUS;
    // Among small, close markers, a reader could not tell which label belongs to which.
    const nodeBox = createBox(nodeX, nodeY, frame.fontSize, frame.fontSize);
    if (isSmall && !mayCoverMarkers && this.#labeledNodeBoxes.intersectsBox(nodeBox)) return;
    const gap = radius + (row === this.selection?.row ? 5 : 2);
    const score = ([x, y]) =>
      x * directions[2 * row] + y * directions[2 * row + 1] + 0.3 * Math.abs(x);
    const sortedDirections = DIRECTIONS.toSorted((a, b) => score(b) - score(a));
    for (const avoidMarkers of mayCoverMarkers ? [true, false] : [true]) {
      for (const leaderLength of allowLeader ? LEADER_LENGTHS : [0]) {
        for (const [unitX, unitY] of sortedDirections) {
          const anchorX = nodeX + unitX * (gap + leaderLength);
          const anchorY = nodeY + unitY * (gap + leaderLength);
          const norm = Math.max(Math.abs(unitX), Math.abs(unitY));
          const x = anchorX + (unitX / norm) * label.halfWidth;
          const y = anchorY + (unitY / norm) * label.halfHeight;
          if (!this.#isFree(label, x, y, avoidMarkers)) continue;
          if (leaderLength) {
            context.beginPath();
            context.moveTo(nodeX + unitX * radius, nodeY + unitY * radius);
            context.lineTo(anchorX, anchorY);
            context.strokeStyle = frame.theme.foreground;
            context.lineWidth = 0.7;
            context.stroke();
          }
          // A ring identifies the labeled node among many small markers.
          if (isSmall) drawRing(context, frame, row, 0.8, 1);
          this.#labeledNodeBoxes.addBox(nodeBox);
          this.#markerBoxes.addBox(createBox(nodeX, nodeY, 0.85 * radius, 0.85 * radius));
          this.#placeLabel(label, x, y, this.#isFaded(row));
          return;
        }
      }
    }
  }

  #isFree(label, x, y, avoidMarkers) {
    const { width, height } = this.frame.camera;
    const box = createBox(x, y, label.halfWidth, label.halfHeight);
    const isInside = box[0] >= 0 && box[1] >= 0 && box[2] <= width && box[3] <= height;
    return (
      isInside &&
      !this.#labelBoxes.intersectsBox(box) &&
      !(avoidMarkers && this.#markerBoxes.intersectsBox(box))
    );
  }

  #placeLabel(label, x, y, isFaded = false) {
    this.#labelBoxes.addBox(createBox(x, y, label.halfWidth, label.halfHeight));
    this.#placedLabels.push({ ...label, x, y, isFaded });
  }
}

/** Return the horizontal and vertical space that the ticks of a layer axis need. */
export function measureLayerTicks({ layerAxis, fontSize }) {
  if (!layerAxis) return [0, 0];
  const size = (fontSize ?? MAX_AUTOMATIC_FONT_SIZE) * PIXELS_PER_POINT;
  if (layerAxis.axis === 0) return [0, 1.5 * size];
  return [
    Math.max(...layerAxis.ticks.map(([, text]) => 2 * measureLabel(text, size).halfWidth)),
    0,
  ];
}

function createBox(x, y, halfWidth, halfHeight) {
  return [x - halfWidth, y - halfHeight, x + halfWidth, y + halfHeight];
}

function measureLabel(rawText, fontSize, fontWeight) {
  const text = formatLabel(rawText);
  const font = formatFont(fontSize, fontWeight);
  return {
    text,
    font,
    halfWidth: measureText(text, font).width / 2 + 2,
    halfHeight: 0.6 * fontSize,
  };
}
