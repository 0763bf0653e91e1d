// A sheet of clips at once: mark the exceptions, and confirm the rest with one key.

import { get, pause, Refusal } from "../core/api.js";
import { fill, h, typed } from "../core/dom.js";
import { bind } from "../core/keys.js";
import { on } from "../core/news.js";
import { stop } from "../core/player.js";
import { go, link, project } from "../core/state.js";
import { count, number } from "../core/words.js";
import { askForClips, give, stretchOf, undo } from "../parts/answers.js";
import { subject } from "../parts/subject.js";
import { Tile, verdictOf } from "../parts/tile.js";
import { button, classHue, classOptions, empty, heading, keycap, menu, toast } from "../parts/widgets.js";

/** @import { Clip } from "../core/types.js" */
/** @import { Action } from "../parts/answers.js" */
/**
 * @typedef {object} Sheet
 * @property {Clip[]} clips
 * @property {boolean} likely Whether the model expects most of them to hold the class.
 * @property {number | null} left How many of a selection are still to be answered.
 * @property {string[]} holders Who has the rest, where none is free.
 */
/** @typedef {{id: string, title: string, total: number}} Selection A fixed list of clips. */

const SHEET = 12;
const HELD_RETRY_MS = 2000;

/**
 * The fixed list that the address names, if any: one that was kept, or the results of a search.
 * @param {URLSearchParams} params
 * @returns {Promise<Selection> | undefined}
 */
function findSelection(params) {
  if (params.has("selection")) return get("selection", { id: params.get("selection") });
  if (params.has("name") || params.has("recording")) return get("search", Object.fromEntries(params));
}

/** @param {string[]} holders */
function nothingLeft(holders) {
  const more = h("a", { class: "button primary", href: link("label") }, "Go on labelling");
  if (!holders.length) return empty("No more clips here", "All of these have been answered.", more);
  const names = new Intl.ListFormat("en").format(
    holders.map((name) => name || "someone in another tab or browser"),
  );
  const text = [
    "The rest are open with ",
    typed(names),
    ". Any that they leave unanswered will appear here.",
  ];
  return empty("Someone else has these", text, more);
}

/** @type {import("../core/types.js").View} */
export default async function grid(root, params, signal) {
  const selection = await findSelection(params);
  const question = selection && { question: "Which class are you looking for?", lead: `${selection.title}.` };
  const sound = subject(root, params, signal, question);
  if (sound) return sheets(root, params, signal, sound, selection);
}

/**
 * @param {HTMLElement} root
 * @param {URLSearchParams} params
 * @param {AbortSignal} signal
 * @param {import("../core/types.js").SoundClass} sound
 * @param {Selection} [selection]
 */
