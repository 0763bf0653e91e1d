// The theme's colours as numbers, for drawing on a canvas.

import { h } from "./dom.js";

/** @param {string} name A CSS variable. @returns {number[]} Red, green and blue. */
export function rgb(name) {
  const probe = document.body.appendChild(h("i", { style: { color: `var(${name})` } }));
  const channels = getComputedStyle(probe).color.match(/[\d.]+/g) ?? [];
  probe.remove();
  return channels.slice(0, 3).map(Number);
}

/**
 * The colour at `position`, from 0 to 1, along evenly spaced `stops`.
 * @param {number[][]} stops
 * @param {number} position
 */
export function blend(stops, position) {
  const place = Math.min(Math.max(position, 0), 0.9999) * (stops.length - 1);
  const [from, to] = stops.slice(Math.floor(place));
  return from.map((channel, i) => Math.round(channel + (to[i] - channel) * (place % 1)));
}

export const HUES = 9;

/** @param {number} index */
export const hueName = (index) => `--hue-${index % HUES}`;

/**
 * A style that colours an element as the class or site at `index`.
 * @param {number} index
 */
export const hue = (index) => ({ "--hue": `var(${hueName(index)})` });
