// The form that completes a step, made from its fields. Values are sent as JSON text, so that a number keeps its digits.

/** @import { Field, Form } from "./types.js" */
import { callTool, newRequestId } from "./api.js";
import { html } from "./dom.js";
import { field } from "./parts.js";
import { visible } from "./text.js";

const MAX_FILE = 10 << 20;

/** @typedef {{ control: HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement, json: (text: string) => string }} Input */

/** @param {string | Field} given */
const long = (given) => (typeof given === "string" ? { type: given } : given);

/** @param {[string, string][]} options Each value with its label. */
const select = (options) =>
  html("select", {}, html("option"), ...options.map(([value, label]) => html("option", { value }, visible(label))));

/** What is not JSON is sent as text, and the service then names the field. */
function asJson(/** @type {string} */ text) {
  try {
    JSON.parse(text);
    return text;
  } catch {
    return JSON.stringify(text);
  }
}

/**
 * @param {Field} declared
 * @returns {Input}
 */
function inputFor({ type, one_of, items }) {
  const choices = type === "boolean" ? (one_of ?? [true, false]) : type !== "list" && one_of;
  if (choices)
    return { control: select(choices.map((choice) => [JSON.stringify(choice), String(choice)])), json: asJson };
  if (type === "number") return { control: html("input", { inputmode: "decimal" }), json: asJson };
  if (type === "date") return { control: html("input", { type: "date" }), json: JSON.stringify };
  if (type === "person") return { control: html("input", { placeholder: "A token's name" }), json: JSON.stringify };
  if (type === "datetime")
    return { control: html("input", { type: "datetime-local" }), json: (text) => JSON.stringify(new Date(text)) };
  if (type === "string") return { control: html("textarea", { rows: 2 }), json: JSON.stringify };
  if (type === "list" && items && ["string", "date", "person"].includes(long(items).type)) {
    const json = (/** @type {string} */ text) => JSON.stringify(text.split("\n").filter((line) => line.trim()));
    return { control: html("textarea", { rows: 3, placeholder: "One on each line" }), json };
  }
  return { control: html("textarea", { rows: 3, placeholder: `A JSON ${type}` }), json: asJson };
}

/** @param {File} file */
async function upload(file) {
  if (file.size > MAX_FILE) throw new Error(`${visible(file.name)} is over 10 MiB`);
  const reader = new FileReader();
  await new Promise((resolve, reject) => Object.assign(reader, { onload: resolve, onerror: reject }).readAsDataURL(file));
  const { id } = await callTool("upload", {
    fileName: file.name,
    contentType: file.type || "application/octet-stream",
    contentBase64: String(reader.result).split(",").at(-1),
    requestId: newRequestId(),
  });
  return { kind: "file", ref: id };
}

export class StepForm {
  /** @type {[string, Field, Input][]} */
  #inputs;
  #files = html("input", { type: "file", multiple: "" });
  #links = html("textarea", { rows: 1, placeholder: "One on each line" });
  #reason = html("input");
  #route;

  /** @param {Form} form */
  constructor({ output, evidence, next, hasCandidate }) {
    this.#inputs = Object.entries(output).map(([name, given]) => [name, long(given), inputFor(long(given))]);
    this.#route = select((next ?? []).map(({ to, when }) => [to, when ? `${to}: ${when}` : to]));
    const labelled = this.#inputs.map(([name, { optional, description }, { control }]) =>
      field(visible(`${name}${optional ? " (optional)" : ""}${description ? `: ${description}` : ""}`), control),
    );
    this.element = html(
      "div",
      { class: "form" },
      hasCandidate && html("p", { class: "quiet" }, "Leave this empty to complete it with the candidate above."),
      ...labelled,
      evidence.includes("file") && field("Files", this.#files),
      evidence.includes("link") && field("Links", this.#links),
      next && field("Route", this.#route),
      next && field("Why that route", this.#reason),
    );
  }

  /**
   * The arguments of `decide`, as JSON text.
   * @param {object} others
   */
  async withWork(others) {
    const filled = this.#inputs.filter(([, , { control }]) => control.value.trim());
    const members = filled.map(([name, , { control, json }]) => `${JSON.stringify(name)}:${json(control.value.trim())}`);
    const links = this.#links.value.split("\n").filter((line) => line.trim());
    const evidence = [
      ...(await Promise.all([...(this.#files.files ?? [])].map(upload))),
      ...links.map((line) => ({ kind: "link", ref: line.trim() })),
    ];
    const rest = JSON.stringify({
      ...others,
      evidence: evidence.length ? evidence : undefined,
      next: this.#route.value || undefined,
      reason: this.#reason.value || undefined,
    });
    return members.length ? `{"output":{${members.join(",")}},${rest.slice(1)}` : rest;
  }
}