function sheets(root, params, signal, sound, selection) {
  const queue = params.get("queue") === "label" ? "label" : "likeliest";
  const origin = `grid ${sound.id} ${selection?.id ?? queue}`;
  /** @param {Record<string, string | number>} change */
  const reopen = (change) => go("grid", { ...Object.fromEntries(params), ...change });

  /** @type {Tile[]} */
  let tiles = [];
  let current = 0;
  /** Counts the sheets asked for, so that a late one never replaces a later one. */
  let turn = 0;
  const sheet = h("div", { class: "sheet", role: "group", "aria-label": "Clips", style: classHue(sound.id) });
  const tally = h("span", { class: "soft grow figures cut", role: "status" });

  const left = h("span", "figures");

  function drawTally() {
    const yes = tiles.filter((tile) => tile.verdict === "yes").length;
    fill(tally, tiles.length > 0 && [`${yes} of ${count(tiles.length, "clip")} marked `, typed(sound.name)]);
  }

  /** @param {Tile[]} shown @param {HTMLElement} [instead] */
  function show(shown, instead) {
    tiles = shown;
    sheet.ariaBusy = "false";
    fill(sheet, instead ?? tiles.map((tile) => tile.element));
    drawTally();
    move(0, false);
  }

  function wait() {
    stop();
    tiles = [];
    sheet.ariaBusy = "true";
    return ++turn;
  }

  const wish = () => ({ n: SHEET, queue, selection: selection?.id, focus: sound.id });

  async function next(mine = wait()) {
    try {
      /** @type {Sheet} */
      const found = await askForClips("sheet", wish, signal);
      const verdict = found.likely ? "yes" : "no";
      const fetched = await Promise.all(found.clips.map((clip) => Tile.fetch(clip, sound.id, verdict)));
      if (mine !== turn) return;
      fill(left, selection && `${number(found.left ?? 0)} of ${number(selection.total)} left to answer. `);
      if (fetched.length) return show(fetched);
      show([], nothingLeft(found.holders));
      if (!found.holders.length) return;
      await pause(HELD_RETRY_MS);
      if (mine === turn) next(mine);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const back = h("a", { class: "button", href: link("start") }, "Back to Start");
      if (mine === turn) show([], empty("Nothing to show", error.message, back));
    }
  }

  /** @param {Action} action One that has been undone. */
  async function bringBack({ origin: from, answers }) {
    if (from !== origin) return;
    const mine = wait();
    const fetched = await Promise.all(
      answers.map(({ clip, said }) => Tile.fetch(clip, sound.id, verdictOf(said))),
    );
    if (mine !== turn) return;
    fill(left);
    show(fetched);
  }

  /** @param {number} index */
  function move(index, play = true) {
    if (!tiles[index]) return;
    current = index;
    tiles.forEach((tile, i) => tile.element.classList.toggle("current", i === index));
    if (!play) return;
    tiles[index].element.scrollIntoView({ block: "nearest" });
    tiles[index].play();
  }

  /** @param {"yes" | "no"} verdict */
  function say(verdict) {
    tiles[current]?.mark(verdict);
    move(current + 1);
  }

  function confirm() {
    if (!tiles.length) return;
    const replies = tiles.map(({ clip, said }) => ({ clip, said }));
    give(origin, "label", replies);
    toast(`${count(tiles.length, "answer")} given. Z takes them back.`);
    next();
  }

  const invert = () => tiles.forEach((tile) => tile.flip());
  const columns = () => getComputedStyle(sheet).gridTemplateColumns.split(" ").length;
  sheet.addEventListener("marked", drawTally);
  sheet.addEventListener("picked", (event) => move(tiles.findIndex((tile) => tile.element === event.target)));
  on("theme", () => tiles.forEach((tile) => tile.picture?.paint()), signal);
  on("undone", bringBack, signal);
  signal.addEventListener("abort", stop);
  bind("Grid", signal, [
    {
      keys: ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"],
      does: "Move, and listen",
      repeats: true,
      run: (key) => move(current + (/Left|Up/.test(key) ? -1 : 1) * (/Up|Down/.test(key) ? columns() : 1)),
    },
    { keys: ["Space"], does: "Play the clip again", run: () => move(current) },
    { keys: ["x"], does: "Flip this clip", run: () => tiles[current]?.flip() },
    {
      keys: ["u"],
      does: "Unsure of this clip",
      run: () => tiles[current]?.mark(tiles[current].verdict === "unsure" ? "no" : "unsure"),
    },
    { keys: ["f"], does: "Flip them all", run: invert },
    { keys: ["Enter"], does: "Confirm the sheet", run: confirm },
    {
      keys: ["m"],
      does: "Find more like this",
      run: () => tiles[current] && go("grid", { ...stretchOf(tiles[current].clip), label: sound.id }),
    },
    { keys: ["1", "y"], does: "Yes, and on to the next", run: () => say("yes") },
    { keys: ["0", "n"], does: "No, and on to the next", run: () => say("no") },
  ]);

  fill(
    root,
    heading(
      ["Which of these are ", h("em", {}, typed(sound.name)), "?"],
      [selection && `${selection.title}. `, left, "Flip the exceptions, then confirm them all."],
      project.classes.length > 1 && menu("Class", classOptions(), sound.id, (label) => reopen({ label })),
      !selection &&
        menu(
          "Show",
          [
            ["likeliest", "the likeliest"],
            ["label", "the most useful"],
          ],
          /** @type {string} */ (queue),
          (queue) => reopen({ queue }),
        ),
    ),
    sheet,
    h(
      "div",
      "row footer",
      tally,
      h("span", "row soft small hints", keycap("←"), keycap("→"), "Listen"),
      button("Flip", () => tiles[current]?.flip(), { class: "quiet", key: "X" }),
      button("Flip all", invert, { class: "quiet", key: "F" }),
      button("Undo", undo, { class: "quiet", key: "Z" }),
      button("Confirm all", confirm, { class: "primary", key: "Enter" }),
    ),
  );
  fill(
    sheet,
    Array.from({ length: SHEET }, () => h("div", "tile")),
  );
  return next();
}
