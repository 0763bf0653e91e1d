// The report and the files to take away, for all of the survey or some sites and dates.

import { address, get, getOnce, Refusal, request } from "../core/api.js";
import { fill, h, typed } from "../core/dom.js";
import { flush } from "../core/outbox.js";
import { go, link, project } from "../core/state.js";
import { filterControls, filtersOf } from "../parts/filters.js";
import { resultTabs } from "../parts/subtabs.js";
import { button, classOptions, empty, form, heading, menu, toast } from "../parts/widgets.js";

/** @import { Query } from "../core/api.js" */
/** @import { Child } from "../core/dom.js" */
/** @import { Filters } from "../parts/filters.js" */

const FILES = {
  "events.csv": "Events",
  "labels.csv": "Answers",
  "model.onnx": "Model",
  "report.html": "Report",
};

/** @type {[string, string][]} */
const TABLE_FORMATS = [
  ["csv", "CSV"],
  ["xlsx", "Excel"],
];

/** @param {string} name @param {Query} query */
async function download(name, query) {
  toast(`Preparing ${name}…`);
  const href = URL.createObjectURL(await (await request(`files/${name}`, query)).blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {Filters} filters */
function downloads(filters) {
  let format = "csv";
  const files = Object.entries(FILES).map(([name, title]) =>
    button(title, () => download(name.replace("csv", format), filters)),
  );
  const formats = menu("Tables as", TABLE_FORMATS, format, (chosen) => (format = chosen));
  return h("div", "row", h("span", "soft", "Download"), files, formats);
}

/** @param {string} title @param {Child[]} content */
const tool = (title, ...content) => h("details", "card tool", h("summary", {}, title), ...content);

/** @param {(label: number) => unknown} choose */
const classMenu = (choose) =>
  project.classes.length > 1 && menu("Class", classOptions(), project.classes[0].id, choose);

/** @param {string[]} sites */
function comparison(sites) {
  let label = project.classes[0].id;
  const nothing = filtersOf(new URLSearchParams());
  const first = filterControls(sites, nothing);
  const second = filterControls(sites, nothing, "Any site");
  const verdict = h("p", { role: "status" });

  async function compare() {
    const { sites: against_sites, from: against_from, to: against_to } = second.read();
    fill(verdict, "Comparing…");
    try {
      const query = { label, ...first.read(), against_sites, against_from, against_to };
      fill(verdict, typed((await getOnce("comparison", query)).text));
    } catch (error) {
      fill(verdict, error instanceof Refusal && error.message);
      if (!(error instanceof Refusal)) throw error;
    }
  }

  return tool(
    "Compare two sites or seasons",
    h(
      "p",
      "soft small",
      "The second part has the first’s sites or dates unless you give it its own. ",
      "With neither, it is all the other sites.",
    ),
    h("div", { class: "row", role: "group", "aria-label": "The first part" }, h("b", {}, "This"), first.elements),
    h(
      "div",
      { class: "row", role: "group", "aria-label": "The second part" },
      h("b", {}, "Against"),
      second.elements,
    ),
    h(
      "div",
      "row",
      classMenu((chosen) => (label = chosen)),
      button("Compare", compare),
    ),
    verdict,
  );
}

/** @param {Filters} filters */
function history(filters) {
  let label = project.classes[0].id;
  let format = "csv";
  const days = h("input", { type: "number", min: 1, max: 366, value: 1, required: true });
  const query = () => ({ label, occasion: days.valueAsNumber, ...filters });
  return tool(
    "A history for an occupancy model",
    h(
      "p",
      "soft small",
      "Sites by occasions, as R’s unmarked reads them. One confirmed event settles a site’s occasion, ",
      "so verifying for a history takes few answers.",
    ),
    form(
      () => download(`history.${format}`, query()),
      classMenu((chosen) => (label = chosen)),
      h("label", {}, "Days in an occasion", days),
      menu("Saved as", TABLE_FORMATS, format, (chosen) => (format = chosen)),
      h("button", {}, "Download the history"),
      button("Verify for it", () => days.reportValidity() && go("verify", query())),
    ),
  );
}

/** @type {import("../core/types.js").View} */
export default async function results(root, params) {
  const filters = filtersOf(params);
  fill(root, heading("Results", "Take the results away, or verify the events one by one.", resultTabs("results")));
  /** @type {string[]} */
  const sites = await get("sites");
  const controls = filterControls(sites, filters);
  const narrowed = Object.values(filters).some(Boolean);
  const waiting = empty("Scoring every window", "The report is made afresh from all the answers so far.");
  const frame = h("iframe", { class: "report", title: "The report", sandbox: "allow-downloads", hidden: true });
  root.append(
    h(
      "div",
      "result-controls",
      form(
        () => go("results", controls.read()),
        controls.elements,
        h("button", {}, "Apply"),
        narrowed && h("a", { class: "button quiet", href: link("results") }, "Show all"),
      ),
      downloads(filters),
    ),
    h("div", "tools", project.classes.length > 0 && [comparison(sites), history(filters)]),
    waiting,
  );
  await flush();
  frame.onload = () => ([frame.hidden, waiting.hidden] = [false, true]);
  frame.src = address("report", filters);
  root.append(frame);
}
