// Connects the renderer, the panels and the controls.

import { Camera, clamp } from "./camera.js";
import { showDetails } from "./details.js";
import { formatCount, getElement } from "./dom.js";
import { MAX_VECTOR_EDGE_COUNT } from "./edges.js";
import { attachGestures } from "./gestures.js";
import { CategoryFilter, Legend } from "./legend.js";
import { decodePayload } from "./payload.js";
import { Renderer } from "./renderer.js";
import { attachSearch } from "./search.js";
import { computeDegrees, createSelection, focusOnSelection } from "./selection.js";
import { savePng } from "./snapshot.js";

const ZOOM_STEP = 1.5;
const PAN_STEP = 60; // in pixels

class Explorer {
  #selection = null;

  constructor(graph) {
    this.graph = graph;
    this.degrees = computeDegrees(graph);
    this.filter = new CategoryFilter(graph);
    const darkPreference = matchMedia("(prefers-color-scheme: dark)");
    const getPreferredTheme = () => graph.themes[darkPreference.matches ? "dark" : "light"];
    this.renderer = new Renderer(getElement("graph"), graph, getPreferredTheme(), this.filter);
    this.legend = new Legend(getElement("legend"), this.renderer.frame, (kind, index) =>
      this.#toggleCategory(kind, index),
    );
    this.#setTheme(getPreferredTheme());
    darkPreference.addEventListener("change", () => this.#setTheme(getPreferredTheme()));
    // The legend's sample markers follow the zoom.
    this.renderer.addEventListener("complete", () =>
      this.legend.updateSamples(this.renderer.frame),
    );
    getElement("direction-hint").hidden =
      !graph.edges.isDirected || graph.edges.tails.length <= MAX_VECTOR_EDGE_COUNT;
    getElement("counts").textContent =
      `${formatCount(graph.nodes.names.length, "node")}, ${formatCount(graph.edges.tails.length, "edge")}`;
  }

  attachControls() {
    const { renderer, graph } = this;
    attachGestures(
      renderer,
      (row) => this.#hoverNode(row),
      (row) => this.#selectNode(row),
    );
    attachSearch(graph.nodes.names, this.degrees, (row) => {
      this.#jumpToNode(row);
      renderer.canvas.focus({ preventScroll: true });
    });
    const moveCamera = (transform) => () => {
      this.#hoverNode(null);
      renderer.animateCamera(transform(renderer.targetCamera));
    };
    const zoomIn = moveCamera((camera) => camera.zoomBy(ZOOM_STEP));
    const zoomOut = moveCamera((camera) => camera.zoomBy(1 / ZOOM_STEP));
    const resetView = moveCamera((camera) => new Camera(camera.viewport));
    getElement("zoom-in").onclick = zoomIn;
    getElement("zoom-out").onclick = zoomOut;
    getElement("reset").onclick = resetView;
    getElement("theme").onclick = () =>
      this.#setTheme(graph.themes[renderer.theme.name === "dark" ? "light" : "dark"]);
    getElement("save").onclick = () => savePng(renderer, this.legend);
    const actionsByKey = {
      ArrowLeft: moveCamera((camera) => camera.panBy(PAN_STEP, 0)),
      ArrowRight: moveCamera((camera) => camera.panBy(-PAN_STEP, 0)),
      ArrowUp: moveCamera((camera) => camera.panBy(0, PAN_STEP)),
      ArrowDown: moveCamera((camera) => camera.panBy(0, -PAN_STEP)),
      "+": zoomIn,
      "=": zoomIn,
      "-": zoomOut,
      0: resetView,
      Home: resetView,
      Escape: () => this.#selectNode(null),
      "/": () => getElement("search").select(),
    };
    document.addEventListener("keydown", (event) => {
      const isPanelScroll = event.target.closest("aside") && /^(Arrow|Home)/.test(event.key);
      const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
      if (event.target.matches("input") || isPanelScroll || hasModifier || !actionsByKey[event.key])
        return;
      event.preventDefault();
      actionsByKey[event.key]();
    });
  }

  #setTheme(theme) {
    const { style } = document.documentElement;
    style.setProperty("--background", theme.background);
    style.setProperty("--foreground", theme.foreground);
    style.colorScheme = theme.name;
    getElement("theme").textContent = theme.name === "dark" ? "Light" : "Dark";
    this.renderer.theme = theme;
    this.#redraw();
    this.#updateDetails();
  }

  #redraw() {
    this.renderer.invalidate();
    this.legend.update(this.renderer.frame);
  }

  #toggleCategory(kind, index) {
    this.filter.toggleCategory(kind, index);
    if (this.#selection && !this.filter.nodeMask[this.#selection.row]) this.#selectNode(null);
    this.#redraw();
  }

  #hoverNode(row) {
    const tooltip = getElement("tooltip");
    this.renderer.setHoveredRow(row);
    tooltip.hidden = row === null;
    if (row === null) return;
    const { frame, camera } = this.renderer;
    tooltip.textContent = this.graph.nodes.names[row];
    const { offsetWidth, offsetHeight } = tooltip;
    const gap = frame.getRadius(row) + 8;
    const above = frame.getY(row) - gap - offsetHeight;
    tooltip.style.left = `${clamp(frame.getX(row) - offsetWidth / 2, 0, camera.width - offsetWidth)}px`;
    tooltip.style.top = `${above >= 0 ? above : frame.getY(row) + gap}px`;
  }

  /** Select the node in `row`, or clear the selection if `row` is null. */
  #selectNode(row) {
    this.#selection = row === null ? null : createSelection(this.graph, this.degrees, row);
    this.renderer.setSelection(this.#selection);
    this.#updateDetails();
  }

  #updateDetails() {
    const panel = getElement("details");
    panel.hidden = !this.#selection;
    getElement("summary").hidden = !panel.hidden;
    if (!this.#selection) return;
    showDetails(
      panel,
      this.renderer.frame,
      this.#selection,
      (row) => this.#jumpToNode(row),
      () => this.#selectNode(null),
    );
  }

  #jumpToNode(row) {
    if (!this.filter.nodeMask[row]) {
      this.filter.showNode(row);
      this.#redraw();
    }
    this.#hoverNode(null);
    this.#selectNode(row);
    this.renderer.animateCamera(
      focusOnSelection(this.renderer.camera.viewport, this.graph.nodes, this.#selection),
    );
  }
}

new Explorer(await decodePayload(getElement("payload").textContent)).attachControls();
