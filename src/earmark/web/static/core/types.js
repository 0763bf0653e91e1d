// The shapes that the server sends.

/**
 * @typedef {object} Stretch
 * @property {number} recording
 * @property {number} start_s
 * @property {number} end_s
 */

/** @typedef {{start_s: number, end_s: number, low_hz?: number | null, high_hz?: number | null}} Box */

/**
 * @typedef {object} About
 * @property {string} file
 * @property {number} duration_s The recording's.
 * @property {string | null} site
 * @property {string | null} clock
 * @property {string} reason Why the clip was picked.
 * @property {number | null} [claim] The one class that the clip is asked about.
 * @property {number[]} [likely] The few likeliest of many classes, in no order of likelihood.
 * @property {boolean} [marked] Whether its edges and band are a person's own.
 */

/** @typedef {Stretch & Box & About} Clip */

/** @typedef {{present: number[], unsure: number[], asked: number[]}} Said By class id. */

/** @typedef {{id: number, name: string}} SoundClass */

/**
 * @typedef {object} Status
 * @property {string} name
 * @property {string} command What starts this server again.
 * @property {SoundClass[]} classes
 * @property {boolean} exclusive
 * @property {boolean} shared Whether the page is open to the network.
 * @property {boolean} partial
 * @property {string} embedder
 * @property {number} speed
 * @property {number | null} window_s
 * @property {number} recordings
 * @property {number} hours
 * @property {number} windows
 * @property {number} answers
 * @property {number} skipped
 * @property {number} noted Recordings with a note, such as that they were cut short.
 * @property {boolean} suggestions Whether any have been imported.
 * @property {string | null} note
 * @property {string | null} failure Why indexing stopped.
 * @property {Record<"files_done" | "files_total" | "hours_done" | "hours_total", number> | null} indexing
 */

/**
 * @typedef {object} Spectrogram
 * @property {number} rows
 * @property {number} columns
 * @property {string} levels Base64 of a byte for each cell, from the top row down.
 * @property {number} high_hz
 * @property {number[]} scale_hz The frequencies at evenly spaced heights, from the bottom up.
 * @property {[number, number][]} ticks A frequency, and its height from 0 to 1.
 */

/** @typedef {(root: HTMLElement, params: URLSearchParams, signal: AbortSignal) => any} View */

export {};
