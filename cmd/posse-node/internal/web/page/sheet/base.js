// The base map under a sheet, in greys whatever the page's colours are.

import { clamp } from "../geo.js";
import { TILE_PX } from "../map/camera.js";
import { download, get, PATIENCE_MS } from "../node.js";

const MAX_TILES = 64; // past this, the sheet is too far out for the coarsest tiles

/**
 * Draws the node's tiles of a view, and returns their attribution, if there were any.
 * @type {(pen: CanvasRenderingContext2D, view: Camera) => Promise<string>}
 */
export async function drawBase(pen, view) {
  /** @type {MapFile | null} */
  const map = await get("map");
  if (!map) return "";
  const z = clamp(Math.round(view.zoom), map.min_zoom, map.max_zoom);
  const [count, size] = [2 ** z, TILE_PX * 2 ** (view.zoom - z)];
  if ((view.width / size) * (view.height / size) > MAX_TILES) return "";

  /** @type {Map<string, Promise<ImageBitmap | null>>} Several tiles may need one coarser tile. */
  const images = new Map();
  /** @param {string} key */
  const imageOf = (key) => images.get(key) ?? /** @type {Promise<ImageBitmap | null>} */ (images.set(key, load(key)).get(key));

  const corner = view.toWorld(0, 0);
  /** Edges are whole pixels, or seams would show. @type {(tile: number, from: number) => number} */
  const edge = (tile, from) => Math.round((tile - from * count) * size);

  /** Draws a tile or, failing that, its part of the nearest coarser one. @type {(x: number, y: number) => Promise<boolean>} */
  const drawTile = async (x, y) => {
    const [left, top, column] = [edge(x, corner.x), edge(y, corner.y), x & (count - 1)];
    for (let up = 0; z - up >= map.min_zoom; up++) {
      const image = await imageOf(`${z - up}/${column >> up}/${y >> up}`);
      if (!image) continue;
      const part = image.width / 2 ** up;
      pen.drawImage(image, (column % 2 ** up) * part, (y % 2 ** up) * part, part, part, left, top, edge(x + 1, corner.x) - left, edge(y + 1, corner.y) - top);
      return true;
    }
    return false;
  };

  const drawing = [];
  for (let y = Math.max(0, Math.floor(corner.y * count)); y < count && edge(y, corner.y) < view.height; y++) {
    for (let x = Math.floor(corner.x * count); edge(x, corner.x) < view.width; x++) drawing.push(drawTile(x, y));
  }
  await Promise.allSettled(drawing); // After a failure, no late tile may cover what is drawn next.
  const drawn = await Promise.all(drawing);

  // Without its colours, and paler, so that the outline stands out.
  pen.save();
  Object.assign(pen, { globalCompositeOperation: "saturation", fillStyle: "#000" }).fillRect(0, 0, view.width, view.height);
  Object.assign(pen, { globalCompositeOperation: "source-over", fillStyle: "#ffffff40" }).fillRect(0, 0, view.width, view.height);
  pen.restore();
  return drawn.includes(true) ? map.attribution : "";
}

/** @param {string} key */
async function load(key) {
  const response = await download(`tiles/${key}`, AbortSignal.timeout(PATIENCE_MS));
  return response.status === 204 ? null : createImageBitmap(await response.blob());
}
