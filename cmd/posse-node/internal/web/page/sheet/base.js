// The base map under a sheet, in greys whatever the page's colours are.

import { cellsOf, drawCell, fetchTile, tileKey } from "../map/tiling.js";
import { get, PATIENCE_MS } from "../node.js";

const MAX_TILES = 64; // past this, the sheet is too far out for the coarsest tiles

/**
 * Draws the node's tiles of a view, and returns their attribution, if there were any.
 * @type {(pen: CanvasRenderingContext2D, view: Camera) => Promise<string>}
 */
export async function drawBase(pen, view) {
  /** @type {MapFile | null} */
  const map = await get("map");
  if (!map) return "";

  /** @type {Map<string, Promise<ImageBitmap | null>>} Several tiles may need one coarser tile. */
  const images = new Map();
  // A cell whose tile is lacking gets its part of the nearest coarser one.
  const drawing = cellsOf(view, map, { most: MAX_TILES, density: 1 }).map(async (cell) => {
    for (let up = 0; cell.z - up >= map.min_zoom; up++) {
      const key = tileKey(cell, up);
      if (!images.has(key)) images.set(key, fetchTile(key, PATIENCE_MS));
      const image = await images.get(key);
      if (!image) continue;
      drawCell(pen, cell, up, image);
      return true;
    }
    return false;
  });
  await Promise.allSettled(drawing); // After a failure, no late tile may cover what is drawn next.
  const drawn = await Promise.all(drawing);

  // Without its colours, and paler, so that the outline stands out.
  pen.save();
  Object.assign(pen, { globalCompositeOperation: "saturation", fillStyle: "#000" }).fillRect(0, 0, view.width, view.height);
  Object.assign(pen, { globalCompositeOperation: "source-over", fillStyle: "#ffffff40" }).fillRect(0, 0, view.width, view.height);
  pen.restore();
  return drawn.includes(true) ? map.attribution : "";
}
