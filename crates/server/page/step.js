// A process's work item in the inbox.

/** @import { Form, Offer, Question } from "./types.js" */
import { callTool, newRequestId } from "./api.js";
import { html } from "./dom.js";
import { StepForm } from "./form.js";
import { matterBody } from "./matter.js";

/** @type {Record<string, { label: string, done: string, choice: string }>} */
const DECISIONS = {
  completed: { label: "Complete", done: "Sent.", choice: "once" },
  approved: { label: "Approve", done: "Approved.", choice: "once" },
  rejected: { label: "Reject", done: "Rejected.", choice: "refuse" },
  returned: { label: "Send back", done: "Sent back.", choice: "refuse" },
  failed: { label: "Fail the run", done: "The run has failed.", choice: "fail" },
};

/** @type {Map<string, StepForm>} By work item, so that what was typed outlives a question that is asked anew. */
const drafts = new Map();

/** @param {Form} form */
function draftOf(form) {
  const draft = drafts.get(form.workItemId) ?? new StepForm(form);
  drafts.set(form.workItemId, draft);
  return draft;
}

/** @param {Question} question */
export function stepBody(question) {
  const [body, form] = [matterBody(question), /** @type {Form} */ (question.form)];
  body.append(html("a", { href: `#processes?run=${form.runId}`, class: "onward" }, "Open the run, with its map and files"));
  if (form.decisions.includes("completed")) body.append(draftOf(form).element);
  return body;
}

/**
 * @param {Form} form
 * @returns {Offer[]}
 */
export function stepOffers(form) {
  const { runId, workItemId, snapshot } = form;
  return form.decisions.map((decision) => ({
    ...DECISIONS[decision],
    async send(note) {
      const bound = { runId, workItemId, snapshot, decision, requestId: newRequestId() };
      const isWork = decision === "completed";
      await callTool("decide", isWork ? await draftOf(form).withWork({ ...bound, summary: note }) : { ...bound, note });
      drafts.delete(workItemId);
      return DECISIONS[decision].done;
    },
  }));
}
