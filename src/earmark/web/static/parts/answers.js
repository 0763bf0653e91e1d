// Giving answers and taking them back. The history belongs to the tab, so it outlives a view and a reload.

import { patiently, post } from "../core/api.js";
import { changed, on } from "../core/news.js";
import { flush, send } from "../core/outbox.js";
import { preferences } from "../core/state.js";
import { newKey, recall, remember } from "../core/storage.js";
import { tab } from "../core/tab.js";
import { count, offset } from "../core/words.js";
import { tags, toast } from "./widgets.js";

/** @import { Clip, Said, Stretch } from "../core/types.js" */
/** @typedef {{clip: Clip, said: Said, corrects?: number}} Reply `corrects` is an earlier answer's id. */
/**
 * @typedef {object} Action What one key press gave, and one Z takes back.
 * @property {string} origin The view or queue that asked, which can show the clips again.
 * @property {(Reply & {key: string})[]} answers
 */

const UNDO_DEPTH = 50;

/** @type {Action[]} The latest is last. */
export const history = recall(sessionStorage, "history", []);

function saveHistory() {
  history.splice(0, history.length - UNDO_DEPTH);
  remember(sessionStorage, "history", history);
  changed("history");
}

/** @param {Stretch} clip */
export const stretchOf = ({ recording, start_s, end_s }) => ({ recording, start_s, end_s });

/** @param {Stretch} a @param {Stretch} b */
export const sameStretch = (a, b) =>
  a.recording === b.recording && a.start_s === b.start_s && a.end_s === b.end_s;

/**
 * Ask for clips to answer. The server picks them only once it has every answer so far.
 * @param {string} path
 * @param {() => object} wish
 * @param {AbortSignal} signal
 */
export async function askForClips(path, wish, signal) {
  async function attempt() {
    await flush();
    signal.throwIfAborted();
    return post(path, { ...wish(), person: preferences.person, tab: tab() });
  }
  for (;;) {
    const reply = await patiently(attempt, signal);
    if (reply) return reply; // there is none if an undo overtook the request
  }
}

/**
 * Send some answers, as one action.
 * @param {string} origin
 * @param {string} purpose
 * @param {Reply[]} replies
 */
export function give(origin, purpose, replies) {
  const answers = replies.map((reply) => ({ ...reply, key: newKey() }));
  for (const { clip, said, corrects, key } of answers) {
    const band = clip.marked && { low_hz: clip.low_hz, high_hz: clip.high_hz };
    const about = {
      reason: clip.reason,
      claim: clip.claim,
      corrects,
      purpose,
      person: preferences.person,
      key,
    };
    send("answers", { ...stretchOf(clip), ...band, ...said, ...about });
  }
  return record({ origin, answers });
}

/**
 * Put an action in the history, so that Z can take it back.
 * @param {Action} action
 */
export function record(action) {
  history.push(action);
  saveHistory();
  return action;
}

/** Take back this tab's last action, whichever view it was given in. */
export function undo() {
  const action = history.pop();
  if (!action) return toast("Nothing to undo. Earlier answers can be changed under Review.");
  for (const { key } of action.answers) send("undo", { key, person: preferences.person, tab: tab() });
  saveHistory();
  const [{ clip, said }] = action.answers;
  if (action.origin.startsWith("grid")) toast(`Took back ${count(action.answers.length, "answer")}.`);
  else toast("Took back ", tags(said), ` at ${offset(clip.start_s)} in ${clip.file}`);
  changed("undone", action);
}

/** The classes that this tab has said yes to, the latest first. */
export const recentClasses = () => [
  ...new Set(history.toReversed().flatMap(({ answers }) => answers.flatMap(({ said }) => said.present))),
];

/**
 * What this tab last said of a stretch, if it said anything.
 * @param {Stretch} stretch
 */
export const lastSaidOf = (stretch) =>
  history.flatMap(({ answers }) => answers).findLast(({ clip }) => sameStretch(clip, stretch))?.said;

on("refused", (/** @type {{key: string, reason: string}} */ { key, reason }) => {
  for (const action of history) action.answers = action.answers.filter((answer) => answer.key !== key);
  history.splice(0, Infinity, ...history.filter(({ answers }) => answers.length));
  saveHistory();
  toast("Not saved. ", reason);
});
