// A map of the sounds: listen to a point, find more like it, or label a region.

import { get, newest, pause } from "../core/api.js";
import { fill, h, typed } from "../core/dom.js";
import { bind } from "../core/keys.js";
import { on } from "../core/news.js";
import { flush } from "../core/outbox.js";
import { blend, hueName, rgb } from "../core/palette.js";
import { project } from "../core/state.js";
import { count, number } from "../core/words.js";
import { give } from "../parts/answers.js";
import { SoundMap } from "../parts/map.js";
import { Pad } from "../parts/pad.js";
import { openSelection, openSimilar } from "../parts/sheets.js";
import { Stage } from "../parts/stage.js";
import { exploreTabs } from "../parts/subtabs.js";
import { button, empty, heading, menu, tags, toast } from "../parts/widgets.js";

/** @typedef {"prediction" | "answer" | "site" | "hour"} Colouring */
/** @typedef {{version: string, settled: boolean, x: number[], y: number[], group: number[], legend: string[],
 *   recording: number[], start_s: number[], end_s: number[]}} Atlas */

/** @type {Colouring[]} */
const COLOURINGS = ["prediction", "answer", "site", "hour"];
const PLAIN = { prediction: "nothing", answer: "not answered", site: "no site", hour: "no clock time" };
const DAY = ["--hue-6", "--hue-1", "--hue-3", "--hue-0", "--hue-4", "--hue-2", "--hue-6"];
const MOST_IN_LEGEND = 16;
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
  const map = new SoundMap(pick, enclose);
  const stage = new Stage(signal, { compact: true, boxes: true });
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
    const clip = await fetchClip("clip", stretch(index));
    pad.askAbout(clip);
    stage.open(clip);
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
    if (map.region.size) openSelection("A region of the map", [...map.region].map(stretch));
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

  const fetchAtlas = newest(() => get("atlas", { colouring }));
  async function load() {
    await flush();
    /** @type {Atlas} */
    const fresh = await fetchAtlas();
    if (atlas && atlas.version !== fresh.version) {
      if (map.region.size) return; // a newer map waits while the user is in the middle of something on this one
      const { recording, start_s } = stretch(map.current);
      map.current = fresh.recording.findIndex(
        (each, i) => each === recording && fresh.start_s[i] === start_s,
      );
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

  const similar = () => stage.scene && openSimilar(stage.scene.clip);
  const labelRegion = button("Label these", openRegion, { class: "primary", key: "R", hidden: true });
  const pad = new Pad(
    signal,
    (said) => {
      if (!stage.scene) return;
      const clip = { ...stage.scene.clip, reason: "picked on the map" };
      give("map", "label", [{ clip, said }, ...stage.boxes.replies(said)]);
      stage.boxes.set([]);
      toast("Answered ", tags(said));
    },
    button("More like this", similar, { class: "quiet", key: "M" }),
  );
  pad.onMark = (id) => stage.boxes.assign(id);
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
  ]);
  on("theme", drawLegend, signal);
  on("history", () => atlas && load(), signal);
  colourBy(colouring);
  fill(
    root,
    heading(
      "A map of the sounds",
      "Each point is a window, and those that sound alike lie together.",
      labelRegion,
      chooser,
      exploreTabs("explore"),
    ),
    h(
      "div",
      "columns wide-first",
      h("div", "card stack tight", map.canvas, legend, status),
      h("div", {}, hint, listening),
    ),
  );

  while (!signal.aborted) {
    const version = await get("atlas/version");
    if (version && version !== atlas?.version && !map.region.size) load();
    await pause(atlas ? 1500 : 400);
  }
}
