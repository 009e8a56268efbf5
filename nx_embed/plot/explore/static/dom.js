// Element construction. Text enters the document only as text nodes, never as markup.

export function getElement(id) {
  return document.getElementById(id);
}

export function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Return an element that shows the caller's `text` in that text's own direction. */
export function createTextElement(tag, text, properties = {}) {
  return createElement(tag, { dir: "auto", ...properties }, text);
}

/** Return a canvas of `width` by `height` CSS pixels, painted by `paint(context)`. */
export function createCanvas(width, height, paint, ratio = devicePixelRatio) {
  const canvas = createElement("canvas", {
    width: Math.ceil(width * ratio),
    height: Math.ceil(height * ratio),
  });
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  const context = canvas.getContext("2d");
  context.scale(ratio, ratio);
  paint(context);
  return canvas;
}

export function formatCount(count, singular, plural = `${singular}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? singular : plural}`;
}
