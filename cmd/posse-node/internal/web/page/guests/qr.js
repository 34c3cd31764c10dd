// Draws a QR code.

import { element } from "../dom.js";

const MARGIN = 4; // modules, as the standard asks

/**
 * It is black on white in every theme, with a pixel to a module.
 * @param {string[]} rows in which a 1 is dark
 */
export function qrCode(rows) {
  const size = rows.length + 2 * MARGIN;
  const canvas = Object.assign(element("canvas", { className: "qr" }), { width: size, height: size, role: "img", ariaLabel: "QR code" });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  Object.assign(pen, { fillStyle: "#fff" }).fillRect(0, 0, size, size);
  pen.fillStyle = "#000";
  rows.forEach((row, y) => {
    for (const { index: x } of row.matchAll(/1/g)) pen.fillRect(MARGIN + x, MARGIN + y, 1, 1);
  });
  return canvas;
}
