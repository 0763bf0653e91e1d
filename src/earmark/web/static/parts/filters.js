// Controls that narrow a result to some sites and dates.

import { h, typed } from "../core/dom.js";
import { count } from "../core/words.js";

/** @typedef {{sites: string, from: string, to: string}} Filters `sites` has one name on each line. */

/** @param {URLSearchParams} params @returns {Filters} */
export const filtersOf = (params) => ({
  sites: params.get("sites") ?? "",
  from: params.get("from") ?? "",
  to: params.get("to") ?? "",
});

/**
 * @param {string[]} names Of all sites.
 * @param {Filters} filters To begin with.
 * @param {string} [noneChosen] What it means to choose no site.
 */
export function filterControls(names, filters, noneChosen = "All sites") {
  const chosen = new Set(filters.sites.split("\n").filter((name) => names.includes(name)));
  const title = () => (chosen.size > 1 ? count(chosen.size, "site") : ([...chosen][0] ?? noneChosen));
  const summary = h("summary", { dir: "auto" }, title());
  const boxes = names.map((name) => {
    const onchange = () => {
      if (!chosen.delete(name)) chosen.add(name);
      summary.textContent = title();
    };
    return h("label", {}, h("input", { type: "checkbox", checked: chosen.has(name), onchange }), typed(name));
  });
  const from = h("input", { type: "date", value: filters.from });
  const to = h("input", { type: "date", value: filters.to });
  return {
    elements: [
      names.length > 1 && h("details", "site-choice", summary, h("div", {}, boxes)),
      h("label", {}, "From", from),
      h("label", {}, "To", to),
    ],
    /** @returns {Filters} */
    read: () => ({ sites: [...chosen].join("\n"), from: from.value, to: to.value }),
  };
}
