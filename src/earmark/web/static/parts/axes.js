import { h, percent } from "../core/dom.js";
import { hertz, offset } from "../core/words.js";

/** @import { Spectrogram } from "../core/types.js" */

const STEPS_S = [
  0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 10800,
];

/** @param {number} start @param {number} end @param {number} most */
export function timeTicks(start, end, most) {
  const step = STEPS_S.find((each) => (end - start) / each <= most) ?? (end - start) / most;
  const first = Math.ceil(start / step);
  return Array.from({ length: Math.floor(end / step) - first + 1 }, (_, i) => (first + i) * step).map((at) =>
    h("span", { style: { left: percent((at - start) / (end - start)) } }, offset(at, 3)),
  );
}

/** @param {Spectrogram} spectrogram */
export const frequencyTicks = ({ ticks }) =>
  ticks.map(([hz, height]) => h("span", { style: { bottom: percent(height) } }, hertz(hz)));
