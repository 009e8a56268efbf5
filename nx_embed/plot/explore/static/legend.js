// The legend, and the filter that its category buttons control.

import { createCanvas, createElement, createTextElement } from "./dom.js";
import { getEdgeOpacity, getWidthFactor } from "./edges.js";
import { formatFont, measureText } from "./frame.js";
import { formatColor, traceMarker } from "./nodes.js";

const SWATCH_SIZE = 22;
const COLOR_BAR_WIDTH = 200;
const GRADIENT_COLOR_COUNT = 256;
const NEUTRAL_COLOR = "#8d979f";

/** The categories that are shown. A mask has 1 for each shown item. */
export class CategoryFilter {
  constructor({ nodes, edges }) {
    this.nodes = nodes;
    this.nodeMask = new Uint8Array(nodes.names.length).fill(1);
    this.edgeColorMask = new Uint8Array(edges.colors.light.length / 4).fill(1);
    this.masksByKind = {
      nodeColor: new Uint8Array(nodes.colors.light.length / 4).fill(1),
      nodeShape: new Uint8Array(nodes.polygons.length).fill(1),
      edgeColor: this.edgeColorMask,
    };
  }

  toggleCategory(kind, index) {
    this.masksByKind[kind][index] ^= 1;
    this.#updateNodeMask();
  }

  /** Show the color and the shape category of the node in `row`. */
  showNode(row) {
    this.masksByKind.nodeColor[this.nodes.colors.indices[row]] = 1;
    this.masksByKind.nodeShape[this.nodes.shapeIndices[row]] = 1;
    this.#updateNodeMask();
  }

  #updateNodeMask() {
    const { nodeColor, nodeShape } = this.masksByKind;
    const { colors, shapeIndices } = this.nodes;
    for (let row = 0; row < this.nodeMask.length; row++) {
      this.nodeMask[row] = nodeColor[colors.indices[row]] & nodeShape[shapeIndices[row]];
    }
  }
}

function createMarkerSwatch(color, polygon, radius) {
  const size = Math.max(SWATCH_SIZE, Math.ceil(2 * radius + 2));
  return createCanvas(size, size, (context) => {
    traceMarker(context, polygon, size / 2, size / 2, radius);
    context.fillStyle = color;
    context.fill();
  });
}

function createLineSwatch(color, lineWidth, opacity, dashes = []) {
  return createCanvas(SWATCH_SIZE, SWATCH_SIZE, (context) => {
    context.globalAlpha = opacity;
    context.strokeStyle = color;
    context.lineWidth = lineWidth;
    context.setLineDash(dashes);
    context.moveTo(0, SWATCH_SIZE / 2);
    context.lineTo(SWATCH_SIZE, SWATCH_SIZE / 2);
    context.stroke();
  });
}

/** Return a small copy of the marker of the node in `row`. */
export function createNodeSwatch({ graph: { nodes }, theme }, row) {
  const color = formatColor(nodes.colors[theme.name], nodes.colors.indices[row]);
  return createMarkerSwatch(color, nodes.polygons[nodes.shapeIndices[row]], 5);
}

/** `index` is a category, or for sizes and widths a sample node or edge. */
function createSwatch(frame, kind, index) {
  const { nodes, edges } = frame.graph;
  const { name, edge: edgeColor } = frame.theme;
  switch (kind) {
    case "nodeColor":
      return createMarkerSwatch(formatColor(nodes.colors[name], index), null, 5.5);
    case "nodeShape":
      return createMarkerSwatch(NEUTRAL_COLOR, nodes.polygons[index], 5.5);
    case "nodeSize":
      return createMarkerSwatch(NEUTRAL_COLOR, null, frame.getRadius(index));
    case "edgeColor":
      return createLineSwatch(formatColor(edges.colors[name], index), 2.5, 1);
    case "edgeDash":
      return createLineSwatch(edgeColor, 1.5, 1, [6, 2]);
    default: {
      const lineWidth = frame.chooseLineWidth(edges.tails.length) * getWidthFactor(edges, index);
      return createLineSwatch(edgeColor, lineWidth, getEdgeOpacity(edges, index));
    }
  }
}

function createColorBar(frame, { kind, ticks }) {
  const palette = frame.graph[kind === "nodeColor" ? "nodes" : "edges"].colors[frame.theme.name];
  const canvas = createCanvas(COLOR_BAR_WIDTH, 36, (context) => {
    const gradient = context.createLinearGradient(0, 0, COLOR_BAR_WIDTH, 0);
    for (let index = 0; index < GRADIENT_COLOR_COUNT; index++) {
      gradient.addColorStop(index / (GRADIENT_COLOR_COUNT - 1), formatColor(palette, index));
    }
    context.fillStyle = gradient;
    context.fillRect(0, 4, COLOR_BAR_WIDTH, 12);
    context.fillStyle = frame.theme.foreground;
    context.font = formatFont(11);
    let minLeft = 0;
    for (const [fraction, text] of ticks) {
      const x = fraction * (COLOR_BAR_WIDTH - 1);
      const { width } = measureText(text, context.font);
      const left = Math.min(Math.max(x - width / 2, 0), COLOR_BAR_WIDTH - width);
      if (left < minLeft) continue;
      context.fillRect(x, 16, 1, 4);
      context.fillText(text, left, 31);
      minLeft = left + width + 6;
    }
  });
  const ariaLabel = `Color bar: ${ticks.map(([, text]) => text).join(", ")}`;
  return Object.assign(canvas, { role: "img", ariaLabel });
}

export class Legend {
  #entries = [];

  /** `onToggle(kind, index)` is called when the user hides or shows a category. */
  constructor(element, frame, onToggle) {
    this.element = element;
    for (const section of frame.graph.legend) {
      const group = createElement("div", { role: "group", ariaLabel: section.title });
      if (section.title) group.append(createTextElement("h3", section.title));
      if (section.ticks)
        this.#addEntry(group, createElement("div"), (current) => createColorBar(current, section));
      for (const [index, text] of section.entries) {
        const mask = frame.filter.masksByKind[section.kind];
        const entry = mask
          ? createElement("button", {
              type: "button",
              onclick: () => onToggle(section.kind, index),
            })
          : createElement("div");
        entry.append(createTextElement("span", text, { title: text }));
        this.#addEntry(
          group,
          entry,
          (current) => createSwatch(current, section.kind, index),
          mask,
          index,
        );
      }
      element.append(group);
    }
    this.update(frame);
  }

  /** Show the colors, the marker sizes and the filter of `frame`. */
  update(frame) {
    this.#updateEntries(frame, this.#entries);
  }

  /** Like `update`, but only for the entries that are not categories. */
  updateSamples(frame) {
    this.#updateEntries(
      frame,
      this.#entries.filter(({ mask }) => !mask),
    );
  }

  #updateEntries(frame, entries) {
    for (const { entry, createImage, mask, index } of entries) {
      entry.querySelector("canvas")?.remove();
      entry.prepend(createImage(frame));
      if (mask) entry.ariaPressed = String(mask[index] === 1);
    }
  }

  /** Return the `text`, `swatch` canvas and `isHeading` of each row that is not hidden. */
  listRows() {
    return Array.from(
      this.element.querySelectorAll('h3, .entry:not([aria-pressed="false"])'),
      (row) => ({
        text: row.textContent,
        swatch: row.querySelector("canvas"),
        isHeading: row.matches("h3"),
      }),
    );
  }

  #addEntry(group, entry, createImage, mask, index) {
    entry.className = "entry";
    group.append(entry);
    this.#entries.push({ entry, createImage, mask, index });
  }
}
