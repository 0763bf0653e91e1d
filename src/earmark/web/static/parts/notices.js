// What a person should know before, or while, they teach the model.

import { get, post } from "../core/api.js";
import { h, typed } from "../core/dom.js";
import { follow } from "../core/news.js";
import { flush } from "../core/outbox.js";
import { adopt, project } from "../core/state.js";
import { recall, remember } from "../core/storage.js";
import { button, className } from "./widgets.js";

const ANSWERS_BETWEEN_CHECKS = 5;

/** A warning that answers can end an audit, if any stands. */
export async function auditWarning() {
  /** @type {number[]} */
  const audited = await get("audited");
  if (!audited.length) return;
  const names = new Intl.ListFormat("en", { type: "disjunction" }).format(audited.map(className));
  const cause = project.exclusive ? "Any new yes" : "A new yes, or a no where it flags,";
  return h(
    "p",
    { class: "notice", role: "note" },
    h("strong", {}, "Answering here can end the audit of ", typed(names), ". "),
    `${cause} ends its estimates and any threshold that you chose.`,
  );
}

/**
 * Shown once the answers look as if every clip is exactly one class, with a button that says so.
 * @param {AbortSignal} signal
 */
export function exclusiveHint(signal) {
  async function accept() {
    await flush();
    adopt(await post("classes/rule", { exclusive: true }));
  }

  function dismiss() {
    remember(localStorage, "overlapping", true);
    element.hidden = true;
  }

  const element = h(
    "div",
    { class: "notice row", role: "note", hidden: true },
    h(
      "p",
      "grow",
      h("strong", {}, "Every clip so far has been exactly one class. "),
      "If that always holds, say so, and Earmark needs fewer answers.",
    ),
    button("Always one class", accept),
    button("Not always", dismiss, { class: "quiet" }),
  );
  let checkedAt = -Infinity;

  async function check() {
    const possible = !project.exclusive && project.classes.length > 1;
    if (!possible || recall(localStorage, "overlapping", false)) return (element.hidden = true);
    if (Math.abs(project.answers - checkedAt) < ANSWERS_BETWEEN_CHECKS) return;
    checkedAt = project.answers;
    element.hidden = !(await get("classes/look-exclusive"));
  }

  follow("status", check, signal);
  return element;
}
