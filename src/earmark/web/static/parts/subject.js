// The class that a view is about. It is never guessed where a wrong guess would save wrong answers.

import { fill, h, typed } from "../core/dom.js";
import { bind, DIGITS } from "../core/keys.js";
import { on } from "../core/news.js";
import { go, project, reopen } from "../core/state.js";
import { recall, remember } from "../core/storage.js";
import { button, classHue, heading, keycap } from "./widgets.js";

/** @import { Child } from "../core/dom.js" */

/** @param {unknown} id */
export const findClass = (id) => project.classes.find((each) => each.id === Number(id));

/**
 * The class that the address names, or else the one that this tab last worked on.
 * Gives null after drawing a choice of classes: if that class is gone, or none is named and there is a `question`.
 * @param {HTMLElement} root
 * @param {URLSearchParams} params
 * @param {AbortSignal} signal
 * @param {{question?: string, lead?: Child}} options
 */
export function subject(root, params, signal, { question, lead } = {}) {
  const named = Number(params.get("label"));
  const mustAsk = question && project.classes.length > 1;
  const usual = mustAsk ? undefined : (findClass(recall(sessionStorage, "subject", 0)) ?? project.classes[0]);
  const sound = named ? findClass(named) : usual;
  const view = root.dataset.view ?? "";
  /** @param {number} label */
  const choose = (label) => go(view, { ...Object.fromEntries(params), label }, { replace: true });

  if (sound) {
    remember(sessionStorage, "subject", sound.id);
    on("classes", () => findClass(sound.id) || choose(sound.id), signal);
    return sound;
  }
  const title = named
    ? heading("That class has been removed", "It was removed or merged. Choose another to go on with.")
    : heading(question, lead);
  fill(root, title, classChoice(choose, signal));
  on("classes", reopen, signal);
  return null;
}

/** @param {(id: number) => unknown} choose @param {AbortSignal} signal */
function classChoice(choose, signal) {
  const { classes } = project;
  const keyed = classes.length <= DIGITS.length;
  if (keyed) {
    const run = (/** @type {string} */ key) => choose(classes[Number(key) - 1].id);
    bind("Choose", signal, [{ keys: DIGITS.slice(0, classes.length), does: "This class", run }]);
  }
  const choices = classes.map(({ id, name }, i) =>
    h(
      "div",
      { class: "choice", style: classHue(id) },
      button([keyed ? keycap(DIGITS[i]) : h("span", "dot"), h("span", "cut", typed(name))], () => choose(id)),
    ),
  );
  return h("div", { class: keyed ? "choices" : "chips", role: "group", "aria-label": "Classes" }, choices);
}
