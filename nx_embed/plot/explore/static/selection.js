// The selected node with its edges and neighbors.

import { Camera } from "./camera.js";

// Focusing zooms in until FOCUS_NODE_COUNT other nodes span FOCUS_RADIUS pixels, unless that
// would leave fewer than VISIBLE_NEIGHBOR_FRACTION of the node's neighbors in view.
const FOCUS_NODE_COUNT = 8;
const FOCUS_RADIUS = 120;
const VISIBLE_NEIGHBOR_FRACTION = 0.7;

export function computeDegrees({ nodes, edges }) {
  const degrees = new Uint32Array(nodes.names.length);
  for (let edge = 0; edge < edges.tails.length; edge++) {
    degrees[edges.tails[edge]]++;
    degrees[edges.heads[edge]]++;
  }
  return degrees;
}

/**
 * Return the selection of the node in `row`. Each of its `neighborLists` has a title and
 * `[row, weight]` pairs, sorted by absolute weight and then by degree. Parallel edges are summed.
 */
export function createSelection({ nodes, edges }, degrees, row) {
  const outgoing = new Map();
  const incoming = edges.isDirected ? new Map() : outgoing;
  const edgeIndices = [];
  const addWeight = (weights, neighbor, edge) =>
    weights.set(neighbor, (weights.get(neighbor) ?? 0) + (edges.weights?.[edge] ?? 1));
  for (let edge = 0; edge < edges.tails.length; edge++) {
    const tail = edges.tails[edge];
    const head = edges.heads[edge];
    if (tail !== row && head !== row) continue;
    edgeIndices.push(edge);
    if (tail === row) addWeight(outgoing, head, edge);
    if (head === row && (tail !== row || edges.isDirected)) addWeight(incoming, tail, edge);
  }
  const sortByStrength = (pairs) =>
    [...pairs].sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]) || degrees[b[0]] - degrees[a[0]]);
  const neighborLists = edges.isDirected
    ? [
        { title: "Outgoing", neighbors: sortByStrength(outgoing) },
        { title: "Incoming", neighbors: sortByStrength(incoming) },
      ]
    : [{ title: "Neighbors", neighbors: sortByStrength(outgoing) }];
  const allNeighbors = sortByStrength(neighborLists.flatMap((list) => list.neighbors));
  const rankedRows = [...new Set([row, ...allNeighbors.map(([neighbor]) => neighbor)])];
  const nodeMask = new Uint8Array(nodes.names.length);
  for (const selectedRow of rankedRows) nodeMask[selectedRow] = 1;
  return { row, edgeIndices, neighborLists, rankedRows, nodeMask };
}

/** Return a camera that is centered on the selected node, and shows its surroundings. */
export function focusOnSelection(viewport, { x, y }, { row, rankedRows }) {
  const measureDistance = (other) => Math.sqrt((x[other] - x[row]) ** 2 + (y[other] - y[row]) ** 2);
  const nearest = new Float64Array(FOCUS_NODE_COUNT).fill(Number.POSITIVE_INFINITY);
  for (let other = 0; other < x.length; other++) {
    const distance = measureDistance(other);
    if (distance > 0 && distance < nearest[FOCUS_NODE_COUNT - 1]) {
      nearest[FOCUS_NODE_COUNT - 1] = distance;
      nearest.sort();
    }
  }
  const neighborDistances = Float64Array.from(rankedRows, measureDistance).sort();
  const neighborRadius =
    neighborDistances[Math.ceil(VISIBLE_NEIGHBOR_FRACTION * (rankedRows.length - 1))];
  const scale = Math.min(
    FOCUS_RADIUS / nearest[FOCUS_NODE_COUNT - 1],
    (0.42 * Math.min(viewport.width, viewport.height)) / neighborRadius,
  );
  return new Camera(viewport, x[row], y[row], Math.max(scale / viewport.fitScale, 1));
}
