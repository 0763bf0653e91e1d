// How one part of the page hears that another has changed something.

/** @typedef {"status" | "classes" | "outbox" | "trouble" | "theme"} Topic */

const news = new EventTarget();

/** @param {Topic} topic */
export const changed = (topic) => news.dispatchEvent(new Event(topic));

/** @param {Topic} topic @param {() => unknown} listener @param {AbortSignal} [signal] */
export const on = (topic, listener, signal) => news.addEventListener(topic, listener, { signal });

/**
 * Run `draw` now, and again on each change.
 * @type {typeof on}
 */
export function follow(topic, draw, signal) {
  draw();
  on(topic, draw, signal);
}
