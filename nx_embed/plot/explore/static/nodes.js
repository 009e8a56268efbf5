// Draws node markers.

import { DensityBuffer } from "./raster.js";

export const MAX_LIVE_NODE_COUNT = 2000; // more nodes are rendered in time slices
const MAX_RASTER_RADIUS = 2.5; // in pixels; shapes and outlines are invisible at this size
const NODES_PER_STEP = 1000;

/** Return the CSS color of entry `index` in a palette of RGBA bytes. */
export function formatColor(palette, index) {
  const [red, green, blue, alpha] = palette.subarray(4 * index, 4 * index + 4);
  return `rgb(${red} ${green} ${blue} / ${alpha / 255})`;
}

/** Begin a marker's path. `polygon` has the vertices for a radius of 1, or is null for a circle. */
export function traceMarker(context, polygon, x, y, radius) {
  context.beginPath();
  if (polygon === null) context.arc(x, y, radius, 0, 2 * Math.PI);
  else for (const vertex of polygon) context.lineTo(x + radius * vertex[0], y + radius * vertex[1]);
  context.closePath();
}

/** Draw the nodes in `rows`. Those outside `highlightMask`, if one is given, are faded. */
export function* drawNodes(context, frame, rows, highlightMask, minRadius = 0) {
  const { nodes, fadedOpacity } = frame.graph;
  const palette = nodes.colors[frame.theme.name];
  const getRadius = (row) => Math.max(frame.getRadius(row), minRadius);
  const getOpacity = (row) => (highlightMask?.[row] === 0 ? fadedOpacity : 1);
  let vectorRows = rows;
  if (rows.length > MAX_LIVE_NODE_COUNT) {
    const buffer = new DensityBuffer(context, palette);
    const ratio = context.getTransform().a;
    vectorRows = [];
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index];
      const radius = getRadius(row);
      const colorIndex = nodes.colors.indices[row];
      const opacity = (getOpacity(row) * palette[4 * colorIndex + 3]) / 255;
      if (radius > MAX_RASTER_RADIUS || highlightMask?.[row]) vectorRows.push(row);
      else
        buffer.addDisk(
          frame.getX(row) * ratio,
          frame.getY(row) * ratio,
          radius * ratio,
          opacity,
          colorIndex,
        );
      if (index % (10 * NODES_PER_STEP) === 0) yield;
    }
    buffer.writeImage();
  }
  // Large markers must not cover small ones, nor faded markers highlighted ones.
  const sortedRows = vectorRows.toSorted(
    (a, b) => getOpacity(a) - getOpacity(b) || getRadius(b) - getRadius(a),
  );
  context.strokeStyle = frame.theme.background;
  for (const [index, row] of sortedRows.entries()) {
    const radius = getRadius(row);
    traceMarker(
      context,
      nodes.polygons[nodes.shapeIndices[row]],
      frame.getX(row),
      frame.getY(row),
      radius,
    );
    if (getOpacity(row) < 1) {
      // Edges must not show through a faded marker.
      context.globalAlpha = 1;
      context.fillStyle = frame.theme.background;
      context.fill();
    }
    context.globalAlpha = getOpacity(row);
    context.fillStyle = formatColor(palette, nodes.colors.indices[row]);
    context.fill();
    if (radius > MAX_RASTER_RADIUS) {
      context.lineWidth = Math.min(radius / 7, 1);
      context.stroke();
    }
    if (index % NODES_PER_STEP === 0) yield;
  }
  context.globalAlpha = 1;
}

/** Draw a ring around the node in `row`. */
export function drawRing(context, frame, row, gap, lineWidth) {
  traceMarker(context, null, frame.getX(row), frame.getY(row), frame.getRadius(row) + gap);
  context.strokeStyle = frame.theme.background;
  context.lineWidth = 2 * lineWidth;
  context.stroke();
  context.strokeStyle = frame.theme.foreground;
  context.lineWidth = lineWidth;
  context.stroke();
}
