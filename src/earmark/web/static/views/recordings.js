// The recordings, a page at a time.

import { get, newest } from "../core/api.js";
import { fill, h, typed } from "../core/dom.js";
import { bind } from "../core/keys.js";
import { link } from "../core/state.js";
import { clock, offset } from "../core/words.js";
import { reviewTabs } from "../parts/subtabs.js";
import { heading, pager, table } from "../parts/widgets.js";

const PAGE = 15;
const fetchRecordings = newest(get);

/** @type {import("../core/types.js").View} */
export default function recordings(root, params, signal) {
  const text = h("input", {
    type: "search",
    dir: "auto",
    value: params.get("text"),
    placeholder: "Filter by name   ( / )",
    "aria-label": "Filter by name",
    oninput: () => turn(0),
  });
  const found = h("div", "stack tight");

  /** @param {number} start */
  async function turn(start) {
    /** @type {{total: number, items: import("../core/types.js").Clip[]}} */
    const { total, items } = await fetchRecordings("recordings", {
      text: text.value,
      offset: start,
      limit: PAGE,
    });
    const rows = items.map((each) => [
      h("a", { href: link("recording", { id: each.recording }) }, typed(each.file)),
      typed(each.site ?? ""),
      each.clock && clock(each.clock),
      offset(each.duration_s, each.duration_s < 10 ? 1 : 0),
    ]);
    fill(
      found,
      total
        ? table(["Recording", "Site", "Started", "Length"], rows)
        : h("p", "soft", "No recording matches."),
      pager(start, PAGE, total, turn),
    );
  }

  bind("Recordings", signal, [{ keys: ["/"], does: "Filter by name", run: () => text.focus() }]);
  fill(
    root,
    heading(
      "Recordings",
      "Open one to see its detections, and to mark a sound that was missed.",
      reviewTabs("recordings"),
    ),
    h("div", "card stack", text, found),
  );
  return turn(0);
}
