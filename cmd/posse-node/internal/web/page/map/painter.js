// The worker that paints the picture. It is sent the node's trails or sweeps, and
// answers with what the page needs of them; or an order, and answers with a picture.

import { paintOutlines } from "./paint/outlines.js";
import { paintStrips, takeSweeps } from "./paint/strips.js";
import { paintTrails, takeTrails } from "./paint/trails.js";

const TAKERS = { trails: takeTrails, sweeps: takeSweeps };

/** @param {MessageEvent<{layer: keyof Taken, json: ArrayBuffer} | Order>} event */
onmessage = ({ data }) => {
  if ("json" in data) return postMessage({ taken: TAKERS[data.layer](JSON.parse(new TextDecoder().decode(data.json))) });
  const picture = paint(data);
  postMessage({ view: data.view, picture }, { transfer: [picture] });
};

/** @param {Order} order */
function paint(order) {
  const { view, density } = order;
  const canvas = new OffscreenCanvas(view.width * density, view.height * density);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(density, density);
  pen.translate(view.width / 2, view.height / 2);
  pen.lineJoin = pen.lineCap = "round";
  for (const layer of [paintStrips, paintTrails, paintOutlines]) {
    pen.save();
    layer(pen, order);
    pen.restore();
  }
  return canvas.transferToImageBitmap();
}
