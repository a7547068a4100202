//! A `PROCESS.md`. Reading goes on past each fault, so that all are reported at once.

pub mod checks;
pub mod fields;
mod graph;
mod reader;
pub mod step;

use std::collections::{BTreeSet, HashMap, HashSet};

use sayso_core::hash;
use sayso_yaml::{Fault, Node};
use serde_json::Value;

use self::fields::Fields;
use self::reader::Reader;
use self::step::{Kind, Person, Step};

pub const MAX_BYTES: usize = 1 << 20;
const MAX_STEPS: usize = 500;
/// Where a branch ends.
pub const JOIN: &str = "join";

#[derive(Default)]
pub struct Document {
    pub name: String,
    pub description: String,
    pub inputs: Fields,
    pub requires: Option<Value>,
    pub steps: Vec<Step>,
    pub body: String,
    pub hash: String,
    /// With no BOM, and with line feeds.
    pub source: String,
    positions: HashMap<String, usize>,
}

fn only(line: usize, message: &str) -> Vec<Fault> {
    vec![Fault { line, message: message.to_owned() }]
}

/// The lines before the frontmatter, the frontmatter, and the body.
fn parts(source: &str) -> Result<(usize, &str, &str), Vec<Fault>> {
    let mut lines = source.split_inclusive('\n');
    let blank = lines.clone().take_while(|line| line.trim().is_empty()).count();
    let start: usize = lines.by_ref().take(blank + 1).map(str::len).sum();
    let (opening, rest) = source.split_at(start);
    if opening.trim() != "---" {
        return Err(only(blank + 1, "it does not begin with a line `---`, which opens the frontmatter"));
    }
    let (yaml, rest) = rest.split_at(lines.take_while(|line| line.trim_end() != "---").map(str::len).sum());
    match rest.is_empty() {
        true => Err(only(blank + 1, "the frontmatter is never closed by a line `---`")),
        false => Ok((blank + 1, yaml, rest.split_once('\n').map_or("", |(_, body)| body))),
    }
}

impl Document {
    /// With a `folder`, the process must have its name.
    pub fn read(bytes: &[u8], folder: Option<&str>) -> Result<Self, Vec<Fault>> {
        if bytes.len() > MAX_BYTES {
            return Err(only(1, "the file is over 1 MiB"));
        }
        let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
        let source = text.replace(if text.contains('\n') { "\r\n" } else { "\r" }, "\n");
        if let Some(line) =
            source.lines().position(|line| line.contains('\0') || is_damaged && line.contains('\u{fffd}'))
        {
            return Err(only(line + 1, "this is not UTF-8 text; save the file as UTF-8"));
        }
        let (above, yaml, body) = parts(&source)?;
        let root = sayso_yaml::parse(yaml).map_err(|fault| only(fault.line + above, &fault.message))?;
        let mut reader = Reader::default();
        let document = reader.document(&root, folder);
        if !reader.faults.is_empty() {
            let placed = reader.faults.into_iter().map(|fault| Fault { line: fault.line + above, ..fault });
            return Err(BTreeSet::from_iter(placed).into_iter().collect());
        }
        let frontmatter = hash::canonical(&root.json()).map_err(|error| only(1, &error.to_string()))?;
        let hash = hash::of_bytes(&[&frontmatter, &b"\n"[..], body.as_bytes()].concat());
        Ok(Self { hash, body: body.to_owned(), source: source.clone(), ..document })
    }

    pub fn step(&self, id: &str) -> Option<&Step> {
        self.steps.get(*self.positions.get(id)?)
    }

    pub fn roles(&self) -> BTreeSet<&str> {
        let roles = self.steps.iter().filter_map(|step| match &step.person {
            Some(Person::Role(role)) => Some(role.as_str()),
            _ => None,
        });
        roles.collect()
    }

    pub fn systems(&self) -> Vec<&str> {
        let listed = self.requires.as_ref().and_then(|requires| requires.get("systems")?.as_array());
        listed.into_iter().flatten().filter_map(Value::as_str).collect()
    }

    pub fn needs_its_initiator(&self) -> bool {
        self.steps.iter().any(|step| matches!(step.person, Some(Person::Initiator)))
    }

    pub fn has_checks(&self) -> bool {
        self.steps.iter().any(|step| !step.checks.is_empty())
    }

    /// The steps that can follow `from` with no rejection, and `from` itself.
    pub fn downstream<'a>(&'a self, from: &'a Step) -> HashSet<&'a str> {
        self.reached(from, |step| {
            let after_join = self.after_join(step).filter(|_| step.forward().any(|link| link.to == JOIN));
            step.forward().chain(&step.entries).map(|link| link.to.as_str()).chain(after_join).collect()
        })
    }

    /// The step that follows the join of the branch that `step` lies in.
    pub fn after_join(&self, step: &Step) -> Option<&str> {
        Some(&self.step(&step.branch.as_ref()?.fork)?.next.first()?.to)
    }

    fn reached<'a>(&'a self, from: &'a Step, onward: impl Fn(&'a Step) -> Vec<&'a str>) -> HashSet<&'a str> {
        let (mut seen, mut open) = (HashSet::from([from.id.as_str()]), vec![from]);
        while let Some(step) = open.pop() {
            open.extend(
                onward(step).into_iter().filter_map(|id| self.step(id)).filter(|next| seen.insert(&next.id)),
            );
        }
        seen
    }

    fn is_parallel(&self) -> bool {
        self.steps.iter().any(|step| step.is(Kind::Parallel))
    }
}

impl Reader {
    fn document(&mut self, root: &Node, folder: Option<&str>) -> Document {
        let mut document = Document::default();
        if !self.keys(root, "the frontmatter", "name description steps", "inputs requires") {
            return document;
        }
        if let Some(node) = root.get("name") {
            document.name = self.name(node, "`name`");
            if let Some(folder) =
                folder.filter(|folder| !document.name.is_empty() && **folder != document.name)
            {
                self.fault(node.line, format!("`name` must be that of its folder, `{folder}`"));
            }
        }
        document.description = self.text_at(root, "description").unwrap_or_default();
        document.inputs = self.fields(root, "inputs");
        document.requires = root.get("requires").map(|node| self.requires(node));
        let Some(listed) = root.get("steps") else { return document };
        let items = self.list(listed, "`steps`", 1);
        if items.len() > MAX_STEPS {
            self.fault(listed.line, format!("there are over {MAX_STEPS} steps"));
            return document;
        }
        document.steps = items.iter().map(|item| self.step(item)).collect();
        self.connect(&mut document);
        document
    }

    fn name(&mut self, node: &Node, what: &str) -> String {
        let is_word = |word: &str| {
            !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
        };
        let name = self.text(node, what).unwrap_or_default();
        if !name.is_empty() && (name.len() > 64 || !name.split('-').all(is_word)) {
            self.fault(
                node.line,
                format!(
                    "{what} must be at most 64 lower-case letters and digits, with single hyphens between"
                ),
            );
        }
        name
    }

    fn requires(&mut self, node: &Node) -> Value {
        self.keys(node, "`requires`", "systems", "");
        let mut seen = HashSet::new();
        for item in node.get("systems").map(|systems| self.list(systems, "`systems`", 1)).unwrap_or_default()
        {
            let name = self.name(item, "a system");
            if !seen.insert(name.clone()) {
                self.fault(item.line, format!("the system `{name}` is repeated"));
            }
        }
        node.json()
    }
}
