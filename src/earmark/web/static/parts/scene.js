// A clip made ready for the stage: its surroundings drawn and its sound decoded.

import { patiently, Refusal } from "../core/api.js";
import { fetchSound } from "../core/player.js";
import { preferences, project } from "../core/state.js";
import { Picture } from "./picture.js";

/** @import { Clip, Stretch } from "../core/types.js" */

/**
 * @typedef {object} Scene
 * @property {Clip} clip
 * @property {Stretch} view What the picture shows.
 * @property {string} made The preferences that it was made with.
 * @property {Picture} [picture]
 * @property {AudioBuffer} [sound]
 * @property {string} [fault] Why there is no picture or sound.
 */

const BOX_MARGIN_S = 0.2; // as heard

/** The most seconds shown at once. A longer clip is seen and heard in parts. */
export const longest = () => 30 * Math.max(1, project.speed);

export const settings = () => `${preferences.speed} ${preferences.low_hz} ${preferences.high_hz}`;

/**
 * A stretch of the clip's recording, moved if need be to lie inside it.
 * @param {Clip} clip
 * @param {number} start
 * @param {number} span
 */
export function within({ recording, duration_s }, start, span) {
  const start_s = Math.max(0, Math.min(start, duration_s - span));
  return { recording, start_s, end_s: Math.min(start_s + span, duration_s) };
}

/** @param {Clip} clip @param {number} context In clip lengths, on each side. */
export function around(clip, context = preferences.context) {
  const length = clip.end_s - clip.start_s;
  const shown = Math.max(length, (project.window_s ?? 0) / 2); // one short call needs some room
  const span = Math.min(shown * (1 + 2 * context), longest());
  return within(clip, clip.start_s - Math.max(0, span - length) / 2, span);
}

/**
 * The part of the clip that is in view, or the whole view if none is.
 * A call that is cut at its own edges is hard to recognise, so a box is heard with a moment on each side.
 * @param {Clip} clip
 * @param {Stretch} view
 */
export function audible(clip, view) {
  const margin_s = clip.high_hz ? BOX_MARGIN_S * project.speed : 0;
  const start_s = Math.max(clip.start_s - margin_s, view.start_s);
  const end_s = Math.min(clip.end_s + margin_s, view.end_s);
  return end_s - start_s > 1e-3 ? { ...view, start_s, end_s } : view;
}

/**
 * @param {Clip} clip
 * @param {AbortSignal} signal
 * @param {Stretch} view
 * @returns {Promise<Scene>}
 */
export async function prepare(clip, signal, view = around(clip)) {
  const scene = { clip, view, made: settings() };
  const load = () =>
    Promise.all([
      Picture.fetch(view, { rows: 256, columns: 900 }),
      fetchSound(audible(clip, view), preferences.speed),
    ]);
  try {
    const [picture, sound] = await patiently(load, signal);
    signal.throwIfAborted();
    return { ...scene, picture, sound };
  } catch (error) {
    if (error instanceof Refusal) return { ...scene, fault: error.message };
    throw error;
  }
}
