// What every view shares: the project's status, the user's preferences, and the way to other views.

import { context, getOnce, Unreachable } from "./api.js";
import { changed } from "./news.js";
import { recall, remember } from "./storage.js";
import { tabId } from "./tab.js";

/** @import { Status } from "./types.js" */

export const project = /** @type {Status} */ ({});

const classList = () =>
  JSON.stringify([project.exclusive, project.classes?.map(({ id, name }) => [id, name])]);

/** @param {Status} status */
export function adopt(status) {
  const before = classList();
  Object.assign(project, status);
  context.command = status.command;
  if (classList() !== before) changed("classes");
  changed("status");
}

/** Asking also tells the server that this tab is still in use, and so still holds its clips. */
export async function refresh() {
  const status = await getOnce("status", { tab: tabId });
  if (status.waiting_for) throw new Unreachable(status.waiting_for);
  adopt(status);
}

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
  examples: false,
};

/** @type {typeof defaults} */
export const preferences = { ...defaults, ...recall(localStorage, "preferences", {}) };

/** @param {Partial<typeof defaults>} choices */
export function prefer(choices) {
  remember(localStorage, "preferences", Object.assign(preferences, choices));
}

/** @typedef {Record<string, string | number | undefined>} Params */

/** @param {string} view @param {Params} params */
export function link(view, params = {}) {
  const given = Object.entries(params).filter(([, value]) => value !== undefined);
  return `#${view}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

/** Draw the present view afresh. */
export const reopen = () => dispatchEvent(new Event("hashchange"));

/**
 * Open a view. The present one ends at once, so that no key meant for the new one reaches it.
 * @param {string} view
 * @param {Params} [params]
 * @param {{replace?: boolean}} options With `replace`, the browser's Back passes over the present address.
 */
export function go(view, params, { replace = false } = {}) {
  const address = link(view, params);
  if (replace || location.hash === address) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
  reopen();
}
