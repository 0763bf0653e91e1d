// What every view shares: the project's status, the user's preferences, and the way to other views.

import { get, token, Unreachable } from "./api.js";
import { changed } from "./news.js";

/** @import { Status } from "./types.js" */

export const project = /** @type {Status} */ ({});

const classList = () =>
  JSON.stringify([project.exclusive, project.classes?.map(({ id, name }) => [id, name])]);

/** @param {Status} status */
export function adopt(status) {
  const before = classList();
  Object.assign(project, status);
  if (classList() !== before) changed("classes");
  changed("status");
}

export async function refresh() {
  const status = await get("status");
  if (status.waiting_for) throw new Unreachable(status.waiting_for);
  adopt(status);
}

const stored = `earmark:${token.slice(0, 8)}:preferences`;
const defaults = {
  person: "",
  theme: "",
  loop: false,
  speed: 1,
  contrast: 0,
  context: 1,
  low_hz: 0,
  high_hz: 0,
  guess: false,
};

/** @type {typeof defaults} */
export const preferences = { ...defaults, ...JSON.parse(localStorage.getItem(stored) ?? "{}") };

/** @param {Partial<typeof defaults>} choices */
export function prefer(choices) {
  localStorage.setItem(stored, JSON.stringify(Object.assign(preferences, choices)));
}

/** @param {string} view @param {Record<string, string | number>} params */
export const link = (view, params = {}) =>
  `#${view}?${new URLSearchParams(Object.entries(params).map(([name, value]) => [name, String(value)]))}`;

/** @type {(...to: Parameters<typeof link>) => void} */
export function go(view, params) {
  if (location.hash === link(view, params)) dispatchEvent(new Event("hashchange"));
  else location.hash = link(view, params);
}
