// Makes calls with the official MCP SDK, and prints the tools and each result. Its argument is {sdk, url, token} or {sdk, program}, with {calls}.
import { createRequire } from "node:module";
import process from "node:process";
import { URL } from "node:url";

const { sdk, url, token, program, calls } = JSON.parse(process.argv.at(-1));
const load = createRequire(`${sdk}/`);
const { Client, StreamableHTTPClientTransport } = load("@modelcontextprotocol/client");
const { StdioClientTransport } = load("@modelcontextprotocol/client/stdio");

const client = new Client({ name: "test", version: "1" });
await client.connect(
  url
    ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { authorization: `Bearer ${token}` } } })
    : new StdioClientTransport({ command: program, args: ["mcp"], env: process.env }),
);
const { tools } = await client.listTools();
const results = [];
for (const [name, given] of calls) {
  results.push(await client.callTool({ name, arguments: given }).catch((error) => ({ refused: error.message })));
}
await client.close();
process.stdout.write(JSON.stringify({ tools: tools.map((tool) => tool.name), results }));
