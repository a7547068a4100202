// Stacked bars of decisions, in SVG. Each decision has a texture as well as a colour.

/** @import { Decision, Period } from "./types.js" */
import { fill, html, svg } from "./dom.js";

/** @type {Decision[]} From the bottom up: the rare ones stand on the axis, where they are easiest to compare. */
const STACK = ["deny", "ask", "allow"];
const HEIGHT = 240;
const MARGIN = { top: 10, bottom: 26, left: 42 };
const LABEL_WIDTH = 76;

/** The textures, which the legend's swatches use too. */
function textures() {
  const tile = { width: 6, height: 6, patternUnits: "userSpaceOnUse" };
  const ground = (/** @type {Decision} */ decision) => svg("rect", { width: 6, height: 6, class: decision });
  return svg(
    "defs",
    {},
    svg("pattern", { id: "allow", ...tile }, ground("allow")),
    svg(
      "pattern",
      { id: "ask", ...tile, patternTransform: "rotate(45)" },
      ground("ask"),
      svg("rect", { width: 2, height: 6, class: "cut" }),
    ),
    svg("pattern", { id: "deny", ...tile }, ground("deny"), svg("circle", { cx: 3, cy: 3, r: 1.2, class: "cut" })),
  );
}

/** @param {Decision} decision */
export function swatch(decision) {
  return svg(
    "svg",
    { width: 18, height: 18, "aria-hidden": "true" },
    svg("rect", { width: 18, height: 18, rx: 3, fill: `url(#${decision})` }),
  );
}

/**
 * A round step that reaches `most` in four or fewer.
 * @param {number} most
 */
function stepFor(most) {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(most / 4)));
  return power * ([1, 2, 5].find((factor) => factor * power * 4 >= most) ?? 10);
}

/**
 * @param {Period[]} periods
 * @param {(at: string) => string} label
 * @param {number} width
 */
function marks(periods, label, width) {
  const most = Math.max(1, ...periods.map(({ allow, ask, deny }) => allow + ask + deny));
  const step = stepFor(most);
  const steps = Math.ceil(most / step);
  const y = (/** @type {number} */ total) =>
    HEIGHT - MARGIN.bottom - (total / (steps * step)) * (HEIGHT - MARGIN.top - MARGIN.bottom);
  const slot = (width - MARGIN.left) / periods.length;
  const labelEvery = Math.ceil(LABEL_WIDTH / slot);
  const grid = Array.from({ length: steps + 1 }, (_, index) => index * step).flatMap((total) => [
    svg("line", { x1: MARGIN.left, x2: width, y1: y(total), y2: y(total) }),
    svg(
      "text",
      { x: MARGIN.left - 8, y: y(total) + 4, "text-anchor": "end" },
      total.toLocaleString("en", { notation: "compact" }),
    ),
  ]);
  const bars = periods.map((period, index) => {
    const middle = MARGIN.left + slot * (index + 0.5);
    const bar = svg(
      "g",
      {},
      svg("title", {}, `${label(period.at)}: ${STACK.map((name) => `${period[name]} ${name}`).join(", ")}`),
    );
    let below = 0;
    for (const decision of STACK.filter((decision) => period[decision])) {
      const top = y(below + period[decision]);
      bar.append(
        svg("rect", {
          x: middle - slot * 0.38,
          width: slot * 0.76,
          y: top,
          height: y(below) - top,
          fill: `url(#${decision})`,
        }),
      );
      below += period[decision];
    }
    if (index % labelEvery === 0 && middle + LABEL_WIDTH / 3 < width) {
      bar.append(svg("text", { x: middle, y: HEIGHT - 6, "text-anchor": "middle" }, label(period.at)));
    }
    return bar;
  });
  return [...grid, ...bars];
}

/**
 * Drawn anew for each width, since scaling would shrink the labels on a phone.
 * @param {Period[]} periods
 * @param {(at: string) => string} label
 * @param {string} description
 */
export function bars(periods, label, description) {
  const picture = svg("svg", { width: "100%", height: HEIGHT, role: "img", "aria-label": description });
  const frame = html("div", { class: "bars" }, picture);
  const observer = new ResizeObserver(() => {
    if (frame.clientWidth > MARGIN.left) fill(picture, textures(), ...marks(periods, label, frame.clientWidth));
  });
  observer.observe(frame);
  return frame;
}
