// Pick one of many by typing a few letters of it.
//
// A letter may begin a name, so here it never acts by itself: a key such as Z, typed alone, heads the list
// and acts on Enter. The same goes for a digit or a sign, but only if some name begins with it.

import { fill, h } from "../core/dom.js";
import { isTextField, nameOf } from "../core/keys.js";

/** @typedef {{name: string, show: () => Node, pick: (also: boolean) => unknown}} Entry */

const MOST_MATCHES = 7;

/** @param {string} text */
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();

/** @param {string} text */
const wordsOf = (text) => text.split(/[\s_-]+/);

/**
 * How well a name fits what was typed, from 0 (the name itself) up; -1 if it does not.
 * @param {string} name
 * @param {string} text
 */
function rank(name, text) {
  const words = wordsOf(name);
  return [
    name === text,
    name.startsWith(text),
    wordsOf(text).every((start) => words.some((word) => word.startsWith(start))),
    name.includes(text),
    words.map((word) => word[0]).join("") === text,
  ].indexOf(true);
}

/**
 * Whether someone who types a name may start with this character.
 * @param {string} name
 * @param {string} character
 */
const mayBegin = (name, character) =>
  name.split(/\s+/).some((word, i) => word.startsWith(character) && (i === 0 || /\p{L}/u.test(word)));

export class Typeahead {
  #list = h("ul", { id: "matches", role: "listbox", "aria-label": "Matching classes", hidden: true });
  input = h("input", {
    type: "text",
    role: "combobox",
    dir: "auto",
    autocomplete: "off",
    spellcheck: "false",
    placeholder: "Type a class or a key, then Enter",
    "aria-label": "Answer by name",
    "aria-controls": "matches",
    "aria-expanded": false,
    "aria-autocomplete": "list",
  });
  element = h("div", "typeahead", this.input, this.#list);
  /** @type {Entry[]} */
  #found = [];
  #active = 0;
  /** The key that typed the first character. */
  #firstKey = "";
  /** Whether letters come here wherever the focus is. Esc ends that, so that they act at once. */
  #catching = true;

  /**
   * @param {() => Entry[]} entries
   * @param {(key: string) => Entry | undefined} entryForKey
   * @param {AbortSignal} signal
   */
  constructor(entries, entryForKey, signal) {
    this.entries = entries;
    this.entryForKey = entryForKey;
    this.input.oninput = () => this.#search();
    this.input.onfocus = () => (this.#catching = true);
    this.input.onblur = () => this.#clear();
    this.#list.onpointerdown = (event) => event.preventDefault(); // or the field would lose the focus
    addEventListener("keydown", (event) => this.#press(event), { capture: true, signal });
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { input } = this;
    const focused = event.target === input;
    const catching = this.#catching && input.checkVisibility() && !isTextField(event.target);
    if (!event.key || !(focused || catching) || document.querySelector("dialog[open]")) return;
    const key = nameOf(event);
    if (input.value) {
      event.stopPropagation();
      if (!event.isComposing) this.#steer(event, key);
    } else if (key === "Escape") {
      this.#catching = false;
      input.blur();
    } else if (this.#isText(event, key)) {
      event.stopPropagation();
      this.#firstKey = /\p{L}/u.test(event.key) ? event.key.toLowerCase() : key;
      input.focus();
    }
  }

  /** @param {KeyboardEvent} event @param {string} key */
  #isText({ key: character, metaKey, ctrlKey, altKey }, key) {
    if (metaKey || (ctrlKey && !altKey) || key === "Space") return false;
    if (/^(\p{L}|Dead|Process)$/u.test(character)) return true;
    return [...character].length === 1 && this.entries().some(({ name }) => mayBegin(name, character));
  }

  /** @param {KeyboardEvent} event @param {string} key */
  #steer(event, key) {
    const found = this.#found;
    if (key === "Escape") this.#clear();
    else if (found.length && key.endsWith("Enter")) this.#pick(found[this.#active], event.shiftKey);
    else if (found.length && (key === "ArrowDown" || key === "ArrowUp")) {
      this.#active = (this.#active + found.length + (key === "ArrowDown" ? 1 : -1)) % found.length;
      this.#draw();
    } else return;
    event.preventDefault();
  }

  #search() {
    const text = plain(this.input.value);
    const ranked = this.entries()
      .map((entry) => ({ entry, rank: text ? rank(plain(entry.name), text) : -1 }))
      .filter((match) => match.rank >= 0);
    const ofKey = text.length === 1 && this.entryForKey(/\p{L}/u.test(text) ? text : this.#firstKey);
    if (ofKey) ranked.push({ entry: ofKey, rank: 0.5 }); // only a class of exactly that name comes before it
    ranked.sort((a, b) => a.rank - b.rank);
    this.#found = ranked.slice(0, MOST_MATCHES).map(({ entry }) => entry);
    this.#active = 0;
    this.#draw();
  }

  #draw() {
    const options = this.#found.map((entry, i) =>
      h(
        "li",
        {
          id: `match-${i}`,
          role: "option",
          "aria-selected": i === this.#active,
          onclick: () => this.#pick(entry, false),
        },
        entry.show(),
      ),
    );
    const nothing = h("li", { class: "soft small", role: "option", "aria-disabled": true }, "No such class");
    fill(this.#list, options.length ? options : nothing);
    this.#list.hidden = !this.input.value;
    this.input.ariaExpanded = String(!this.#list.hidden);
    this.input.setAttribute("aria-activedescendant", options.length ? `match-${this.#active}` : "");
  }

  #clear() {
    this.input.value = "";
    this.#search();
  }

  /** @param {Entry} entry @param {boolean} also */
  #pick(entry, also) {
    this.#clear();
    entry.pick(also);
  }
}
