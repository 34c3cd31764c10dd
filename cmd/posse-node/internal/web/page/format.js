// Numbers and names, as people say them.

/**
 * A length of time, rounded down.
 * @param {number} seconds
 */
export function duration(seconds) {
  const s = Math.max(0, Math.floor(seconds));
  if (s < 60) return `${s} s`;
  const minutes = Math.floor(s / 60);
  if (minutes < 60) return `${minutes} min`;
  const hours = Math.floor(minutes / 60);
  if (hours >= 48) return `${Math.floor(hours / 24)} days`;
  return minutes % 60 ? `${hours} h ${minutes % 60} min` : `${hours} h`;
}

/** @param {number} metres */
export function length(metres) {
  if (metres < 999.5) return `${Math.round(metres)} m`;
  return `${(metres / 1000).toFixed(metres < 100_000 ? 1 : 0)} km`;
}

const WINDS = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"];

/** @param {number} degrees */
export const wind = (degrees) => WINDS[Math.round(degrees / 45) % 8];

/** @param {number} degrees */
export const bearing = (degrees) => `${wind(degrees)} ${Math.round(degrees) % 360}°`;

/** @type {Intl.DateTimeFormatOptions} */
const hour = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const today = new Intl.DateTimeFormat(undefined, hour);
const otherDay = new Intl.DateTimeFormat(undefined, { ...hour, day: "numeric", month: "short" });
const otherYear = new Intl.DateTimeFormat(undefined, { ...hour, day: "numeric", month: "short", year: "numeric" });

/**
 * A time on this device's clock, with the date unless that is today.
 * @param {string | null} time
 */
export function clock(time) {
  if (time === null) return "";
  const [date, now] = [new Date(time), new Date()];
  if (date.getFullYear() !== now.getFullYear()) return otherYear.format(date);
  return (date.toDateString() === now.toDateString() ? today : otherDay).format(date);
}

/**
 * Joins the parts that there are.
 * @type {(parts: Words[], between?: string) => string}
 */
export const join = (parts, between = " · ") => parts.filter(Boolean).join(between);

/** @type {(n: number, noun: string) => string} */
export const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

/**
 * Isolates a name, so that one written from right to left cannot reorder the words
 * around it. Direction marks of its own could undo that, and are left out.
 * @param {string} name
 */
export const isolate = (name) => `\u2068${name.replace(/[\u202a-\u202e\u2066-\u2069]/g, "")}\u2069`;

/** @param {string[]} all */
export const names = (all) => all.map(isolate).join(", ");

const RIGHT_TO_LEFT = /(?:[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc][ \u200c]*)*[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/g;

/**
 * Isolates the words that are written from right to left in a sentence of the node's, which does not mark its names.
 * @param {string} sentence
 */
export const isolateWithin = (sentence) => sentence.replace(RIGHT_TO_LEFT, isolate);
