// Three ways to a first example: by name, from a file, or by looking.

import { get, newest, request } from "../core/api.js";
import { fill, h, typed } from "../core/dom.js";
import { follow } from "../core/news.js";
import { flush } from "../core/outbox.js";
import { go, link, preferences, project } from "../core/state.js";
import { newKey } from "../core/storage.js";
import { record } from "./answers.js";
import { icon } from "./icons.js";
import { findClass } from "./subject.js";
import { ask, card, className, classOptions, form, menu, toast } from "./widgets.js";

/** @import { Child } from "../core/dom.js" */

const fetchNames = newest(get);

/** @param {string} title @param {string} text @param {Child[]} content */
const way = (title, text, ...content) =>
  h("div", "stack tight way", h("h3", {}, title), h("p", "soft small", text), ...content);

/** @returns {[number, string][]} */
const choices = () => [[0, "Choose a class…"], ...classOptions()];

/**
 * Ask which class a file is an example of. Gives 0 if the user will not say.
 * @param {string} name
 */
async function askClass(name) {
  let chosen = 0;
  const field = menu("Class", choices(), 0, (id) => (chosen = id));
  const confirmed = await ask(["What is ", typed(name), " an example of?"], field, { confirm: "Teach" });
  return confirmed ? chosen : 0;
}

/** @param {AbortSignal} signal */
export function finder(signal) {
  /** The class that an example is of: the only one, the one just added, or the one chosen. Otherwise 0. */
  let target = 0;
  let known = project.classes.map(({ id }) => id);
  const picker = h("div");

  /** @param {number} id */
  function aimAt(id) {
    target = id;
    fill(
      picker,
      menu("An example of", choices(), target, (chosen) => (target = chosen)),
    );
  }

  const names = h("datalist", { id: "sound-names" });
  const word = h("input", {
    type: "text",
    class: "grow",
    list: "sound-names",
    required: true,
    placeholder: "owl, siren, door creak…",
    "aria-label": "A sound's name",
  });
  word.oninput = async () => {
    const text = word.value.trim().toLowerCase();
    const named = project.classes.find(({ name }) => name.toLowerCase() === text);
    if (named) aimAt(named.id);
    /** @type {string[]} */
    const sounds = await fetchNames("sound-names", { text: word.value });
    fill(
      names,
      sounds.map((name) => h("option", { value: name })),
    );
  };

  const byName = way(
    "By name",
    "The embedder already knows many sounds by name. Plain words will do.",
    form(
      () => go("grid", { name: word.value, label: target || undefined }),
      word,
      names,
      h("button", {}, "Search"),
    ),
  );
  byName.hidden = true;
  get("sound-names").then((sounds) => (byName.hidden = !sounds.length));

  /** @param {File} [file] */
  async function upload(file) {
    if (!file || ways.disabled) return;
    const label = target || (await askClass(file.name));
    if (!label) return;
    toast("Listening to your example…");
    await flush();
    const key = newKey();
    const query = { name: file.name, label, person: preferences.person, key };
    const { clip, selection } = await (
      await request("examples", query, { method: "POST", body: file })
    ).json();
    record({
      origin: "example",
      answers: [{ clip, said: { present: [label], unsure: [], asked: [label] }, key }],
    });
    toast("Learned as an example of ", typed(className(label)), ". Z takes it back.");
    if (!signal.aborted) go("grid", { selection: selection.id, label });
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
      const ids = project.classes.map(({ id }) => id);
      const added = ids.filter((id) => !known.includes(id));
      known = ids;
      if (ids.length === 1) aimAt(ids[0]);
      else if (added.length) aimAt(added.length === 1 ? added[0] : 0);
      else aimAt(findClass(target)?.id ?? 0);
      picker.hidden = ids.length < 2;
      ways.disabled = !ids.length;
      fill(invitation, ids.length ? "Drop a file here, or choose one" : "Name a class first");
    },
    signal,
  );

  return card(
    "Find a first example",
    h(
      "p",
      "soft",
      "Optional. Earmark plays varied clips until you hear your sound, ",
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
        h("a", { class: "button", href: link("unusual") }, "Hear the unusual"),
      ),
    ),
  );
}
