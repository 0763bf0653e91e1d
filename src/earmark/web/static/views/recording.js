// One recording on a timeline, where any stretch can be marked and answered.

import { get, newest } from "../core/api.js";
import { fill, h, typed } from "../core/dom.js";
import { bind } from "../core/keys.js";
import { on } from "../core/news.js";
import { flush } from "../core/outbox.js";
import { project } from "../core/state.js";
import { offset } from "../core/words.js";
import { give } from "../parts/answers.js";
import { Pad } from "../parts/pad.js";
import { longest, within } from "../parts/scene.js";
import { openSimilar } from "../parts/sheets.js";
import { Stage } from "../parts/stage.js";
import { reviewTabs } from "../parts/subtabs.js";
import { Timeline } from "../parts/timeline.js";
import { button, heading, tags, toast } from "../parts/widgets.js";

/** @import { Box, Clip, Said } from "../core/types.js" */
/** @import { Lane } from "../parts/timeline.js" */

const fetchTimeline = newest(get);

/** @type {import("../core/types.js").View} */
export default async function recording(root, params, signal) {
  const path = `recordings/${Number(params.get("id"))}/timeline`;
  /** @type {{clip: Clip, window_s: number, lanes: Lane[]}} */
  let { clip, window_s, lanes } = await fetchTimeline(path);
  const stage = new Stage(signal, { boxes: true });
  const timeline = new Timeline(clip.duration_s, (at) => mark(at - window_s / 2, window_s));
  const span = Math.min(10 * window_s, longest());

  /**
   * @param {number} start
   * @param {number} length
   * @param {{play?: boolean, box?: Box}} options The `box` gives the band.
   */
  function mark(start, length, { play = true, box } = {}) {
    const { low_hz = null, high_hz = null } = box ?? {};
    clip = { ...clip, ...within(clip, start, length), low_hz, high_hz, marked: true };
    const shown = stage.scene?.view;
    const stays = shown && shown.start_s <= clip.start_s && clip.end_s <= shown.end_s;
    fill(stage.aside, h("span", "figures", `Marked ${offset(clip.start_s, 2)} to ${offset(clip.end_s, 2)}`));
    stage.open(clip, {
      play,
      view: stays ? shown : within(clip, clip.start_s - Math.max(0, span - length) / 2, span),
    });
  }

  async function redraw() {
    await flush();
    ({ lanes } = await fetchTimeline(path));
    drawEvents();
  }

  function drawEvents() {
    timeline.draw(lanes);
    const { start_s = 0, end_s = 0 } = stage.scene?.view ?? {};
    const inView = (/** @type {Box} */ event) => event.start_s < end_s && start_s < event.end_s;
    stage.boxes.backdrop = lanes.flatMap(({ label, events }) =>
      events.filter(inView).map((event) => ({ ...event, label: label ?? undefined })),
    );
    stage.boxes.draw();
  }

  /**
   * Marking a sound says nothing of the other classes.
   * @param {Said} said
   */
  function answer(said) {
    const asked = said.present.length && !said.unsure.length ? said.present : said.asked;
    give("recording", "review", [
      { clip: { ...clip, reason: "marked on the timeline" }, said: { ...said, asked } },
    ]);
    toast(`Marked ${offset(clip.start_s)} to ${offset(clip.end_s)} `, tags(said));
  }

  /** @param {number} direction */
  function jump(direction) {
    const events = lanes.flatMap((lane) => lane.events).sort((a, b) => direction * (a.start_s - b.start_s));
    const event = events.find(({ start_s }) => direction * (start_s - clip.start_s) > 1e-3);
    if (event) mark(event.start_s, event.end_s - event.start_s, { box: event });
  }

  stage.boxes.onClick = (share) => mark(stage.timeAt(share) - window_s / 2, window_s);
  stage.boxes.onChange = (box) => mark(box.start_s, box.end_s - box.start_s, { box });

  const length = () => clip.end_s - clip.start_s;
  const similar = () => openSimilar(clip);
  const pad = new Pad(
    signal,
    answer,
    h("span", "grow"),
    button("Next event", () => jump(1), { class: "quiet", key: "J" }),
    button("More like this", similar, { class: "quiet", key: "M" }),
  );
  pad.element.hidden = !project.classes.length;
  bind("Timeline", signal, [
    {
      keys: ["ArrowLeft", "ArrowRight"],
      does: "Move the mark",
      repeats: true,
      run: (key) => mark(clip.start_s + (key === "ArrowLeft" ? -0.5 : 0.5) * window_s, length()),
    },
    {
      keys: ["Shift+ArrowLeft", "Shift+ArrowRight"],
      does: "Shorten or lengthen it",
      repeats: true,
      run: (key) =>
        mark(
          clip.start_s,
          Math.max(window_s / 4, length() + (key.endsWith("Left") ? -0.25 : 0.25) * window_s),
        ),
    },
    {
      keys: ["PageUp", "PageDown"],
      does: "A screen earlier or later",
      repeats: true,
      run: (key) => mark(clip.start_s + (key === "PageUp" ? -span : span), length()),
    },
    { keys: ["j", "k"], does: "The next or last event", run: (key) => jump(key === "j" ? 1 : -1) },
    { keys: ["m"], does: "Find more like this", run: similar },
  ]);

  on("history", redraw, signal);
  root.addEventListener("shown", () => {
    if (stage.scene) timeline.look(stage.scene.view);
    drawEvents();
  });
  fill(
    root,
    heading(
      typed(clip.file.split("/").at(-1) ?? ""),
      "Drag a box round a sound that was missed, or use the arrows, then press its key.",
      reviewTabs("recordings"),
    ),
    timeline.element,
    stage.element,
    pad.element,
  );
  timeline.draw(lanes);
  mark(Number(params.get("at")), window_s, { play: false });
}
