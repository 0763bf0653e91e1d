// Clip after clip: while one is on the stage, the next is fetched, drawn and decoded.

import { pause, Refusal } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { bind } from "../core/keys.js";
import { on } from "../core/news.js";
import { waitForPaint } from "../core/outbox.js";
import { allowed } from "../core/player.js";
import { project } from "../core/state.js";
import { offset } from "../core/words.js";
import { askForClips, give, history, sameStretch, stretchOf } from "./answers.js";
import { Examples } from "./examples.js";
import { Pad } from "./pad.js";
import { prepare } from "./scene.js";
import { Stage } from "./stage.js";
import { trail } from "./trail.js";
import { button, empty, tags, toast } from "./widgets.js";

/** @import { Clip, Said } from "../core/types.js" */
/** @import { Action } from "./answers.js" */
/** @import { Scene } from "./scene.js" */
/** @typedef {{clip: Clip, ready: Promise<Scene>}} Question */
/**
 * @typedef {{queue: "label" | "audit" | "verify" | "suggestions", focus?: number} & Record<string, unknown>} Source
 *   Where the clips come from. All of it is sent with each request for one.
 */

const SCENES_KEPT = 20; // so that an undo is instant

export class Desk {
  /** @type {Question[]} The first is on the stage. An undo puts a clip back in front of the rest. */
  #hand = [];
  /** @type {Scene[]} Those last answered. */
  #answered = [];
  #fetching = false;
  #refusal = "";
  #origin;
  #spoken = h("p", { class: "unseen", role: "status" });

  /**
   * @param {AbortSignal} signal
   * @param {Source} source
   * @param {HTMLElement} finished What to show when no clip is left.
   */
  constructor(signal, source, finished) {
    this.signal = signal;
    this.source = source;
    this.#origin = source.queue === "label" ? "label" : `${source.queue} ${source.focus}`;
    this.stage = new Stage(signal, { boxes: source.queue !== "audit" });
    const examples = new Examples(signal, source.focus);
    const skippable = source.queue === "label" || source.queue === "suggestions";
    this.pad = new Pad(
      signal,
      (said) => this.#answer(said),
      skippable && button("Skip", () => this.#skip(), { class: "quiet", key: "S" }),
      examples.toggle,
      (this.extras = h("div", "row grow end")),
    );
    this.pad.onMark = (id) => this.stage.boxes.assign(id);
    this.working = h("div", "stack", examples.beside(this.stage.element), this.pad.element);
    this.idle = h("div", { hidden: true });
    this.finished = finished;
    const recent = trail(this.#origin, (action) => this.#sceneOf(action), signal);
    this.element = h("div", "stack", this.working, this.idle, recent, this.#spoken);
    if (skippable) {
      bind("Answer", signal, [{ keys: ["s"], does: "Skip", run: () => this.#skip() }]);
      this.pad.words.push(["skip", () => this.#skip()]);
    }
    on("undone", (action) => this.#bringBack(action), signal);
    this.element.addEventListener("shown", () => this.#welcome(), { once: true });
    if (source.queue !== "label") this.pad.askAbout({ claim: source.focus });
    this.#refill();
  }

  #welcome() {
    if (this.pad.crowded && matchMedia("(pointer: fine)").matches) this.pad.type();
    if (!allowed()) toast("Press Space to hear the first clip. The rest play by themselves.");
  }

  /** Fetch clips until one is on the stage and one is ready behind it. */
  async #refill() {
    if (this.#fetching) return;
    this.#fetching = true;
    while (this.#hand.length < 2) {
      const held = this.#hand.length;
      const clip = await this.#fetch();
      if (clip) await this.#take(clip);
      else if (this.#hand.length) break;
      else if (!held) await this.#rest();
    }
    this.#fetching = false;
  }

  /** @returns {Promise<Clip | undefined>} */
  async #fetch() {
    const wish = () => {
      const keep = this.#hand.map(({ clip }) => stretchOf(clip));
      return { ...this.source, keep };
    };
    try {
      const [clip] = await askForClips("next", wish, this.signal);
      this.#refusal = "";
      return clip;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#refusal = error.message;
    }
  }

  /** @param {Clip} clip */
  async #take(clip) {
    if (this.#hand.some((question) => sameStretch(question.clip, clip))) return; // an undo brought it back
    const ready = prepare(clip, this.signal);
    this.#hand.push({ clip, ready });
    if (this.#hand.length === 1) this.#showFirst();
    await ready;
  }

  async #showFirst() {
    this.stage.wait();
    const [first] = this.#hand;
    const scene = await first?.ready;
    if (!scene || first !== this.#hand[0] || this.signal.aborted) return;
    this.working.hidden = false;
    this.idle.hidden = true;
    this.pad.askAbout(scene.clip);
    this.stage.show(scene);
    const last = history.at(-1)?.answers[0];
    fill(
      this.#spoken,
      last && ["Answered ", tags(last.said), ". "],
      `Next: ${scene.clip.site ?? "a clip"} at ${offset(scene.clip.start_s)}.`,
    );
  }

  /** Say why there is no clip, and wait a moment before asking again. */
  async #rest() {
    this.working.hidden = true;
    this.idle.hidden = false;
    if (this.#refusal) fill(this.idle, empty("No clip to ask about", this.#refusal));
    else if (project.indexing)
      fill(
        this.idle,
        empty("Listening to your recordings", "The next clip appears here as soon as it is indexed."),
      );
    else if (!this.finished.isConnected) fill(this.idle, this.finished);
    this.element.dispatchEvent(new Event("rested", { bubbles: true }));
    await pause(project.windows ? 1000 : 200);
  }

  /** @param {Said} said */
  #answer(said) {
    const { scene, boxes } = this.stage;
    if (!scene) return;
    this.#answered = [...this.#answered.slice(1 - SCENES_KEPT), scene];
    if (!this.#fetching) waitForPaint(); // the next clip is ready to show
    give(this.#origin, this.source.queue, [{ clip: scene.clip, said }, ...boxes.replies(said)]);
    this.#hand.shift();
    this.#showFirst();
    this.#refill();
  }

  #skip() {
    this.#answer({ present: [], unsure: [], asked: [] });
  }

  /** @param {Action} action */
  #sceneOf({ answers: [{ clip }] }) {
    return this.#answered.findLast((scene) => scene.clip === clip);
  }

  /** @param {Action} action One that has been undone. */
  #bringBack(action) {
    if (action.origin !== this.#origin) return;
    const [{ clip }] = action.answers;
    const ready = Promise.resolve(this.#sceneOf(action) ?? prepare(clip, this.signal));
    this.#hand = [{ clip, ready }, ...this.#hand.filter((question) => !sameStretch(question.clip, clip))];
    this.#showFirst();
  }
}
