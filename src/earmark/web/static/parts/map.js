// Draws the map's points, and turns clicks, drags and arrows into choices among them.

import { h } from "../core/dom.js";
import { rgb } from "../core/palette.js";

/** @typedef {[number, number]} Spot In pixels. */

const MARGIN_PX = 18;
const REACH_PX = 24;
const LEAST_LASSO = 6;

/** @param {Spot} spot @param {Spot[]} outline */
function inside([x, y], outline) {
  return outline.reduce((odd, [ax, ay], i) => {
    const [bx, by] = outline[(i + 1) % outline.length];
    return odd !== (ay > y !== by > y && x < ax + ((y - ay) / (by - ay)) * (bx - ax));
  }, false);
}

export class SoundMap {
  canvas = h("canvas", {
    class: "map",
    role: "img",
    "aria-label": "A map of the windows. Similar sounds lie together.",
  });
  /**
   * Each point's place from 0 to 1, and its colour's index or -1.
   * @type {{x: number[], y: number[], group: number[]}}
   */
  points = { x: [], y: [], group: [] };
  /** @type {() => number[][]} */
  colours = () => [];
  /** @type {Set<number>} */
  region = new Set();
  current = -1;
  #view = { zoom: 1, x: 0.5, y: 0.5 };
  /** @type {Spot[]} */
  #lasso = [];
  #frame = 0;

  /**
   * @param {(index: number) => unknown} pick
   * @param {(indices: number[]) => unknown} enclose
   */
  constructor(pick, enclose) {
    const { canvas } = this;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#lasso = [[event.offsetX, event.offsetY]];
    };
    canvas.onpointermove = (event) => {
      const last = this.#lasso.at(-1);
      if (!last || Math.hypot(event.offsetX - last[0], event.offsetY - last[1]) < 3) return;
      this.#lasso.push([event.offsetX, event.offsetY]);
      this.draw();
    };
    canvas.onpointerup = () => {
      const lasso = this.#lasso.splice(0);
      const spots = this.#spots();
      if (lasso.length >= LEAST_LASSO) enclose([...spots.keys()].filter((i) => inside(spots[i], lasso)));
      else if (lasso.length)
        this.#ranked(lasso[0], (dx, dy) => Math.hypot(dx, dy), REACH_PX)
          .slice(0, 1)
          .forEach(pick);
      this.draw();
    };
    canvas.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        this.zoom(Math.exp(-event.deltaY / 400), [event.offsetX, event.offsetY]);
      },
      { passive: false },
    );
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  /** @param {number} factor @param {Spot} about What stays where it is. */
  zoom(factor, about = this.#here()) {
    const [view, [width, height]] = [this.#view, this.#scale()];
    const zoom = Math.max(1, Math.min(view.zoom * factor, 60));
    const pull = 1 - view.zoom / zoom;
    this.#look(
      zoom,
      view.x + ((about[0] - this.canvas.clientWidth / 2) / width) * pull,
      view.y + ((about[1] - this.canvas.clientHeight / 2) / height) * pull,
    );
  }

  /**
   * The point a short step away in a direction.
   * @param {number} right
   * @param {number} down
   */
  toward(right, down) {
    const [index] = this.#ranked(
      this.#here(),
      (dx, dy) =>
        dx * right + dy * down > 12 ? Math.hypot(dx, dy) + 2 * Math.abs(dx * down - dy * right) : Infinity,
      1e5,
    );
    if (index !== undefined && this.#view.zoom > 1)
      this.#look(this.#view.zoom, this.points.x[index], this.points.y[index]);
    return index;
  }

  /**
   * The points nearest to the current one.
   * @param {number} n
   */
  neighbours(n) {
    return this.#ranked(this.#here(), (dx, dy) => Math.hypot(dx, dy), 1e5).slice(0, n);
  }

  draw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#paint());
  }

  /** @param {number} zoom @param {number} x @param {number} y */
  #look(zoom, x, y) {
    const [left, top] = [x, y].map((centre) => Math.max(0.5 / zoom, Math.min(centre, 1 - 0.5 / zoom)));
    this.#view = { zoom, x: left, y: top };
    this.draw();
  }

  #scale() {
    return [this.canvas.clientWidth, this.canvas.clientHeight].map(
      (size) => (size - 2 * MARGIN_PX) * this.#view.zoom,
    );
  }

  /** @returns {Spot[]} */
  #spots() {
    const [{ clientWidth, clientHeight }, [width, height], view] = [this.canvas, this.#scale(), this.#view];
    return this.points.x.map((x, i) => [
      clientWidth / 2 + (x - view.x) * width,
      clientHeight / 2 + (this.points.y[i] - view.y) * height,
    ]);
  }

  /** @returns {Spot} */
  #here() {
    return this.#spots()[this.current] ?? [this.canvas.clientWidth / 2, this.canvas.clientHeight / 2];
  }

  /**
   * @param {Spot} from
   * @param {(dx: number, dy: number) => number} cost
   * @param {number} most
   */
  #ranked([x, y], cost, most) {
    const costs = this.#spots().map((spot) => cost(spot[0] - x, spot[1] - y));
    return [...costs.keys()].filter((i) => costs[i] <= most).sort((a, b) => costs[a] - costs[b]);
  }

  #paint() {
    const { canvas, points, region } = this;
    [canvas.width, canvas.height] = [
      canvas.clientWidth * devicePixelRatio,
      canvas.clientHeight * devicePixelRatio,
    ];
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    const spots = this.#spots();
    const [plain, ink, ...colours] = [rgb("--soft"), rgb("--ink"), ...this.colours()].map(
      (colour) => `rgb(${colour})`,
    );
    const radius = Math.max(1.3, Math.min(130 / Math.sqrt(spots.length), 3.5)) * this.#view.zoom ** 0.35;
    const sparse = points.group.filter((group) => group >= 0).length < spots.length / 4;

    /** @param {Spot} spot @param {number} size */
    function circle([x, y], size) {
      pen.beginPath();
      pen.arc(x, y, size, 0, 2 * Math.PI);
    }
    for (const coloured of [false, true]) {
      spots.forEach((spot, i) => {
        if (coloured ? points.group[i] < 0 : points.group[i] >= 0) return;
        pen.fillStyle = colours[points.group[i]] ?? plain;
        pen.globalAlpha = region.size ? (region.has(i) ? 1 : 0.12) : coloured ? 0.85 : 0.3;
        circle(spot, coloured && sparse ? radius * 1.4 : radius);
        pen.fill();
      });
    }
    Object.assign(pen, { globalAlpha: 1, strokeStyle: ink, lineWidth: 2 });
    if (spots[this.current]) {
      circle(spots[this.current], radius + 6);
      pen.stroke();
    }
    pen.setLineDash([4, 4]);
    pen.beginPath();
    for (const [x, y] of this.#lasso) pen.lineTo(x, y);
    pen.stroke();
  }
}
