// The strangest windows and recordings: where to find a class that nobody knew to look for.

import { get, post } from "../core/api.js";
import { fill, h, typed } from "../core/dom.js";
import { bind } from "../core/keys.js";
import { follow } from "../core/news.js";
import { adopt, go, link, project } from "../core/state.js";
import { number, offset } from "../core/words.js";
import { give, lastSaidOf } from "../parts/answers.js";
import { Pad } from "../parts/pad.js";
import { openSimilar } from "../parts/sheets.js";
import { Stage } from "../parts/stage.js";
import { exploreTabs } from "../parts/subtabs.js";
import { ask, button, empty, heading, menu, table, tags } from "../parts/widgets.js";

/** @import { Clip, Said } from "../core/types.js" */
/** @typedef {{clip: Clip, score: number}} Oddity `score` is how many times stranger it is than the usual one. */

/** @param {number} score */
const timesUsual = (score) => `${number(score, 1)}× the usual`;

/** @param {Oddity[]} found */
function recordings(found) {
  const rows = found.map(({ clip, score }) => [
    h("a", { href: link("recording", { id: clip.recording }) }, typed(clip.file)),
    typed(clip.site ?? ""),
    timesUsual(score),
  ]);
  return h("div", "card", table(["Recording", "Site", "Strangeness"], rows));
}

/** Ask for a new class's name, and add it. Gives its id, or undefined if the user thought better of it. */
async function addClass() {
  const name = h("input", { type: "text", dir: "auto", required: true, "aria-label": "A new class" });
  if (!(await ask("What is this sound?", name, { confirm: "Add" }))) return;
  const { added, ...status } = await post("classes", { names: [name.value] });
  adopt(status);
  return /** @type {number[]} */ (added)[0];
}

/** @param {Oddity[]} found @param {AbortSignal} signal */
function windows(found, signal) {
  const stage = new Stage(signal, { boxes: true });
  const list = h("ul", { class: "list", "aria-label": "Unusual windows", tabindex: 0 });
  let current = 0;

  function draw() {
    const rows = found.map(({ clip, score }, i) => {
      const said = lastSaidOf(clip);
      const label = [
        h("span", "row apart figures", timesUsual(score), said && tags(said)),
        h("span", "cut soft", `${offset(clip.start_s)} in `, typed(clip.file)),
      ];
      const row = button(label, () => select(i), { "aria-current": i === current, tabindex: -1 });
      return h("li", {}, row);
    });
    fill(list, rows);
  }

  /** @param {number} index */
  function select(index, play = true) {
    if (!found[index]) return;
    current = index;
    draw();
    list.children[current].scrollIntoView({ block: "nearest" });
    stage.wait();
    pad.askAbout(found[current].clip);
    stage.open(found[current].clip, { play });
  }

  /** @param {Said} said */
  function answer(said) {
    if (!stage.scene) return;
    give("unusual", "label", [{ clip: stage.scene.clip, said }, ...stage.boxes.replies(said)]);
    stage.boxes.set([]);
    select(current + 1);
  }

  async function nameIt() {
    const id = stage.scene && (await addClass());
    if (id) answer({ present: [id], unsure: [], asked: [id] });
  }

  const similar = () => stage.scene && openSimilar(stage.scene.clip);
  const pad = new Pad(signal, answer, button("More like this", similar, { class: "quiet", key: "M" }));
  pad.onMark = (id) => stage.boxes.assign(id);
  follow("classes", () => (pad.element.hidden = !project.classes.length), signal);
  follow("history", draw, signal);
  fill(stage.aside, button("Name a new class", nameIt, { class: "quiet", key: "A" }));
  bind("Unusual", signal, [
    {
      keys: ["ArrowUp", "ArrowDown"],
      does: "The window before, or after",
      repeats: true,
      run: (key) => select(current + (key === "ArrowUp" ? -1 : 1)),
    },
    { keys: ["a"], does: "Add a class, with this as its example", run: nameIt },
    { keys: ["m"], does: "Find more like this", run: similar },
  ]);
  select(0, false);
  return h("div", "split", list, h("div", "stack", stage.element, pad.element));
}

/** @type {import("../core/types.js").View} */
export default async function unusual(root, params, signal) {
  const by = params.get("by") === "file" ? "file" : "window";
  /** @type {[string, string][]} */
  const kinds = [
    ["window", "windows"],
    ["file", "whole recordings"],
  ];
  const body = h("div", "late", empty("Comparing every window", "On a large project this takes a moment."));
  fill(
    root,
    heading(
      "Sounds unlike the rest",
      "The strangest of each kind, so that you can find what you did not know to look for.",
      menu("Show", kinds, by, (by) => go("unusual", { by })),
      exploreTabs("unusual"),
    ),
    body,
  );
  /** @type {Oddity[]} */
  const found = await get("unusual", { by });
  if (!found.length) body.replaceWith(empty("Nothing stands out", "There is too little sound to compare."));
  else body.replaceWith(by === "file" ? recordings(found) : windows(found, signal));
}
