// Clip after clip: while one is on the stage, the next is fetched, drawn and decoded.

import { patiently, pause, post, Refusal } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { bind, DIGITS } from "../core/keys.js";
import { on } from "../core/news.js";
import { flush } from "../core/outbox.js";
import { allowed } from "../core/player.js";
import { preferences, project } from "../core/state.js";
import { offset } from "../core/words.js";
import { give, stretchOf, takeBack } from "./answers.js";
import { Pad } from "./pad.js";
import { prepare } from "./scene.js";
import { Stage } from "./stage.js";
import { button, empty, tags, toast } from "./widgets.js";

/** @import { Clip, Said } from "../core/types.js" */
/** @import { Scene } from "./scene.js" */
/** @typedef {{scene: Scene, said: Said, key: string, card: HTMLElement}} Given */

const UNDO_DEPTH = 40;
const TRAIL_LENGTH = 10;

/** @param {Clip} a @param {Clip} b */
const same = (a, b) => a.recording === b.recording && a.start_s === b.start_s && a.claim === b.claim;

/**
 * The marked part of a scene's picture, small.
 * @param {Scene} scene
 */
function keepsake({ clip, view, picture }, canvas = h("canvas", { width: 200, height: 92 })) {
  if (!picture) return canvas;
  const source = picture.paint();
  const [left, right] = [Math.max(clip.start_s, view.start_s), Math.min(clip.end_s, view.end_s)].map(
    (at) => ((at - view.start_s) / (view.end_s - view.start_s)) * source.width,
  );
  canvas
    .getContext("2d")
    ?.drawImage(source, left, 0, right - left, source.height, 0, 0, canvas.width, canvas.height);
  return canvas;
}

export class Desk {
  /** @type {Given[]} */
  #given = [];
  /**
   * Scenes that an undo pushed off the stage; they come back first.
   * @type {Scene[]}
   */
  #returned = [];
  /** @type {Promise<Scene | null>} */
  #ahead;
  #turn = 0;
  #refusal = "";
  #spoken = h("p", { class: "unseen", role: "status" });
  #trail = h("ol", { class: "trail", "aria-label": "Your last answers" });

  /**
   * @param {AbortSignal} signal
   * @param {{queue: "label" | "audit" | "verify" | "suggestions", focus?: number}} source
   * @param {HTMLElement} finished What to show when no clip is left.
   */
  constructor(signal, source, finished) {
    this.signal = signal;
    this.source = source;
    this.stage = new Stage(signal);
    const skippable = source.queue === "label" || source.queue === "suggestions";
    this.pad = new Pad(
      signal,
      (said) => this.#answer(said),
      skippable && button("Skip", () => this.#skip(), { class: "quiet", key: "S" }),
      button("Undo", () => this.#undo(), { class: "quiet", key: "Z" }),
      (this.extras = h("div", "row grow end")),
    );
    this.working = h("div", "stack", this.stage.element, this.pad.element);
    this.idle = h("div", { hidden: true });
    this.finished = finished;
    this.element = h("div", "stack", this.working, this.idle, this.#trail, this.#spoken);
    bind("Answer", signal, [{ keys: ["z", "Ctrl+z"], does: "Undo", run: () => this.#undo() }]);
    this.pad.words.push(["undo", () => this.#undo()]);
    if (skippable) {
      bind("Answer", signal, [{ keys: ["s"], does: "Skip", run: () => this.#skip() }]);
      this.pad.words.push(["skip", () => this.#skip()]);
    }
    on(
      "theme",
      () =>
        this.#given.forEach(({ scene, card }) => keepsake(scene, card.querySelector("canvas") ?? undefined)),
      signal,
    );
    this.#ahead = this.#fetch();
    this.#advance().then(() => {
      if (
        project.classes.length > DIGITS.length &&
        !this.stage.scene?.clip.claim &&
        matchMedia("(pointer: fine)").matches
      )
        this.pad.type();
      if (!allowed()) toast("Press Space to hear the first clip. The rest play by themselves.");
    });
  }

  /**
   * The server picks a clip only once it has every answer so far.
   * @param {Clip[]} keep
   */
  async #fetch(...keep) {
    await flush();
    const asked = { ...this.source, person: preferences.person, keep: keep.map(stretchOf) };
    try {
      /** @type {Clip[]} */
      const [clip] = await patiently(() => post("next", asked), this.signal);
      this.#refusal = "";
      return clip ? await prepare(clip, this.signal) : null;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#refusal = error.message;
      return null;
    }
  }

  async #advance() {
    const turn = ++this.#turn;
    const returned = this.#returned.pop();
    if (returned) return this.#show(returned);
    this.stage.wait();
    for (let tries = 0; ; tries++) {
      const scene = await this.#ahead;
      if (turn !== this.#turn) return;
      // One that was fetched ahead may since have come back by an undo, and been answered.
      if (scene && (tries || !this.#given.some((given) => same(given.scene.clip, scene.clip)))) {
        this.#show(scene);
        this.#ahead = this.#fetch(scene.clip);
        return;
      }
      if (tries) this.#rest();
      this.#ahead = pause(tries ? (project.windows ? 1000 : 200) : 0).then(() => this.#fetch());
    }
  }

  /** @param {Scene} scene */
  #show(scene) {
    [this.working.hidden, this.idle.hidden] = [false, true];
    this.pad.askAbout(scene.clip.claim);
    this.stage.show(scene);
    const last = this.#given.at(-1);
    fill(
      this.#spoken,
      last && ["Answered ", tags(last.said), ". "],
      `Next: ${scene.clip.site ?? "a clip"} at ${offset(scene.clip.start_s)}.`,
    );
  }

  #rest() {
    [this.working.hidden, this.idle.hidden] = [true, false];
    if (this.#refusal) fill(this.idle, empty("No clip to ask about", this.#refusal));
    else if (project.indexing)
      fill(
        this.idle,
        empty("Listening to your recordings", "The next clip appears here as soon as it is indexed."),
      );
    else if (!this.finished.isConnected) fill(this.idle, this.finished);
  }

  /** @param {Said} said */
  #answer(said) {
    const { scene } = this.stage;
    if (!scene) return;
    const key = give(scene.clip, said, this.source.queue);
    this.#given = [
      ...this.#given.slice(-UNDO_DEPTH),
      { scene, said, key, card: h("li", {}, keepsake(scene), tags(said)) },
    ];
    this.#advance();
    this.#drawTrail();
  }

  #skip() {
    this.#answer({ present: [], unsure: [], asked: [] });
  }

  #undo() {
    const last = this.#given.pop();
    if (!last) return toast("Nothing to undo here. Earlier answers can be changed under Review.");
    this.#turn++;
    takeBack(last.key);
    if (this.stage.scene) this.#returned.push(this.stage.scene);
    this.#show(last.scene);
    this.#drawTrail();
  }

  #drawTrail() {
    fill(
      this.#trail,
      this.#given
        .slice(-TRAIL_LENGTH)
        .reverse()
        .map(({ card }) => card),
    );
  }
}
