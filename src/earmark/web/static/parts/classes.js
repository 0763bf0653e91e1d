// Add, rename, merge and remove classes.

import { get, newest, post } from "../core/api.js";
import { fill, h, typed } from "../core/dom.js";
import { DIGITS } from "../core/keys.js";
import { follow } from "../core/news.js";
import { flush } from "../core/outbox.js";
import { adopt, go, project } from "../core/state.js";
import { count } from "../core/words.js";
import { exclusiveHint } from "./notices.js";
import { ask, button, card, classHue, classOptions, form, keycap, menu } from "./widgets.js";

/** @import { SoundClass } from "../core/types.js" */

const fetchHeadStarts = newest(get);

/** @param {string} path @param {object} body */
async function edit(path, body = {}) {
  await flush();
  adopt(await post(`classes${path}`, body));
}

/** @param {SoundClass} sound */
async function rename({ id, name }) {
  const field = h("input", {
    type: "text",
    dir: "auto",
    value: name,
    required: true,
    "aria-label": "New name",
  });
  const answered = ask(["Rename ", typed(name)], field, { confirm: "Rename" });
  field.select();
  if (await answered) await edit(`/${id}/rename`, { name: field.value });
}

/** @param {SoundClass} sound */
async function merge({ id, name }) {
  const others = classOptions().filter(([other]) => other !== id);
  let into = others[0][0];
  const content = [
    menu("Into", others, into, (chosen) => (into = chosen)),
    h("p", "soft", "Its answers will count for that class. A merge cannot be undone."),
  ];
  if (await ask(["Merge ", typed(name)], content, { confirm: "Merge" })) await edit(`/${id}/merge`, { into });
}

/** @param {SoundClass} sound */
async function remove({ id, name }) {
  const content = h("p", "soft", "Its answers are kept, and come back if you add a class of the same name.");
  if (await ask(["Remove ", typed(name), "?"], content, { confirm: "Remove" })) await edit(`/${id}/remove`);
}

/** @param {AbortSignal} signal */
export function classEditor(signal) {
  const list = h("ul", "classes");
  const name = h("input", {
    type: "text",
    class: "grow",
    dir: "auto",
    placeholder: "tawny owl",
    "aria-label": "A new class",
    autocomplete: "off",
  });
  const total = h("p", "soft small");
  const exclusive = h("input", { type: "checkbox" });
  const rule = h("label", {}, exclusive, "Every clip is exactly one of these");
  exclusive.onchange = () =>
    edit("/rule", { exclusive: exclusive.checked }).finally(() => (exclusive.checked = project.exclusive));

  async function add() {
    const typedName = name.value.trim();
    name.value = "";
    if (typedName) await edit("", { names: [typedName] });
    else if (project.classes.length) go("label");
  }

  /** Under each class that has a head start, say which of the embedder's names give it. */
  async function showHeadStarts() {
    /** @type {Record<string, string>} */
    const headStarts = await fetchHeadStarts("head-starts");
    for (const [id, names] of Object.entries(headStarts)) {
      const line = h("span", { class: "soft small cut", title: names }, `Head start from: ${names}`);
      list.querySelector(`[data-class="${id}"]`)?.append(line);
    }
  }

  // A pasted column of names adds them all.
  name.onpaste = (event) => {
    const names =
      event.clipboardData
        ?.getData("text")
        .split(/[\r\n]+/)
        .filter((line) => line.trim()) ?? [];
    if (names.length < 2) return;
    event.preventDefault();
    edit("", { names });
  };

  follow(
    "classes",
    () => {
      const { classes } = project;
      /**
       * @param {string} label
       * @param {(sound: SoundClass) => unknown} act
       * @param {SoundClass} sound
       */
      const action = (label, act, sound) =>
        button(label, () => act(sound), { class: "quiet", "aria-label": `${label} ${sound.name}` });
      fill(
        list,
        classes.map((sound, i) =>
          h(
            "li",
            { style: classHue(sound.id) },
            classes.length <= DIGITS.length ? keycap(DIGITS[i]) : h("span", "dot"),
            h("span", { class: "grow name", "data-class": sound.id }, typed(sound.name)),
            action("Rename", rename, sound),
            classes.length > 1 && action("Merge", merge, sound),
            action("Remove", remove, sound),
          ),
        ),
      );
      list.hidden = !classes.length;
      total.textContent = count(classes.length, "class", "classes");
      total.hidden = classes.length <= DIGITS.length;
      if (classes.length) showHeadStarts();
      rule.hidden = classes.length < 2 && !project.exclusive;
      exclusive.checked = project.exclusive;
      name.placeholder = classes.length ? "Another sound, or Enter to start" : "A sound, such as tawny owl";
    },
    signal,
  );
  return card("Classes", form(add, name, h("button", {}, "Add")), total, list, rule, exclusiveHint(signal));
}
