// How one part of the page hears that another has changed something.

/**
 * @typedef {"status" | "classes" | "outbox" | "trouble" | "theme" | "history" | "undone" | "refused"} Topic
 */

const news = new EventTarget();

/** @param {Topic} topic @param {unknown} [detail] Handed to each listener. */
export const changed = (topic, detail) => news.dispatchEvent(new CustomEvent(topic, { detail }));

/** @param {Topic} topic @param {(detail: any) => unknown} listener @param {AbortSignal} [signal] */
export const on = (topic, listener, signal) =>
  news.addEventListener(topic, (event) => listener(/** @type {CustomEvent} */ (event).detail), { signal });

/**
 * Run `draw` now, and again on each change.
 * @param {Topic} topic
 * @param {() => unknown} draw
 * @param {AbortSignal} [signal]
 */
export function follow(topic, draw, signal) {
  draw();
  on(topic, () => draw(), signal);
}
