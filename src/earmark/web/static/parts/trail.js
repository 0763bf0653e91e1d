// The last few answers, each with a small picture of its clip.

import { fill, h } from "../core/dom.js";
import { follow, on } from "../core/news.js";
import { history } from "./answers.js";
import { Picture } from "./picture.js";
import { around } from "./scene.js";
import { tags } from "./widgets.js";

/** @import { Action } from "./answers.js" */
/** @import { Scene } from "./scene.js" */

const LENGTH = 10;
const SIZE = { rows: 92, columns: 200 };

/**
 * The clip's part of a scene's picture, small.
 * @param {Pick<Scene, "clip" | "view" | "picture">} scene
 * @param {HTMLCanvasElement} canvas
 */
function drawThumbnail({ clip, view, picture }, canvas) {
  if (!picture) return;
  const source = picture.paint();
  const [left, right] = [Math.max(clip.start_s, view.start_s), Math.min(clip.end_s, view.end_s)].map(
    (at) => ((at - view.start_s) / (view.end_s - view.start_s)) * source.width,
  );
  const pen = canvas.getContext("2d");
  pen?.drawImage(source, left, 0, right - left, source.height, 0, 0, canvas.width, canvas.height);
}

/**
 * @param {string} origin Whose answers to show.
 * @param {(action: Action) => Scene | undefined} sceneOf The scene that was answered, if it is at hand.
 * @param {AbortSignal} signal
 */
export function trail(origin, sceneOf, signal) {
  const element = h("ol", { class: "trail", "aria-label": "Your last answers" });
  /** @type {Map<Action, HTMLElement>} */
  let cards = new Map();

  /** @param {Action} action */
  function card(action) {
    const [{ clip, said }] = action.answers;
    const canvas = h("canvas", { width: SIZE.columns, height: SIZE.rows });
    const [scene, view] = [sceneOf(action), around(clip, 0)];
    if (scene) drawThumbnail(scene, canvas);
    else
      Picture.fetch(view, SIZE).then(
        (picture) => drawThumbnail({ clip, view, picture }, canvas),
        () => {}, // the card does without its picture
      );
    return h("li", {}, canvas, tags(said));
  }

  function draw() {
    const actions = history.filter((action) => action.origin === origin).slice(-LENGTH);
    cards = new Map(actions.reverse().map((action) => [action, cards.get(action) ?? card(action)]));
    fill(element, [...cards.values()]);
  }

  function redraw() {
    cards.clear();
    draw();
  }

  follow("history", draw, signal);
  on("theme", redraw, signal);
  on("classes", redraw, signal);
  return element;
}
