// Which tab is asking. The server holds clips for a tab, as people may share a name or give none.

import { address } from "./api.js";
import { newKey, recall, remember } from "./storage.js";

const browser = recall(localStorage, "browser", newKey());
remember(localStorage, "browser", browser);

// The id is in storage only between one page and the next, so a reload keeps it and a duplicated tab does not.
export const tabId = recall(sessionStorage, "tab", newKey());
remember(sessionStorage, "tab", null);

let turn = 0;

/** This tab, with a number that tells the server which of two requests was made later. */
export function tab() {
  turn = Math.max(turn + 1, Date.now());
  return { id: tabId, browser, turn };
}

/** Give up the clips that this tab holds. If the server is away, they lapse by themselves. */
export function letGo() {
  const body = new Blob([JSON.stringify(tab())], { type: "application/json" });
  navigator.sendBeacon(address("release"), body);
}

addEventListener("pagehide", () => remember(sessionStorage, "tab", tabId));
