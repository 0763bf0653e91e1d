// Giving and taking back answers, by way of the outbox.

import { newKey, send } from "../core/outbox.js";
import { preferences } from "../core/state.js";

/** @import { Said, Stretch } from "../core/types.js" */

/** @param {Stretch} clip */
export const stretchOf = ({ recording, start_s, end_s }) => ({ recording, start_s, end_s });

/**
 * @param {Stretch & {reason?: string}} clip
 * @param {Said} said
 * @param {string} purpose
 * @returns {string} The answer's key.
 */
export function give(clip, said, purpose) {
  const key = newKey();
  send("answers", {
    ...stretchOf(clip),
    ...said,
    reason: clip.reason,
    purpose,
    person: preferences.person,
    key,
  });
  return key;
}

/** @param {string} key */
export const takeBack = (key) => send("undo", { key, person: preferences.person });
