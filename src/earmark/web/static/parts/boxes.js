// Boxes on the spectrogram: where exactly a call lies, in time and in frequency.

import { fill, h, percent } from "../core/dom.js";
import { hertz, number } from "../core/words.js";
import { button, classHue, className, toast } from "./widgets.js";

/** @import { Box, Clip, Said } from "../core/types.js" */
/** @import { Reply } from "./answers.js" */
/** @import { Stage } from "./stage.js" */
/** @typedef {Box & {label?: number, marked?: boolean}} Outline `marked` once a person has drawn or adjusted it. */
/** @typedef {{x: number, y: number}} Point In shares of the picture, from its bottom left. */

const LEAST_DRAG_PX = 6;
const LEAST_BAND_PX = 12; // a flatter drag marks a time alone
const GRIPS = ["left", "right", "top", "bottom", "left top", "right top", "left bottom", "right bottom"];

/** @param {number} share */
const clamp = (share) => Math.max(0, Math.min(share, 1));

export class Boxes {
  element = h("div", "boxes");
  /** @type {Outline[]} Those that can be adjusted. */
  list = [];
  /** @type {Outline[]} Those that are only shown, such as a recording's events. */
  backdrop = [];
  /** @type {(share: number) => unknown} Told of a click that was no drag, by its share of the width. */
  onClick = () => {};
  /** @type {(box: Outline) => unknown} Told of each box that has been drawn or adjusted. */
  onChange = (box) => this.#keepIfInClip(box);

  /** @param {Stage} stage @param {boolean} editable */
  constructor(stage, editable) {
    this.stage = stage;
    this.editable = editable;
    stage.picture.onpointerdown = (event) => this.#drag(event);
  }

  /** @param {Outline[]} list */
  set(list) {
    this.list = list;
    this.draw();
  }

  /**
   * Say that the boxes marked so far, and not yet given to a class, are of this one.
   * @param {number} label
   */
  assign(label) {
    for (const box of this.list) box.label ??= label;
    this.draw();
  }

  /**
   * An answer for each box that a person has marked, to follow what they said of the whole clip.
   * @param {Said} said
   * @returns {Reply[]}
   */
  replies({ present }) {
    const clip = /** @type {Clip} */ (this.stage.scene?.clip);
    if (!this.list.some(({ marked }) => marked)) return [];
    // To adjust one of the proposed boxes is to accept the others as they are.
    return this.list.flatMap(({ label = present.at(-1), start_s, end_s, low_hz, high_hz }) => {
      if (!label || !present.includes(label)) return [];
      const box = { ...clip, start_s, end_s, low_hz, high_hz, marked: true, reason: "marked on the timeline" };
      return [{ clip: box, said: { present: [label], unsure: [], asked: [label] } }];
    });
  }

  draw() {
    const shown = this.stage.scene?.picture ? [...this.backdrop, ...this.list] : [];
    fill(
      this.element,
      shown.map((box) => this.#outline(box)),
    );
  }

  /** @param {Outline} box */
  #outline(box) {
    const { left, right, bottom, top } = this.#sides(box);
    const place = { left, bottom, width: right - left, height: top - bottom };
    const style = Object.fromEntries(Object.entries(place).map(([name, share]) => [name, percent(share)]));
    const index = this.editable ? this.list.indexOf(box) : -1;
    const band = box.high_hz ? `, ${hertz(box.low_hz ?? 0)} to ${hertz(box.high_hz)}` : "";
    const remove = () => this.set(this.list.filter((other) => other !== box));
    return h(
      "div",
      {
        class: `box ${index < 0 ? "fixed" : box.marked ? "marked" : "proposed"}`,
        style: { ...style, ...(box.label ? classHue(box.label) : {}) },
        "data-index": index,
      },
      index >= 0 && GRIPS.map((grip) => h("i", { "data-grip": grip })),
      index >= 0 &&
        box.marked &&
        h(
          "span",
          { class: top > 0.88 ? "caption inside" : "caption" },
          `${number(box.end_s - box.start_s, 2)} s${band}`,
          button("×", remove, { "aria-label": "Remove this box", tabindex: -1 }),
        ),
      index < 0 && box.label && h("span", top > 0.88 ? "name inside" : "name", className(box.label)),
    );
  }

