//! One step, by itself.

use sayso_yaml::Node;
use serde::Serialize;

use super::checks::Check;
use super::fields::Fields;
use super::reader::Reader;
use crate::time::duration;

const WORK: &str = "output evidence next due check advisory";
/// Each kind with its key, the keys that it also needs, and those that it may have.
const KINDS: [(Kind, &str, &str, &str); 8] = [
    (Kind::Agent, "agent", "", WORK),
    (Kind::Task, "task", "person", WORK),
    (Kind::Approve, "approve", "person", "next on_reject due"),
    (Kind::Wait, "wait", "", "next"),
    (Kind::WaitUntil, "wait_until", "", "next"),
    (Kind::WaitFor, "wait_for", "", "next timeout on_timeout"),
    (Kind::Finish, "finish", "", ""),
    (Kind::Parallel, "parallel", "", "next"),
];
pub const ID_RULE: &str = "a lower-case letter, and then at most 63 of those, digits, `_` and `-`";

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Agent,
    Task,
    Approve,
    Wait,
    WaitUntil,
    WaitFor,
    Finish,
    Parallel,
}

#[derive(Default)]
pub struct Step {
    pub id: String,
    pub line: usize,
    /// Absent only in a document with faults.
    pub kind: Option<Kind>,
    /// The value of its kind's key.
    pub text: String,
    pub person: Option<Person>,
    pub until: Option<Path>,
    pub output: Fields,
    pub evidence: Vec<String>,
    /// Several are routes to choose from.
    pub next: Vec<Link>,
    pub has_next_key: bool,
    pub on_reject: Option<Link>,
    pub on_timeout: Option<Link>,
    /// Of a parallel step's branches.
    pub entries: Vec<Link>,
    pub branch: Option<Branch>,
    /// In milliseconds, as `wait` is, which is a timeout too.
    pub due: Option<i64>,
    pub wait: Option<i64>,
    pub checks: Vec<Check>,
    pub is_advisory: bool,
}

#[derive(Serialize)]
pub struct Link {
    pub to: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<String>,
    #[serde(skip)]
    pub line: usize,
}

#[derive(Clone, PartialEq)]
pub struct Branch {
    pub fork: String,
    pub entry: String,
}

pub enum Person {
    Initiator,
    Role(String),
    Path(Path),
}

pub struct Path {
    pub text: String,
    pub line: usize,
    /// `None` for an input.
    pub step: Option<String>,
    pub field: String,
}

pub fn is_id(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"_-".contains(&byte);
    text.len() <= 64
        && text.starts_with(|char: char| char.is_ascii_lowercase())
        && text.bytes().all(is_allowed)
}

impl Step {
    pub fn is(&self, kind: Kind) -> bool {
        self.kind == Some(kind)
    }

    pub fn kind_name(&self) -> &'static str {
        KINDS.iter().find(|(kind, ..)| self.is(*kind)).map_or("", |(_, key, ..)| key)
    }

    pub fn routes(&self) -> Option<&[Link]> {
        Some(&self.next[..]).filter(|routes| routes.len() > 1)
    }

    /// The links that may not loop.
    pub fn forward(&self) -> impl Iterator<Item = &Link> {
        self.next.iter().chain(&self.on_timeout)
    }
}

