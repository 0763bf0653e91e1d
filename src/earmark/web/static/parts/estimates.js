// An audit's figures and corrected rates, each drawn with its interval.

import { get, newest } from "../core/api.js";
import { fill, h, percent, typed } from "../core/dom.js";
import { count, number } from "../core/words.js";
import { card, menu, table } from "./widgets.js";

/** @typedef {{value: number | null, low: number, high: number, text: string, interval: string}} Figure */
/** @typedef {Record<"precision" | "recall" | "f1" | "prevalence" | "missed", Figure>} Estimate */
/**
 * @typedef {object} Rate The last five are in words, and those of the estimate are empty without one.
 * @property {string | null} site
 * @property {number | null} hour
 * @property {string | null} date
 * @property {number} events
 * @property {string | null} text
 * @property {string} interval
 * @property {string} count
 * @property {string} raw
 * @property {string} hours
 */
/**
 * @typedef {object} Findings
 * @property {number} answers
 * @property {boolean} current
 * @property {number} threshold
 * @property {boolean} chosen
 * @property {["precision" | "recall", number] | null} goal
 * @property {number} windows
 * @property {number} flagged
 * @property {Estimate} estimate
 * @property {Estimate} untaught
 * @property {{answers: number, estimate: Estimate} | null} forecast
 */
/**
 * @typedef {object} AuditSummary
 * @property {{action: "label" | "index" | "audit" | "verify" | "stop", text: string}} advice
 * @property {Findings | null} audit
 * @property {Rate | null} rate
 * @property {Rate | null} rate_forecast
 * @property {string[]} notes
 * @property {boolean} partial
 */

/** @type {[keyof Estimate, string, string, boolean][]} The last says whether it is drawn from 0 to 1. */
const MEASURES = [
  ["precision", "Precision", "Of what is flagged, how much is right", true],
  ["recall", "Recall", "Of what is there, how much is found", true],
  ["f1", "F1", "The two in one figure", true],
  ["prevalence", "Prevalence", "The share of windows that hold it", false],
  ["missed", "Missed", "Windows that were probably passed over", false],
];

const fetchRates = newest(get);

/** @param {Figure} [figure] */
const bar = (figure) =>
  h(
    "div",
    "interval",
    typeof figure?.value === "number" && [
      h("i", { style: { left: percent(figure.low), width: percent(figure.high - figure.low) } }),
      h("b", { style: { left: percent(figure.value) } }),
    ],
  );

/** @param {string} whose @param {Figure | undefined} figure @param {boolean} drawn */
const reading = (whose, figure, drawn) =>
  h(
    "div",
    "figure",
    h("span", "unseen", whose),
    h("p", {}, h("strong", {}, figure?.text ?? "–"), " ", h("span", "soft small figures", figure?.interval)),
    drawn && bar(figure),
  );

/** @param {string} title @param {string} meaning */
const caption = (title, meaning) => h("div", {}, h("h3", {}, title), h("p", "soft small", meaning));

/** @param {Findings | null} audit */
export const estimates = (audit) => [
  h(
    "div",
    "estimate-titles",
    h("div"),
    caption("The results", "With all your answers: for the events table"),
    caption("The model alone", "On what it was not taught: for an export"),
  ),
  h(
    "ul",
    "estimates",
    MEASURES.map(([key, title, meaning, drawn]) =>
      h(
        "li",
        {},
        caption(title, meaning),
        reading("The results", audit?.estimate[key], drawn),
        reading("The model alone", audit?.untaught[key], drawn),
      ),
    ),
  ),
];

/** What more answers would buy. @param {AuditSummary} summary */
export function forecast({ audit, rate_forecast }) {
  if (!audit?.forecast || !audit.current) return null;
  const { answers, estimate } = audit.forecast;
  const expected = MEASURES.slice(0, 2)
    .filter(([key]) => estimate[key].value !== null)
    .map(([key]) => `${key} ${estimate[key].interval}`);
  if (rate_forecast) expected.unshift(`${rate_forecast.interval} events an hour`);
  if (!expected.length) return null;
  return h("p", "soft small", `After another ${count(answers, "answer")}, expect: ${expected.join(", ")}.`);
}

/** The corrected rate, and a table of it by site, hour or date. @param {number} label @param {Rate} rate */
export function rateCard(label, rate) {
  const rows = h("div");

  /** @param {"" | "site" | "hour" | "date"} by */
  async function divide(by) {
    if (!by) return fill(rows);
    /** @type {Rate[]} */
    const rates = await fetchRates("rates", { label, by });
    const lines = rates.map((each) => [
      by === "hour" ? `${String(each.hour).padStart(2, "0")}:00` : typed(each[by] || "No site"),
      each.text === null ? "no audit" : `${each.text} (${each.interval})`,
      each.count,
      number(each.events),
      each.hours,
    ]);
    const header = [by[0].toUpperCase() + by.slice(1), "An hour", "Events", "Raw count", "Hours"];
    fill(rows, lines.length ? table(header, lines) : h("p", "soft", "No recording has a clock time."));
  }

  /** @type {["" | "site" | "hour" | "date", string][]} */
  const divisions = [
    ["", "the total"],
    ["site", "by site"],
    ["hour", "by hour of the day"],
    ["date", "by date"],
  ];
  return card(
    "Corrected rate",
    h("p", "rate", h("strong", {}, rate.text), " an hour ", h("span", "soft figures", `(${rate.interval})`)),
    h(
      "p",
      "soft",
      `About ${rate.count} true events in ${rate.hours} hours. `,
      `The raw count is ${number(rate.events)}, or ${rate.raw} an hour.`,
    ),
    h("div", "row", menu("Show", divisions, "", divide)),
    rows,
  );
}
