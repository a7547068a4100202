// Sayso's plugin for OpenCode. `sayso install opencode` replaces this file, and `sayso uninstall opencode` removes it.

import { execFile } from "node:child_process";

const SAYSO = { program: "sayso", watch: false };

/** Longer than the hook's own deadline. */
const TIMEOUT_MS = 30_000;
const MAX_ANSWER_BYTES = 64 * 1024 * 1024;

/**
 * @typedef {{ tool: string, sessionID: string, callID: string }} ToolCall
 * @typedef {{ decision?: string, reason?: string, args?: object }} Answer
 * @typedef {{ permission?: unknown }} Permitted
 * @typedef {Permitted & { mcp?: object, agent?: Record<string, Permitted | undefined> }} Config
 * @typedef {{ type: string, properties: { info?: { id: string, parentID?: string } } }} BusEvent
 */

/**
 * Gives what the hook printed, and rejects if it failed in any way.
 * @param {object} payload
 * @returns {Promise<string>}
 */
function send(payload) {
  return new Promise((resolve, reject) => {
    const words = ["hook", "opencode", ...(SAYSO.watch ? ["--watch"] : [])];
    const limits = { timeout: TIMEOUT_MS, maxBuffer: MAX_ANSWER_BYTES };
    const hook = execFile(SAYSO.program, words, limits, (error, stdout, stderr) => {
      if (error) {
        reject(new Error(`Sayso's hook failed, so the call is blocked: ${stderr.trim() || error.message}`));
      } else {
        resolve(stdout);
      }
    });
    // A hook that stops reading has failed, which its exit reports.
    hook.stdin?.on("error", () => {}).end(JSON.stringify(payload));
  });
}

/**
 * Sends an event whose failure must not disturb OpenCode.
 * @param {object} payload
 */
async function tell(payload) {
  await send(payload).catch(() => {});
}

/** @param {{ directory: string }} context */
export const Sayso = async ({ directory }) => {
  /** @type {Config | undefined} */
  let config;
  /** @type {Set<string>} */
  const sessions = new Set();

  /**
   * A subagent works for the session that started it, under the same skills and answers.
   * @type {Map<string, string>}
   */
  const roots = new Map();
  /**
   * The command that the person typed, until its message follows.
   * @type {Map<string, string>}
   */
  const commands = new Map();

  /** @param {string} sessionID */
  const rootOf = (sessionID) => roots.get(sessionID) ?? sessionID;

  /** @param {string} sessionID */
  const endSession = async (sessionID) => {
    if (sessions.delete(sessionID)) {
      await tell({ event: "session.ended", input: { sessionID } });
    }
  };

  return {
    /** @param {Config} loaded */
    config: async (loaded) => {
      config = loaded;
    },

    /** @param {{ command: string, sessionID: string }} input */
    "command.execute.before": async ({ command, sessionID }) => {
      commands.set(sessionID, command);
    },

    /** @param {{ sessionID: string }} input */
    "chat.message": async ({ sessionID }) => {
      const command = commands.get(sessionID);
      commands.delete(sessionID);
      if (!roots.has(sessionID)) {
        sessions.add(sessionID);
        await tell({ event: "chat.message", cwd: directory, input: { sessionID, command } });
      }
    },

    /**
     * OpenCode blocks a call if this throws.
     * @param {ToolCall} input
     * @param {{ args: object }} output
     */
    "tool.execute.before": async (input, output) => {
      const sessionID = rootOf(input.sessionID);
      sessions.add(sessionID);
      const payload = {
        event: "tool.execute.before",
        cwd: directory,
        input: { ...input, sessionID },
        output,
        servers: Object.keys(config?.mcp ?? {}),
        permissions: config && [config, ...Object.values(config.agent ?? {})].map((scope) => scope?.permission),
      };
      if (SAYSO.watch) {
        return tell(payload);
      }
      /** @type {Answer} */
      const answer = JSON.parse(await send(payload));
      if (answer.decision !== "allow") {
        throw new Error(answer.reason);
      }
      // OpenCode ignores a new object in place of `args`.
      Object.assign(output.args, answer.args);
    },

    /** @param {ToolCall} input */
    "tool.execute.after": ({ sessionID, callID }) =>
      tell({ event: "tool.execute.after", input: { sessionID: rootOf(sessionID), callID } }),

    /** @param {{ event: BusEvent }} message */
    event: async ({ event }) => {
      const { info } = event.properties;
      if (event.type === "session.created" && info?.parentID) {
        roots.set(info.id, rootOf(info.parentID));
      } else if (event.type === "session.deleted" && info) {
        await endSession(info.id);
      }
    },

    dispose: async () => {
      await Promise.all([...sessions].map(endSession));
    },
  };
};
