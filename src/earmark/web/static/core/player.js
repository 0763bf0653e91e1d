// The page's one voice: starting a sound stops the last.

import { notAnswering, request } from "./api.js";

/** @import { Stretch } from "./types.js" */

const context = new AudioContext();

/** @type {AudioBufferSourceNode | undefined} */
let source;

// Browsers keep a page silent until it has been touched.
for (const gesture of ["keydown", "pointerup"]) addEventListener(gesture, () => context.resume(), true);

export const allowed = () => context.state === "running" || navigator.userActivation.hasBeenActive;

/** @param {Stretch} stretch @param {number} speed */
export async function fetchSound({ recording, start_s, end_s }, speed) {
  const response = await request(`recordings/${recording}/audio`, { start_s, end_s, speed });
  return context.decodeAudioData(await response.arrayBuffer().catch(notAnswering));
}

export function stop() {
  source?.stop();
  source = undefined;
}

/**
 * Play `sound`, and move `playhead` with it from one share of its parent's width to another.
 * @param {AudioBuffer} sound @param {HTMLElement} playhead
 * @param {{from?: number, to?: number, loop?: boolean}} options
 */
export function play(sound, playhead, { from = 0, to = 1, loop = false } = {}) {
  stop();
  if (!allowed()) return;
  source = new AudioBufferSourceNode(context, { buffer: sound, loop });
  source.connect(context.destination);
  source.start();
  const frames = [from, to].map((at) => ({ translate: `${at * 100}%`, opacity: 1 }));
  const sweep = playhead.animate(frames, {
    duration: sound.duration * 1000,
    iterations: loop ? Infinity : 1,
  });
  source.onended = () => sweep.cancel();
}
