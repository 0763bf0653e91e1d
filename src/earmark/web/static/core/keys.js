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

/** @param {string} title @param {Binding[]} bindings @param {AbortSignal} [signal] Unbinds them. */
export function bind(title, bindings, signal) {
  const group = { title, bindings };
  if (signal?.aborted) return;
  groups.add(group);
  signal?.addEventListener("abort", () => groups.delete(group));
}

/** Digits go by their place on the keyboard, so that Shift+1 is the same key in any layout. @param {KeyboardEvent} event */
export function nameOf(event) {
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
  const key = digit ?? (event.key === " " ? "Space" : event.key.length === 1 ? event.key.toLowerCase() : event.key);
  const shifted = event.shiftKey && (digit !== undefined || /^[a-z]$|../i.test(key));
  return `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${event.altKey ? "Alt+" : ""}${shifted ? "Shift+" : ""}${key}`;
}

/** Whether the focused control has its own use for this key. @param {EventTarget | null} target @param {string} key */
function claims(target, key) {
  if (!(target instanceof HTMLElement)) return false;
  if (target instanceof HTMLInputElement && target.dataset.shares) {
    return target.value !== "" || !new RegExp(target.dataset.shares).test(key);
  }
  if (target.matches("input:is([type=text], [type=search], [type=number])")) return true;
  if (target.matches("select, [type=range], [type=radio]") && key.startsWith("Arrow")) return true;
  return target.matches("button, a, summary, select, input") && (key === "Space" || key === "Enter");
}

addEventListener("keydown", (event) => {
  const key = nameOf(event);
  if (event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
  if (claims(event.target, key)) {
    if (key === "Escape") /** @type {HTMLElement} */ (event.target).blur();
    return;
  }
  const binding = [...groups].flatMap((group) => group.bindings).findLast(({ keys }) => keys.includes(key));
  if (!binding) return;
  event.preventDefault();
  if (!event.repeat || binding.repeats) binding.run(key);
});

// A button that was clicked gives up the focus, so that Space replays the clip and does not press it again.
addEventListener("click", (event) => {
  if (event.detail && document.activeElement?.matches("button, a")) /** @type {HTMLElement} */ (document.activeElement).blur();
});
