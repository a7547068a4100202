//! The fourteen tools. One table gives their schemas and checks their arguments.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use self::Shape::{Evidence, Object, OneOf, Text, Whole};
use crate::data::{self, Data, RawValue};
use crate::document::step::{ID_RULE, is_id};
use crate::failure::Failure;
use crate::run::Evidence as Item;

const MOST_EVIDENCE: usize = 100;
const ANY: usize = usize::MAX;
const NAME: Shape = Text(1, 400);
const NOTE: Shape = Text(0, 4000);
const REQUEST: (&str, Shape) = ("requestId", Text(1, 128));

enum Shape {
    /// From and to so many characters.
    Text(usize, usize),
    Whole(u32, u32),
    OneOf(&'static [&'static str]),
    Object,
    Evidence,
}

pub struct Tool {
    pub name: &'static str,
    description: &'static str,
    /// One whose name ends in `?` is optional.
    arguments: &'static [(&'static str, Shape)],
}

const fn tool(
    name: &'static str,
    description: &'static str,
    arguments: &'static [(&'static str, Shape)],
) -> Tool {
    Tool { name, description, arguments }
}

#[rustfmt::skip]
pub static TOOLS: [Tool; 14] = [
    tool("describe", "Gives this process server's protocol, profiles, tools and limits.", &[]),
    tool("list_processes", "Lists the newest version of each published process, with its inputs.", &[("cursor?", NAME)]),
    tool("start_run", "Starts a run of a process. Like every write, it takes a new requestId; repeat one only to retry the same call.", &[
        ("process", NAME), ("version?", Whole(1, u32::MAX)), ("inputs", Object), ("mode?", OneOf(&["live", "test"])), REQUEST,
    ]),
    tool("get_run", "Gives a run's state, data, steps and open work items.", &[("runId", NAME)]),
    tool("get_work", "Lists the steps that you may claim, or as a person your work items, oldest first.", &[
        ("limit?", Whole(1, 100)), ("cursor?", NAME), ("process?", NAME),
    ]),
    tool("claim", "Takes an agent step for the length of a lease, and gives its token, instructions and the run's data. In test mode, cause no real effects.", &[
        ("runId", NAME), ("stepId", NAME), REQUEST,
    ]),
    tool("renew", "Extends a lease. It gives a new token, and the old one ends.", &[("token", NAME), ("progress?", NOTE), REQUEST]),
    tool("upload", "Stores a file, and gives the id that file evidence refers to.", &[
        ("fileName", Text(1, 255)), ("contentType", Text(1, 160)), ("contentBase64", Text(1, ANY)), REQUEST,
    ]),
    tool("submit", "Completes a claimed step. Where it has routes, give next and reason. If it is not accepted, mend the issues and submit again with the same token.", &[
        ("token", NAME), ("output", Object), ("evidence?", Evidence), ("summary", Text(0, 2000)), ("next?", NAME), ("reason?", NOTE), REQUEST,
    ]),
    tool("escalate", "Gives a claimed step to a person, with a note on what stops you.", &[("token", NAME), ("note", NOTE), REQUEST]),
    tool("decide", "A person's decision on a work item, bound to the snapshot that they saw. Agents cannot call it.", &[
        ("runId", NAME), ("workItemId", NAME), ("snapshot", NAME),
        ("decision", OneOf(&["completed", "approved", "rejected", "returned", "failed"])),
        ("output?", Object), ("evidence?", Evidence), ("summary?", Text(0, 2000)), ("next?", NAME), ("reason?", NOTE), ("note?", NOTE), REQUEST,
    ]),
    tool("cancel", "Stops a run. Only an operator can.", &[("runId", NAME), ("reason", NOTE), REQUEST]),
    tool("send_event", "Delivers an event to a run. One that no step waits for yet is kept.", &[
        ("runId", NAME), ("name", NAME), ("data?", Object), REQUEST,
    ]),
    tool("list_runs", "Lists runs, newest first. `inputs` keeps those whose inputs have the given values.", &[
        ("process?", NAME), ("state?", OneOf(&["active", "waiting", "ended", "cancelled"])), ("inputs?", Object),
        ("limit?", Whole(1, 100)), ("cursor?", NAME),
    ]),
];

/// Those of every tool. One that its tool requires is present.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Arguments {
    pub request_id: String,
    pub process: Option<String>,
    pub version: Option<f64>,
    pub inputs: Option<Data>,
    pub mode: Option<String>,
    pub run_id: String,
    pub step_id: String,
    pub limit: Option<f64>,
    pub cursor: Option<String>,
    pub state: Option<String>,
    pub token: Option<String>,
    pub progress: Option<String>,
    pub file_name: String,
    pub content_type: String,
    pub content_base64: String,
    pub output: Option<Data>,
    pub evidence: Option<Vec<Item>>,
    pub summary: Option<String>,
    pub next: Option<String>,
    pub reason: Option<String>,
    pub note: Option<String>,
    pub work_item_id: String,
    pub snapshot: String,
    pub decision: String,
    pub name: String,
    pub data: Option<Data>,
}

