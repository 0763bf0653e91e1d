// The stage's controls, as buttons and as keys.

import { fill, h } from "../core/dom.js";
import { bind } from "../core/keys.js";
import { prefer, preferences } from "../core/state.js";
import { icon } from "./icons.js";
import { around } from "./scene.js";
import { ask, button, menu } from "./widgets.js";

/** @import { Stage } from "./stage.js" */

/** @type {[number, string][]} */
const SPEEDS = [
  [1, "1×"],
  [0.5, "½×"],
  [0.25, "¼×"],
  [0.1, "⅒×"],
];
const CONTEXTS = [1, 3, 0];
const NARROWEST_HZ = 100;

/**
 * @param {Stage} stage
 * @param {AbortSignal} signal
 * @param {boolean} compact Without the display controls.
 */
export function transport(stage, signal, compact) {
  const element = h("div", "row transport");

  /** @param {Parameters<typeof prefer>[0]} choices @param {() => unknown} apply */
  function change(choices, apply) {
    prefer(choices);
    const focused = [...element.children].findIndex((child) => child.contains(document.activeElement));
    draw();
    const control = element.children[focused];
    /** @type {HTMLElement} */ (control?.querySelector("select") ?? control)?.focus();
    apply();
  }

  const loop = () => change({ loop: !preferences.loop }, () => stage.play());

  /** @param {number} speed */
  const pace = (speed) => change({ speed }, () => stage.reload({ play: true }));

  /** @param {number} step */
  const slow = (step) =>
    pace(
      (SPEEDS[SPEEDS.findIndex(([speed]) => speed === preferences.speed) + step] ?? [preferences.speed])[0],
    );

  /** @param {number} factor */
  function zoom(factor) {
    const top = stage.scene?.picture?.spectrogram.high_hz;
    if (!top) return;
    const { low_hz, high_hz } = preferences;
    const whole = factor > 1 && (!high_hz || high_hz > top);
    const wanted = Math.max(low_hz + NARROWEST_HZ, low_hz + (top - low_hz) * factor);
    change(whole ? { low_hz: 0, high_hz: 0 } : { high_hz: wanted }, () => stage.reload());
  }

  async function band() {
    const [low, high] = [preferences.low_hz, preferences.high_hz].map((hz) =>
      h("input", { type: "number", min: 0, step: "any", value: hz || "", placeholder: "no limit" }),
    );
    const fields = h(
      "div",
      "columns",
      h("label", "stack tight", "From (Hz)", low),
      h("label", "stack tight", "To (Hz)", high),
    );
    if (!(await ask("Frequencies to show", fields, { confirm: "Show" }))) return;
    const low_hz = Number(low.value);
    change(
      { low_hz, high_hz: Number(high.value) && Math.max(Number(high.value), low_hz + NARROWEST_HZ) },
      () => stage.reload(),
    );
  }

  /** @param {number} value */
  function contrast(value) {
    prefer({ contrast: Math.max(-3, Math.min(value, 5)) });
    slider.value = String(preferences.contrast);
    stage.scene?.picture?.paint();
  }
  const slider = h("input", { type: "range", min: -3, max: 5, value: preferences.contrast });
  slider.oninput = () => contrast(slider.valueAsNumber);

  function widen() {
    const context = CONTEXTS[(CONTEXTS.indexOf(preferences.context) + 1) % CONTEXTS.length];
    change({ context }, () => stage.scene && stage.reload({ view: around(stage.scene.clip) }));
  }

  function draw() {
    const quiet = { class: "quiet" };
    fill(
      element,
      button([icon("play"), "Play"], () => stage.play(), { ...quiet, key: "Space" }),
      button([icon("context"), h("span", "word", "With context")], () => stage.playFrom(0), {
        ...quiet,
        title: "Play with context (Shift+Space)",
      }),
      button([icon("loop"), h("span", "word", "Loop")], loop, {
        ...quiet,
        "aria-pressed": preferences.loop,
        title: "Loop (L)",
      }),
      !compact && [
        menu("Speed", SPEEDS, preferences.speed, pace),
        stage.boxes.editable &&
          button([icon("box"), h("span", "word", "Box")], () => stage.proposeBoxes(), {
            ...quiet,
            title: "Propose boxes round the calls (D), or drag on the picture to draw your own",
          }),
        h("span", "grow"),
        button("Band", band, {
          ...quiet,
          "aria-pressed": !!(preferences.low_hz || preferences.high_hz),
          title: "Frequencies to show (B)",
        }),
        button("−", () => zoom(2), {
          ...quiet,
          "aria-label": "Zoom out to higher frequencies",
          title: "Zoom out (−)",
        }),
        button("+", () => zoom(0.5), {
          ...quiet,
          "aria-label": "Zoom in on low frequencies",
          title: "Zoom in (+)",
        }),
        h("label", {}, "Contrast", slider),
        button(icon("left"), () => stage.shift(-1), { ...quiet, "aria-label": "Earlier", title: "Earlier" }),
        button(icon("right"), () => stage.shift(1), { ...quiet, "aria-label": "Later", title: "Later" }),
      ],
    );
  }
  draw();

  bind("Listen and look", signal, [
    { keys: ["Space"], does: "Play the clip again", run: () => stage.play() },
    { keys: ["Shift+Space"], does: "Play it with its context", run: () => stage.playFrom(0) },
    { keys: ["Escape"], does: "Stop", run: () => stage.stop() },
    { keys: ["l"], does: "Loop", run: loop },
    { keys: [",", "."], does: "Slower, faster", run: (key) => slow(key === "," ? 1 : -1) },
    {
      keys: ["+", "-", "="],
      shown: ["+", "−"],
      does: "Zoom the frequencies",
      run: (key) => zoom(key === "-" ? 2 : 0.5),
    },
    { keys: ["b"], does: "Choose a band", run: band },
    {
      keys: ["[", "]"],
      does: "Less, more contrast",
      repeats: true,
      run: (key) => contrast(preferences.contrast + (key === "]" ? 1 : -1)),
    },
    { keys: ["c"], does: "Wide, no or usual context", run: widen },
    {
      keys: ["ArrowLeft", "ArrowRight"],
      does: "Earlier, later",
      run: (key) => stage.shift(key === "ArrowLeft" ? -1 : 1),
    },
  ]);
  return element;
}
