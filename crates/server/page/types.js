// What the service sends, as far as the page reads it. Only the type checker loads this file.

/**
 * @typedef {{ name: string, role: "agent" | "person" | "operator" }} Identity
 * @typedef {"allow" | "ask" | "deny"} Decision
 * @typedef {"once" | "session" | "add_row" | "refuse"} Choice
 */

/**
 * A question's texts, whole and with nothing in disguise.
 * @typedef {object} Shown
 * @property {string[]} title
 * @property {string} cwd
 * @property {string | null} claim
 * @property {string} summary
 * @property {string[]} lost
 * @property {string[]} reads
 * @property {string[]} writes
 * @property {string[]} deletes
 * @property {string[]} reaches
 * @property {string[]} unseen
 * @property {number} unlisted
 * @property {string} undo
 * @property {string[]} needs
 */

/**
 * The same, for a question on another subject.
 * @typedef {object} ShownMatter
 * @property {string[]} title
 * @property {string | null} claim
 * @property {string[]} reasons
 * @property {string} decide
 * @property {{ label: string, lines: string[] }[]} sections
 * @property {string[] | null} diff
 */

/**
 * @typedef {{ model: string, text: string, contradicts_intent: boolean }} Advice
 * @typedef {object} Question
 * @property {string} id
 * @property {string} subject
 * @property {"open" | "holding" | "closed" | "stale"} state
 * @property {string} asked_at
 * @property {string | null} asked_by
 * @property {number} times
 * @property {string} row
 * @property {"yes" | "with-effort" | "no" | "unknown"} undo
 * @property {Choice[]} choices
 * @property {string} facts_hash
 * @property {Advice | null} advice
 * @property {{ choice: Choice, by: string } | null} answer
 * @property {Shown} shown
 * @property {Form | null} [form]
 */

/**
 * An answer's button. Sending it gives the outcome in words.
 * @typedef {{ label: string, choice: string, send: (note: string | undefined) => Promise<string> }} Offer
 */

/**
 * @typedef {object} Field
 * @property {string} type
 * @property {string} [description]
 * @property {boolean} [optional]
 * @property {unknown[]} [one_of]
 * @property {string | Field} [items]
 */

/**
 * What a process's step takes for an answer.
 * @typedef {object} Form
 * @property {string} runId
 * @property {string} workItemId
 * @property {string} snapshot
 * @property {string[]} decisions
 * @property {Record<string, string | Field>} output
 * @property {string[]} evidence
 * @property {{ to: string, when?: string }[] | null} next
 * @property {boolean} hasCandidate
 */

/**
 * @typedef {object} ProcessMap
 * @property {{ id: string, kind: string, detail: string }[]} nodes
 * @property {{ from: string, to: string, label: string | null, is_rejection: boolean }[]} edges
 */

/**
 * @typedef {object} Process
 * @property {string} name
 * @property {number} version
 * @property {string} description
 * @property {string[]} requires
 * @property {Record<string, string>} roles
 * @property {ProcessMap} map
 */

/**
 * @typedef {object} Run
 * @property {string} id
 * @property {string} process
 * @property {number} version
 * @property {string} mode
 * @property {string} state
 * @property {string | null} outcome
 * @property {{ note: string | null } | null} ended
 * @property {string} startedBy
 * @property {string} startedAt
 * @typedef {{ run: Run, data: { inputs: object, steps: object }, steps: { id: string, state: string | null }[] }} RunView
 */

/**
 * @typedef {object} Entry
 * @property {string | null} at
 * @property {string | null} kind
 * @property {string} caller
 * @property {Decision | null} decision
 * @property {string | null} row
 * @property {string | null} title
 * @property {string | null} summary
 * @property {string | null} cwd
 * @property {object} entry
 */

/**
 * Each other key of a row is an effect, with its patterns.
 * @typedef {object} Row
 * @property {string} id
 * @property {Decision} decision
 * @property {"yes" | "partly" | "no"} held
 * @property {string[]} held_by
 * @property {string} [because]
 * @property {Record<string, unknown>} [where]
 * @property {boolean} [guard]
 * @property {boolean} [private]
 */

/**
 * @typedef {{ layer: "own" | "ceiling" | "learned", name: string, rows: Row[] }} Layer
 * @typedef {object} Policy
 * @property {string} hash
 * @property {number} version
 * @property {Layer[]} layers
 * @property {string | null} door_lacks
 * @property {{ profile: string, row: string, shown: string }[]} shared
 * @property {{ row: string, shown: string, people: number }[]} additions
 * @property {{ question: string, shown: string, place: string, by: string }[]} learned
 */

/**
 * @typedef {{ name: string, hash: string, inside: number, outside: number, delta: Record<string, number> }} Skill
 * @typedef {{ at: string } & Record<Decision, number>} Period
 * @typedef {{ decision: Decision, row: string, count: number }} Cause
 * @typedef {{ period_seconds: number, periods: Period[], causes: Cause[] }} Stats
 */

export {};
