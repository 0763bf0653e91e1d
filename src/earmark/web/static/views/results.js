// The report, and the files to take away.

import { address, request } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { flush } from "../core/outbox.js";
import { resultTabs } from "../parts/subtabs.js";
import { button, empty, heading, toast } from "../parts/widgets.js";

const FILES = {
  "events.csv": "Events",
  "labels.csv": "Answers",
  "model.onnx": "Model",
  "report.html": "Report",
};

/** @param {string} name */
async function download(name) {
  toast(`Preparing ${name}…`);
  const href = URL.createObjectURL(await (await request(`files/${name}`)).blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @type {import("../core/types.js").View} */
export default async function results(root) {
  const waiting = empty("Scoring every window", "The report is made afresh from all the answers so far.");
  const frame = h("iframe", {
    class: "report",
    title: "The report",
    sandbox: "allow-downloads",
    hidden: true,
  });
  const files = Object.entries(FILES).map(([name, title]) =>
    button([title, h("span", "soft small", name.split(".")[1].toUpperCase())], () => download(name)),
  );
  fill(
    root,
    heading("Results", "Take the results away, or verify the events one by one.", resultTabs("results")),
    h("div", "row", h("span", "soft", "Download"), files),
    waiting,
  );
  await flush();
  frame.onload = () => ([frame.hidden, waiting.hidden] = [false, true]);
  frame.src = address("report");
  root.append(frame);
}
