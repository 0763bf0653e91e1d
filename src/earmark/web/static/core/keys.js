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

/** @param {string} key */
export const bindingFor = (key) =>
  [...groups].flatMap((group) => group.bindings).findLast(({ keys }) => keys.includes(key));

/** @param {EventTarget | null} target */
export const isTextField = (target) =>
  target instanceof Element &&
  target.matches("input:is([type=text], [type=search], [type=number], [type=date])");

/**
 * Whether the focused control has its own use for this key. A type-ahead has already taken those it wants.
 * @param {KeyboardEvent} event
 * @param {string} key
 */
function claims({ target }, key) {
  if (!(target instanceof HTMLElement) || target.matches("input[role=combobox]")) return false;
  if (isTextField(target)) return true;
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
  const binding = bindingFor(key);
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

const DOUBLE_TAP_MS = 300;
let lastTap = -Infinity;

// The second click of a double click would answer a clip that nobody has heard yet.
addEventListener(
  "click",
  (event) => {
    const tapped = /** @type {PointerEvent} */ (event).pointerType === "touch";
    const again = event.detail > 1 || (tapped && event.timeStamp - lastTap < DOUBLE_TAP_MS);
    if (tapped) lastTap = event.timeStamp;
    const answers = event.target instanceof Element && event.target.closest(".pad, .sheet, .footer");
    if (again && answers) event.stopPropagation();
  },
  true,
);
