// Saves the current view, with its legend, as a PNG file.

import { createCanvas, createElement } from "./dom.js";
import { formatFont, measureText } from "./frame.js";
import { formatLabel } from "./labels.js";

const LEGEND_PADDING = 12;
const HEADING_HEIGHT = 28;

function layOutLegendRows(rows) {
  let top = LEGEND_PADDING;
  return rows.map(({ text, swatch, isHeading }) => {
    const font = formatFont(13, isHeading ? "bold" : "normal");
    const label = formatLabel(text);
    const swatchWidth = swatch ? Number.parseFloat(swatch.style.width) : 0;
    const height = swatch ? Number.parseFloat(swatch.style.height) : HEADING_HEIGHT;
    const textLeft = swatch ? swatchWidth + 6 : 0;
    const width = textLeft + measureText(label, font).width;
    top += height;
    return { label, font, swatch, swatchWidth, textLeft, width, height, top: top - height };
  });
}

export async function savePng(renderer, legend) {
  renderer.setHoveredRow(null);
  await renderer.waitUntilComplete();
  const { camera, theme } = renderer;
  const rows = layOutLegendRows(legend.listRows());
  const width =
    camera.width + Math.ceil(Math.max(0, ...rows.map((row) => row.width + 2 * LEGEND_PADDING)));
  const height = Math.max(
    camera.height,
    ...rows.map((row) => row.top + row.height + LEGEND_PADDING),
  );
  const paint = (context) => {
    context.fillStyle = theme.background;
    context.fillRect(0, 0, width + 1, height + 1);
    context.drawImage(renderer.canvas, 0, 0, camera.width, camera.height);
    context.translate(camera.width + LEGEND_PADDING, 0);
    context.fillStyle = theme.foreground;
    context.textBaseline = "middle";
    for (const row of rows) {
      if (row.swatch) context.drawImage(row.swatch, 0, row.top, row.swatchWidth, row.height);
      context.font = row.font;
      context.fillText(row.label, row.textLeft, row.top + row.height / 2);
    }
  };
  const canvas = createCanvas(width, height, paint, camera.viewport.pixelRatio);
  const href = URL.createObjectURL(await new Promise((resolve) => canvas.toBlob(resolve)));
  createElement("a", { href, download: "network.png" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
