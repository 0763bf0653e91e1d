// One clip of the grid, with the verdict that it will get.

import { Refusal } from "../core/api.js";
import { fill, h, typed } from "../core/dom.js";
import { fetchSound, play } from "../core/player.js";
import { preferences } from "../core/state.js";
import { clock, offset } from "../core/words.js";
import { icon } from "./icons.js";
import { Picture } from "./picture.js";
import { around } from "./scene.js";
import { button, className } from "./widgets.js";

/** @import { Clip } from "../core/types.js" */
/** @typedef {"yes" | "no" | "unsure"} Verdict */

/** @param {import("../core/types.js").Said} said About one class. @returns {Verdict} */
export const verdictOf = ({ present, unsure }) => (present.length ? "yes" : unsure.length ? "unsure" : "no");

export class Tile {
  /** @type {Promise<AudioBuffer> | undefined} */
  #sound;
  #playhead = h("span", "playhead");
  #mark = button("", () => this.flip(), { class: "mark" });

  /**
   * @param {Clip} clip
   * @param {number} label
   * @param {Verdict} verdict
   */
  static async fetch(clip, label, verdict) {
    try {
      return new Tile(
        clip,
        label,
        verdict,
        await Picture.fetch(around(clip, 0), { rows: 128, columns: 280 }),
      );
    } catch (error) {
      if (error instanceof Refusal) return new Tile(clip, label, "unsure");
      throw error;
    }
  }

  /**
   * @param {Clip} clip
   * @param {number} label
   * @param {Verdict} verdict
   * @param {Picture} [picture]
   */
  constructor(clip, label, verdict, picture) {
    this.clip = clip;
    this.label = label;
    this.verdict = verdict;
    this.picture = picture;
    const place = `${clip.file} at ${offset(clip.start_s)}`;
    this.element = h(
      "div",
      "tile",
      button(picture ? [picture.canvas, this.#playhead] : "Cannot be read", () => this.#tell("picked"), {
        class: "picture",
        "aria-label": `Play ${place}`,
        title: place,
        tabindex: -1,
      }),
      h(
        "div",
        "row",
        this.#mark,
        h(
          "span",
          "cut soft grow",
          clip.site ? typed(clip.site) : typed(clip.file),
          clip.clock && ` · ${clock(clip.clock).slice(-8, -3)}`,
        ),
      ),
    );
    this.mark(verdict);
  }

  /** @returns {import("../core/types.js").Said} */
  get said() {
    const asked = [this.label];
    return {
      asked,
      present: this.verdict === "yes" ? asked : [],
      unsure: this.verdict === "unsure" ? asked : [],
    };
  }

  /** @param {Verdict} verdict */
  mark(verdict) {
    this.verdict = this.element.dataset.verdict = verdict;
    const name = typed(className(this.label));
    fill(
      this.#mark,
      verdict === "yes" && icon("tick"),
      h("span", "cut", { yes: name, no: ["not ", name], unsure: "unsure" }[verdict]),
    );
    this.#tell("marked");
  }

  flip() {
    if (this.picture) this.mark(this.verdict === "yes" ? "no" : "yes");
  }

  async play() {
    this.#sound ??= fetchSound(around(this.clip, 0), preferences.speed);
    this.#sound.catch(() => (this.#sound = undefined));
    const sound = await this.#sound;
    if (this.element.isConnected && this.element.classList.contains("current")) play(sound, this.#playhead);
  }

  /** @param {string} news */
  #tell(news) {
    this.element.dispatchEvent(new Event(news, { bubbles: true }));
  }
}
