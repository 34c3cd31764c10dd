// UTM and MGRS on WGS 84, from 80°S to 84°N. It does as the node's package grid
// does, and is tested against the same vectors.

const { PI, sin, cos, sinh, cosh, asin, asinh, atanh, atan2, hypot, floor } = Math;
const RADIAN = PI / 180;
const FLATTENING = 1 / 298.257223563;
const ECCENTRICITY = Math.sqrt(FLATTENING * (2 - FLATTENING));
const FALSE_EASTING_M = 500_000;
const FALSE_NORTHING_M = 10_000_000; // south of the equator

export const SQUARE_M = 100_000;
export const SOUTHMOST = -80;
export const TOPMOST = 84;

const BANDS = "CDEFGHJKLMNPQRSTUVWX";
const COLUMNS = "ABCDEFGHJKLMNPQRSTUVWXYZ";
const ROWS = "ABCDEFGHJKLMNPQRSTUV";

// Krüger's series, to the fourth order in the third flattening.
const [n, n2, n3, n4] = [1, 2, 3, 4].map((power) => (FLATTENING / (2 - FLATTENING)) ** power);
const RADIUS_M = ((0.9996 * 6_378_137) / (1 + n)) * (1 + n2 / 4 + n4 / 64);
const TO_GRID = [n / 2 - (2 * n2) / 3 + (5 * n3) / 16 + (41 * n4) / 180, (13 * n2) / 48 - (3 * n3) / 5 + (557 * n4) / 1440, (61 * n3) / 240 - (103 * n4) / 140, (49561 * n4) / 161280];
const FROM_GRID = [-n / 2 + (2 * n2) / 3 - (37 * n3) / 96 + n4 / 360, -n2 / 48 - n3 / 15 + (437 * n4) / 1440, (-17 * n3) / 480 + (37 * n4) / 840, (-4397 * n4) / 161280];
const TO_LATITUDE = [2 * n - (2 * n2) / 3 - 2 * n3 + (116 * n4) / 45, (7 * n2) / 3 - (8 * n3) / 5 - (227 * n4) / 45, (56 * n3) / 15 - (136 * n4) / 35, (4279 * n4) / 630];

/** @type {(series: number[], north: number, east: number) => [north: number, east: number]} */
function apply(series, north, east) {
  let [x, y] = [north, east];
  series.forEach((c, i) => {
    const k = 2 * i + 2;
    x += c * sin(k * north) * cosh(k * east);
    y += c * cos(k * north) * sinh(k * east);
  });
  return [x, y];
}

/** @type {(a: number, b: number) => number} */
const modulo = (a, b) => ((a % b) + b) % b;

/** @param {number} zone */
const centralMeridian = (zone) => 6 * zone - 183;

/**
 * Puts a place on a zone's grid, which goes on beyond the zone's edges.
 * @type {(place: Place, zone: number) => GridPoint}
 */
export function toGrid({ lat, lon }, zone) {
  const [sinLat, across] = [sin(lat * RADIAN), (lon - centralMeridian(zone)) * RADIAN];
  const tanConformal = sinh(atanh(sinLat) - ECCENTRICITY * atanh(ECCENTRICITY * sinLat));
  const [north, east] = apply(TO_GRID, atan2(tanConformal, cos(across)), asinh(sin(across) / hypot(tanConformal, cos(across))));
  return { zone, east: FALSE_EASTING_M + RADIUS_M * east, north: RADIUS_M * north };
}

/**
 * Its longitude may be beyond 180°.
 * @type {(point: GridPoint) => Place}
 */
export function fromGrid(point) {
  const [north, east] = apply(FROM_GRID, point.north / RADIUS_M, (point.east - FALSE_EASTING_M) / RADIUS_M);
  const [lat] = apply(TO_LATITUDE, asin(sin(north) / cosh(east)), 0);
  return { lat: lat / RADIAN, lon: centralMeridian(point.zone) + atan2(sinh(east), cos(north)) / RADIAN };
}

/** @param {number} lat */
const bandOf = (lat) => BANDS[Math.min(floor(lat / 8) - SOUTHMOST / 8, BANDS.length - 1)];

/**
 * An edge belongs to the zone east of it.
 * @param {Place} place
 */
export function zoneOf({ lat, lon }) {
  const degree = modulo(floor(lon) + 180, 360) - 180;
  if (bandOf(lat) === "V" && degree >= 3 && degree < 6) return 32; // Norway
  if (bandOf(lat) === "X" && degree >= 0 && degree < 42) return 31 + 2 * floor((degree + 3) / 12); // Svalbard
  return floor(degree / 6) + 31;
}

/**
 * The one-metre square that holds a place, or null near the poles.
 * @type {(place: Place) => Reference | null}
 */
export function referenceOf(place) {
  if (!(place.lat >= SOUTHMOST && place.lat < TOPMOST)) return null;
  // A whole metre that has been to degrees and back may fall short by the error of the series.
  const ERROR_M = 1e-4;
  const { zone, ...exact } = toGrid(place, zoneOf(place));
  const [east, north] = [floor(exact.east + ERROR_M), Math.min(floor(exact.north + ERROR_M), place.lat < 0 ? -1 : Infinity)];
  const column = COLUMNS[((zone - 1) % 3) * 8 + floor(east / SQUARE_M) - 1];
  const row = ROWS[modulo(floor(north / SQUARE_M) + ((zone - 1) % 2) * 5, ROWS.length)];
  return { zone, east, north, band: bandOf(place.lat), square: column + row };
}

/**
 * An easting or a northing, as UTM writes it.
 * @param {number} metres
 */
export const utmDigits = (metres) => String(modulo(metres, FALSE_NORTHING_M));

/**
 * An easting or a northing, as MGRS writes it: within its 100 km square.
 * @param {number} metres
 */
export const mgrsDigits = (metres) => String(modulo(metres, SQUARE_M)).padStart(5, "0");

/** @param {Reference} reference */
export const utmZone = ({ zone, band }) => `${zone}${band}`;

/** @param {Reference} reference */
export const mgrsSquare = (reference) => `${utmZone(reference).padStart(3, "0")} ${reference.square}`;
