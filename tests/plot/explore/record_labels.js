// Records in `window.labels` the text and the ink box of each label in the latest painted frame.

const { fillRect, fillText } = CanvasRenderingContext2D.prototype;

CanvasRenderingContext2D.prototype.fillRect = function (...parameters) {
  if (this.canvas.id === "graph") window.labels = [];
  fillRect.apply(this, parameters);
};

CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
  if (this.canvas.id === "graph") {
    const metrics = this.measureText(text);
    const box = [
      x - metrics.actualBoundingBoxLeft,
      y - metrics.actualBoundingBoxAscent,
      x + metrics.actualBoundingBoxRight,
      y + metrics.actualBoundingBoxDescent,
    ];
    window.labels.push([text.replaceAll(/[\u2068\u2069]/g, ""), box]);
  }
  fillText.call(this, text, x, y);
};
