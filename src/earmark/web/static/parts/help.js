// The keys that work in this view.

import { h } from "../core/dom.js";
import { groups } from "../core/keys.js";
import { ask } from "./widgets.js";

/** @type {Record<string, string>} */
const SIGNS = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
  Shift: "⇧",
  Backspace: "⌫",
  Delete: "Del",
};

/** @param {string} key */
const spell = (key) =>
  key
    .split(/\+(?=.)/)
    .map((part) => SIGNS[part] ?? (part.length === 1 ? part.toUpperCase() : part))
    .join(" ");

export function showHelp() {
  const all = [...groups].reverse();
  const sections = [...new Set(all.map(({ title }) => title))].map((title) => {
    const bindings = [...groups].filter((group) => group.title === title).flatMap((group) => group.bindings);
    const live = bindings.filter((binding) => {
      const [key] = binding.keys;
      return binding === all.flatMap((group) => group.bindings).find(({ keys }) => keys.includes(key));
    });
    return h(
      "section",
      {},
      h("h3", {}, title),
      h(
        "dl",
        {},
        live.map(({ keys, shown = keys, does }) =>
          h(
            "div",
            {},
            h("dt", {}, does),
            h(
              "dd",
              {},
              shown.map((key) => (key === "…" ? key : h("kbd", {}, spell(key)))),
            ),
          ),
        ),
      ),
    );
  });
  return ask("Keys", h("div", "keys", sections), { wide: true });
}
