// The worker that paints the picture. It is sent the node's trails or sweeps, and
// answers with what the page needs of them; or an order, and answers with a picture.

import { wrap } from "../geo.js";
import { paintOutlines } from "./paint/outlines.js";
import { paintStrips, takeSweeps } from "./paint/strips.js";
import { paintTrails, takeTrails } from "./paint/trails.js";

const TAKERS = { trails: takeTrails, sweeps: takeSweeps };

/** @param {MessageEvent<{layer: keyof Taken, json: ArrayBuffer} | Order>} event */
onmessage = async ({ data }) => {
  if ("json" in data) return postMessage({ taken: TAKERS[data.layer](JSON.parse(new TextDecoder().decode(data.json))) });
  const { canvas, view } = paint(data);
  const picture = await createImageBitmap(canvas);
  postMessage({ view, picture }, { transfer: [picture] });
};

/** @type {{canvas: OffscreenCanvas, view: View} | null} */
let last = null;

/**
 * If the map has only slid since the last picture, it paints only the ground that is new.
 * @param {Order} order
 */
function paint(order) {
  const { density } = order;
  const [width, height] = [order.view.width, order.view.height].map((px) => Math.ceil(px * density));
  const canvas = new OffscreenCanvas(width, height);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const view = { ...order.view, width: width / density, height: height / density };
  const dotsAcross = view.scale * density; // the world

  /** @type {(left: number, top: number, across: number, down: number) => void} */
  function paintPart(left, top, across, down) {
    if (across === 0 || down === 0) return;
    const [x, y] = [left + across / 2, top + down / 2];
    const middle = { x: view.x + (x - width / 2) / dotsAcross, y: view.y + (y - height / 2) / dotsAcross };
    for (const layer of [paintStrips, paintTrails, paintOutlines]) {
      pen.save();
      pen.clip(new Path2D(`M${left} ${top}h${across}v${down}h${-across}z`));
      pen.setTransform(density, 0, 0, density, x, y);
      pen.lineJoin = pen.lineCap = "round";
      layer(pen, { ...order, view: { ...middle, scale: view.scale, width: across / density, height: down / density } });
      pen.restore();
    }
  }

  const [right, down] = last ? [wrap(last.view.x - view.x), last.view.y - view.y].map((way) => Math.round(way * dotsAcross)) : [0, 0];
  if (last && order.slid && Math.abs(right) < width && Math.abs(down) < height) {
    Object.assign(view, { x: last.view.x - right / dotsAcross, y: last.view.y - down / dotsAcross });
    pen.drawImage(last.canvas, right, down);
    paintPart(right > 0 ? 0 : width + right, 0, Math.abs(right), height);
    paintPart(Math.max(right, 0), down > 0 ? 0 : height + down, width - Math.abs(right), Math.abs(down));
  } else {
    paintPart(0, 0, width, height);
  }
  return (last = { canvas, view });
}
