// Hands the grid some clips that no address could name: a region of the map, or a file's likenesses.

import { go } from "../core/state.js";

/** @import { Stretch } from "../core/types.js" */

/** @type {{title: string, stretches: Stretch[]}} */
export const handed = { title: "", stretches: [] };

/** @param {string} title @param {Stretch[]} stretches @param {number} label */
export function openSheet(title, stretches, label = 0) {
  Object.assign(handed, { title, stretches });
  go("grid", { handed: 1, label });
}
