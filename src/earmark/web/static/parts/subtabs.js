// The views that share a tab.

import { h } from "../core/dom.js";
import { link } from "../core/state.js";

/** @param {Record<string, string>} titles By view. @param {string} current */
const subtabs = (titles, current) =>
  h(
    "nav",
    { class: "subtabs", "aria-label": "Within this view" },
    Object.entries(titles).map(([view, title]) =>
      h("a", { href: link(view), "aria-current": view === current ? "page" : null }, title),
    ),
  );

/** @param {string} current */
export const reviewTabs = (current) =>
  subtabs({ review: "Answers", recordings: "Recordings", suggestions: "Suggestions" }, current);

/** @param {string} current */
export const resultTabs = (current) => subtabs({ results: "Report", verify: "Verify events" }, current);

/** @param {string} current */
export const exploreTabs = (current) => subtabs({ explore: "Map", unusual: "Unusual" }, current);
