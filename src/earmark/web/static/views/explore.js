// A map of the sounds: listen to a point, find more like it, or label a region.

import { get, newest, patiently, pause } from "../core/api.js";
import { fill, h, typed } from "../core/dom.js";
import { bind } from "../core/keys.js";
import { on } from "../core/news.js";
import { flush } from "../core/outbox.js";
import { blend, hueName, rgb } from "../core/palette.js";
import { go, project } from "../core/state.js";
import { count, number } from "../core/words.js";
import { give, stretchOf, takeBack } from "../parts/answers.js";
import { openSheet } from "../parts/handover.js";
import { SoundMap } from "../parts/map.js";
import { Pad } from "../parts/pad.js";
import { Stage } from "../parts/stage.js";
import { button, empty, heading, menu, tags, toast } from "../parts/widgets.js";

/** @typedef {"prediction" | "answer" | "site" | "hour"} Colouring */
/** @typedef {{version: string, settled: boolean, x: number[], y: number[], group: number[], legend: string[],
 *   recording: number[], start_s: number[], end_s: number[]}} Atlas */

/** @type {Colouring[]} */
const COLOURINGS = ["prediction", "answer", "site", "hour"];
const PLAIN = { prediction: "nothing", answer: "not answered", site: "no site", hour: "no clock time" };
const DAY = ["--hue-6", "--hue-1", "--hue-3", "--hue-0", "--hue-4", "--hue-2", "--hue-6"];
const MOST_IN_LEGEND = 16;
const MOST_IN_REGION = 2000;
const fetchClip = newest(get);

/** @param {Colouring} colouring @param {string[]} legend */
function palette(colouring, legend) {
  if (colouring === "hour") {
    const stops = DAY.map(rgb);
    return legend.map((_, hour) => blend(stops, hour / 24));
  }
  const hues = Array.from({ length: 18 }, (_, i) =>
    blend([rgb(hueName(i)), rgb("--card")], i < 9 ? 0 : 0.45),
  );
  return legend.map((_, i) =>
    colouring === "answer" && i === legend.length - 1 ? rgb("--ink") : hues[i % 18],
  );
}