  /** @param {Box} box */
  #sides({ start_s, end_s, low_hz, high_hz }) {
    const picture = this.stage.scene?.picture;
    return {
      left: this.stage.shareAt(start_s),
      right: this.stage.shareAt(end_s),
      bottom: picture && high_hz ? picture.heightOf(low_hz ?? 0) : 0,
      top: picture && high_hz ? picture.heightOf(high_hz) : 1,
    };
  }

  /** @param {PointerEvent} down */
  #drag(down) {
    const { picture: area, scene } = this.stage;
    const target = /** @type {HTMLElement} */ (down.target);
    if (down.button || !scene?.picture || target.closest("button")) return;
    const frame = area.getBoundingClientRect();
    /** @param {PointerEvent} event @returns {Point} */
    const pointOf = ({ clientX, clientY }) => ({
      x: clamp((clientX - frame.left) / frame.width),
      y: clamp((frame.bottom - clientY) / frame.height),
    });
    const grip = target.dataset.grip;
    const before = grip ? this.list[Number(target.parentElement?.dataset.index)] : undefined;
    const others = this.list.filter((box) => box !== before && (grip || box.marked)); // a new box ousts proposals
    /** @type {Outline | undefined} */
    let box;

    area.setPointerCapture(down.pointerId);
    area.onpointermove = (move) => {
      const [across, up] = [Math.abs(move.clientX - down.clientX), Math.abs(move.clientY - down.clientY)];
      const moved = box || across >= LEAST_DRAG_PX || (grip && up >= LEAST_DRAG_PX);
      if (!this.editable || !moved || scene !== this.stage.scene) return;
      box =
        before && grip
          ? this.#adjusted(before, grip, pointOf(move))
          : this.#between(pointOf(down), pointOf(move), up >= LEAST_BAND_PX);
      this.set([...others, box]);
    };
    area.onpointerup = area.onpointercancel = (up) => {
      area.onpointermove = area.onpointerup = area.onpointercancel = null;
      if (scene !== this.stage.scene) return;
      if (!box) return up.type === "pointerup" && this.onClick(pointOf(down).x);
      if (up.type === "pointerup" && box.end_s > box.start_s) this.onChange(box);
      else this.set(before ? [...others, before] : others);
    };
  }

  /** @param {Point} from @param {Point} to @param {boolean} banded @returns {Outline} */
  #between(from, to, banded) {
    const [a, b] = [this.#measure(from), this.#measure(to)];
    return tidy({ start_s: a.seconds, end_s: b.seconds, ...(banded && { low_hz: a.hz, high_hz: b.hz }) });
  }

  /** @param {Outline} box @param {string} grip The sides that move. @param {Point} to @returns {Outline} */
  #adjusted(box, grip, to) {
    const { seconds, hz } = this.#measure(to);
    const whole = { low_hz: this.#measure({ x: 0, y: 0 }).hz, high_hz: this.#measure({ x: 0, y: 1 }).hz };
    const moved = { ...box, ...(/top|bottom/.test(grip) && !box.high_hz && whole) };
    if (grip.includes("left")) moved.start_s = seconds;
    if (grip.includes("right")) moved.end_s = seconds;
    if (grip.includes("bottom")) moved.low_hz = hz;
    if (grip.includes("top")) moved.high_hz = hz;
    return tidy(moved);
  }

  /** @param {Point} point */
  #measure({ x, y }) {
    const seconds = Number(this.stage.timeAt(x).toFixed(3));
    return { seconds, hz: Math.round(this.stage.scene?.picture?.hertzAt(y) ?? 0) };
  }

  /**
   * The answer is about the clip, so a box wholly in its surroundings would say something else.
   * @param {Outline} box
   */
  #keepIfInClip(box) {
    const clip = this.stage.scene?.clip;
    if (clip && box.start_s < clip.end_s && clip.start_s < box.end_s) return;
    this.set(this.list.filter((other) => other !== box));
    toast("A box must touch the marked part. To mark a call elsewhere, open the recording.");
  }
}

/**
 * A person's box, with its sides in order.
 * @param {Outline} box
 * @returns {Outline}
 */
function tidy({ label, start_s, end_s, low_hz, high_hz }) {
  const [low, high] = [low_hz ?? 0, high_hz ?? 0].sort((a, b) => a - b);
  const band = low < high ? { low_hz: low, high_hz: high } : { low_hz: null, high_hz: null };
  return { label, marked: true, start_s: Math.min(start_s, end_s), end_s: Math.max(start_s, end_s), ...band };
}
