// Ways into the grid.

import { post } from "../core/api.js";
import { go } from "../core/state.js";
import { lastSaidOf, stretchOf } from "./answers.js";

/** @import { Stretch } from "../core/types.js" */

/**
 * Open the grid on these clips. The server keeps the list, so the address can be reloaded or passed on.
 * @param {string} title
 * @param {Stretch[]} stretches
 */
export async function openSelection(title, stretches) {
  const rows = stretches.map(({ recording, start_s, end_s }) => [recording, start_s, end_s]);
  const { id } = await post("selections", { title, stretches: rows });
  go("grid", { selection: id });
}

/**
 * Open the grid on the clips most like this one, about the class that was last heard in it.
 * @param {Stretch} stretch
 * @param {number} [label] The class, if none was.
 */
export function openSimilar(stretch, label) {
  const heard = lastSaidOf(stretch)?.present ?? [];
  go("grid", { ...stretchOf(stretch), label: heard.length === 1 ? heard[0] : label });
}
