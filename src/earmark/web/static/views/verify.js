// Walk the detected events from the top down, for those who must confirm each one.

import { get, newest } from "../core/api.js";
import { fill, h, typed } from "../core/dom.js";
import { flush } from "../core/outbox.js";
import { go, link, project } from "../core/state.js";
import { count, number } from "../core/words.js";
import { Desk } from "../parts/desk.js";
import { filtersOf } from "../parts/filters.js";
import { subject } from "../parts/subject.js";
import { resultTabs } from "../parts/subtabs.js";
import { classOptions, empty, heading, menu } from "../parts/widgets.js";

/** @import { Filters } from "../parts/filters.js" */
/** @typedef {Filters & {occasion?: number}} Scope Which events to verify. An `occasion` is in days. */

const fetchProgress = newest(get);

/**
 * What to show when a class has no event left: the tally, and the ways on.
 * @param {number} label
 * @param {Scope} scope
 * @param {HTMLElement} tally
 */
function finished(label, scope, tally) {
  const next = project.classes[project.classes.findIndex(({ id }) => id === label) + 1];
  const onward =
    next &&
    h(
      "a",
      { class: "button primary", href: link("verify", { ...scope, label: next.id }) },
      h("span", "cut", "Verify ", typed(next.name)),
    );
  return empty(
    "No event is left to verify",
    "The events table marks those that you confirmed, and leaves out those that you rejected.",
    tally,
    h(
      "div",
      "row",
      onward,
      h("a", { class: next ? "button" : "button primary", href: link("results") }, "See the report"),
    ),
  );
}

/**
 * The ways to verify, each by the days in its occasion.
 * @param {number} chosen
 */
function modes(chosen = 0) {
  /** @type {Record<number, string>} */
  const names = { 0: "every event", 1: "one a site and day", 7: "one a site and week" };
  const lengths = [...new Set([0, 1, 7, chosen])];
  return lengths.map(
    (days) => /** @type {[number, string]} */ ([days, names[days] ?? `one a site in ${days} days`]),
  );
}

/**
 * Says which sites and dates the events are narrowed to, if they are, with a way back to all of them.
 * @param {number} label
 * @param {Scope} scope
 */
function narrowing(label, { sites, from, to, occasion }) {
  const limits = [sites.replaceAll("\n", ", "), from && `from ${from}`, to && `to ${to}`].filter(Boolean);
  const all = h("a", { href: link("verify", { label, occasion }) }, "Verify everywhere");
  return limits.length ? [" Only ", typed(limits.join(" ")), ". ", all] : [];
}

/** @type {import("../core/types.js").View} */
export default function verify(root, params, signal) {
  const sound = subject(root, params, signal);
  if (!sound) return;
  const finalTally = h("p", "figures");
  const occasion = Number(params.get("occasion")) || undefined;
  const scope = { ...filtersOf(params), occasion };
  const source = { ...scope, queue: /** @type {const} */ ("verify"), focus: sound.id };
  const desk = new Desk(signal, source, finished(sound.id, scope, finalTally));

  /** @param {HTMLElement} place */
  const drawTally = async (place) => {
    await flush();
    const query = { ...scope, label: sound.id };
    const { total, confirmed, rejected, left } = await fetchProgress("verification", query);
    const done = `${number(confirmed)} confirmed · ${number(rejected)} rejected`;
    const all = count(total, occasion ? "occasion" : "event");
    fill(place, h("span", "figures", `${done} · ${number(left)} of ${all} left`));
  };
  root.addEventListener("shown", () => drawTally(desk.stage.aside));
  root.addEventListener("rested", () => drawTally(finalTally));
  const lead = occasion
    ? "Each site and occasion needs one confirmed event, so its surest come first, until you say yes."
    : "The surest events come first. The model holds still while you check them.";
  fill(
    root,
    heading(
      ["Is this event ", h("em", {}, typed(sound.name)), "?"],
      [lead, ...narrowing(sound.id, scope)],
      project.classes.length > 1 &&
        menu("Class", classOptions(), sound.id, (label) => go("verify", { ...scope, label })),
      menu("Check", modes(occasion), occasion ?? 0, (days) =>
        go("verify", { ...scope, label: sound.id, occasion: days || undefined }),
      ),
      resultTabs("verify"),
    ),
    desk.element,
  );
}