impl Shape {
    fn schema(&self) -> Value {
        match *self {
            Text(least, ANY) => json!({ "type": "string", "minLength": least }),
            Text(least, most) => json!({ "type": "string", "minLength": least, "maxLength": most }),
            Whole(least, most) => json!({ "type": "integer", "minimum": least, "maximum": most }),
            OneOf(words) => json!({ "type": "string", "enum": words }),
            Object => json!({ "type": "object" }),
            Evidence => {
                json!({ "type": "array", "maxItems": MOST_EVIDENCE, "items": object_schema(EVIDENCE) })
            }
        }
    }

    /// What it expected, if `value` is not that.
    fn fault(&self, value: &RawValue) -> Option<String> {
        let (fits, expected) = match *self {
            Text(least, most) => (
                data::text(value).is_some_and(|text| (least..=most).contains(&text.chars().count())),
                if most == ANY { "text".to_owned() } else { format!("text of {least} to {most} characters") },
            ),
            Whole(least, most) => (
                value.get().parse::<f64>().is_ok_and(|number| {
                    number.fract() == 0.0 && (least.into()..=most.into()).contains(&number)
                }),
                format!("a whole number from {least} to {most}"),
            ),
            OneOf(words) => (
                data::text(value).is_some_and(|word| words.contains(&word.as_str())),
                format!("one of {}", words.join(", ")),
            ),
            Object => (value.get().starts_with('{'), "an object".to_owned()),
            Evidence => (
                data::items(value).is_some_and(|items| {
                    items.len() <= MOST_EVIDENCE && items.iter().all(|item| issues(EVIDENCE, item).is_empty())
                }),
                format!(
                    "at most {MOST_EVIDENCE} objects, each with only a `kind`, which is file or link, and a `ref`"
                ),
            ),
        };
        (!fits).then_some(expected)
    }
}

const EVIDENCE: &[(&str, Shape)] = &[("kind", OneOf(&["file", "link"])), ("ref", Text(1, 4000))];

fn object_schema(fields: &[(&str, Shape)]) -> Value {
    let properties = Map::from_iter(
        fields.iter().map(|(name, shape)| (name.trim_end_matches('?').to_owned(), shape.schema())),
    );
    let required = Vec::from_iter(fields.iter().map(|(name, _)| name).filter(|name| !name.ends_with('?')));
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

fn issues(fields: &[(&str, Shape)], given: &RawValue) -> Vec<String> {
    let Some(members) = data::members(given) else { return vec!["expected an object".to_owned()] };
    let wrong = members.iter().filter_map(|(key, value)| {
        match fields.iter().find(|(name, _)| name.trim_end_matches('?') == key) {
            None => Some(format!("{key:.100}: unknown")),
            // A client may hand back the `nextCursor` that it got.
            Some(_) if key == "cursor" && value.get() == "null" => None,
            Some((_, shape)) => Some(format!("{key}: expected {}", shape.fault(value)?)),
        }
    });
    let missing =
        fields.iter().filter(|(name, _)| !name.ends_with('?') && !members.iter().any(|(key, _)| key == name));
    missing.map(|(name, _)| format!("{name}: missing")).chain(wrong).collect()
}

/// What the table of tools cannot say.
fn issue_together(tool: &str, given: &Arguments) -> Option<String> {
    let is_blank = |text: &Option<String>| text.as_ref().is_some_and(|text| text.trim().is_empty());
    let has_work = given.output.is_some()
        || given.evidence.is_some()
        || [&given.summary, &given.next, &given.reason].into_iter().any(Option::is_some);
    Some(match (tool, given.decision.as_str()) {
        ("escalate", _) if is_blank(&given.note) => "note: required".to_owned(),
        ("cancel", _) if is_blank(&given.reason) => "reason: required".to_owned(),
        ("send_event", _) if !is_id(&given.name) => format!("name: expected {ID_RULE}"),
        ("decide", "completed") if given.note.is_some() => {
            "note: not allowed with completed; give a summary".to_owned()
        }
        ("decide", word) if word != "completed" && has_work => {
            format!("output, evidence, summary, next and reason: not allowed with {word}")
        }
        _ => return None,
    })
}

impl Tool {
    pub fn named(name: &str) -> Option<&'static Self> {
        TOOLS.iter().find(|tool| tool.name == name)
    }

    pub fn writes(&self) -> bool {
        self.arguments.iter().any(|(name, _)| *name == REQUEST.0)
    }

    /// As MCP lists it.
    pub fn described(&self) -> Value {
        json!({
            "name": self.name, "description": self.description, "inputSchema": object_schema(self.arguments),
            "annotations": { "readOnlyHint": !self.writes(), "idempotentHint": true, "openWorldHint": false },
        })
    }

    pub(crate) fn read(&self, given: &RawValue) -> Result<Arguments, Failure> {
        let invalid = |issues: Vec<String>| {
            Failure::invalid(format!("the arguments are not what `{}` takes", self.name)).with(issues)
        };
        let given = data::compact(given).map_err(|cause| invalid(vec![cause]))?;
        let issues = issues(self.arguments, &given);
        if !issues.is_empty() {
            return Err(invalid(issues));
        }
        let arguments =
            serde_json::from_str(given.get()).map_err(|error| invalid(vec![error.to_string()]))?;
        issue_together(self.name, &arguments).map_or(Ok(arguments), |issue| Err(invalid(vec![issue])))
    }
}
