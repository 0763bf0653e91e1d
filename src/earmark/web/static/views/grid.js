// A sheet of clips at once: mark the exceptions, and confirm the rest with one key.

import { get, newest, patiently, post } from "../core/api.js";
import { fill, h, typed } from "../core/dom.js";
import { bind } from "../core/keys.js";
import { on } from "../core/news.js";
import { flush } from "../core/outbox.js";
import { stop } from "../core/player.js";
import { go, link, preferences, project } from "../core/state.js";
import { count } from "../core/words.js";
import { give, stretchOf, takeBack } from "../parts/answers.js";
import { handed } from "../parts/handover.js";
import { Tile } from "../parts/tile.js";
import {
  button,
  classHue,
  className,
  classOptions,
  empty,
  heading,
  keycap,
  menu,
  toast,
} from "../parts/widgets.js";

/** @import { Clip, Stretch } from "../core/types.js" */

const SHEET = 12;

/**
 * What the address asks the grid to show, where that is a fixed list.
 * @param {URLSearchParams} params
 */
function search(params) {
  if (params.has("handed") && handed.title)
    return { title: handed.title, found: Promise.resolve(handed.stretches) };
  if (!params.has("name") && !params.has("recording")) return null;
  const title = params.has("name") ? `Clips that sound like “${params.get("name")}”` : "Clips like that one";
  return { title, found: /** @type {Promise<Stretch[]>} */ (get("search", Object.fromEntries(params))) };
}

/** @type {import("../core/types.js").View} */
export default function grid(root, params, signal) {
  const sound = project.classes.find(({ id }) => id === Number(params.get("label"))) ?? project.classes[0];
  const list = search(params);
  const queue = params.get("queue") === "label" ? "label" : "likeliest";
  /** @param {Record<string, string | number>} change */
  const reopen = (change) => go("grid", { ...Object.fromEntries(params), ...change });

  /** @type {Tile[]} */
  let tiles = [];
  /** @type {{tiles: Tile[], keys: string[]}[]} */
  const confirmed = [];
  let current = 0;
  const sheet = h("div", { class: "sheet", role: "group", "aria-label": "Clips", style: classHue(sound.id) });
  const tally = h("span", { class: "soft grow figures", role: "status" });

  function drawTally() {
    const yes = tiles.filter((tile) => tile.verdict === "yes").length;
    fill(
      tally,
      tiles.length > 0 && [`${yes} of ${count(tiles.length, "clip")} marked `, typed(className(sound.id))],
    );
  }

  /** @param {Tile[]} shown */
  function show(shown) {
    tiles = shown;
    sheet.ariaBusy = "false";
    const more = h("a", { class: "button primary", href: link("label") }, "Go on labelling");
    fill(
      sheet,
      tiles.length
        ? tiles.map((tile) => tile.element)
        : empty("No more clips here", "All of these have been answered.", more),
    );
    drawTally();
    move(0, false);
  }

  const fetchSheet = newest(async () => {
    await flush();
    const among = await list?.found;
    /** @type {{clips: Clip[], likely: boolean}} */
    const { clips, likely } = await patiently(
      () => post("sheet", { n: SHEET, queue, among, focus: sound.id, person: preferences.person }),
      signal,
    );
    return Promise.all(clips.map((clip) => Tile.fetch(clip, sound.id, likely ? "yes" : "no", signal)));
  });

  async function next() {
    stop();
    tiles = [];
    sheet.ariaBusy = "true";
    const turn = confirmed.length;
    try {
      const fetched = await fetchSheet();
      if (turn === confirmed.length) show(fetched);
    } catch (error) {
      sheet.ariaBusy = "false";
      fill(
        sheet,
        empty(
          "Nothing to show",
          /** @type {Error} */ (error).message,
          h("a", { class: "button", href: link("start") }, "Back to Start"),
        ),
      );
    }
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
    confirmed.push({ tiles, keys: tiles.map((tile) => give(tile.clip, tile.said, "label")) });
    toast(`${count(tiles.length, "answer")} given. Z takes them back.`);
    next();
  }

  function undo() {
    const last = confirmed.pop();
    last?.keys.forEach(takeBack);
    if (last) show(last.tiles);
  }

  const invert = () => tiles.forEach((tile) => tile.flip());
  const columns = () => getComputedStyle(sheet).gridTemplateColumns.split(" ").length;
  sheet.addEventListener("marked", drawTally);
  sheet.addEventListener("picked", (event) => move(tiles.findIndex((tile) => tile.element === event.target)));
  on("theme", () => tiles.forEach((tile) => tile.picture?.paint()), signal);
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
    { keys: ["z", "Ctrl+z"], does: "Take back the last sheet", run: undo },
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
      [list && `${list.title}. `, "Flip the exceptions, then confirm them all."],
      project.classes.length > 1 && menu("Class", classOptions(), sound.id, (label) => reopen({ label })),
      !list &&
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
