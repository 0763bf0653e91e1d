// Numbers and times as people read them.

/** @param {number} value @param {number} digits The most decimals to show. */
export const number = (value, digits = 0) => value.toLocaleString("en", { maximumFractionDigits: digits });

/** @param {number} n @param {string} noun */
export const count = (n, noun, plural = `${noun}s`) => `${number(n)} ${n === 1 ? noun : plural}`;

/** @param {number} value */
export const share = (value) =>
  value.toLocaleString("en", { style: "percent", maximumSignificantDigits: value > 0.99 ? 3 : 2 });

/** @param {number} hours */
export function length(hours) {
  if (hours >= 1) return `${number(hours, hours < 100 ? 1 : 0)} h`;
  return hours >= 1 / 60 ? `${number(hours * 60)} min` : `${number(hours * 3600)} s`;
}

/**
 * A place in a recording, as 1:05 or 2:01:05.5.
 * @param {number} seconds
 * @param {number} digits
 */
export function offset(seconds, digits = 1) {
  const rounded = Number(seconds.toFixed(digits));
  const minutes = Math.floor(rounded / 60);
  const rest = `${rounded % 60 < 10 ? "0" : ""}${number(rounded % 60, digits)}`;
  if (minutes < 60) return `${minutes}:${rest}`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${rest}`;
}

/** @param {number} hz */
export const hertz = (hz) => (hz >= 1000 ? `${number(hz / 1000, 1)} kHz` : `${number(hz)} Hz`);

const DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

/**
 * The time on the recorder's own clock, whatever this computer's zone.
 * @param {string} iso
 */
export const clock = (iso) => `${DAY.format(new Date(iso.slice(0, 10)))}, ${iso.slice(11, 19)}`;
