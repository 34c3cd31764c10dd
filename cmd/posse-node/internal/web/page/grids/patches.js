// Which UTM zones are in a view, and how much of each.

import { clamp, unproject } from "../geo.js";
import { fromGrid, SOUTHMOST, SQUARE_M, toGrid, TOPMOST, zoneOf } from "./utm.js";

/** The latitudes between which a zone keeps its width. */
const STRIPS = [SOUTHMOST, 56, 64, 72, TOPMOST];

/**
 * Cuts a view into patches, each in one zone. Their longitudes go on past 180°.
 * @type {(view: Camera) => Patch[]}
 */
export function patchesOf(view) {
  const [first, last] = [view.toWorld(0, 0), view.toWorld(view.width, view.height)];
  const [left, right] = [first, last].map(({ x }) => (x - 0.5) * 360);
  /** @type {Patch[]} */
  const patches = [];
  for (let i = 1; i < STRIPS.length; i++) {
    const [south, north] = [Math.max(STRIPS[i - 1], unproject(last).lat), Math.min(STRIPS[i], unproject(first).lat)];
    for (let lon = Math.floor(left / 3) * 3; south < north && lon < right; lon += 3) {
      const [zone, east, before] = [zoneOf({ lat: south, lon }), Math.min(lon + 3, right), patches.at(-1)];
      if (before?.zone === zone && before.south === south) before.east = east;
      else patches.push({ zone, west: Math.max(lon, left), east, south, north });
    }
  }
  return patches;
}

/**
 * The least and greatest easting and northing in a patch. They are at its
 * corners, or where its edges cross the equator or the central meridian.
 * @param {Patch} patch
 */
export function extentOf({ zone, west, east, south, north }) {
  const central = fromGrid({ zone, east: 5 * SQUARE_M, north: 0 }).lon;
  const lons = [west, east, clamp(central + 360 * Math.round((west - central) / 360), west, east)];
  const points = [south, north, clamp(0, south, north)].flatMap((lat) => lons.map((lon) => toGrid({ lat, lon }, zone)));
  return [points.map((p) => p.east), points.map((p) => p.north)].map((all) => [Math.min(...all), Math.max(...all)]);
}
