// Runs a process to its end with the official MCP SDK, making up values from the fields, and prints the last view.
// Its argument is {sdk, url, agent, person, name, process, route}; `name` is the person's. Each approval is first
// rejected once if `rejects`, and `route` is the position of the route to take.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import process from "node:process";
import { URL } from "node:url";

const plan = JSON.parse(process.argv.at(-1));
const { Client, StreamableHTTPClientTransport } = createRequire(`${plan.sdk}/`)("@modelcontextprotocol/client");

async function connect(token) {
  const client = new Client({ name: "driver", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(plan.url), { requestInit }));
  const { tools } = await client.listTools();
  assert.equal(tools.length, 14);
  return async (name, given) => {
    const writes = tools.find((tool) => tool.name === name).inputSchema.properties.requestId;
    const result = await client.callTool({ name, arguments: { ...given, ...(writes && { requestId: randomUUID() }) } });
    assert.ok(result.structuredContent.ok, `${name}: ${result.content[0].text}`);
    return result.structuredContent.data;
  };
}

function valueOf(field) {
  const { type, one_of, items } = typeof field === "string" ? { type: field } : field;
  if (type === "list") return [one_of?.[0] ?? valueOf(items ?? "string")];
  const samples = { string: "a", number: 1.5, boolean: true, date: "2020-01-01", datetime: "2020-01-01T00:00:00Z" };
  return one_of?.[0] ?? { ...samples, object: {}, person: plan.name }[type];
}

const valuesOf = (fields) => Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, valueOf(field)]));

async function workFor({ output, evidence, next }, call) {
  const upload = () => call("upload", { fileName: "a.txt", contentType: "text/plain", contentBase64: "YQ==" });
  const item = async (kind) => ({ kind, ref: kind === "file" ? (await upload()).id : "DOC-1" });
  const route = next && { next: next[plan.route % next.length].to, reason: "It fits." };
  return { output: valuesOf(output), evidence: await Promise.all(evidence.map(item)), summary: "Done.", ...route };
}

const [agent, person] = [await connect(plan.agent), await connect(plan.person)];
const { inputs } = (await agent("list_processes", {})).items.find(({ name }) => name === plan.process);
let view = await person("start_run", { process: plan.process, inputs: valuesOf(inputs) });
const [runId, rejected] = [view.run.id, new Set()];
while (view.run.state !== "ended") {
  const ready = (await agent("get_work", { process: plan.process })).items.find((item) => item.runId === runId);
  const [item] = view.workItems;
  if (ready) {
    const { token, step } = await agent("claim", ready.claim.arguments);
    view = await agent("submit", { token, ...(await workFor(step, agent)) });
  } else if (item?.kind === "approve") {
    const decision = plan.rejects && !rejected.has(item.stepId) ? "rejected" : "approved";
    rejected.add(item.stepId);
    view = await person("decide", { ...item.decide.arguments, decision, note: "Looked at." });
  } else if (item) {
    view = await person("decide", { ...item.decide.arguments, decision: "completed", ...(await workFor(item, person)) });
  } else {
    const { id } = view.steps.find(({ kind, state }) => kind === "wait_for" && state === "waiting");
    const headers = { authorization: `Bearer ${plan.agent}` };
    const { map } = await (await globalThis.fetch(new URL(`/v1/processes/${plan.process}`, plan.url), { headers })).json();
    await agent("send_event", { runId, name: map.nodes.find((node) => node.id === id).detail.split(": ")[1] });
    view = await agent("get_run", { runId });
  }
}
process.stdout.write(JSON.stringify(view), () => process.exit());
