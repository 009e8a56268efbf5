// The panel that lists the attributes and the neighbors of the selected node.

import { createElement, createTextElement } from "./dom.js";
import { createNodeSwatch } from "./legend.js";

const NEIGHBORS_PER_PAGE = 50;

function formatWeight(weight) {
  const isTiny = weight !== 0 && Math.abs(weight) < 1e-4;
  if (Number.isSafeInteger(weight)) return weight.toLocaleString("en");
  return weight.toLocaleString("en", {
    maximumSignificantDigits: 6,
    notation: isTiny || Math.abs(weight) > 1e15 ? "scientific" : "standard",
  });
}

/** Return `[name, text]` for the stored attributes of a node, and for its legend categories. */
function listAttributes({ nodes, legend }, row) {
  const categories = { nodeColor: nodes.colors.indices[row], nodeShape: nodes.shapeIndices[row] };
  const attributes = nodes.attributes.map(([name, texts]) => [name, texts[row]]);
  for (const { kind, title, entries } of legend) {
    const entry = entries.find(([index]) => index === categories[kind]);
    if (entry && !attributes.some(([name]) => name === title)) {
      attributes.push([title || (kind === "nodeColor" ? "color" : "shape"), entry[1]]);
    }
  }
  return attributes.filter(([, text]) => text !== null);
}

function createNeighborList(frame, { title, neighbors }, onNavigate) {
  const { nodes, edges } = frame.graph;
  const list = createElement("ol", { ariaLabel: title });
  const moreButton = createElement("button", { type: "button" }, "Show more");
  const appendPage = () => {
    const start = list.childElementCount;
    for (const [row, weight] of neighbors.slice(start, 2 * start + NEIGHBORS_PER_PAGE)) {
      const onclick = (event) => {
        event.preventDefault();
        onNavigate(row);
      };
      const link = createTextElement("a", nodes.names[row], {
        href: "#",
        title: nodes.names[row],
        onclick,
      });
      const item = createElement("li", {}, createNodeSwatch(frame, row), link);
      if (edges.weights)
        item.append(createElement("span", { className: "weight" }, formatWeight(weight)));
      list.append(item);
    }
    moreButton.hidden = list.childElementCount === neighbors.length;
  };
  moreButton.onclick = appendPage;
  appendPage();
  return [
    createElement("h3", {}, `${title} (${neighbors.length.toLocaleString("en")})`),
    list,
    moreButton,
  ];
}

/** Fill `panel`. `onNavigate(row)` is called for a neighbor's link, and `onClose()` to deselect. */
export function showDetails(panel, frame, selection, onNavigate, onClose) {
  const { graph } = frame;
  const heading = createTextElement("h2", graph.nodes.names[selection.row], { tabIndex: -1 });
  const closeButton = createElement(
    "button",
    { type: "button", ariaLabel: "Deselect", onclick: onClose },
    "×",
  );
  const attributes = listAttributes(graph, selection.row).flatMap(([name, text]) => [
    createTextElement("dt", name),
    createTextElement("dd", text),
  ]);
  const hadFocus = panel.contains(document.activeElement);
  panel.replaceChildren(
    createElement("div", { className: "heading" }, heading, closeButton),
    createElement("dl", { hidden: !attributes.length }, ...attributes),
    ...selection.neighborLists.flatMap((list) => createNeighborList(frame, list, onNavigate)),
  );
  panel.scrollTop = 0;
  if (hadFocus) heading.focus({ preventScroll: true });
}
