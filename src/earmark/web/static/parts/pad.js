// The answers on offer: a key for each class, and for none and unsure.

import { fill, h, typed } from "../core/dom.js";
import { bind, DIGITS } from "../core/keys.js";
import { on } from "../core/news.js";
import { project } from "../core/state.js";
import { icon } from "./icons.js";
import { typeahead } from "./typeahead.js";
import { button, classHue, className, keycap, plainTag, tag } from "./widgets.js";

/** @import { Child } from "../core/dom.js" */
/** @import { Said } from "../core/types.js" */

const MOST_BUTTONS = 60;

export class Pad {
  /**
   * Classes marked so far, for a clip that holds several.
   * @type {Set<number>}
   */
  #marked = new Set();
  /**
   * The one class in question, if not all are.
   * @type {number | undefined}
   */
  #only;
  #choices = h("div", { class: "choices", role: "group", "aria-label": "Answers" });
  #confirm = button("Confirm", () => this.#say(), { class: "primary", key: "Enter" });
  #search = typeahead(() => [
    ...this.#asked.map((id) => ({
      name: className(id),
      show: () => tag(id),
      pick: (/** @type {boolean} */ also) => (also ? this.#toggle(id) : this.#say(id)),
    })),
    ...this.words.map(([name, pick]) => ({ name, show: () => plainTag(name), pick })),
  ]);

  /**
   * @param {AbortSignal} signal
   * @param {(said: Said) => unknown} answer
   * @param {Child[]} extras The view's own buttons.
   */
  constructor(signal, answer, ...extras) {
    this.answer = answer;
    /**
     * What else can be typed in place of a class.
     * @type {[string, () => unknown][]}
     */
    this.words = [
      ["none", () => this.#none()],
      ["unsure", () => this.#unsure()],
    ];
    const unsure = button("Unsure", () => this.#unsure(), { class: "quiet", key: "U" });
    this.element = h(
      "div",
      "pad",
      this.#choices,
      h("div", "row", this.#search.element, this.#confirm, unsure, ...extras),
    );
    this.#draw();
    on("classes", () => this.#draw(), signal);

    /** @param {string} key @param {(id: number) => void} act */
    const numbered = (key, act) =>
      this.#asked
        .slice(Number(key.at(-1)) - 1)
        .slice(0, 1)
        .forEach(act);
    bind("Answer", signal, [
      {
        keys: DIGITS,
        shown: ["1", "…", "9"],
        does: "This class",
        run: (key) => numbered(key, (id) => this.#say(id)),
      },
      {
        keys: ["y"],
        does: "Yes, when one class is asked",
        run: () => this.#asked.length === 1 && this.#say(this.#asked[0]),
      },
      { keys: ["0", "n"], does: "None, or no", run: () => this.#none() },
      {
        keys: DIGITS.map((digit) => `Shift+${digit}`),
        shown: ["Shift+1", "…", "9"],
        does: "This class, and another",
        run: (key) => numbered(key, (id) => this.#toggle(id)),
      },
      { keys: ["Enter"], does: "Confirm the marked classes", run: () => this.#marked.size && this.#say() },
      { keys: ["/"], does: "Type a class's name", run: () => this.type() },
      { keys: ["u"], does: "Unsure", run: () => this.#unsure() },
    ]);
  }

  /** Put the cursor in the type-ahead, where it stays from clip to clip. */
  type() {
    this.#search.element.hidden = false;
    this.#search.input.focus();
  }

  /**
   * Ask about one class, or with no id about all.
   * @param {number} [id]
   */
  askAbout(id) {
    if (id === this.#only && !this.#marked.size) return;
    this.#only = id;
    this.#marked.clear();
    this.#draw();
  }

  get #asked() {
    return this.#only === undefined ? project.classes.map(({ id }) => id) : [this.#only];
  }

  get #oneOf() {
    return project.exclusive && this.#asked.length > 1;
  }

  /** @param {number[]} last */
  #say(...last) {
    this.#give([...new Set([...this.#marked, ...last])], []);
  }

  #none() {
    if (!this.#oneOf) this.#give([], []);
  }

  #unsure() {
    this.#give(
      [...this.#marked],
      this.#asked.filter((id) => !this.#marked.has(id)),
    );
  }

  /** @param {number[]} present @param {number[]} unsure */
  #give(present, unsure) {
    const asked = this.#asked;
    this.askAbout(this.#only);
    if (asked.length) this.answer({ present, unsure, asked });
  }

  /** @param {number} id */
  #toggle(id) {
    if (this.#oneOf) return this.#say(id);
    if (!this.#marked.delete(id)) this.#marked.add(id);
    this.#draw();
  }

  #draw() {
    const asked = this.#asked;
    const several = asked.length > 1 && !project.exclusive;
    const buttons = () => [...this.#choices.querySelectorAll("button")];
    const focused = buttons().findIndex((each) => each === document.activeElement);
    const shown = asked.filter((id, i) => i < MOST_BUTTONS || this.#marked.has(id));
    const choices = shown.map((id, i) => {
      const chosen = this.#marked.has(id);
      const label = h("span", "cut", asked.length === 1 && "Yes, ", typed(className(id)));
      return h(
        "div",
        { class: chosen ? "choice chosen" : "choice", style: classHue(id) },
        button([DIGITS[i] ? keycap(DIGITS[i]) : h("span", "dot"), label], () => this.#say(id), {
          "aria-keyshortcuts": DIGITS[i],
          title: className(id),
        }),
        several &&
          button(icon(chosen ? "tick" : "plus"), () => this.#toggle(id), {
            class: "quiet also",
            "aria-pressed": chosen,
            "aria-label": `${className(id)}, and another`,
            title: `This and another${DIGITS[i] ? ` (Shift+${DIGITS[i]})` : ""}`,
          }),
      );
    });
    const none = button([keycap("0"), asked.length > 1 ? "None of these" : "No"], () => this.#none(), {
      "aria-keyshortcuts": "0",
    });
    fill(this.#choices, choices, asked.length > 0 && !this.#oneOf && h("div", "choice", none));
    buttons()[focused]?.focus();
    this.element.dataset.classes =
      asked.length > DIGITS.length ? "many" : asked.length > 4 ? "several" : "few";
    this.#confirm.hidden = !this.#marked.size;
    this.#search.element.hidden =
      asked.length <= DIGITS.length && this.#search.input !== document.activeElement;
  }
}
