// Translates mouse, touch and wheel events on the canvas into camera movements, hovers and clicks.

const MAX_CLICK_DISTANCE = 6; // in pixels; a pointer that moves further drags
const HIT_TOLERANCE = { mouse: 5, pen: 8, touch: 16 };
const PIXELS_PER_WHEEL_UNIT = [1, 30, 300]; // by `WheelEvent.deltaMode`

/** Return the centroid of the pointers, and their mean distance from it. */
function measurePointers(pointers) {
  const points = [...pointers.values()];
  const average = (getValue) =>
    points.reduce((sum, point) => sum + getValue(point), 0) / points.length;
  const x = average((point) => point.x);
  const y = average((point) => point.y);
  return { x, y, spread: average((point) => Math.hypot(point.x - x, point.y - y)) };
}

/** `onHover(row)` and `onClick(row)` receive the node under the pointer, or null. */
export function attachGestures(renderer, onHover, onClick) {
  const { canvas } = renderer;
  const pointers = new Map();
  let clickOrigin = null;

  const getPoint = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  };
  const findNode = (event) => {
    const { x, y } = getPoint(event);
    return renderer.frame.findNodeAt(x, y, HIT_TOLERANCE[event.pointerType] ?? HIT_TOLERANCE.mouse);
  };

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, getPoint(event));
    clickOrigin = pointers.size === 1 ? getPoint(event) : null;
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) {
      onHover(findNode(event));
      return;
    }
    const point = getPoint(event);
    if (
      clickOrigin &&
      Math.hypot(point.x - clickOrigin.x, point.y - clickOrigin.y) <= MAX_CLICK_DISTANCE
    )
      return;
    clickOrigin = null;
    const before = measurePointers(pointers);
    pointers.set(event.pointerId, point);
    const after = measurePointers(pointers);
    const factor = before.spread && after.spread ? after.spread / before.spread : 1;
    onHover(null);
    renderer.setCamera(
      renderer.camera
        .panBy(after.x - before.x, after.y - before.y)
        .zoomBy(factor, after.x, after.y),
    );
  });
  canvas.addEventListener("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && clickOrigin) onClick(findNode(event));
  });
  canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("pointerleave", () => onHover(null));
  canvas.addEventListener("dblclick", (event) => {
    const { x, y } = getPoint(event);
    onHover(null);
    renderer.animateCamera(renderer.targetCamera.zoomBy(2, x, y));
  });
  canvas.addEventListener(
    "wheel",
    (event) => {
      // In a notebook, the wheel scrolls the notebook until the user clicks the view.
      if (window.self !== window.top && !document.hasFocus() && !event.ctrlKey) return;
      event.preventDefault();
      const { x, y } = getPoint(event);
      // Browsers report a pinch on a touchpad as small wheel deltas with `ctrlKey`.
      const delta = event.deltaY * PIXELS_PER_WHEEL_UNIT[event.deltaMode];
      const rate = event.ctrlKey && Math.abs(delta) < 50 ? 0.01 : 0.002;
      onHover(null);
      renderer.setCamera(renderer.camera.zoomBy(Math.exp(-rate * delta), x, y));
    },
    { passive: false },
  );
}
