// One table of keys, which both acts on key presses and lists them in the help.

/**
 * @typedef {object} Binding
 * @property {string[]} keys As `nameOf` gives them: "s", "Space", "Shift+3", "Ctrl+z".
 * @property {string} does
 * @property {(key: string) => unknown} run
 * @property {string[]} [shown] What the help prints in place of `keys`.
 * @property {boolean} [repeats] Whether holding the key repeats it. An answer never does.
 */

export const DIGITS = [..."123456789"];

/** @type {Set<{title: string, bindings: Binding[]}>} */
export const groups = new Set();

/**
 * @param {string} title
 * @param {AbortSignal | null} signal Unbinds them.
 * @param {Binding[]} bindings Later ones take a key from earlier ones.
 */
export function bind(title, signal, bindings) {
  const group = { title, bindings };
  if (signal?.aborted) return;
  groups.add(group);
  signal?.addEventListener("abort", () => groups.delete(group));
}

/**
 * Digits go by their place on the keyboard, so that Shift+1 is the same key in any layout.
 * @param {KeyboardEvent} event
 */
export function nameOf(event) {
  // Some layouts put these on the digits' keys.
  if ("/[]".includes(event.key) && !event.metaKey) return event.key;
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
  const key = digit ?? (event.key === " " ? "Space" : event.key.replace(/^.$/, (sign) => sign.toLowerCase()));
  const held = [
    (event.ctrlKey || event.metaKey) && "Ctrl",
    (event.altKey || event.getModifierState("AltGraph")) && "Alt",
    event.shiftKey && /^[a-z\d]/i.test(key) && "Shift",
  ];
  return [...held.filter(Boolean), key].join("+");
}

/**
 * Whether the focused control has its own use for this key. An empty type-ahead wants only letters.
 * @param {KeyboardEvent} event
 * @param {string} key
 */
function claims({ target, key: sign }, key) {
  if (!(target instanceof HTMLElement)) return false;
  if (target instanceof HTMLInputElement && target.role === "combobox") {
    return target.value !== "" || key === "Escape" || (/^\p{L}$/u.test(sign) && !key.startsWith("Ctrl+"));
  }
  if (target.matches("input:is([type=text], [type=search], [type=number])")) return true;
  if (target.matches("select, [type=range], [type=radio]") && key.startsWith("Arrow")) return true;
  return target.matches("button, a, summary, select, input") && (key === "Space" || key === "Enter");
}

addEventListener("keydown", (event) => {
  if (!event.key || event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]"))
    return;
  const key = nameOf(event);
  if (claims(event, key)) {
    if (key === "Escape") /** @type {HTMLElement} */ (event.target).blur();
    return;
  }
  const binding = [...groups].flatMap((group) => group.bindings).findLast(({ keys }) => keys.includes(key));
  if (!binding) return;
  event.preventDefault();
  if (!event.repeat || binding.repeats) binding.run(key);
});

// A button that was clicked gives up the focus, so that Space replays the clip and does not press it again.
addEventListener(
  "click",
  (event) => {
    if (event.detail && document.activeElement?.matches("button, a"))
      /** @type {HTMLElement} */ (document.activeElement).blur();
  },
  true,
);
