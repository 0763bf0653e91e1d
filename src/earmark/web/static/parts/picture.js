// A spectrogram from the server, painted in the theme's colours.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { on } from "../core/news.js";
import { blend, rgb } from "../core/palette.js";
import { preferences } from "../core/state.js";

/** @import { Spectrogram, Stretch } from "../core/types.js" */

/**
 * A pixel for each level, made once for each theme and contrast.
 * @type {Map<number, Uint32Array>}
 */
const inks = new Map();
on("theme", () => inks.clear());

function ink() {
  const { contrast } = preferences;
  let pixels = inks.get(contrast);
  if (!pixels) {
    const stops = [0, 1, 2, 3, 4, 5].map((stop) => rgb(`--heat-${stop}`));
    const levels = Array.from({ length: 256 }, (_, level) => [
      ...blend(stops, (level / 255) * 1.3 ** contrast),
      255,
    ]);
    inks.set(contrast, (pixels = new Uint32Array(Uint8Array.from(levels.flat()).buffer)));
  }
  return pixels;
}

export class Picture {
  /** @type {Uint32Array | undefined} */
  #inked;

  /** @param {Stretch} stretch @param {{rows: number, columns: number}} size */
  static async fetch({ recording, start_s, end_s }, size) {
    const { low_hz, high_hz } = preferences;
    const query = { start_s, end_s, low_hz, high_hz: high_hz || null, ...size };
    return new Picture(await get(`recordings/${recording}/spectrogram`, query));
  }

  /** @param {Spectrogram} spectrogram */
  constructor(spectrogram) {
    this.spectrogram = spectrogram;
    this.canvas = h("canvas", { width: spectrogram.columns, height: spectrogram.rows });
    this.paint();
  }

  /** @param {number} height From 0 at the bottom to 1 at the top. */
  hertzAt(height) {
    const scale = this.spectrogram.scale_hz;
    const place = height * (scale.length - 1);
    const below = Math.min(Math.floor(place), scale.length - 2);
    return scale[below] + (place - below) * (scale[below + 1] - scale[below]);
  }

  /** @param {number} hz One that is out of view is put at the edge. */
  heightOf(hz) {
    const scale = this.spectrogram.scale_hz;
    const above = scale.findIndex((each) => each > hz);
    if (above < 1) return above < 0 ? 1 : 0;
    return (above - (scale[above] - hz) / (scale[above] - scale[above - 1])) / (scale.length - 1);
  }

  /** Does nothing unless the theme or the contrast has changed. */
  paint() {
    const inked = ink();
    if (this.#inked === inked) return this.canvas;
    this.#inked = inked;
    const levels = atob(this.spectrogram.levels);
    const image = new ImageData(this.canvas.width, this.canvas.height);
    const pixels = new Uint32Array(image.data.buffer);
    for (let i = 0; i < pixels.length; i++) pixels[i] = inked[levels.charCodeAt(i)];
    this.canvas.getContext("2d")?.putImageData(image, 0, 0);
    return this.canvas;
  }
}
