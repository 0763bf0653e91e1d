// Answers by class, how fast predictions still change, the team, and what to do next.

import { get, post } from "../core/api.js";
import { fill, h, percent, typed } from "../core/dom.js";
import { on } from "../core/news.js";
import { flush } from "../core/outbox.js";
import { link, reopen } from "../core/state.js";
import { number, share } from "../core/words.js";
import { card, classHue, className, heading, menu, meter, table, tag } from "../parts/widgets.js";

/** @typedef {{label: number, yes: number, no: number, unsure: number}} Tally */
/** @typedef {{after: number, answers: number, changed: number | null}} Step */
/** @typedef {{label: number, pairs: number, agreed: number, kappa: number | null}} Agreement */
/** @typedef {{action: "search" | "label" | "audit" | "results", label: number | null, text: string}} Advice */

const FIT_IN_VIEW = 15; // rows of a table, beyond which it scrolls

/** @type {Advice} */
const WHILE_REPLAYING = {
  action: "label",
  label: null,
  text: "Every class has enough examples for a start. Checking whether the model has settled…",
};

/** @param {Advice} advice */
function next({ action, label, text }) {
  const [title, href, verb] = {
    search: ["Find an example", link("start"), "Search"],
    label: ["Keep labelling", link("label", label ? { focus: label } : {}), "Label"],
    audit: ["Time for an audit", link("audit"), "Audit"],
    results: ["All done", link("results"), "See the results"],
  }[action];
  return h(
    "section",
    "card marked row apart",
    h(
      "div",
      "stack tight grow",
      h("h2", {}, title, label && [action === "search" ? " of " : " ", typed(className(label))]),
      h("p", {}, text),
    ),
    h("a", { class: "button primary", href }, verb),
  );
}

/** @param {Tally[]} tallies */
function byClass(tallies) {
  const most = Math.max(1, ...tallies.map(({ yes }) => yes));
  const rows = tallies.map(({ label, yes, no, unsure }) => [
    tag(label),
    h("div", "bar", h("span", {}, number(yes)), meter(yes / most, classHue(label))),
    number(no),
    number(unsure),
  ]);
  const title = rows.length > FIT_IN_VIEW ? `Answers for ${number(rows.length)} classes` : "Answers by class";
  return card(title, table(["Class", "Heard", "Absent", "Unsure"], rows));
}

/** @param {Step[]} steps @param {number} settled */
function curve(steps, settled) {
  if (!steps.length)
    return h(
      "p",
      "soft",
      "After ten answers, this shows how much each few of them still change what the model finds.",
    );
  const summary = steps
    .map(
      ({ answers, changed }) =>
        `${changed === null ? "nothing found" : share(changed)} at ${answers} answers`,
    )
    .join(", ");
  const top = Math.max(3 * settled, ...steps.map(({ changed }) => changed ?? 0));
  return [
    h(
      "p",
      "soft",
      `The share of its detections that changed with each ${steps[0].answers - steps[0].after} answers.`,
    ),
    h(
      "div",
      { class: "steps", role: "img", "aria-label": summary },
      h("span", { class: "settled", style: { bottom: percent(settled / top) } }, "settled"),
      steps.map(({ answers, changed }) =>
        h(
          "div",
          {
            class: changed !== null && changed <= settled ? "calm" : "",
            style: { height: percent((changed ?? 0) / top) },
          },
          h("b", {}, changed === null ? "–" : share(Math.round(changed * 100) / 100)),
          h("span", {}, number(answers)),
        ),
      ),
    ),
  ];
}

/** @param {{people: [string, number][], agreement: Agreement[], overlap: number}} team */
function teamwork({ people, agreement, overlap }) {
  /** @type {[number, string][]} */
  const shares = [...new Set([0, 0.1, 0.25, 0.5, 1, overlap])]
    .sort()
    .map((each) => [each, each ? `${share(each)} of clips` : "no clips"]);
  const rows = agreement.map(({ label, pairs, agreed, kappa }) => [
    tag(label),
    `${number(agreed)} of ${number(pairs)}`,
    kappa === null ? "–" : kappa.toFixed(2),
  ]);
  return h(
    "div",
    "columns level",
    card(
      "People",
      table(
        ["Name", "Answers"],
        people.map(([name, answers]) => [typed(name || "No name"), number(answers)]),
      ),
      menu("Ask a second person about", shares, overlap, (overlap) => post("overlap", { overlap })),
    ),
    card(
      "Agreement",
      rows.length
        ? table(["Class", "Agreed", "Beyond chance"], rows)
        : h("p", "soft", "No two people have answered the same clip."),
      h(
        "p",
        "soft small",
        "Where people differ, each person’s latest answer is one vote, the majority wins, and a tie is unsure. ",
        "A correction under Review replaces all that came before it.",
      ),
    ),
  );
}

/** @type {import("../core/types.js").View} */
export default async function progress(root, _, signal) {
  on("undone", reopen, signal);
  fill(root, heading("Progress", "Where the labelling stands. For how good the model is, see Audit."));
  await flush();
  const standing = await get("progress");
  const advised = next(standing.advice ?? WHILE_REPLAYING);
  const change = h("div", "stack", h("p", "soft", "Replaying the answers…"));
  root.append(
    advised,
    h("div", "columns", byClass(standing.tallies), card("Is the model still changing?", change)),
    teamwork(standing),
  );
  const { steps, settled, advice } = await get("settling");
  fill(change, curve(steps, settled));
  if (!standing.advice) advised.replaceWith(next(advice));
}
