// A process as a column of steps. An arrow that skips one runs down the right, and a rejection up the left.

/** @import { ProcessMap } from "./types.js" */
import { html, svg } from "./dom.js";
import { visible } from "./text.js";

const [WIDTH, HEIGHT, ROW, LANE] = [200, 44, 68, 12];
const FITTING = 27;

/** @param {string} text */
const fitted = (text) => (text.length > FITTING ? `${text.slice(0, FITTING - 1)}…` : text);

/**
 * Gives each span the innermost lane in which it meets no other.
 * @param {[number, number][][]} lanes
 * @param {[number, number]} span
 */
function takeLane(lanes, [top, bottom]) {
  const free = lanes.findIndex((lane) => lane.every(([from, to]) => to <= top || bottom <= from));
  const lane = free < 0 ? lanes.push([]) - 1 : free;
  lanes[lane].push([top, bottom]);
  return lane + 1;
}

/**
 * @param {ProcessMap} map
 * @param {Record<string, string | null>} states By step, in one run.
 */
export function drawMap({ nodes, edges }, states = {}) {
  const rows = new Map(nodes.map(({ id }, row) => [id, row]));
  const rowOf = (/** @type {string} */ id) => rows.get(id) ?? 0;
  const length = (/** @type {ProcessMap["edges"][0]} */ edge) => Math.abs(rowOf(edge.to) - rowOf(edge.from));
  /** @type {[number, number][][][]} */
  const [left, right] = [[], []];
  const arrows = [...edges].sort((a, b) => length(a) - length(b)).map(({ from, to, is_rejection }) => {
    const [start, end] = [rowOf(from), rowOf(to)];
    if (!is_rejection && end === start + 1)
      return svg("path", { d: `M${WIDTH / 2} ${start * ROW + HEIGHT}V${end * ROW}l-4 -7m4 7l4 -7` });
    const lane = takeLane(is_rejection ? left : right, [Math.min(start, end), Math.max(start, end)]);
    const [side, out] = is_rejection ? [0, -1] : [WIDTH, 1];
    const [leaves, arrives] = end > start ? [HEIGHT - 12, 12] : [12, HEIGHT - 12];
    const head = `l${7 * out} -4m${-7 * out} 4l${7 * out} 4`;
    const d = `M${side} ${start * ROW + leaves}h${out * (lane * LANE + 6)}V${end * ROW + arrives}H${side}${head}`;
    return svg("path", is_rejection ? { d, class: "rejection" } : { d });
  });
  const boxes = nodes.map(({ id, kind, detail }, row) =>
    svg(
      "g",
      { transform: `translate(0 ${row * ROW})`, "data-state": states[id] ?? "" },
      svg("title", {}, visible(`${id}, ${detail}${states[id] ? `, ${states[id]}` : ""}`)),
      svg("rect", { width: WIDTH, height: HEIGHT, rx: kind === "finish" ? 22 : 6 }),
      svg("text", { x: WIDTH / 2, y: 19 }, fitted(id)),
      svg("text", { x: WIDTH / 2, y: 35, class: "detail" }, fitted(visible(detail))),
    ),
  );
  const [before, after] = [left, right].map((lanes) => lanes.length * LANE + 8);
  const [width, height] = [before + WIDTH + after, nodes.length * ROW - (ROW - HEIGHT) + 4];
  const labelled = edges.filter(({ label }) => label);
  return html(
    "div",
    { class: "map" },
    svg("svg", { viewBox: `${-before} -2 ${width} ${height}`, width, role: "img", "aria-label": "Map" }, ...arrows, ...boxes),
    html("ul", { class: "quiet" }, ...labelled.map(({ from, to, label }) => html("li", {}, visible(`${from} → ${to}: ${label}`)))),
  );
}
