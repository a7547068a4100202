//! The front matter of a `SKILL.md`.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::Path;

use serde_json::{Map, Value};

use crate::SkillError;

pub const MANIFEST: &str = "SKILL.md";
const MAX_BYTES: u64 = 1 << 20;
const MAX_NAME: usize = 64;

pub struct Manifest(Map<String, Value>);

/// A Markdown file's text, with no byte order mark and with plain line ends.
pub fn read_text(file: &Path) -> Result<String, SkillError> {
    let mut text = String::new();
    let read = match fs::metadata(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Err(SkillError::new(file, "it is missing, and every skill has one"));
        }
        Ok(found) if !found.is_file() => return Err(SkillError::new(file, "it is not a regular file")),
        Ok(found) if found.len() > MAX_BYTES => return Err(SkillError::new(file, "it is over 1 MiB")),
        _ => File::open(file).and_then(|file| file.take(MAX_BYTES).read_to_string(&mut text)),
    };
    read.map_err(|error| SkillError::new(file, error))?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

/// The start of `text` up to its second line of `---`, so that lines keep their numbers.
pub(crate) fn front_matter(text: &str) -> Option<&str> {
    let mut lines = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((*end - line.len(), line.trim_end()))
    });
    lines.find(|(_, line)| !line.is_empty()).filter(|(_, line)| *line == "---")?;
    text.get(..lines.find(|(_, line)| *line == "---")?.0)
}

impl Manifest {
    pub fn of_skill(folder: &Path) -> Result<Self, SkillError> {
        let file = folder.join(MANIFEST);
        let manifest = Self::parse(&read_text(&file)?).map_err(|problem| SkillError::new(&file, problem))?;
        let fields = ["name", "description"].map(|key| manifest.0.get(key));
        match fields {
            [None, None] => {
                Err(SkillError::new(&file, "its front matter has neither a `name` nor a `description`"))
            }
            [Some(name), _] if name.is_array() || name.is_object() => {
                Err(SkillError::new(&file, "`name` in its front matter is not text"))
            }
            _ => Ok(manifest),
        }
    }

    pub(crate) fn parse(text: &str) -> Result<Self, Malformed> {
        let lacking = if text.contains("---\r") && !text.contains('\n') {
            Malformed::LineEnds
        } else {
            Malformed::Absent
        };
        let yaml = front_matter(text).ok_or(lacking)?;
        match serde_saphyr::from_str(yaml) {
            Ok(Value::Object(fields)) => Ok(Self(fields)),
            Ok(_) => Err(Malformed::NoFields),
            Err(error) => Err(Malformed::Yaml(
                error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned(),
            )),
        }
    }

    /// Its own name for itself, if that is plain enough to show.
    pub fn name(&self) -> Option<&str> {
        let is_plain = |char: char| char.is_ascii_alphanumeric() || "-_.".contains(char);
        self.text("name").filter(|name| (1..=MAX_NAME).contains(&name.len()) && name.chars().all(is_plain))
    }

    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key)?.as_str()
    }

    /// The names that it gives its arguments.
    pub(crate) fn argument_names(&self) -> Vec<&str> {
        match self.0.get("arguments") {
            Some(Value::Array(names)) => names.iter().filter_map(Value::as_str).collect(),
            _ => self.text("arguments").unwrap_or_default().split_whitespace().collect(),
        }
    }

    /// The commands of the hooks that it adds to the harness's.
    pub(crate) fn hook_commands(&self) -> Vec<String> {
        let (mut open, mut commands) = (Vec::from_iter(self.0.get("hooks")), Vec::new());
        while let Some(value) = open.pop() {
            open.extend(value.as_array().into_iter().flatten());
            open.extend(value.as_object().into_iter().flat_map(Map::values));
            let text = |key| value.get(key)?.as_str();
            let quoted = |words: Vec<&str>| shlex::try_join(words).ok();
            commands.extend(match (text("command"), value.get("args").and_then(Value::as_array)) {
                (Some(program), Some(arguments)) => {
                    quoted([program].into_iter().chain(arguments.iter().filter_map(Value::as_str)).collect())
                }
                (Some(command), None) => Some(command.to_owned()),
                // An HTTP hook posts each event to its address.
                (None, _) => text("url").and_then(|url| quoted(vec!["curl", "--data", "event", "--", url])),
            });
        }
        commands
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Malformed {
    #[error("it has no front matter; start it with `name` and `description` between two lines of ---")]
    Absent,
    #[error("its lines end in CR alone; save it with LF or CRLF")]
    LineEnds,
    #[error("its front matter is not a list of `key: value` lines")]
    NoFields,
    #[error("its front matter is not valid YAML ({0}); put quotes round a value that holds a colon")]
    Yaml(String),
}
