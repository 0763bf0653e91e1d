// Blind answers to a fair sample, and what they say of the model.

import { get, newest, post } from "../core/api.js";
import { fill, h, typed } from "../core/dom.js";
import { follow, on } from "../core/news.js";
import { flush } from "../core/outbox.js";
import { go, link, project, reopen } from "../core/state.js";
import { count, number } from "../core/words.js";
import { Desk } from "../parts/desk.js";
import { estimates, forecast, rateCard } from "../parts/estimates.js";
import { subject } from "../parts/subject.js";
import { ask, button, card, classOptions, empty, form, heading, menu, toast } from "../parts/widgets.js";

/** @import { AuditSummary, Findings } from "../parts/estimates.js" */

const fetchSummary = newest(get);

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

/** @param {number} label @param {Findings} audit */
function threshold(label, audit) {
  let [measure, share] = audit.goal ?? ["precision", 0.9];
  const wanted = h("input", {
    type: "number",
    min: 1,
    max: 100,
    value: Math.round(share * 1000) / 10,
    step: "any",
    required: true,
    "aria-label": "Percent",
  });

  /** @param {object} goal */
  async function choose(goal) {
    toast((await post("audit/threshold", { label, ...goal })).text);
    go("audit", { label });
  }

  const purpose = audit.goal ? ` for a ${measure} of ${wanted.value}%` : "";
  return card(
    "Threshold",
    h(
      "p",
      "soft",
      `At ${number(audit.threshold, 3)}, ${audit.chosen ? `which you chose${purpose}` : "its own choice"}, `,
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

/** @param {string} title @param {string} consequence @param {string} confirm */
const confirmed = (title, consequence, confirm) => ask(title, h("p", "soft", consequence), { confirm });

/** The advice, and the ways on. @param {number} label @param {AuditSummary} summary */
function nextSteps(label, summary) {
  const { advice, audit, partial } = summary;

  async function answer() {
    const early =
      "An audit covers only the recordings that are indexed when it gets its first answer. " +
      "The rest would have no figures and no corrected counts.";
    if (partial && !audit?.current && !(await confirmed("Indexing has not finished", early, "Audit anyway")))
      return;
    if (audit && !audit.current) {
      const fresh =
        "The new audit judges today’s model, and starts with no answers. " +
        "The old answers still count in the events table.";
      if (!(await confirmed("Start a new audit?", fresh, "Start"))) return;
      await post("audit/start", { label });
    }
    go("audit", { label, listen: 1 });
  }

  async function labelMore() {
    if (audit?.current) {
      const lapse =
        "A new yes for this class, or a no on a clip that it flags, changes the model. " +
        `This audit’s ${count(audit.answers, "answer")} then no longer measure it or correct its counts` +
        `${audit.chosen ? ", and the threshold that you chose lapses" : ""}. You would audit again afterwards.`;
      if (!(await confirmed("More labelling ends this audit", lapse, "Label anyway"))) return;
    }
    go("label", { focus: label });
  }

  /** @param {string[]} actions */
  const style = (...actions) => (actions.includes(advice.action) ? "button primary" : "button");
  const auditTitle = audit ? (audit.current ? "Answer more" : "Start a new audit") : "Start the audit";
  const asksFirst = audit ? !audit.current : partial;
  return h(
    "section",
    "card marked stack",
    h("h2", {}, "What to do next"),
    h("p", {}, typed(advice.text)),
    forecast(summary),
    h(
      "div",
      "row",
      asksFirst
        ? button(auditTitle, answer, { class: style("audit") })
        : h("a", { class: style("audit"), href: link("audit", { label, listen: 1 }) }, auditTitle),
      button("Label more", labelMore, { class: style("label", "index") }),
      audit?.current && h("a", { class: style("stop", "verify"), href: link("results") }, "See the results"),
    ),
  );
}

/** @type {import("../core/types.js").View} */
export default async function audit(root, params, signal) {
  const sound = subject(root, params, signal);
  if (!sound) return;
  const { id: label, name } = sound;
  if (params.has("listen")) return listen(root, label, name, signal);
  fill(
    root,
    heading(
      ["How well is ", h("em", {}, typed(name)), " found?"],
      "Blind answers to a fair sample show what the model gets right and misses, and correct its counts.",
      project.classes.length > 1 && menu("Class", classOptions(), label, (label) => go("audit", { label })),
    ),
  );
  on("undone", reopen, signal);
  await flush();
  /** @type {AuditSummary} */
  const summary = await fetchSummary("audit", { label });
  const { audit, rate, notes } = summary;
  const lead = audit
    ? `From ${count(audit.answers, "blind answer")}, with 95% intervals. These figures count windows.`
    : "Nothing is measured yet, so the counts are raw. Your labels cannot say: they are no fair sample.";
  root.append(
    ...notes.map((note) => h("p", "note", typed(note))),
    h(
      "div",
      "columns wide-first",
      h(
        "div",
        "stack",
        rate && rateCard(label, rate),
        card(
          audit && !audit.current ? "Estimates for an earlier model" : "Estimates",
          h("p", "soft", lead),
          estimates(audit),
        ),
      ),
      h(
        "div",
        "stack",
        nextSteps(label, summary),
        audit?.current && !project.exclusive && threshold(label, audit),
      ),
    ),
  );
}
