// A class's confirmed examples, to see and hear beside the clip in hand.

import { get, newest } from "../core/api.js";
import { fill, h, typed } from "../core/dom.js";
import { bind } from "../core/keys.js";
import { on } from "../core/news.js";
import { flush } from "../core/outbox.js";
import { fetchSound, play } from "../core/player.js";
import { prefer, preferences, project } from "../core/state.js";
import { offset } from "../core/words.js";
import { recentClasses } from "./answers.js";
import { Picture } from "./picture.js";
import { around, audible } from "./scene.js";
import { findClass } from "./subject.js";
import { button, className, classOptions, menu } from "./widgets.js";

/** @import { Clip } from "../core/types.js" */

export class Examples {
  toggle = button("Examples", () => this.#open(!preferences.examples), { class: "quiet", key: "E" });
  #menu = h("div");
  #list = h("div", "thumbnails");
  #panel = h("aside", { class: "card examples", "aria-label": "Confirmed examples" }, this.#menu, this.#list);
  #fetch = newest(get);
  /** @type {number | undefined} The class that the view or the user chose. Otherwise it is the latest heard. */
  #chosen;
  /** @type {{picture: Picture, play: () => unknown}[]} */
  #shown = [];
  #listed = "";
  #played = -1;

  /** @param {AbortSignal} signal @param {number} [label] */
  constructor(signal, label) {
    this.signal = signal;
    this.#chosen = label;
    bind("Listen and look", signal, [
      { keys: ["e"], does: "Show or hide confirmed examples", run: () => this.#open(!preferences.examples) },
      { keys: ["x"], does: "Play the next example", run: () => this.#playNext() },
    ]);
    on("history", () => this.#load(), signal);
    on("classes", () => this.#load(), signal);
    on("theme", () => this.#shown.forEach(({ picture }) => picture.paint()), signal);
    this.#open(preferences.examples);
  }

  /**
   * The stage, with the examples at its side while they are open.
   * @param {HTMLElement} stage
   */
  beside(stage) {
    return h("div", "beside", stage, this.#panel);
  }

  /** @param {boolean} open */
  #open(open) {
    prefer({ examples: open });
    this.#panel.hidden = !open;
    this.toggle.ariaPressed = String(open);
    return this.#load();
  }

  /** @param {number} label */
  #choose(label) {
    this.#chosen = label;
    this.#load();
  }

  async #load() {
    const sound = [this.#chosen, ...recentClasses()].map(findClass).find(Boolean) ?? project.classes[0];
    if (this.#panel.hidden || !sound) return;
    await flush();
    /** @type {Clip[]} */
    const clips = await this.#fetch("confirmed", { label: sound.id });
    const listed = JSON.stringify([sound, project.classes.length, clips]);
    if (listed === this.#listed) return;
    this.#listed = listed;
    // An example whose recording is away is left out.
    const loaded = await Promise.allSettled(clips.map((clip) => this.#thumbnail(clip, sound.id)));
    if (listed !== this.#listed) return;
    const thumbnails = loaded.flatMap((each) => (each.status === "fulfilled" ? [each.value] : []));
    this.#shown = thumbnails;
    this.#played = -1;
    const nothing = h("p", "soft small", "Nobody has confirmed ", typed(sound.name), " yet.");
    fill(this.#list, thumbnails.length ? thumbnails.map(({ element }) => element) : nothing);
    if (!this.#menu.contains(document.activeElement))
      fill(
        this.#menu,
        menu("Examples of", classOptions(), sound.id, (label) => this.#choose(label)),
      );
  }

  /** @param {Clip} clip @param {number} label */
  async #thumbnail(clip, label) {
    const view = around(clip, 0);
    const picture = await Picture.fetch(view, { rows: 96, columns: 200 });
    const playhead = h("span", "playhead");
    const playIt = async () => {
      const sound = await fetchSound(audible(clip, view), preferences.speed);
      if (!this.signal.aborted) play(sound, playhead);
    };
    const place = `${clip.file} at ${offset(clip.start_s)}`;
    const element = button([picture.canvas, playhead], playIt, {
      class: "picture",
      title: `${place} (X plays the next)`,
      "aria-label": `Play ${className(label)} from ${place}`,
    });
    return { element, picture, play: playIt };
  }

  async #playNext() {
    if (this.#panel.hidden) await this.#open(true);
    if (!this.#shown.length) return;
    this.#played = (this.#played + 1) % this.#shown.length;
    this.#shown[this.#played].play();
  }
}
