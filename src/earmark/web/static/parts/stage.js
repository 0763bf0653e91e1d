// Where a clip is seen and heard: its spectrogram with axes, the window marked, and a playhead.

import { get, newest } from "../core/api.js";
import { fill, h, percent, typed } from "../core/dom.js";
import { bind } from "../core/keys.js";
import { on } from "../core/news.js";
import * as player from "../core/player.js";
import { link, preferences, project } from "../core/state.js";
import { clock, offset } from "../core/words.js";
import { stretchOf } from "./answers.js";
import { frequencyTicks, timeTicks } from "./axes.js";
import { Boxes } from "./boxes.js";
import { audible, longest, prepare, settings, within } from "./scene.js";
import { transport } from "./transport.js";
import { toast } from "./widgets.js";

/** @import { Clip, Stretch } from "../core/types.js" */
/** @import { Scene } from "./scene.js" */

const fetchSound = newest(player.fetchSound);

export class Stage {
  /** @type {Scene | undefined} */
  scene;
  /** Room at the top right, for the view's own words. */
  aside = h("div", "row soft");
  picture = h("div", { class: "picture", role: "img", "aria-label": "Spectrogram" });
  #place = h("div", "row");
  #hertz = h("div", { class: "axis hertz", "aria-hidden": true });
  #seconds = h("div", { class: "axis seconds", "aria-hidden": true });
  #window = h("div", "window");
  #playhead = h("div", "playhead");
  #turn = 0;

  /**
   * @param {AbortSignal} signal
   * @param {{compact?: boolean, boxes?: boolean}} options With `boxes`, a drag on the picture draws one.
   */
  constructor(signal, { compact = false, boxes = false } = {}) {
    this.signal = signal;
    this.boxes = new Boxes(this, boxes);
    this.element = h(
      "section",
      { class: "stage", "aria-label": "Clip", "aria-busy": true },
      h("div", "row apart place", this.#place, this.aside),
      h("div", "plot", this.#hertz, this.picture, this.#seconds),
      transport(this, signal, compact),
    );
    this.ticks = compact || innerWidth < 600 ? 3 : 8;
    this.boxes.onClick = (share) => this.playFrom(share);
    if (boxes)
      bind("Boxes: drag on the picture to draw one", signal, [
        { keys: ["d"], does: "Propose boxes, to adjust", run: () => this.proposeBoxes() },
        { keys: ["Backspace", "Delete"], does: "Remove the boxes", run: () => this.boxes.set([]) },
      ]);
    on("theme", () => this.scene?.picture?.paint(), signal);
    signal.addEventListener("abort", player.stop);
  }

  /** Dim the stage until the next `show`. */
  wait() {
    this.stop();
    this.#turn++;
    this.scene = undefined;
    this.element.ariaBusy = "true";
  }

  /** @param {Scene} scene */
  show(scene, { play = true } = {}) {
    const { clip, view, picture, fault } = scene;
    const isNew = clip !== this.scene?.clip;
    this.scene = scene;
    this.#turn++;
    this.element.ariaBusy = "false";
    this.element.dataset.clip = `${clip.recording} ${clip.start_s} ${clip.end_s}`;
    this.picture.ariaLabel =
      fault ?? `Spectrogram of ${clip.file} from ${offset(view.start_s)} to ${offset(view.end_s)}`;
    fill(
      this.#place,
      clip.site && h("strong", "cut", typed(clip.site)),
      clip.clock && h("span", "figures", clock(clip.clock)),
      h(
        "a",
        {
          class: "soft cut",
          href: link("recording", { id: clip.recording, at: clip.start_s }),
          title: "Open this recording",
        },
        typed(clip.file),
      ),
      clip.end_s - clip.start_s > longest() &&
        h("span", "note", `Part of a ${offset(clip.end_s - clip.start_s, 0)} clip: ← → for the rest`),
    );
    const layers = picture && [picture.paint(), this.#window, this.boxes.element, this.#playhead];
    fill(this.picture, layers ?? h("p", "fault", fault));
    const ownBox = clip.high_hz ? [{ ...clip, marked: false }] : [];
    this.boxes.set(isNew ? ownBox : this.boxes.list);
    fill(this.#hertz, picture && frequencyTicks(picture.spectrogram));
    fill(this.#seconds, timeTicks(view.start_s, view.end_s, this.ticks));
    this.mark(clip);
    if (scene.made !== settings()) this.reload({ play });
    else if (play) this.play();
    this.element.dispatchEvent(new CustomEvent("shown", { bubbles: true, detail: scene }));
  }

  /**
   * Fetch a clip and show it, unless another has been shown by then.
   * @param {Clip} clip
   * @param {{view?: Stretch, play?: boolean}} options
   */
  async open(clip, { view, play = true } = {}) {
    const turn = ++this.#turn;
    const scene = await prepare(clip, this.signal, view);
    if (turn === this.#turn) this.show(scene, { play });
  }

  /** @param {{view?: Stretch, play?: boolean}} options */
  reload({ view = this.scene?.view, play = false } = {}) {
    if (this.scene) this.open(this.scene.clip, { view, play });
  }

  /**
   * Look earlier or later: by half a view, or by a whole one inside a long clip.
   * @param {number} direction
   */
  shift(direction) {
    if (!this.scene) return;
    const { clip, view } = this.scene;
    const span = view.end_s - view.start_s;
    const long = clip.end_s - clip.start_s > span;
    this.stop();
    this.reload({ view: within(clip, view.start_s + direction * span * (long ? 1 : 0.5), span), play: long });
  }

  /** @param {Stretch} stretch */
  mark({ start_s, end_s }) {
    Object.assign(this.#window.style, {
      left: percent(this.shareAt(start_s)),
      right: percent(1 - this.shareAt(end_s)),
    });
  }

  /** Outline the calls that Earmark finds in the clip. They count only once a person adjusts them. */
  async proposeBoxes() {
    const clip = this.scene?.clip;
    if (!clip) return;
    /** @type {import("../core/types.js").Box[]} */
    const found = await get("calls", { ...stretchOf(clip), label: clip.claim });
    if (clip !== this.scene?.clip) return;
    this.boxes.set([...this.boxes.list.filter(({ marked }) => marked), ...found]);
    if (!found.length) toast("No call stands out here. Drag on the picture to draw a box.");
  }

  play() {
    if (this.scene?.sound) this.#sound(this.scene.sound, audible(this.scene.clip, this.scene.view));
  }

  /**
   * Play all that is in view, from a share of its width.
   * @param {number} share
   */
  async playFrom(share) {
    const { scene } = this;
    if (!scene?.picture) return;
    const rest = { ...scene.view, start_s: this.timeAt(Math.min(share, 0.98)) };
    const sound = await fetchSound(rest, preferences.speed);
    if (scene === this.scene && !this.signal.aborted) this.#sound(sound, rest);
  }

  stop() {
    player.stop();
  }

  /** @param {number} share Of the picture's width. */
  timeAt(share) {
    const { start_s = 0, end_s = 0 } = this.scene?.view ?? {};
    return start_s + Math.max(0, Math.min(share, 1)) * (end_s - start_s);
  }

  /** @param {number} seconds */
  shareAt(seconds) {
    return (seconds - this.timeAt(0)) / (this.timeAt(1) - this.timeAt(0));
  }

  /** @param {AudioBuffer} sound @param {Stretch} stretch */
  #sound(sound, { start_s }) {
    const end_s = start_s + sound.duration * preferences.speed * project.speed;
    player.play(sound, this.#playhead, {
      from: this.shareAt(start_s),
      to: this.shareAt(end_s),
      loop: preferences.loop,
    });
  }
}
