// Answers wait here, in the browser's storage, until the server has them on disk.
// Each carries a key, so sending one twice counts it once.

import { patiently, pause, post } from "./api.js";
import { changed } from "./news.js";
import { newKey, storageName } from "./storage.js";

const prefix = storageName("outbox:");
const LONGEST_FRAME_MS = 50; // a hidden tab paints none
let last = 0;
let sent = Promise.resolve();

const waiting = () =>
  Object.keys(localStorage)
    .filter((name) => name.startsWith(prefix))
    .sort();

export const unsent = () => waiting().length;

async function drain() {
  for (const name of waiting()) {
    const stored = localStorage.getItem(name);
    if (!stored) continue; // Another tab sent it.
    const { path, body } = JSON.parse(stored);
    await patiently(() => post(path, body)).catch((error) =>
      changed("refused", { key: body.key, reason: error.message }),
    );
    localStorage.removeItem(name);
    changed("outbox");
  }
}

/** Resolves when all that is waiting has been sent, in order. */
export const flush = () => (sent = sent.then(drain));

/** Send nothing until the next frame is painted, so that a server on this machine does not slow it. */
export function waitForPaint() {
  const painted = new Promise(requestAnimationFrame).then(() => pause(0));
  sent = sent.then(() => Promise.race([painted, pause(LONGEST_FRAME_MS)]));
}

/** @param {string} path @param {object} body */
export function send(path, body) {
  last = Math.max(last + 1, Date.now());
  localStorage.setItem(`${prefix}${last}:${newKey()}`, JSON.stringify({ path, body }));
  changed("outbox");
  return flush();
}
