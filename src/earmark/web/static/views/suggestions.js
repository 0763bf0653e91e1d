// Check what another model detected. Each answer teaches this one.

import { get, post } from "../core/api.js";
import { fill, h, typed } from "../core/dom.js";
import { flush } from "../core/outbox.js";
import { adopt, go, link } from "../core/state.js";
import { number } from "../core/words.js";
import { Desk } from "../parts/desk.js";
import { subject } from "../parts/subject.js";
import { reviewTabs } from "../parts/subtabs.js";
import { button, empty, heading, pager, table } from "../parts/widgets.js";

/** @typedef {{name: string, label: number | null, waiting: number}} Suggested */

const PAGE = 15;

/** @param {string} name */
async function adoptClass(name) {
  const { added, ...status } = await post("classes", { names: [name] });
  adopt(status);
  go("suggestions", { label: added[0] });
}

/** @param {Suggested} suggested */
const row = ({ name, label, waiting }) => [
  typed(name),
  number(waiting),
  waiting > 0 &&
    (label
      ? h("a", { class: "button", href: link("suggestions", { label }) }, "Check")
      : button("Add the class, and check", () => adoptClass(name))),
];

/** @type {import("../core/types.js").View} */
export default async function suggestions(root, params, signal) {
  if (params.has("label")) {
    const sound = subject(root, params, signal);
    if (!sound) return;
    const finished = empty(
      "All checked",
      "No suggestion of this class is waiting.",
      h("a", { class: "button primary", href: link("suggestions") }, "See the others"),
    );
    return fill(
      root,
      heading(
        ["Is this ", h("em", {}, typed(sound.name)), "?"],
        "Another model says so. Its likeliest suggestions come first.",
        reviewTabs("suggestions"),
      ),
      new Desk(signal, { queue: "suggestions", focus: sound.id }, finished).element,
    );
  }
  const body = h("div");
  fill(
    root,
    heading(
      "Suggestions",
      "Detections imported from another model count for nothing until you check them.",
      reviewTabs("suggestions"),
    ),
    body,
  );
  await flush();
  /** @type {Suggested[]} */
  const all = await get("suggestions");
  /** @type {(start: number) => void} */
  const turn = (start) =>
    fill(
      body,
      h(
        "div",
        "card stack tight actions",
        table(["Label", "Waiting", "Action"], all.slice(start, start + PAGE).map(row)),
        pager(start, PAGE, all.length, turn),
      ),
    );
  if (all.length) turn(0);
  else
    fill(
      body,
      empty("No suggestions", [
        "Bring in a table of detections, from BirdNET for one, with ",
        h("code", {}, "earmark import"),
        ".",
      ]),
    );
}
