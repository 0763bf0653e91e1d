// Small pieces that several views use.

import { byId, fill, h, percent, typed } from "../core/dom.js";
import { hue } from "../core/palette.js";
import { project } from "../core/state.js";
import { number } from "../core/words.js";
import { icon } from "./icons.js";

/** @import { Child, Props } from "../core/dom.js" */
/** @import { Said } from "../core/types.js" */

/** @param {string} key */
export const keycap = (key) => h("kbd", { "aria-hidden": true }, key);

/**
 * @param {Child} label
 * @param {() => unknown} onclick
 * @param {Props & {key?: string}} props
 */
export const button = (label, onclick, { key, ...props } = {}) =>
  h("button", { type: "button", onclick, "aria-keyshortcuts": key, ...props }, label, key && keycap(key));

/**
 * @template {string | number} V
 * @param {string} label
 * @param {[V, string][]} options
 * @param {V} value
 * @param {(value: V) => unknown} choose
 */
export function menu(label, options, value, choose) {
  const select = h(
    "select",
    {},
    options.map(([each, text]) => h("option", { selected: each === value, dir: "auto" }, text)),
  );
  select.onpointerdown = () => select.addEventListener("change", () => select.blur(), { once: true });
  select.onchange = () => choose(options[select.selectedIndex][0]);
  return h("label", {}, label, select);
}

/** @returns {[number, string][]} */
export const classOptions = () => project.classes.map(({ id, name }) => [id, name]);

/** @param {number} id */
export const classHue = (id) => hue(project.classes.findIndex((each) => each.id === id));

/** @param {number} id */
export const className = (id) => project.classes.find((each) => each.id === id)?.name ?? "a removed class";

/** @param {number} id @param {Child} after */
export const tag = (id, after = "") =>
  h("span", { class: "tag", style: classHue(id) }, h("span", "cut", typed(className(id)), after));

/** @param {Child[]} text */
export const plainTag = (...text) => h("span", "tag", h("span", "cut", ...text));

/**
 * An answer, in as few words as it takes.
 * @param {Said} said
 */
export function tags({ present, unsure, asked }) {
  if (present.length)
    return h(
      "span",
      "tags",
      present.map((id) => tag(id)),
    );
  if (unsure.length) return plainTag("unsure");
  if (asked.length === 1) return plainTag("not ", typed(className(asked[0])));
  return plainTag(asked.length ? "none" : "skipped");
}

/** @param {Child} title @param {Child} lead @param {Child[]} controls */
export const heading = (title, lead, ...controls) =>
  h("div", "heading", h("div", {}, h("h1", {}, title), h("p", {}, lead)), h("div", "row", ...controls));

/** @param {string} title @param {Child[]} content */
export const card = (title, ...content) => h("section", "card stack", h("h2", {}, title), ...content);

/** @param {string} title @param {Child} text @param {Child[]} actions */
export const empty = (title, text, ...actions) =>
  h("div", "card empty", h("h2", {}, title), h("p", {}, text), ...actions);

/** @param {number} share @param {Record<string, string>} style */
export const meter = (share, style = {}) =>
  h("div", "meter", h("div", { style: { ...style, width: percent(share) } }));

/** @param {[string, string][]} figures Each value and what it counts. */
export const numbers = (figures) =>
  h(
    "dl",
    "numbers",
    figures.map(([value, label]) => h("div", {}, h("dt", {}, label), h("dd", {}, value))),
  );

/** @param {string[]} header @param {Child[][]} rows */
export function table(header, rows) {
  /** @param {"th" | "td"} kind @param {Child[]} cells */
  const row = (kind, cells) =>
    h(
      "tr",
      {},
      cells.map((cell) => h(kind, {}, cell)),
    );
  const body = h(
    "tbody",
    {},
    rows.map((cells) => row("td", cells)),
  );
  const element = h("table", "figures", h("thead", {}, row("th", header)), body);
  return h(
    "div",
    { class: "scrolling", tabindex: 0, role: "group", "aria-label": header.join(", ") },
    element,
  );
}

/**
 * @param {number} offset
 * @param {number} size
 * @param {number} total
 * @param {(offset: number) => unknown} turn
 */
export const pager = (offset, size, total, turn) =>
  total > size &&
  h(
    "div",
    "row small soft figures",
    h("span", "grow", `${number(offset + 1)}–${number(Math.min(offset + size, total))} of ${number(total)}`),
    button(icon("left"), () => turn(offset - size), {
      class: "quiet",
      "aria-label": "Previous page",
      disabled: !offset,
    }),
    button(icon("right"), () => turn(offset + size), {
      class: "quiet",
      "aria-label": "Next page",
      disabled: offset + size >= total,
    }),
  );

/** @param {() => unknown} submit @param {Child[]} content */
export function form(submit, ...content) {
  const element = h("form", "row", ...content);
  element.onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return element;
}

/** @param {Child[]} text */
export function toast(...text) {
  const message = h("p", {}, ...text);
  fill(byId("toast"), message);
  setTimeout(() => message.remove(), 2500 + 45 * message.innerText.length);
}

/**
 * Show a dialog, and tell whether the user confirmed it.
 * @param {Child} title
 * @param {Child} content
 * @param {{confirm?: string, wide?: boolean}} options
 * @returns {Promise<boolean>}
 */
export function ask(title, content, { confirm, wide } = {}) {
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { class: wide ? "wide" : "", "aria-labelledby": "dialog-title", tabindex: 0 },
    h(
      "form",
      { method: "dialog", class: "stack" },
      h("h2", { id: "dialog-title" }, title),
      content,
      h(
        "div",
        "row",
        button(confirm ? "Cancel" : "Close", () => dialog.close()),
        confirm && h("button", { class: "primary", value: "yes" }, confirm),
      ),
    ),
  );
  document.body.appendChild(dialog).showModal();
  dialog.scrollTop = 0;
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}
