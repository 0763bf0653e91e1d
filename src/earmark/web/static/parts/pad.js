// The answers on offer: a key for each class, and for none and unsure.

import { fill, h, typed } from "../core/dom.js";
import { bind, bindingFor, DIGITS } from "../core/keys.js";
import { on } from "../core/news.js";
import { project } from "../core/state.js";
import { undo } from "./answers.js";
import { classesOnKeys } from "./class-keys.js";
import { icon } from "./icons.js";
import { Typeahead } from "./typeahead.js";
import { button, classHue, className, keycap, plainTag, tag, toast } from "./widgets.js";

/** @import { Child } from "../core/dom.js" */
/** @import { Said } from "../core/types.js" */
/** @import { Entry } from "./typeahead.js" */

const MOST_CHIPS = 200;

export class Pad {
  /** @type {Set<number>} Classes marked so far, for a clip that holds several. */
  #marked = new Set();
  /** @type {number | undefined} The one class in question, if not all are. */
  #only;
  /** @type {number[]} */
  #likely = [];
  /** @type {number[]} */
  #onKeys = [];
  #choices = h("div", { class: "choices", role: "group", "aria-label": "Answers" });
  #chips = h("div", { class: "chips", role: "group", "aria-label": "Every class" });
  #confirm = button("Confirm", () => this.#say(), { class: "primary", key: "Enter" });
  #typeahead;
  /** Whether the user has asked for the type-ahead. With many classes it is always there. */
  #typing = false;
  /** @type {[string, () => unknown][]} What else can be typed in place of a class. */
  words = [
    ["none", () => this.#none()],
    ["unsure", () => this.#unsure()],
    ["undo", undo],
  ];
  /** @type {(id: number) => unknown} Told of each class that is marked to wait for another. */
  onMark = () => {};

  /**
   * @param {AbortSignal} signal
   * @param {(said: Said) => unknown} answer
   * @param {Child[]} extras The view's own buttons.
   */
  constructor(signal, answer, ...extras) {
    this.answer = answer;
    this.#typeahead = new Typeahead(
      () => this.#entries(),
      (key) => this.#entryForKey(key),
      signal,
    );
    const others = [
      button("Unsure", () => this.#unsure(), { class: "quiet", key: "U" }),
      button("Undo", undo, { class: "quiet", key: "Z" }),
    ];
    const row = h("div", "row", this.#typeahead.element, others, ...extras, this.#confirm);
    this.element = h("div", "pad", this.#choices, row, this.#chips);
    this.#deal();
    on("classes", () => this.#deal({ redraw: true }), signal);

    /** @param {string} key @param {(id: number) => void} act */
    const numbered = (key, act) => {
      const id = this.#onKeys[Number(key.at(-1)) - 1];
      if (id) act(id);
    };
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

  /** Whether there are more classes to choose from than keys. */
  get crowded() {
    return this.#asked.length > DIGITS.length;
  }

  /** Put the cursor in the type-ahead, where it stays from clip to clip. */
  type() {
    this.#typing = true;
    this.#typeahead.element.hidden = false;
    this.#typeahead.input.focus({ preventScroll: true });
  }

  /**
   * Get ready for a new clip.
   * @param {{claim?: number | null, likely?: number[]}} clip With a `claim`, only that class is asked about.
   */
  askAbout({ claim: given, likely = [] }) {
    const claim = given ?? undefined;
    const redraw = claim !== this.#only || this.#marked.size > 0;
    this.#only = claim;
    this.#likely = likely;
    this.#marked.clear();
    this.#deal({ redraw });
  }

  get #asked() {
    return this.#only === undefined ? project.classes.map(({ id }) => id) : [this.#only];
  }

  get #oneOf() {
    return project.exclusive && this.#asked.length > 1;
  }

  /** Put classes on the keys. */
  #deal({ redraw = false } = {}) {
    const [before, asked] = [this.#onKeys, this.#asked];
    this.#onKeys = this.crowded ? classesOnKeys(this.#likely) : asked;
    this.#marked = new Set([...this.#marked].filter((id) => asked.includes(id)));
    if (redraw || String(before) !== String(this.#onKeys)) this.#draw();
  }

  /** @param {number} id @returns {Entry} */
  #entryForClass(id) {
    return {
      name: className(id),
      show: () => tag(id),
      pick: (also) => (also ? this.#toggle(id) : this.#say(id)),
    };
  }

  /** @returns {Entry[]} */
  #entries() {
    return [
      ...this.#asked.map((id) => this.#entryForClass(id)),
      ...this.words.map(([name, pick]) => ({ name, show: () => plainTag(name), pick })),
    ];
  }

  /** @param {string} key @returns {Entry | undefined} */
  #entryForKey(key) {
    const binding = bindingFor(key);
    if (!binding || (key === "y" && this.#asked.length > 1)) return;
    const id = this.#onKeys[DIGITS.indexOf(key)];
    const entry = id
      ? this.#entryForClass(id)
      : { name: key, show: () => h("span", "small", binding.does), pick: () => binding.run(key) };
    return { ...entry, show: () => h("span", "row", keycap(key.toUpperCase()), entry.show()) };
  }

  /** @param {number[]} last */
  #say(...last) {
    this.#give([...new Set([...this.#marked, ...last])], []);
  }

  #none() {
    if (this.#oneOf) toast("Every clip is exactly one of these classes. If none fits, press U for unsure.");
    else this.#give([], []);
  }

  #unsure() {
    const unmarked = this.#asked.filter((id) => !this.#marked.has(id));
    this.#give([...this.#marked], unmarked);
  }

  /** @param {number[]} present @param {number[]} unsure */
  #give(present, unsure) {
    const asked = this.#asked;
    this.askAbout({ claim: this.#only, likely: this.#likely });
    if (asked.length) this.answer({ present, unsure, asked });
  }

  /** @param {number} id */
  #toggle(id) {
    if (this.#oneOf) return this.#say(id);
    if (!this.#marked.delete(id)) {
      this.#marked.add(id);
      this.onMark(id);
    }
    this.#draw();
  }

  /**
   * A class's button, and a smaller one that marks it and waits for another.
   * @param {number} id
   * @param {{key?: string, twin?: boolean}} options A `twin` repeats a keyed button, for the pointer alone.
   */
  #choice(id, { key, twin }) {
    const [name, chosen, single] = [className(id), this.#marked.has(id), this.#asked.length === 1];
    const tabindex = twin ? -1 : null;
    const label = [key ? keycap(key) : h("span", "dot"), h("span", "cut", single && "Yes, ", typed(name))];
    return h(
      "div",
      { class: chosen ? "choice chosen" : "choice", style: classHue(id), "aria-hidden": twin || null },
      button(label, () => this.#say(id), { "aria-keyshortcuts": key, title: name, tabindex }),
      !single &&
        !project.exclusive &&
        button(icon(chosen ? "tick" : "plus"), () => this.#toggle(id), {
          class: "quiet also",
          "aria-pressed": chosen,
          "aria-label": `${name}, and another`,
          title: key ? `This and another (Shift+${key})` : "This and another",
          tabindex,
        }),
    );
  }

  #draw() {
    const [asked, onKeys] = [this.#asked, this.#onKeys];
    const buttons = () => [...this.element.querySelectorAll("button")];
    const focused = buttons().findIndex((each) => each === document.activeElement);
    const none = button([keycap("0"), asked.length > 1 ? "None of these" : "No"], () => this.#none(), {
      "aria-keyshortcuts": "0",
    });
    fill(
      this.#choices,
      onKeys.map((id, i) => this.#choice(id, { key: DIGITS[i] })),
      asked.length > 0 && !this.#oneOf && h("div", "choice", none),
    );
    // Every class has a chip, keyed or not, so that the chips stay where they are from clip to clip.
    const chipped = this.crowded ? asked.filter((id, i) => i < MOST_CHIPS || this.#marked.has(id)) : [];
    fill(
      this.#chips,
      chipped.map((id) => this.#choice(id, { twin: onKeys.includes(id) })),
      asked.length > MOST_CHIPS && h("span", "soft small", "Type a name for the others."),
    );
    buttons()[focused]?.focus();
    this.element.dataset.classes = this.crowded ? "many" : asked.length > 4 ? "several" : "few";
    this.#chips.hidden = !this.crowded;
    this.#confirm.hidden = !this.#marked.size;
    this.#typeahead.element.hidden = !this.crowded && !this.#typing;
  }
}
