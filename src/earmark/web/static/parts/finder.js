// Three ways to a first example: by name, from a file, or by looking.

import { get, newest, request } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { follow } from "../core/news.js";
import { go, link, preferences, project } from "../core/state.js";
import { openSheet } from "./handover.js";
import { icon } from "./icons.js";
import { card, classOptions, form, menu, toast } from "./widgets.js";

/** @import { Child } from "../core/dom.js" */

const fetchNames = newest(get);

/** @param {string} title @param {string} text @param {Child[]} content */
const way = (title, text, ...content) =>
  h("div", "stack tight way", h("h3", {}, title), h("p", "soft small", text), ...content);

/** @param {AbortSignal} signal */
export function finder(signal) {
  let target = 0;
  const picker = h("div");

  const names = h("datalist", { id: "sound-names" });
  const word = h("input", {
    type: "text",
    class: "grow",
    list: "sound-names",
    required: true,
    placeholder: "owl, siren, drill…",
    "aria-label": "A sound's name",
  });
  word.oninput = async () => {
    /** @type {string[]} */
    const known = await fetchNames("sound-names", { text: word.value });
    fill(
      names,
      known.map((name) => h("option", { value: name })),
    );
  };

  const byName = way(
    "By name",
    "The embedder already knows some hundreds of everyday sounds.",
    form(() => go("grid", { name: word.value, label: target }), word, names, h("button", {}, "Search")),
  );
  byName.hidden = true;
  get("sound-names").then((known) => (byName.hidden = !known.length));

  /** @param {File} [file] */
  async function upload(file) {
    if (!file || ways.disabled) return;
    toast("Listening to your example…");
    const query = { name: file.name, label: target, person: preferences.person };
    const clips = await (await request("examples", query, { method: "POST", body: file })).json();
    toast("Earmark has learned from your example.");
    openSheet("Clips like your example", clips, target);
  }

  const file = h("input", { type: "file", class: "unseen", accept: "audio/*,.wav,.flac,.ogg,.opus,.m4a" });
  file.onchange = () => upload(file.files?.[0]).finally(() => (file.value = ""));
  const invitation = h("span");
  const drop = h("label", "drop", icon("upload"), invitation, file);
  addEventListener("dragover", (event) => event.preventDefault(), { signal });
  addEventListener(
    "drop",
    (event) => {
      event.preventDefault();
      upload(event.dataTransfer?.files[0]);
    },
    { signal },
  );

  const ways = h(
    "fieldset",
    "stack",
    picker,
    byName,
    way("From a file", "A short recording of the sound, from anywhere.", drop),
  );

  follow(
    "classes",
    () => {
      if (!project.classes.some(({ id }) => id === target)) target = project.classes[0]?.id ?? 0;
      picker.hidden = project.classes.length < 2;
      fill(
        picker,
        menu("An example of", classOptions(), target, (id) => (target = id)),
      );
      ways.disabled = !target;
      fill(invitation, target ? "Drop a file here, or choose one" : "Name a class first");
    },
    signal,
  );

  return card(
    "Find a first example",
    h(
      "p",
      "soft",
      "Optional. Earmark tours the recordings until you hear your sound, ",
      "but a very rare one turns up sooner with a lead.",
    ),
    ways,
    way(
      "By looking",
      "If you know where it is, or would know it when you saw it.",
      h(
        "div",
        "row",
        h("a", { class: "button", href: link("recordings") }, "Browse recordings"),
        h("a", { class: "button", href: link("explore") }, "Explore the map"),
      ),
    ),
  );
}
