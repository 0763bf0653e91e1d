// An audit's figures, each drawn with its interval.

import { h, percent } from "../core/dom.js";
import { count } from "../core/words.js";

/** @typedef {{value: number | null, low: number, high: number, text: string, interval: string}} Figure */
/** @typedef {Record<"precision" | "recall" | "f1" | "prevalence" | "missed", Figure>} Estimate */
/**
 * @typedef {object} Standing
 * @property {{action: "label" | "audit" | "stop", text: string}} advice
 * @property {null | {answers: number, current: boolean, threshold: number, chosen: boolean, windows: number,
 *   flagged: number, estimate: Estimate, forecast: {answers: number, estimate: Estimate} | null}} audit
 */

/** @type {[keyof Estimate, string, string, boolean][]} The last says whether it is drawn from 0 to 1. */
const MEASURES = [
  ["precision", "Precision", "Of what it flags, how much is right", true],
  ["recall", "Recall", "Of what is there, how much it finds", true],
  ["f1", "F1", "The two in one figure", true],
  ["prevalence", "Prevalence", "The share of windows that hold it", false],
  ["missed", "Missed", "Windows that it probably passed over", false],
];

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

/** @param {Estimate | null} estimate */
export const estimates = (estimate) =>
  h(
    "ul",
    "estimates",
    MEASURES.map(([key, title, meaning, drawn]) =>
      h(
        "li",
        {},
        h("div", {}, h("h3", {}, title), h("p", "soft small", meaning)),
        h("div", {}, drawn && bar(estimate?.[key])),
        h(
          "div",
          "figure",
          h("strong", {}, estimate?.[key].text ?? "–"),
          h("p", "soft small figures", estimate?.[key].interval),
        ),
      ),
    ),
  );

/** @param {{answers: number, estimate: Estimate}} forecast */
export function forecast({ answers, estimate }) {
  const expected = MEASURES.slice(0, 2)
    .filter(([key]) => estimate[key].value !== null)
    .map(([key]) => `${key} ${estimate[key].interval}`);
  return (
    expected.length > 0 &&
    h("p", "soft small", `After another ${count(answers, "answer")}, expect about: ${expected.join(", ")}.`)
  );
}
