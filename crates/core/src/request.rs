//! What an agent wants to do.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// One command or tool call to decide. Unknown JSON fields are ignored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Request {
    /// The format's version: 1.
    #[serde(default = "first_version")]
    pub v: u32,
    /// `Bash`, or another tool's name as Claude Code spells it.
    #[serde(default = "bash")]
    pub tool: String,
    /// The shell text, for `Bash` and `Monitor`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// The arguments of any other tool.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<Map<String, Value>>,
    /// The absolute folder that the action starts in.
    pub cwd: String,
    /// What the agent says it is doing. Shown to a person, never judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub intent: Option<String>,
    /// The policy hash that the caller expects. Any other policy in force is a deny.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub policy: Option<String>,
    /// The skill in force.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skill: Option<Skill>,
    /// The names of the variables that the command's shell has, never their values.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub env_names: Option<Vec<String>>,
    /// The agent session. Requests without one share a session per workspace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    /// When to rehearse.
    #[serde(default)]
    pub rehearse: Rehearse,
    /// The workspace's roots, where the caller knows them. The first stands for the work tree around it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub workspace: Vec<String>,
    /// The shell that will run the command: `bash` unless given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shell: Option<String>,
    /// The system that will run the command, such as `linux` or `macos`: this one unless given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub os: Option<String>,
    /// `false` when no person can be asked; the verdict's `hook` then blocks on an ask.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub can_ask: Option<bool>,
}

/// A skill. If a hash is given and is not the present one, the skill is held to the narrowest default.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Skill {
    /// The skill's name.
    pub name: String,
    /// The hash of its folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
    /// The hash of the policy that it declares.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub policy: Option<String>,
    /// Its absolute folder. Without one, it is looked for by hash or name among the skills that Sayso has seen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
}

/// When a command is rehearsed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Rehearse {
    /// Judge by the parse alone.
    Never,
    /// Rehearse what the parse cannot see into.
    #[default]
    IfUnsure,
    /// Rehearse every command that is not denied.
    Always,
}

fn first_version() -> u32 {
    1
}

fn bash() -> String {
    "Bash".to_owned()
}

impl Request {
    /// A request to run `command` in `cwd`.
    pub fn bash(command: impl Into<String>, cwd: impl Into<String>) -> Self {
        Self { command: Some(command.into()), ..Self::bare(bash(), cwd.into()) }
    }

    /// A request to call `tool` with `input` in `cwd`.
    pub fn tool(tool: impl Into<String>, input: Map<String, Value>, cwd: impl Into<String>) -> Self {
        Self { input: Some(input), ..Self::bare(tool.into(), cwd.into()) }
    }

    fn bare(tool: String, cwd: String) -> Self {
        Self {
            v: first_version(),
            tool,
            command: None,
            input: None,
            cwd,
            intent: None,
            policy: None,
            skill: None,
            env_names: None,
            session: None,
            rehearse: Rehearse::default(),
            workspace: Vec::new(),
            shell: None,
            os: None,
            can_ask: None,
        }
    }
}

/// The fields of a tool's input that say what it touches. Content is never recorded.
pub const TARGET_FIELDS: [&str; 7] =
    ["file_path", "notebook_path", "url", "path", "pattern", "glob", "headers"];

/// The shell text, if the tool is one that runs any.
pub fn command_of(request: &Request) -> Option<&str> {
    let in_input = || request.input.as_ref()?.get("command")?.as_str();
    request
        .command
        .as_deref()
        .or_else(in_input)
        .filter(|_| matches!(request.tool.as_str(), "Bash" | "Monitor"))
}
