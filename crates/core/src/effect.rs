//! The facts that rows are matched against.

use serde::{Deserialize, Serialize};

/// Ports that go without saying in a target.
const USUAL_PORTS: [u16; 3] = [22, 80, 443];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    Read,
    Write,
    Delete,
    Run,
    Connect,
    Listen,
    Env,
    Act,
    Tool,
}

impl Op {
    pub const ALL: [Self; 9] = [
        Self::Read,
        Self::Write,
        Self::Delete,
        Self::Run,
        Self::Connect,
        Self::Listen,
        Self::Env,
        Self::Act,
        Self::Tool,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Delete => "delete",
            Self::Run => "run",
            Self::Connect => "connect",
            Self::Listen => "listen",
            Self::Env => "env",
            Self::Act => "act",
            Self::Tool => "tool",
        }
    }

    pub fn is_path(self) -> bool {
        matches!(self, Self::Read | Self::Write | Self::Delete)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Undo {
    Yes,
    WithEffort,
    No,
}

impl Undo {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Yes => "yes",
            Self::WithEffort => "with-effort",
            Self::No => "no",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Effect {
    pub op: Op,
    /// An absolute path with its links resolved, or a name.
    pub target: String,
    pub undo: Undo,
    /// The target is a folder.
    pub folder: bool,
    /// A deletion whose content lives on under another name.
    pub moved: bool,
    /// A read that sees names and sizes but no content.
    pub names_only: bool,
    /// It reaches everything beneath the target.
    pub recursive: bool,
    /// The path before its links were resolved, or the file of a program that is run.
    pub other_path: Option<String>,
    /// The words of a command as they were typed, from the program's name on.
    pub typed: Vec<String>,
    /// A rehearsal saw it.
    pub rehearsed: bool,
    /// The folder that a row should name: the one being deleted, or the other project being read.
    pub scope: Option<String>,
    /// What would be gone for good.
    pub loss: Option<Loss>,
    pub doubt: Option<Doubt>,
    pub port: Option<u16>,
    /// The branch that is pushed to.
    pub branch: Option<String>,
    /// A project runner does it, not the command that the agent wrote.
    #[serde(skip)]
    pub by_runner: bool,
    /// Running code was seen to try it, and it may leave no trace.
    #[serde(skip)]
    pub in_passing: bool,
    /// A write that keeps all that the file held, at its start.
    #[serde(skip)]
    pub appends: bool,
    /// The size of the file after a write. It is worked out only under a row that limits it.
    #[serde(skip)]
    pub bytes: Option<u64>,
}

/// Content that exists nowhere else.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Loss {
    /// A path where the content is now, or another name for it.
    pub subject: String,
    /// Finishes a sentence about the subject: "has uncommitted edits".
    pub why: String,
}

/// Why an effect is not the whole story.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Doubt {
    pub kind: DoubtKind,
    pub why: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DoubtKind {
    /// A program that the parse cannot see into.
    Opaque,
    /// Text that cannot be read at all.
    Unreadable,
    /// A path or host that cannot be worked out. The target is the nearest that is known.
    Unresolved,
    /// A tree, glob or loop past the limits.
    TooLarge,
}

impl Effect {
    pub fn new(op: Op, target: impl Into<String>) -> Self {
        let target = target.into();
        let undo = match op {
            Op::Connect => Undo::No,
            Op::Act => crate::act::undo(&target),
            Op::Tool => Undo::WithEffort,
            _ => Undo::Yes,
        };
        Self {
            op,
            target,
            undo,
            folder: false,
            moved: false,
            names_only: false,
            recursive: false,
            other_path: None,
            typed: Vec::new(),
            rehearsed: false,
            scope: None,
            loss: None,
            doubt: None,
            port: None,
            branch: None,
            by_runner: false,
            in_passing: false,
            appends: false,
            bytes: None,
        }
    }

    /// Reaching a host. The parse and a rehearsal must spell it alike, for one row to cover both.
    pub fn connect(host: &str, port: u16) -> Self {
        let target = if USUAL_PORTS.contains(&port) { host.to_owned() } else { format!("{host}:{port}") };
        Self { port: Some(port), ..Self::new(Op::Connect, target) }
    }

    /// Listening on an address, which the parse, the twin and the door must spell alike too.
    pub fn listen(address: std::net::SocketAddr) -> Self {
        let host = match address.ip().to_canonical() {
            host if host.is_loopback() => "localhost".to_owned(),
            host if host.is_unspecified() => "0.0.0.0".to_owned(),
            host => host.to_string(),
        };
        let port = Some(address.port()).filter(|port| *port != 0);
        Self { port, ..Self::new(Op::Listen, port.map_or(host.clone(), |port| format!("{host}:{port}"))) }
    }

    pub fn doubted(self, kind: DoubtKind, why: impl Into<String>) -> Self {
        Self { doubt: Some(Doubt { kind, why: why.into() }), ..self }
    }

    pub fn losing(self, loss: Option<Loss>) -> Self {
        Self { undo: if loss.is_some() { Undo::No } else { self.undo }, loss, ..self }
    }

    /// Whether this is the act of running the project's own code.
    pub fn runs_project(&self) -> bool {
        self.op == Op::Act && self.target.starts_with("project.")
    }

    pub fn doubt_kind(&self) -> Option<DoubtKind> {
        self.doubt.as_ref().map(|doubt| doubt.kind)
    }
}
