// Every answer, the doubted ones first, open to correction.

import { get } from "../core/api.js";
import { fill, h, typed } from "../core/dom.js";
import { bind } from "../core/keys.js";
import { on } from "../core/news.js";
import { flush } from "../core/outbox.js";
import { go, link, project, reopen } from "../core/state.js";
import { offset } from "../core/words.js";
import { give } from "../parts/answers.js";
import { Examples } from "../parts/examples.js";
import { Pad } from "../parts/pad.js";
import { longest } from "../parts/scene.js";
import { Stage } from "../parts/stage.js";
import { reviewTabs } from "../parts/subtabs.js";
import { button, classOptions, empty, heading, menu, pager, tags } from "../parts/widgets.js";

/** @import { Clip, Said } from "../core/types.js" */
/** @import { Action } from "../parts/answers.js" */
/**
 * @typedef {object} Given
 * @property {number} id
 * @property {Clip} clip
 * @property {Said} said
 * @property {string} person
 * @property {string} purpose
 * @property {boolean} doubted
 * @property {boolean} disputed
 * @property {Action} [correction] The latest that was made in this view.
 */

const PAGE = 50;
const ANYONE = "\n";

/**
 * The answers that fit the filters, fetched as they are needed. The list only grows at its end: a correction
 * changes what fits, and a page counted from the start would then pass over rows that were never shown.
 */
class AnswerList {
  /** @type {Given[]} */
  items = [];
  total = 0;
  /** @type {string[]} Everyone who has answered. */
  people = [];
  /** @type {number | null | undefined} The id that the next answers come before; null once there are none. */
  #before;
  #fetching = Promise.resolve();

  /** @param {URLSearchParams} params */
  constructor(params) {
    this.filters = { ...Object.fromEntries(params), by_person: params.has("person") };
  }

