// Which classes are on the keys 1 to 9.

import { DIGITS } from "../core/keys.js";
import { project } from "../core/state.js";
import { recall, remember } from "../core/storage.js";
import { recentClasses } from "./answers.js";

/**
 * The class ids on the keys, in the keys' order. With more classes than keys, they are the likeliest for the
 * clip and the most recent. A class keeps its key while it is on offer, and nothing shows why it is there,
 * so the keys do not give the model's guess away.
 * @param {number[]} likely In no order of likelihood.
 */
export function classesOnKeys(likely) {
  const all = project.classes.map(({ id }) => id);
  if (all.length <= DIGITS.length) return all;
  const before = recall(sessionStorage, "keys", all.slice(0, DIGITS.length));
  const wanted = [...new Set([...likely, ...recentClasses(), ...before, ...all])]
    .filter((id) => all.includes(id))
    .slice(0, DIGITS.length);
  const arriving = wanted.filter((id) => !before.includes(id));
  const now = before.map((id) => (wanted.includes(id) ? id : Number(arriving.shift())));
  remember(sessionStorage, "keys", now);
  return now;
}
