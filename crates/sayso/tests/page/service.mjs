// A real `sayso serve` on loopback, with a scratch home and a token of each role.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const PROGRAM = process.env.SAYSO_PROGRAM ?? fileURLToPath(new URL("../../../../target/debug/sayso", import.meta.url));

export class Service {
  #top = realpathSync(mkdtempSync(join(tmpdir(), "sayso-page-")));
  #process;
  home = join(this.#top, "home");
  project = join(this.home, "project");
  #options = {
    cwd: this.project,
    encoding: "utf8",
    env: { PATH: process.env.PATH, HOME: this.home, SAYSO_HOME: join(this.#top, "sayso") },
  };

  constructor() {
    mkdirSync(this.project, { recursive: true });
    execFileSync("git", ["init", "--quiet"], this.#options);
    const token = (role, name) => JSON.parse(this.sayso("token", "create", "--json", "--role", role, name));
    this.tokens = {
      agent: token("agent", "ci"),
      person: token("person", "reviewer"),
      operator: token("operator", "admin"),
    };
  }

  /** Listens on the port that it had before, if it had one. */
  async start() {
    const port = this.url ? new URL(this.url).port : "0";
    this.#process = spawn(PROGRAM, ["serve", "--listen", port, "--json"], {
      ...this.#options,
      stdio: ["ignore", "pipe", "inherit"],
    });
    for await (const line of createInterface(this.#process.stdout)) {
      this.url = JSON.parse(line).url;
      return this;
    }
    throw new Error("sayso serve did not start");
  }

  async stop() {
    if (this.#process?.kill("SIGKILL")) await once(this.#process, "exit");
  }

  async remove() {
    await this.stop();
    rmSync(this.#top, { recursive: true });
  }

  sayso(...words) {
    const { status, stdout, stderr, error } = spawnSync(PROGRAM, words, this.#options);
    assert.ok([0, 1, 3].includes(status), error ?? stderr);
    return stdout;
  }

  /** Writes a file in the home folder. */
  write(path, text = "the only copy\n") {
    mkdirSync(dirname(join(this.home, path)), { recursive: true });
    writeFileSync(join(this.home, path), text);
  }

  async call(role, method, path, body) {
    const headers = { authorization: `Bearer ${this.tokens[role].token}`, connection: "close" };
    const response = await fetch(`${this.url}/v1/${path}`, { method, headers, body: JSON.stringify(body) });
    const reply = await response.json();
    assert.ok(response.ok, reply.message);
    return reply;
  }

  /** An agent's request over HTTP. */
  decide(command, more = {}) {
    return this.call("agent", "POST", "decide", { v: 1, command, cwd: "/home/user/project", session: "s1", ...more });
  }

  /** A request on the service's own machine, whose files Sayso sees. */
  decideHere(command, ...flags) {
    return JSON.parse(this.sayso("decide", "--json", "--rehearse", "never", ...flags, "--", command));
  }

  async ask(command, more) {
    const verdict = await this.decide(command, more);
    assert.equal(verdict.decision, "ask", verdict.summary);
    return verdict.id;
  }

  /** Someone else's answer. */
  answer(id, answer) {
    return this.call("operator", "POST", `questions/${id}/answer`, { answer });
  }

  question(id) {
    return this.call("person", "GET", `questions/${id}`);
  }
}
