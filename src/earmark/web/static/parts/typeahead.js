// Pick one of many by typing a few letters of it.

import { fill, h } from "../core/dom.js";
import { nameOf } from "../core/keys.js";

/** @typedef {{name: string, show: () => Node, pick: (also: boolean) => unknown}} Entry */

/** @param {string} text */
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();

/**
 * The name itself, then names that start with the text, then those with a word that does, then the rest.
 * @param {Entry[]} entries
 * @param {string} text
 */
function matches(entries, text) {
  /** @param {string} name */
  const rank = (name) =>
    [
      name === text,
      name.startsWith(text),
      name.split(/[\s_-]+/).some((word) => word.startsWith(text)),
      name.includes(text),
    ].indexOf(true);
  const ranked = entries
    .map((entry) => ({ entry, rank: rank(plain(entry.name)) }))
    .filter(({ rank }) => rank >= 0);
  return ranked
    .sort((a, b) => a.rank - b.rank)
    .slice(0, 7)
    .map(({ entry }) => entry);
}

/** @param {() => Entry[]} entries */
export function typeahead(entries) {
  const list = h("ul", { id: "matches", role: "listbox", "aria-label": "Matching classes", hidden: true });
  const input = h("input", {
    type: "text",
    role: "combobox",
    dir: "auto",
    autocomplete: "off",
    spellcheck: "false",
    placeholder: "Type a class, unsure, skip or undo",
    "aria-label": "Answer by name",
    "aria-controls": "matches",
    "aria-expanded": false,
    "aria-autocomplete": "list",
  });
  /** @type {Entry[]} */
  let found = [];
  let active = 0;

  function draw() {
    found = input.value.trim() ? matches(entries(), plain(input.value)) : [];
    fill(
      list,
      found.map((entry, i) =>
        h(
          "li",
          {
            id: `match-${i}`,
            role: "option",
            "aria-selected": i === active,
            onpointerdown: (/** @type {Event} */ event) => pick(event, entry, false),
          },
          entry.show(),
        ),
      ),
    );
    list.hidden = !found.length;
    input.ariaExpanded = String(!list.hidden);
    input.setAttribute("aria-activedescendant", list.hidden ? "" : `match-${active}`);
  }

  function clear() {
    input.value = "";
    draw();
  }

  /** @param {Event} event @param {Entry} entry @param {boolean} also */
  function pick(event, entry, also) {
    event.preventDefault();
    clear();
    entry.pick(also);
  }

  input.oninput = () => {
    active = 0;
    draw();
  };
  input.onblur = clear;
  input.onkeydown = (event) => {
    const key = nameOf(event);
    if (!found.length || event.isComposing) return;
    if (key === "Enter" || key === "Shift+Enter") pick(event, found[active], event.shiftKey);
    if (key === "ArrowDown" || key === "ArrowUp") {
      event.preventDefault();
      active = (active + found.length + (key === "ArrowDown" ? 1 : -1)) % found.length;
      draw();
    }
  };
  return { element: h("div", "typeahead", input, list), input };
}
