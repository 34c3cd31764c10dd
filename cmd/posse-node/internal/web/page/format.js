// Numbers, as people say them.

/** A length of time, rounded down. */
export function span(seconds) {
  const s = Math.max(0, Math.floor(seconds));
  if (s < 60) return `${s} s`;
  const minutes = Math.floor(s / 60);
  if (minutes < 60) return `${minutes} min`;
  const hours = Math.floor(minutes / 60);
  if (hours >= 48) return `${Math.floor(hours / 24)} days`;
  return minutes % 60 ? `${hours} h ${minutes % 60} min` : `${hours} h`;
}

export function length(metres) {
  if (metres < 999.5) return `${Math.round(metres)} m`;
  return `${(metres / 1000).toFixed(metres < 100_000 ? 1 : 0)} km`;
}

export const coordinates = ({ lat, lon }) => `${lat.toFixed(5)}, ${lon.toFixed(5)}`;

const WINDS = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"];

export const bearing = (degrees) => `${WINDS[Math.round(degrees / 45) % 8]} ${Math.round(degrees) % 360}°`;

const hour = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const today = new Intl.DateTimeFormat(undefined, hour);
const otherDay = new Intl.DateTimeFormat(undefined, { ...hour, day: "numeric", month: "short" });

/** A time on this device's clock, with the date unless that is today. */
export function clock(time) {
  if (time === null) return "";
  const date = new Date(time);
  return (date.toDateString() === new Date().toDateString() ? today : otherDay).format(date);
}

/** Joins the parts that there are. */
export const join = (parts, between = " · ") => parts.filter(Boolean).join(between);
