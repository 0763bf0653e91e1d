import { svg } from "../core/dom.js";

const PATHS = {
  play: "M6 4l10 6-10 6z",
  context: "M3 5v10M17 5v10M7.5 6.5l6 3.5-6 3.5z",
  loop: "M4 10V9a3 3 0 0 1 3-3h9m-2.5-2.5L16 6l-2.5 2.5M16 10v1a3 3 0 0 1-3 3H4m2.5 2.5L4 14l2.5-2.5",
  box: "M3 7V4h3M14 4h3v3M17 13v3h-3M6 16H3v-3M9 4h2M9 16h2",
  left: "M12 5l-5 5 5 5",
  right: "M8 5l5 5-5 5",
  plus: "M10 5v10M5 10h10",
  tick: "M4.5 10.5l3.5 3.5 7.5-8",
  theme: "M16.5 11.5A6.8 6.8 0 1 1 8.5 3.5a5.4 5.4 0 0 0 8 8z",
  person: "M10 10a3 3 0 1 0 0-6 3 3 0 0 0 0 6zM4 17c.7-2.7 3-4 6-4s5.3 1.3 6 4",
  upload: "M10 13V4M6.5 7.5L10 4l3.5 3.5M4 13v3h12v-3",
};

/** @param {keyof typeof PATHS} name */
export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 20 20", "aria-hidden": true }, svg("path", { d: PATHS[name] }));