  /** @param {number} length Fetch until there are this many, or no more. */
  reach(length) {
    return (this.#fetching = this.#fetching.then(async () => {
      while (this.items.length < length && this.#before !== null) await this.#fetchMore();
    }));
  }

  async #fetchMore() {
    await flush();
    const found = await get("answers", { ...this.filters, before: this.#before, limit: PAGE });
    if (this.#before === undefined) Object.assign(this, { total: found.total, people: found.people });
    const listed = new Set(this.items.map(({ id }) => id));
    this.items.push(...found.items.filter((/** @type {Given} */ { id }) => !listed.has(id)));
    this.#before = found.before;
    if (found.before === null) this.total = this.items.length;
  }
}

/** @param {Given} item */
const latest = (item) => item.correction?.answers.at(item.clip.marked ? -1 : 0)?.said ?? item.said;

function noAnswers() {
  const label = h("a", { class: "button primary", href: link("label") }, "Label some clips");
  const check =
    project.suggestions && h("a", { class: "button", href: link("suggestions") }, "Check the suggestions");
  const text = "They gather here as you label, and any of them can be changed.";
  return empty("No answers here yet", text, h("div", "row", label, check));
}

/** @type {import("../core/types.js").View} */
export default async function review(root, params, signal) {
  const stage = new Stage(signal, { boxes: true });
  const examples = new Examples(signal, Number(params.get("label")));
  const answers = new AnswerList(params);
  /** The selected answer's place in the whole list. */
  let current = 0;
  /** @type {Map<Action, {item: Given, before?: Action}>} */
  const corrections = new Map();
  const [list, pages, body] = [
    h("ul", { class: "list", "aria-label": "Answers", tabindex: 0 }),
    h("div"),
    h("div"),
  ];

  function draw() {
    const start = current - (current % PAGE);
    fill(
      pages,
      pager(start, PAGE, answers.total, (first) => select(first, false)),
    );
    fill(
      list,
      answers.items.slice(start, start + PAGE).map((item, i) => {
        const { clip, correction, person, purpose, doubted, disputed } = item;
        const note = correction ? "checked" : disputed ? "disputed" : doubted && "doubted";
        const source = [purpose !== "label" && `${purpose} · `, person && [typed(person), " · "]].flat();
        return h(
          "li",
          {},
          button(
            [
              h("span", "row apart", tags(latest(item)), note && h("span", `note ${note}`, note)),
              h("span", "cut soft", source, `${offset(clip.start_s)} in `, typed(clip.file)),
            ],
            () => select(start + i),
            { "aria-current": start + i === current, tabindex: -1 },
          ),
        );
      }),
    );
  }

  /** @param {number} index */
  async function select(index, play = true) {
    stage.wait();
    await answers.reach(index - (index % PAGE) + PAGE);
    const beyond = !answers.items[index];
    if (!beyond) current = index;
    const item = answers.items[current];
    draw();
    list.children[current % PAGE].scrollIntoView({ block: "nearest" });
    // Nobody hears enough of a long stretch, or sees enough through a box, to rule out the other classes.
    const partial = item.clip.marked || item.clip.end_s - item.clip.start_s > longest();
    pad.askAbout({ claim: partial && item.said.asked.length === 1 ? item.said.asked[0] : undefined });
    stage.open(item.clip, { play: play && !beyond });
    fill(stage.aside, "Answered", tags(latest(item)));
  }

  /** @param {Said} said */
  function correct(said) {
    const item = answers.items[current];
    if (!item || stage.scene?.clip !== item.clip) return;
    // What was said to judge the model must not come to teach it by being corrected.
    const purpose = item.purpose === "audit" || item.purpose === "verify" ? "verify" : "review";
    const boxes = stage.boxes.replies(said);
    // A box that has been adjusted takes the old one's place, so what it leaves out no longer holds the sound.
    const ofClip = item.clip.marked && boxes.length ? { ...said, present: [] } : said;
    const action = give("review", purpose, [{ clip: item.clip, said: ofClip, corrects: item.id }, ...boxes]);
    corrections.set(action, { item, before: item.correction });
    item.correction = action;
    select(current + 1);
  }

  /** @param {Action} action One that has been undone. */
  function restore(action) {
    const correction = corrections.get(action);
    if (!correction) return reopen(); // the list itself has changed
    correction.item.correction = correction.before;
    select(answers.items.indexOf(correction.item));
  }

  const keep = () => answers.items[current] && correct(latest(answers.items[current]));
  const pad = new Pad(
    signal,
    correct,
    button("It is right", keep, { class: "quiet", key: "K" }),
    examples.toggle,
  );
  pad.onMark = (id) => stage.boxes.assign(id);
  on("undone", restore, signal);

  /**
   * @param {string} name
   * @param {string | number} value
   * @param {string | number} usual
   */
  function filter(name, value, usual) {
    if (value === usual) params.delete(name);
    else params.set(name, String(value));
    go("review", Object.fromEntries(params));
  }

  bind("Review", signal, [
    {
      keys: ["ArrowUp", "ArrowDown"],
      does: "The answer before, or after",
      repeats: true,
      run: (key) => select(current + (key === "ArrowUp" ? -1 : 1)),
    },
    { keys: ["k"], does: "It is right: keep it", run: keep },
  ]);

  const filters = h("div", "row filters");
  fill(
    root,
    heading(
      "A second listen",
      "Answer a clip again to correct it. Those that the model doubts come first.",
      reviewTabs("review"),
    ),
    filters,
    body,
  );
  await answers.reach(PAGE);
  const { people } = answers;
  if (answers.total) {
    const listening = h("div", "stack", examples.beside(stage.element), pad.element);
    fill(body, h("div", "split", h("div", "stack tight", list, pages), listening));
    select(0, false);
  } else fill(body, noAnswers());
  /** @type {[string, string][]} */
  const everyone = [
    [ANYONE, "anyone"],
    ...people.map((name) => /** @type {[string, string]} */ ([name, name || "no name"])),
  ];
  fill(
    filters,
    menu("Class", [[0, "any"], ...classOptions()], Number(params.get("label")), (id) =>
      filter("label", id, 0),
    ),
    people.length > 1 &&
      menu("Person", everyone, params.get("person") ?? ANYONE, (name) => filter("person", name, ANYONE)),
    menu(
      "Order",
      [
        [0, "doubted first"],
        [1, "newest first"],
      ],
      Number(params.has("newest")),
      (order) => filter("newest", order, 0),
    ),
  );
}
