//! What a harness tells its hook, in terms that are the same for all.

use sayso_core::Request;
use serde_json::{Map, Value};

#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    Call(Box<Call>),
    /// The person typed a skill's name, and the harness waits for an answer before it loads the skill.
    Expansion {
        call: Box<Call>,
        message: Option<String>,
    },
    Message(Message),
    /// A call is over. Only if `has_run` does that show that nobody refused it.
    Finished {
        call: String,
        has_run: bool,
    },
    SessionBegan {
        session: String,
        cwd: String,
    },
    SessionEnded {
        session: String,
    },
    Other,
}

/// The person sent a message.
#[derive(Debug, Clone, PartialEq)]
pub struct Message {
    pub session: String,
    /// The harness's name for it.
    pub id: Option<String>,
    pub cwd: String,
    /// Names in it that may be skills, which the harness then loads with no event.
    pub mentions: Vec<String>,
}

/// A tool call that waits for an answer.
#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    /// What the agent wants to do, with the tool named as Claude Code would name it.
    pub request: Request,
    /// What [`Event::Finished`] will call it.
    pub id: Option<String>,
    /// Whether the harness is only planning, so that an allow would lift its own limits.
    pub is_planning: bool,
    /// Present if an answer can put another command in this one's place.
    pub rewrite: Option<Rewrite>,
}

/// What it takes to replace a command.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Rewrite {
    /// The tool's whole input, since a harness may drop the fields that an answer leaves out.
    pub input: Map<String, Value>,
    /// The command's shell lives on, and must keep its folder and exports.
    pub has_shell: bool,
    /// The agent asks to run the command outside any sandbox.
    pub wants_unconfined: bool,
    /// Programs that the shell defines as functions, and the variable that names the file which they start.
    pub functions: (&'static [&'static str], &'static str),
}

impl Call {
    /// The name of the skill that it loads, and the arguments.
    pub fn skill(&self) -> Option<(&str, &str)> {
        let input = self
            .request
            .input
            .as_ref()
            .filter(|_| ["Skill", "skill", "activate_skill"].contains(&self.request.tool.as_str()))?;
        let text = |field: &str| input.get(field)?.as_str();
        Some((
            text("skill").or(text("name"))?.trim().trim_start_matches('/'),
            text("args").unwrap_or_default(),
        ))
    }

    /// A call in a harness that cannot be relied on to put a question to a person.
    pub(crate) fn unattended(mut request: Request, session: Option<&str>, id: Option<String>) -> Self {
        request.session = session.map(str::to_owned);
        request.can_ask = Some(false);
        Self { request, id, is_planning: false, rewrite: None }
    }
}

impl From<Call> for Event {
    fn from(call: Call) -> Self {
        Self::Call(Box::new(call))
    }
}

impl Event {
    /// The end of a call that was never put to a person, so that it cannot stand for a yes.
    pub(crate) fn finished_unasked(call: Option<String>) -> Self {
        call.map_or(Self::Other, |call| Self::Finished { call, has_run: false })
    }

    pub(crate) fn message(session: Option<&str>, cwd: String, mentions: Vec<String>) -> Self {
        session.map_or(Self::Other, |session| {
            Self::Message(Message { session: session.to_owned(), id: None, cwd, mentions })
        })
    }

    pub(crate) fn session_ended(session: Option<&str>) -> Self {
        session.map_or(Self::Other, |session| Self::SessionEnded { session: session.to_owned() })
    }
}
