// Walk the detected events from the top down, for those who must confirm each one.

import { get, newest } from "../core/api.js";
import { fill, h, typed } from "../core/dom.js";
import { flush } from "../core/outbox.js";
import { go, link, project } from "../core/state.js";
import { count, number } from "../core/words.js";
import { Desk } from "../parts/desk.js";
import { subject } from "../parts/subject.js";
import { resultTabs } from "../parts/subtabs.js";
import { classOptions, empty, heading, menu } from "../parts/widgets.js";

const fetchProgress = newest(get);

/**
 * What to show when a class has no event left: the tally, and the ways on.
 * @param {number} label
 * @param {HTMLElement} tally
 */
function finished(label, tally) {
  const next = project.classes[project.classes.findIndex(({ id }) => id === label) + 1];
  const onward =
    next &&
    h(
      "a",
      { class: "button primary", href: link("verify", { label: next.id }) },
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

/** @type {import("../core/types.js").View} */
export default function verify(root, params, signal) {
  const sound = subject(root, params, signal);
  if (!sound) return;
  const finalTally = h("p", "figures");
  const desk = new Desk(signal, { queue: "verify", focus: sound.id }, finished(sound.id, finalTally));

  /** @param {HTMLElement} place */
  const drawTally = async (place) => {
    await flush();
    const { total, confirmed, rejected, left } = await fetchProgress("verification", { label: sound.id });
    const done = `${number(confirmed)} confirmed · ${number(rejected)} rejected`;
    fill(place, h("span", "figures", `${done} · ${number(left)} of ${count(total, "event")} left`));
  };
  root.addEventListener("shown", () => drawTally(desk.stage.aside));
  root.addEventListener("rested", () => drawTally(finalTally));
  fill(
    root,
    heading(
      ["Is this event ", h("em", {}, typed(sound.name)), "?"],
      "The surest events come first. The model holds still while you check them.",
      project.classes.length > 1 &&
        menu("Class", classOptions(), sound.id, (label) => go("verify", { label })),
      resultTabs("verify"),
    ),
    desk.element,
  );
}
