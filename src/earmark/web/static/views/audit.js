// Blind answers to a fair sample, and what they say of the model.

import { get, newest, post } from "../core/api.js";
import { fill, h, typed } from "../core/dom.js";
import { follow } from "../core/news.js";
import { flush } from "../core/outbox.js";
import { go, link, project } from "../core/state.js";
import { count, number } from "../core/words.js";
import { Desk } from "../parts/desk.js";
import { estimates, forecast } from "../parts/estimates.js";
import { ask, button, card, classOptions, empty, form, heading, menu, toast } from "../parts/widgets.js";

/** @import { Standing } from "../parts/estimates.js" */

const fetchStanding = newest(get);

/**
 * The score stays hidden, and so do the estimates: their movement would give it away.
 * @param {HTMLElement} root
 * @param {number} label
 * @param {string} name
 * @param {AbortSignal} signal
 */
function listen(root, label, name, signal) {
  const back = () => h("a", { class: "button primary", href: link("audit", { label }) }, "See the estimates");
  const desk = new Desk(
    signal,
    { queue: "audit", focus: label },
    empty("Nothing is left to audit", "Every window that could be drawn has been answered.", back()),
  );
  const before = project.answers;
  follow(
    "status",
    () =>
      fill(
        desk.stage.aside,
        `Drawn at random · ${count(Math.max(0, project.answers - before), "answer")} this time`,
      ),
    signal,
  );
  fill(
    root,
    heading(
      ["Do you hear ", h("em", {}, typed(name)), "?"],
      "These answers judge the model and never teach it. Stop whenever you like.",
      back(),
    ),
    desk.element,
  );
}

/** @param {number} label @param {NonNullable<Standing["audit"]>} audit */
function threshold(label, audit) {
  let measure = "precision";
  const wanted = h("input", {
    type: "number",
    min: 1,
    max: 99,
    value: 90,
    required: true,
    "aria-label": "Percent",
  });

  /** @param {object} goal */
  async function choose(goal) {
    toast((await post("audit/threshold", { label, ...goal })).text);
    go("audit", { label });
  }

  return card(
    "Threshold",
    h(
      "p",
      "soft",
      `At ${number(audit.threshold, 3)}${audit.chosen ? ", which you chose," : ", its own choice,"} `,
      `the model flags ${number(audit.flagged)} of ${count(audit.windows, "window")}.`,
    ),
    form(
      () => choose({ [measure]: wanted.valueAsNumber / 100 }),
      menu(
        "Aim for",
        [
          ["precision", "precision"],
          ["recall", "recall"],
        ],
        measure,
        (chosen) => (measure = chosen),
      ),
      h("label", {}, wanted, "%"),
      h("button", {}, "Set"),
      audit.chosen && button("Reset", () => choose({}), { class: "quiet" }),
    ),
  );
}

/** @type {import("../core/types.js").View} */
export default async function audit(root, params, signal) {
  const { id: label, name } =
    project.classes.find(({ id }) => id === Number(params.get("label"))) ?? project.classes[0];
  if (params.has("listen")) return listen(root, label, name, signal);
  fill(
    root,
    heading(
      ["How well is ", h("em", {}, typed(name)), " found?"],
      "Blind answers to a fair sample show what the model gets right and misses.",
      project.classes.length > 1 && menu("Class", classOptions(), label, (label) => go("audit", { label })),
    ),
  );
  await flush();
  /** @type {Standing} */
  const { advice, audit } = await fetchStanding("audit", { label });

  async function restart() {
    const why = h(
      "p",
      "soft",
      "The new audit judges today’s model, and starts with no answers. ",
      "The old answers still count in the events table.",
    );
    if (!(await ask("Start a new audit?", why, { confirm: "Start" }))) return;
    await post("audit/start", { label });
    go("audit", { label, listen: 1 });
  }

  const stale = audit && !audit.current;
  const style = (/** @type {string} */ action) => (advice.action === action ? "button primary" : "button");
  const actions = h(
    "div",
    "row",
    stale
      ? button("Start a new audit", restart, { class: style("audit") })
      : h(
          "a",
          { class: style("audit"), href: link("audit", { label, listen: 1 }) },
          audit ? "Answer more" : "Start the audit",
        ),
    h("a", { class: style("label"), href: link("label", { focus: label }) }, "Label more"),
    advice.action === "stop" && h("a", { class: "button primary", href: link("results") }, "See the results"),
  );
  const next = h(
    "section",
    "card marked stack",
    h("h2", {}, "What to do next"),
    h("p", {}, typed(advice.text)),
    audit?.forecast && !stale && forecast(audit.forecast),
    actions,
  );
  const lead = audit
    ? `From ${count(audit.answers, "blind answer")}, with 95% intervals.`
    : "Nothing is measured yet. Your labels cannot say: they are no fair sample.";
  root.append(
    h(
      "div",
      "columns wide-first",
      card(
        stale ? "Estimates for an earlier model" : "Estimates",
        h("p", "soft", lead),
        estimates(audit?.answers ? audit.estimate : null),
      ),
      h(
        "div",
        "stack",
        next,
        audit?.current && audit.answers > 0 && !project.exclusive && threshold(label, audit),
      ),
    ),
  );
}
