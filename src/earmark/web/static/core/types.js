// The shapes that the server sends.

/**
 * @typedef {object} Stretch
 * @property {number} recording
 * @property {number} start_s
 * @property {number} end_s
 */

/**
 * @typedef {Stretch & {file: string, duration_s: number, site: string | null, clock: string | null,
 *   reason: string, claim?: number}} Clip `claim` is the class that an event or a suggestion is said to be.
 */

/** @typedef {{present: number[], unsure: number[], asked: number[]}} Said By class id. */

/** @typedef {{id: number, name: string}} SoundClass */

/**
 * @typedef {object} Status
 * @property {string} name
 * @property {SoundClass[]} classes
 * @property {boolean} exclusive
 * @property {boolean} shared Whether the page is open to the network.
 * @property {boolean} partial
 * @property {string} embedder
 * @property {number} speed
 * @property {number} recordings
 * @property {number} hours
 * @property {number} windows
 * @property {number} answers
 * @property {number} skipped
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
 * @property {[number, number][]} ticks A frequency, and its height from 0 to 1.
 */

/** @typedef {(root: HTMLElement, params: URLSearchParams, signal: AbortSignal) => any} View */

export {};