/** @type {import("../core/types.js").View} */
export default async function explore(root, _, signal) {
  /** @type {Colouring} */
  let colouring = project.classes.length && project.answers ? "prediction" : "site";
  /** @type {Atlas | undefined} */
  let atlas;
  /** @type {string[]} */
  const keys = [];
  const map = new SoundMap(pick, enclose);
  const stage = new Stage(signal, { compact: true });
  const [legend, chooser, status] = [
    h("div", "tags legend"),
    h("div"),
    h(
      "p",
      { class: "soft small", role: "status" },
      "Drawing the map in the background. Labelling goes on as usual.",
    ),
  ];

  /** @param {number} i */
  const stretch = (i) => ({
    recording: atlas?.recording[i] ?? 0,
    start_s: atlas?.start_s[i] ?? 0,
    end_s: atlas?.end_s[i] ?? 0,
  });

  /** @param {number | undefined} index */
  async function pick(index) {
    if (index === undefined) return;
    map.current = index;
    map.draw();
    [hint.hidden, listening.hidden] = [true, false];
    stage.wait();
    stage.open(await fetchClip("clip", stretch(index)));
  }

  /** @param {number[]} indices */
  function enclose(indices) {
    map.region = new Set(indices);
    map.draw();
    labelRegion.hidden = !indices.length;
    labelRegion.firstChild?.replaceWith(`Label these ${number(indices.length)}`);
  }

  function clear() {
    enclose([]);
    stage.stop();
  }

  function openRegion() {
    const every = Math.ceil(map.region.size / MOST_IN_REGION);
    if (every)
      openSheet("A region of the map", [...map.region].filter((_, i) => i % every === 0).map(stretch));
  }

  function drawLegend() {
    if (!atlas) return;
    const { group, legend: names } = atlas;
    const colours = palette(colouring, names);
    map.colours = () => colours;
    map.draw();
    const used = [...new Set(group)]
      .filter((i) => i >= 0 && (colouring !== "hour" || i % 3 === 0))
      .sort((a, b) => a - b);
    fill(
      legend,
      used
        .slice(0, MOST_IN_LEGEND)
        .map((i) =>
          h(
            "span",
            { class: "tag", style: { "--hue": `rgb(${colours[i]})` } },
            h("span", "cut", typed(names[i])),
          ),
        ),
      used.length > MOST_IN_LEGEND && h("span", "soft small", `and ${used.length - MOST_IN_LEGEND} more`),
      group.includes(-1) &&
        h("span", { class: "tag soft", style: { "--hue": "var(--edge)" } }, PLAIN[colouring]),
    );
  }

  const fetchAtlas = newest(() => patiently(() => get("atlas", { colouring }), signal));
  async function load() {
    await flush();
    /** @type {Atlas} */
    const fresh = await fetchAtlas();
    if (atlas?.version !== fresh.version) {
      map.current = -1;
      enclose([]);
    }
    map.points = atlas = fresh;
    const sampled = atlas.x.length < project.windows && ` of ${number(project.windows)}`;
    fill(
      status,
      count(atlas.x.length, "window"),
      sampled,
      !atlas.settled && ". A first sketch: the full map is on its way.",
    );
    drawLegend();
  }

  /** @param {Colouring} chosen */
  function colourBy(chosen) {
    colouring = chosen;
    if (!chooser.contains(document.activeElement))
      fill(
        chooser,
        menu(
          "Colour by",
          COLOURINGS.map((each) => [each, each]),
          colouring,
          colourBy,
        ),
      );
    if (atlas) load();
  }

  const similar = () => stage.scene && go("grid", stretchOf(stage.scene.clip));
  const undo = () => keys.splice(-1).forEach((key) => takeBack(key).then(load));
  const labelRegion = button("Label these", openRegion, { class: "primary", key: "R", hidden: true });
  const pad = new Pad(
    signal,
    (said) => {
      if (!stage.scene) return;
      keys.push(give({ ...stage.scene.clip, reason: "picked on the map" }, said, "label"));
      toast("Answered ", tags(said));
      load();
    },
    button("Undo", undo, { class: "quiet", key: "Z" }),
    button("More like this", similar, { class: "quiet", key: "M" }),
  );
  pad.element.hidden = !project.classes.length;
  const hint = empty(
    "Click a point to listen",
    "Or walk with the arrow keys. Draw a loop round some points to label them together, and scroll to zoom.",
  );
  const listening = h("div", { class: "stack", hidden: true }, stage.element, pad.element);

  bind("Map", signal, [
    {
      keys: ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"],
      does: "Walk, and listen",
      repeats: true,
      run: (key) =>
        pick(
          map.toward(
            Number(key === "ArrowRight") - Number(key === "ArrowLeft"),
            Number(key === "ArrowDown") - Number(key === "ArrowUp"),
          ),
        ),
    },
    {
      keys: ["i", "o"],
      does: "Zoom in, out",
      repeats: true,
      run: (key) => map.zoom(key === "i" ? 1.5 : 1 / 1.5),
    },
    {
      keys: ["v"],
      does: "Colour by something else",
      run: () => colourBy(COLOURINGS[(COLOURINGS.indexOf(colouring) + 1) % COLOURINGS.length]),
    },
    {
      keys: ["a"],
      does: "Select around this point; again for more",
      run: () => enclose(map.neighbours(map.region.size * 2 || 12)),
    },
    { keys: ["r"], does: "Label the selected region", run: openRegion },
    { keys: ["Escape"], does: "Select nothing", run: clear },
    { keys: ["m"], does: "Find more like this", run: similar },
    { keys: ["z", "Ctrl+z"], does: "Undo", run: undo },
  ]);
  on("theme", drawLegend, signal);
  colourBy(colouring);
  fill(
    root,
    heading(
      "A map of the sounds",
      "Each point is a window, and those that sound alike lie together.",
      labelRegion,
      chooser,
    ),
    h(
      "div",
      "columns wide-first",
      h("div", "card stack tight", map.canvas, legend, status),
      h("div", {}, hint, listening),
    ),
  );

  // A newer map waits while the user is in the middle of something on this one.
  for (let shown = null; !signal.aborted;) {
    const version = await patiently(() => get("atlas/version"), signal);
    if (version && version !== shown && !map.region.size) {
      shown = version;
      load();
    }
    await pause(atlas ? 3000 : 400);
  }
}
