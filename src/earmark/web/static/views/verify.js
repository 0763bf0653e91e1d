// Walk the detected events from the top down, for those who must confirm each one.

import { get, newest } from "../core/api.js";
import { fill, h, typed } from "../core/dom.js";
import { flush } from "../core/outbox.js";
import { go, link, project } from "../core/state.js";
import { count, number } from "../core/words.js";
import { Desk } from "../parts/desk.js";
import { resultTabs } from "../parts/subtabs.js";
import { classOptions, empty, heading, menu } from "../parts/widgets.js";

const fetchProgress = newest(get);

/** @type {import("../core/types.js").View} */
export default function verify(root, params, signal) {
  const { id, name } =
    project.classes.find((each) => each.id === Number(params.get("label"))) ?? project.classes[0];
  const finished = empty(
    "No event is left to verify",
    "The events table marks those that you confirmed, and leaves out those that you rejected.",
    h("a", { class: "button primary", href: link("results") }, "See the report"),
  );
  const desk = new Desk(signal, { queue: "verify", focus: id }, finished);
  if (project.classes.length > 1)
    fill(
      desk.extras,
      menu("Class", classOptions(), id, (label) => go("verify", { label })),
    );
  root.addEventListener("shown", async () => {
    await flush();
    const { total, confirmed, rejected, left } = await fetchProgress("verification", { label: id });
    fill(
      desk.stage.aside,
      h(
        "span",
        "figures",
        `${number(confirmed)} confirmed · ${number(rejected)} rejected · `,
        `${number(left)} of ${count(total, "event")} left`,
      ),
    );
  });
  fill(
    root,
    heading(
      ["Is this event ", h("em", {}, typed(name)), "?"],
      "The surest events come first. The model holds still while you check them.",
      resultTabs("verify"),
    ),
    desk.element,
  );
}
