// A policy's layers, row by row, with what holds each.

/** @import { Layer, Row } from "./types.js" */
import { html } from "./dom.js";
import { badge, names, terms } from "./parts.js";
import { count, visible } from "./text.js";

const UNFOLDED_PATTERNS = 12;

const LAYERS = {
  own: "Its rows widen and narrow. The most specific one wins.",
  ceiling: "A ceiling: it only makes an answer stricter.",
  learned: "Its rows turn one of the profile's asks into an allow.",
};
const HELD = { yes: "Held by", partly: "Partly held, by", no: "Not held while it runs:" };

/** @param {string[]} all */
function patterns(all) {
  const list = names(all.map(visible));
  if (all.length <= UNFOLDED_PATTERNS) return list;
  return html("details", {}, html("summary", {}, count(all.length, "pattern")), list);
}

/** @param {Row} row */
function rowItem({ id, decision, held, held_by, because, where, guard, private: isPrivate, ...effects }) {
  const conditions = Object.entries(where ?? {}).map(([name, value]) => visible(`${name} = ${JSON.stringify(value)}`));
  const marks = [guard && "guard", isPrivate && "private"].filter(Boolean).join(", ");
  const lists = Object.entries(effects).filter(([, value]) => Array.isArray(value));
  return html(
    "li",
    {},
    html(
      "div",
      { class: "line" },
      badge(decision),
      html("h3", {}, visible(id)),
      marks && html("span", { class: "quiet" }, marks),
      html("span", { class: "held", "data-held": held }, `${HELD[held]} ${held_by.join("; ")}`),
    ),
    terms([
      ...lists.map(([op, all]) => /** @type {[string, HTMLElement]} */ ([op, patterns(/** @type {string[]} */ (all))])),
      ["where", conditions.length > 0 && names(conditions)],
      ["because", because && visible(because)],
    ]),
  );
}

/** @param {Layer} layer */
export function layerSection({ layer, name, rows }) {
  return html(
    "section",
    { class: "layer" },
    html("h2", {}, visible(name)),
    html("p", { class: "quiet" }, `${count(rows.length, "row")}. ${LAYERS[layer]}`),
    html("ul", { class: "rows panel" }, ...rows.map(rowItem)),
  );
}
