// Name the classes, watch the recordings come in, and find a first example.

import { get } from "../core/api.js";
import { fill, h, typed } from "../core/dom.js";
import { follow } from "../core/news.js";
import { link, project } from "../core/state.js";
import { count, length, number } from "../core/words.js";
import { classEditor } from "../parts/classes.js";
import { coverageCard } from "../parts/coverage.js";
import { finder } from "../parts/finder.js";
import { card, heading, meter, numbers, pager } from "../parts/widgets.js";

const FILES_PAGE = 8;

function progress() {
  const { indexing, partial, failure, embedder } = project;
  if (failure) return h("p", { role: "alert" }, h("strong", {}, "Indexing stopped. "), failure);
  if (indexing?.files_total) {
    return h(
      "div",
      "stack tight",
      meter(indexing.hours_total ? indexing.hours_done / indexing.hours_total : 0),
      h(
        "p",
        "soft small figures",
        `Indexed ${number(indexing.files_done)} of ${count(indexing.files_total, "file")}. `,
        "No need to wait: labelling works with what is ready.",
      ),
    );
  }
  if (indexing) return h("p", "soft small", "Looking through the folders…");
  return h(
    "p",
    "soft small",
    partial
      ? "Indexing has not finished. Run “earmark index” on the same folders to carry on."
      : `All indexed, with ${embedder ? `the ${embedder} embedder` : "vectors of your own"}.`,
  );
}

/**
 * Files with something to say about each, fetched when the list is opened.
 * @param {"skipped" | "noted"} kind
 * @param {(n: number) => string} title
 * @param {AbortSignal} signal
 */
function fileList(kind, title, signal) {
  const [list, summary] = [h("div", "stack tight skipped"), h("summary")];
  const element = h("details", { ontoggle: () => element.open && turn(0) }, summary, list);

  /** @param {number} offset */
  async function turn(offset) {
    /** @type {{total: number, items: {file: string, reason: string}[]}} */
    const { total, items } = await get(kind, { offset, limit: FILES_PAGE });
    fill(
      list,
      items.map(({ file, reason }) =>
        h("p", "small", typed(file), h("br"), h("span", "soft", typed(reason))),
      ),
      pager(offset, FILES_PAGE, total, turn),
    );
  }

  function draw() {
    summary.textContent = title(project[kind]);
    element.hidden = !project[kind];
  }
  follow("status", draw, signal);
  return element;
}

/** @param {AbortSignal} signal */
function recordings(signal) {
  const summary = h("div", "stack");
  const skipped = fileList("skipped", (n) => `${count(n, "file")} skipped`, signal);
  const noted = fileList("noted", (n) => `Notes on ${count(n, "recording")}`, signal);
  noted.open = project.noted > 0;
  follow(
    "status",
    () => {
      fill(
        summary,
        numbers([
          [number(project.recordings), "recordings"],
          [length(project.hours), "of sound"],
          [number(project.windows), "windows"],
        ]),
        progress(),
        project.note && h("p", "soft small", project.note),
      );
    },
    signal,
  );
  return card("Your recordings", summary, noted, skipped);
}

/** What to choose for birds, for a project that has not chosen it. */
function birdAdvice() {
  if (!project.embedder || /birdnet|perch/.test(project.embedder)) return;
  return card(
    "Listening for birds?",
    h(
      "p",
      "soft",
      "BirdNET needs fewer answers to tell species apart, and knows 6,500 of them by name. Stop Earmark, and run ",
      h("code", "long", `${project.command} --embedder birdnet+mn04`),
    ),
    h(
      "p",
      "soft small",
      "Your answers are kept. It is a 77 MB download, and indexing takes about eight times as long as with mn04. ",
      "BirdNET’s licence allows non-commercial use only.",
    ),
  );
}

/** @type {import("../core/types.js").View} */
export default function start(root, _, signal) {
  const begin = h("a", { class: "button primary", href: link("label") }, "Start labelling");
  follow("classes", () => (begin.hidden = !project.classes.length), signal);
  const suggested =
    project.suggestions && h("a", { class: "button", href: link("suggestions") }, "Check the suggestions");
  const editor = classEditor(signal);
  fill(
    root,
    heading(
      "What are you listening for?",
      "Name a sound, then answer the few clips that teach Earmark most.",
      suggested,
      begin,
    ),
    h(
      "div",
      "columns",
      h("div", "stack", editor, recordings(signal)),
      h("div", "stack", finder(signal), birdAdvice()),
    ),
    coverageCard(signal),
  );
  if (!project.classes.length) editor.querySelector("input")?.focus();
}
