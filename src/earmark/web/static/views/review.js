// Every answer, the doubted ones first, open to correction.

import { get, newest } from "../core/api.js";
import { fill, h, typed } from "../core/dom.js";
import { bind } from "../core/keys.js";
import { flush } from "../core/outbox.js";
import { go, link } from "../core/state.js";
import { offset } from "../core/words.js";
import { give, takeBack } from "../parts/answers.js";
import { Pad } from "../parts/pad.js";
import { longest } from "../parts/scene.js";
import { Stage } from "../parts/stage.js";
import { reviewTabs } from "../parts/subtabs.js";
import { button, classOptions, empty, heading, menu, pager, tags } from "../parts/widgets.js";

/** @import { Clip, Said } from "../core/types.js" */
/**
 * @typedef {{clip: Clip, said: Said, person: string, purpose: string, doubted: boolean, disputed: boolean,
 *   corrected?: Said}} Given
 */

const PAGE = 50;
const ANYONE = "\n";
const fetchAnswers = newest(get);

/** @type {import("../core/types.js").View} */
export default async function review(root, params, signal) {
  const stage = new Stage(signal);
  /** @type {{items: Given[], total: number, start: number}} */
  let page = { items: [], total: 0, start: 0 };
  let current = 0;
  /** @type {{item: Given, key: string}[]} */
  const corrections = [];
  const [list, pages, body] = [
    h("ul", { class: "list", "aria-label": "Answers", tabindex: 0 }),
    h("div"),
    h("div"),
  ];

  function draw() {
    fill(
      list,
      page.items.map(({ clip, said, corrected, person, purpose, doubted, disputed }, i) => {
        const note = corrected ? "checked" : disputed ? "disputed" : doubted && "doubted";
        const source = [purpose !== "label" && `${purpose} · `, person && [typed(person), " · "]].flat();
        return h(
          "li",
          {},
          button(
            [
              h("span", "row apart", tags(corrected ?? said), note && h("span", `note ${note}`, note)),
              h("span", "cut soft", source, `${offset(clip.start_s)} in `, typed(clip.file)),
            ],
            () => select(i),
            { "aria-current": i === current, tabindex: -1 },
          ),
        );
      }),
    );
  }

  /** @param {number} index */
  function select(index, play = true) {
    if (index >= page.items.length && page.start + PAGE < page.total) return turn(page.start + PAGE);
    if (index < 0 && page.start) return turn(page.start - PAGE);
    const item = page.items[index];
    if (item) current = index;
    draw();
    if (!item) return;
    list.children[index].scrollIntoView({ block: "nearest" });
    // Nobody hears enough of a long stretch to say that the other classes are absent from it.
    pad.askAbout(
      item.clip.end_s - item.clip.start_s > longest() && item.said.asked.length === 1
        ? item.said.asked[0]
        : undefined,
    );
    stage.wait();
    stage.open(item.clip, { play });
    fill(stage.aside, "Answered", tags(item.corrected ?? item.said));
  }

  /** @param {Said} said */
  function correct(said) {
    const item = page.items[current];
    if (!item || !stage.scene) return;
    item.corrected = said;
    // What was said to judge the model must not come to teach it by being corrected.
    const purpose = item.purpose === "audit" || item.purpose === "verify" ? "verify" : "review";
    corrections.push({ item, key: give(item.clip, said, purpose) });
    select(current + 1);
  }

  function undo() {
    const last = corrections.pop();
    if (!last) return;
    takeBack(last.key);
    delete last.item.corrected;
    select(page.items.includes(last.item) ? page.items.indexOf(last.item) : current);
  }

  const keep = () =>
    page.items[current] && correct(page.items[current].corrected ?? page.items[current].said);
  const pad = new Pad(
    signal,
    correct,
    button("It is right", keep, { class: "quiet", key: "K" }),
    button("Undo", undo, { class: "quiet", key: "Z" }),
  );

  /** @param {number} start @returns {Promise<string[]>} Everyone who has answered. */
  async function turn(start) {
    await flush();
    const { items, total, people } = await fetchAnswers("answers", {
      label: params.get("label"),
      newest: params.get("newest"),
      by_person: params.has("person"),
      person: params.get("person"),
      offset: start,
      limit: PAGE,
    });
    page = { items, total, start };
    fill(pages, pager(start, PAGE, total, turn));
    if (!total)
      fill(
        body,
        empty(
          "No answers here yet",
          "They gather here as you label, and any of them can be changed.",
          h("a", { class: "button primary", href: link("label") }, "Label some clips"),
        ),
      );
    else if (!list.isConnected)
      fill(
        body,
        h(
          "div",
          "split",
          h("div", "stack tight", list, pages),
          h("div", "stack", stage.element, pad.element),
        ),
      );
    select(0, false);
    return people;
  }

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
    { keys: ["z", "Ctrl+z"], does: "Undo a correction", run: undo },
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
  const people = await turn(0);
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
