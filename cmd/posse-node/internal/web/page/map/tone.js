// Redraws tiles for the dark. Dimming a tile would take its lines down with its
// paper. So its paper is made dark, and its lines and names are drawn in light.

import { colour } from "../theme.js";

// How much ink a pixel gets, by how far its brightness is from the paper's.
// Woods and water stay dim, and a contour is nearly as bright as a name.
const CURVE = [[0, 0], [0.25, 0.12], [0.45, 0.8], [0.7, 1], [1, 1]];

const INK = Float32Array.from({ length: 256 }, (_, i) => {
  const next = CURVE.findIndex(([far], n) => n > 0 && far >= i / 255);
  const [[x0, y0], [x1, y1]] = [CURVE[next - 1], CURVE[next]];
  return y0 + ((y1 - y0) * (i / 255 - x0)) / (x1 - x0);
});

/** @type {(pixels: Uint8ClampedArray, i: number) => number} */
const brightness = (pixels, i) => (77 * pixels[i] + 150 * pixels[i + 1] + 29 * pixels[i + 2]) >> 8;

/** @type {(width: number, height: number) => OffscreenCanvasRenderingContext2D} */
const sheet = (width, height) =>
  /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true }));

// Above zero for a map on light paper, and below for a photograph or a dark map.
let lightness = 0;

/**
 * Learns from a tile what kind of map this is.
 * @param {ImageBitmap} image
 */
export function sample(image) {
  const pen = sheet(8, 8);
  pen.drawImage(image, 0, 0, 8, 8);
  const { data } = pen.getImageData(0, 0, 8, 8);
  for (let i = 0; i < data.length; i += 4) lightness += data[i + 3] * (brightness(data, i) - 128);
}

/** Names the way that tiles are toned now. It is empty if they are drawn as they are. */
export const toning = () => colour("map-ink") && `${colour("map-ink")} ${lightness >= 0}`;

/** @param {ImageBitmap} image */
export function tone(image) {
  const ink = colour("map-ink").split(" ").map(Number);
  const hue = Number(colour("map-hue"));
  const pen = sheet(image.width, image.height);
  pen.drawImage(image, 0, 0);
  const picture = pen.getImageData(0, 0, image.width, image.height);
  const { data } = picture;
  for (let i = 0; i < data.length; i += 4) {
    const grey = brightness(data, i);
    const amount = INK[lightness >= 0 ? 255 - grey : grey];
    for (let c = 0; c < 3; c++) data[i + c] = amount * ink[c] + hue * (data[i + c] - grey);
  }
  pen.putImageData(picture, 0, 0);
  return pen.canvas.transferToImageBitmap();
}
