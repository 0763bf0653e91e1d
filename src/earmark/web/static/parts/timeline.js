// A whole recording at a glance: for each class its score, its events and the answers given.

import { fill, h, percent, svg } from "../core/dom.js";
import { count } from "../core/words.js";
import { timeTicks } from "./axes.js";
import { button, classHue, plainTag, tag } from "./widgets.js";

/** @import { Box, Stretch } from "../core/types.js" */

/**
 * @typedef {object} Lane
 * @property {number | null} label Null for sounds like none of the exclusive classes.
 * @property {number[]} scores The highest in each of some equal parts of the recording.
 * @property {(Box & {confirmed: boolean})[]} events
 */

const FIRST_LANES = 6;

export class Timeline {
  /** @type {Lane[]} Those with the most to show come first. */
  #all = [];
  #expanded = false;
  #more = button("", () => this.#expand(), { class: "quiet more" });
  #lens = h("div", "lens");
  #names = h("div", "names");
  #lanes = h("div", { class: "lanes", role: "img", "aria-label": "Scores and events through the recording" });

  /** @param {number} duration_s @param {(seconds: number) => unknown} seek */
  constructor(duration_s, seek) {
    this.duration_s = duration_s;
    this.#lanes.onclick = (event) => seek((event.offsetX / this.#lanes.clientWidth) * duration_s);
    this.element = h(
      "div",
      "card timeline",
      this.#names,
      this.#lanes,
      h(
        "div",
        { class: "axis seconds", "aria-hidden": true },
        timeTicks(0, duration_s, innerWidth < 600 ? 3 : 8),
      ),
      this.#more,
    );
  }

  /** @param {Lane[]} lanes */
  draw(lanes) {
    if (lanes === this.#all) return;
    this.#all = lanes;
    this.#drawLanes();
  }

  #expand() {
    this.#expanded = !this.#expanded;
    this.#drawLanes();
  }

  #drawLanes() {
    const lanes = this.#expanded ? this.#all : this.#all.slice(0, FIRST_LANES);
    const rest = this.#all.slice(FIRST_LANES);
    const withEvents = rest.filter(({ events }) => events.length).length;
    const offer = `Show ${count(rest.length, "more class", "more classes")}, ${withEvents || "none"} with events here`;
    fill(this.#more, this.#expanded ? "Show fewer classes" : offer);
    this.#more.hidden = !rest.length;
    fill(
      this.#names,
      lanes.map(({ label }) => (label ? tag(label) : plainTag("unknown"))),
      !lanes.length && h("span", "soft small", "No detections"),
    );
    fill(
      this.#lanes,
      this.#lens,
      lanes.map(({ label, scores, events }) =>
        h(
          "div",
          { class: "lane", style: label ? classHue(label) : { "--hue": "var(--soft)" } },
          svg(
            "svg",
            { viewBox: `0 0 ${scores.length} 1`, preserveAspectRatio: "none" },
            svg("path", { d: `M0 1${scores.map((score) => `V${1 - score}h1`).join("")}V1z` }),
          ),
          events.map((event) =>
            h("i", { class: event.confirmed ? "confirmed" : "", style: this.#place(event) }),
          ),
        ),
      ),
    );
  }

  /**
   * Show which part is on the stage.
   * @param {Stretch} view
   */
  look(view) {
    Object.assign(this.#lens.style, this.#place(view));
  }

  /** @param {{start_s: number, end_s: number}} stretch */
  #place({ start_s, end_s }) {
    return { left: percent(start_s / this.duration_s), width: percent((end_s - start_s) / this.duration_s) };
  }
}