impl Reader {
    pub fn step(&mut self, node: &Node) -> Step {
        let id = node.get("id").and_then(Node::spelling).unwrap_or_default().to_owned();
        let mut step =
            Step { id, line: node.line, has_next_key: node.get("next").is_some(), ..Step::default() };
        self.value_at(node, "id", ID_RULE, |id| id.text().filter(|id| is_id(id)).map(drop));
        let kinds = Vec::from_iter(KINDS.iter().filter(|(_, key, ..)| node.get(key).is_some()));
        if let [(kind, key, required, optional)] = kinds[..] {
            self.keys(node, &format!("this `{key}` step"), &format!("id {key} {required}"), optional);
            step.kind = Some(*kind);
            self.kind_value(node, key, &mut step);
        } else {
            let all = KINDS.map(|(_, key, ..)| key).join(" ");
            if self.keys(node, "a step", "id", &format!("{all} person {WORK} on_reject timeout on_timeout")) {
                self.fault(
                    node.line,
                    format!(
                        "a step needs exactly one of {}, and this has {}",
                        all.replace(' ', ", "),
                        kinds.len()
                    ),
                );
            }
        }
        step.person = self.person(node);
        step.output = self.fields(node, "output");
        for item in node.get("evidence").map(|listed| self.list(listed, "`evidence`", 0)).unwrap_or_default()
        {
            let kind = item.text().filter(|kind| ["file", "link"].contains(kind)).map(str::to_owned);
            step.evidence.extend(self.or_fault(kind, item, "evidence is `file` or `link`"));
        }
        step.next = node.get("next").map(|next| self.next(next, step.kind)).unwrap_or_default();
        [step.on_reject, step.on_timeout] =
            ["on_reject", "on_timeout"].map(|key| self.link(node.get(key)?, &format!("`{key}`")));
        step.due = self.duration_at(node, "due");
        step.wait = self.duration_at(node, "wait").or(self.duration_at(node, "timeout"));
        step.checks = node.get("check").map(|check| self.checks(check)).unwrap_or_default();
        step.is_advisory = self.flag_at(node, "advisory");
        if let (Some(advisory), None) = (node.get("advisory"), node.get("check")) {
            self.fault(advisory.line, "`advisory` needs a `check` beside it");
        }
        step
    }

    fn kind_value(&mut self, node: &Node, key: &str, step: &mut Step) {
        let Some(value) = node.get(key) else { return };
        step.text = value.spelling().unwrap_or_default().to_owned();
        match step.kind {
            Some(Kind::Wait) => {}
            Some(Kind::WaitUntil) => step.until = self.path(value),
            Some(Kind::WaitFor) => {
                _ = self.value_at(node, key, ID_RULE, |name| name.text().filter(|name| is_id(name)).map(drop))
            }
            Some(Kind::Parallel) => {
                step.entries = self
                    .list(value, "`parallel`", 2)
                    .iter()
                    .filter_map(|entry| self.link(entry, "a branch"))
                    .collect()
            }
            _ => _ = self.text_at(node, key),
        }
    }

    fn duration_at(&mut self, node: &Node, key: &str) -> Option<i64> {
        self.value_at(node, key, "a duration such as 30m, 4h or 2d, of at most 100 years", |node| {
            duration(node.text()?)
        })
    }

    fn person(&mut self, node: &Node) -> Option<Person> {
        Some(match self.text_at(node, "person")? {
            name if name == "initiator" => Person::Initiator,
            name if name.contains('.') => Person::Path(self.path(node.get("person")?)?),
            role => Person::Role(role),
        })
    }

    fn path(&mut self, node: &Node) -> Option<Path> {
        let text = node.text().unwrap_or_default();
        let parts = match Vec::from_iter(text.split('.'))[..] {
            ["inputs", field] => Some((None, field)),
            ["steps", step, "output", field] => Some((Some(step.to_owned()), field)),
            _ => None,
        };
        let (step, field) = self.or_fault(parts, node, "a path is inputs.FIELD or steps.ID.output.FIELD")?;
        Some(Path { text: text.to_owned(), line: node.line, step, field: field.to_owned() })
    }

    fn link(&mut self, node: &Node, what: &str) -> Option<Link> {
        let to = self.or_fault(node.text(), node, format!("{what} must be a step's id"))?;
        Some(Link { to: to.to_owned(), when: None, line: node.line })
    }

    fn next(&mut self, node: &Node, kind: Option<Kind>) -> Vec<Link> {
        if node.items().is_none() {
            return Vec::from_iter(self.link(node, "`next`"));
        }
        let may_choose = matches!(kind, None | Some(Kind::Agent | Kind::Task | Kind::Finish));
        self.require(may_choose, node, "only an `agent` or a `task` step chooses among routes");
        let items = self.list(node, "`next`, unless it is one step's id,", 2);
        let route = |item: &Node| {
            if item.entries().is_none() {
                return self.link(item, "a route");
            }
            self.keys(item, "a route", "to", "when");
            Some(Link { when: self.text_at(item, "when"), ..self.link(item.get("to")?, "`to`")? })
        };
        items.iter().filter_map(route).collect()
    }
}
