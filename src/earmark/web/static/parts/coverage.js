// Where and when the recordings were made, and which recorders failed: a check before labelling.

import { get } from "../core/api.js";
import { fill, h, typed } from "../core/dom.js";
import { follow } from "../core/news.js";
import { link, project } from "../core/state.js";
import { clock, count, length, number, share } from "../core/words.js";
import { card, table } from "./widgets.js";

/** @typedef {Record<string, number>} Lost By kind of fault, such as "silence". */
/**
 * @typedef {object} Coverage
 * @property {{site: string | null, recordings: number, hours: number, first: string | null,
 *   last: string | null, fault_hours: Lost}[]} sites
 * @property {{file: string, duration_s: number, fault_s: Lost}[]} faults The worst few.
 * @property {number} faulty How many recordings have a fault.
 * @property {number} untimed How many have no start time.
 */

/** @param {Lost} lost @param {number} whole In the same unit. */
const losses = (lost, whole) =>
  Object.entries(lost)
    .map(([kind, part]) => `${part / whole < 0.01 ? "under 1%" : share(part / whole)} ${kind}`)
    .join(", ");

/** @param {(string | null)[]} times */
const dates = (...times) =>
  [...new Set(times.flatMap((time) => (time ? clock(time).split(",")[0] : [])))].join(" to ") || "not known";

/** @param {Coverage} coverage */
function sitesTable({ sites, faulty }) {
  const rows = sites.map(({ site, recordings, hours, first, last, fault_hours }) => [
    site === null ? h("span", "soft", "no site") : typed(site),
    number(recordings),
    length(hours),
    dates(first, last),
    ...(faulty ? [losses(fault_hours, hours)] : []),
  ]);
  return table(["Site", "Recordings", "Sound", "Dates", ...(faulty ? ["Lost"] : [])], rows);
}

/** @param {Coverage} coverage */
function faultyRecordings({ faults, faulty }) {
  const rows = faults.map(({ file, duration_s, fault_s }) => [
    h("a", { href: link("recordings", { text: file }) }, typed(file)),
    losses(fault_s, duration_s),
  ]);
  const rest = faulty - faults.length;
  return h(
    "details",
    { open: true },
    h("summary", {}, `Recorder faults in ${count(faulty, "recording")}`),
    h("p", "soft small", "This time does not count as effort, so it does not lower a site’s rate."),
    table(["Recording", "Lost"], rows),
    rest > 0 && h("p", "soft small", `“earmark status --json” lists the other ${number(rest)}.`),
  );
}

/** @param {AbortSignal} signal */
export function coverageCard(signal) {
  const content = h("div", "stack");
  const element = card("Sites and dates", content);
  element.hidden = true;
  let drawnFor = "";

  async function draw() {
    // While indexing runs, it is fetched again each time the number of recordings doubles.
    const state = project.indexing ? `${Math.floor(Math.log2(project.recordings))}` : `all ${project.windows}`;
    if (state === drawnFor) return;
    drawnFor = state;
    /** @type {Coverage} */
    const coverage = await get("coverage");
    const untimed = `No start time was found for ${count(coverage.untimed, "recording")}. `;
    element.hidden = !coverage.sites.length;
    fill(
      content,
      sitesTable(coverage),
      h(
        "p",
        "soft small",
        coverage.untimed > 0 && untimed,
        "To set or correct sites and times, give a table with ",
        h("code", {}, "--sites"),
        ".",
      ),
      coverage.faulty > 0 && faultyRecordings(coverage),
    );
  }

  follow("status", draw, signal);
  return element;
}
