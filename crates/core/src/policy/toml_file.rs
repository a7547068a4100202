//! Reads a TOML policy, whose keys are closed.

use serde::Deserialize;
use toml::Spanned;

use super::{
    Conditions, Limits, Lists, Origin, PROFILES, PolicyError, Row, Sheet, pattern_fault, skill_pattern_fault,
};
use crate::effect::Op;
use crate::verdict::{Decision, Verdict};
use crate::{hash, path};

type Patterns = Vec<Spanned<String>>;

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct File {
    version: Option<Spanned<i64>>,
    extends: Option<Spanned<String>>,
    allow: Vec<Spanned<RowTable>>,
    ask: Vec<Spanned<RowTable>>,
    deny: Vec<Spanned<RowTable>>,
    regenerable: Patterns,
    regenerable_if_ignored: Patterns,
    targets: Vec<String>,
    serve_targets: Vec<String>,
    never_targets: Vec<String>,
    unconfined: Patterns,
    limits: Limits,
    gate: Option<Box<super::gate::Table>>,
    decisions: Option<Box<super::decisions::Table>>,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct RowTable {
    id: Option<String>,
    read: Patterns,
    write: Patterns,
    delete: Patterns,
    run: Patterns,
    connect: Patterns,
    listen: Patterns,
    env: Patterns,
    act: Patterns,
    tool: Patterns,
    except: Vec<String>,
    guard: bool,
    private: bool,
    #[serde(rename = "where")]
    conditions: Conditions,
    because: Option<String>,
    examples: Vec<String>,
}

struct Reader<'a> {
    name: &'a str,
    line_starts: Vec<usize>,
    is_skills: bool,
}

pub fn read(name: &str, text: &str, is_skills: bool) -> Result<Sheet, PolicyError> {
    let reader =
        Reader { name, is_skills, line_starts: text.match_indices('\n').map(|(at, _)| at + 1).collect() };
    let file: File = toml::from_str(text).map_err(|error| reader.toml_error(&error))?;
    match &file.version {
        None => return Err(reader.error(0, "`version` is missing", "start the file with `version = 1`")),
        Some(version) if *version.get_ref() != 1 => {
            let problem = format!("version {} is not one that this Sayso reads", version.get_ref());
            return Err(reader.error(version.span().start, problem, "write `version = 1`, or upgrade Sayso"));
        }
        Some(_) => {}
    }
    if let Some(profile) = file.extends.as_ref().filter(|name| !PROFILES.contains(&name.get_ref().as_str())) {
        let problem = format!("there is no profile `{}`", profile.get_ref());
        return Err(reader.error(
            profile.span().start,
            problem,
            format!("use one of {}", PROFILES.join(", ")),
        ));
    }
    let mut rows = Vec::new();
    for (decision, tables) in
        [(Decision::Allow, file.allow), (Decision::Ask, file.ask), (Decision::Deny, file.deny)]
    {
        for table in tables {
            rows.push(reader.row(decision, table)?);
        }
    }
    rows.sort_by_key(|row| row.line);
    let paths = |list: Patterns| {
        list.into_iter().map(|path| reader.pattern(Op::Delete, path)).collect::<Result<_, _>>()
    };
    let whole: toml::Table = toml::from_str(text).map_err(|error| reader.toml_error(&error))?;
    Ok(Sheet {
        name: name.to_owned(),
        hash: hash::of_json(&whole).map_err(|error| reader.error(0, error, "remove that value"))?,
        origin: Origin::Written,
        extends: file.extends.map(Spanned::into_inner),
        rows,
        lists: Lists {
            regenerable: paths(file.regenerable)?,
            regenerable_if_ignored: paths(file.regenerable_if_ignored)?,
            targets: file.targets,
            serve_targets: file.serve_targets,
            never_targets: file.never_targets,
            unconfined: file
                .unconfined
                .into_iter()
                .map(|command| reader.pattern(Op::Run, command))
                .collect::<Result<_, _>>()?,
        },
        limits: file.limits,
        skill: None,
        gate: file.gate,
        decisions: file.decisions,
    })
}

impl Reader<'_> {
    fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset) + 1
    }

    fn error(
        &self,
        offset: usize,
        problem: impl std::fmt::Display,
        mend: impl std::fmt::Display,
    ) -> PolicyError {
        PolicyError::new(self.name, Some(self.line(offset)), problem, mend)
    }

    fn toml_error(&self, error: &toml::de::Error) -> PolicyError {
        let (message, at) = (error.message(), error.span().map_or(0, |span| span.start));
        if message.starts_with("unknown ") {
            let mut quoted = message.split('`').skip(1).step_by(2);
            let (unknown, known) = (quoted.next().unwrap_or_default(), quoted.collect::<Vec<_>>());
            let distance = |key: &&&str| strsim::damerau_levenshtein(key, &unknown.to_lowercase());
            let mend = match known.iter().min_by_key(distance).filter(|key| distance(key) <= 2) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("use one of {}", known.join(", ")),
            };
            let noun = if message.starts_with("unknown field") { "key" } else { "value" };
            return self.error(at, format!("unknown {noun} `{unknown}`"), mend);
        }
        let mend = if message.contains("map, expected a sequence") {
            "a row starts with double brackets, as in [[allow]]"
        } else if message.contains("expected a sequence") {
            "write a list, as in [\"name\"]"
        } else if message.starts_with("invalid type") {
            "give the key a value of that type"
        } else {
            "mend the TOML there"
        };
        self.error(at, message, mend)
    }

    fn row(&self, decision: Decision, table: Spanned<RowTable>) -> Result<Row, PolicyError> {
        let (at, table) = (table.span().start, table.into_inner());
        let lists = [
            (Op::Read, table.read),
            (Op::Write, table.write),
            (Op::Delete, table.delete),
            (Op::Run, table.run),
            (Op::Connect, table.connect),
            (Op::Listen, table.listen),
            (Op::Env, table.env),
            (Op::Act, table.act),
            (Op::Tool, table.tool),
        ];
        let mut patterns = Vec::new();
        for (op, list) in lists {
            for pattern in list {
                patterns.push((op, self.pattern(op, pattern)?));
            }
        }
        if patterns.is_empty() {
            let mend = "give it read, write, delete, run, connect, listen, env, act or tool";
            return Err(self.error(at, "this row covers nothing", mend));
        }
        if table.id.as_deref() == Some(Verdict::NO_ROW) {
            return Err(self.error(at, "this id means that no row answered", "choose another"));
        }
        if table.guard && decision == Decision::Allow {
            return Err(self.error(at, "an allow row cannot be a guard", "remove `guard`"));
        }
        if table.private && (decision != Decision::Allow || patterns.iter().all(|(op, _)| *op != Op::Connect))
        {
            return Err(self.error(at, "only a row that allows hosts can be `private`", "remove `private`"));
        }
        if table.conditions.limits_content()
            && !patterns.iter().any(|(op, _)| matches!(op, Op::Write | Op::Delete))
        {
            return Err(self.error(
                at,
                "append_only and max_bytes limit writes, and this row covers none",
                "give it `write`",
            ));
        }
        let line = self.line(at);
        Ok(Row {
            id: table.id.unwrap_or_else(|| format!("{}:{line}", path::name(self.name))),
            decision,
            patterns,
            except: table.except,
            guard: table.guard,
            private: table.private,
            conditions: table.conditions,
            because: table.because,
            examples: table.examples,
            line: Some(line),
        })
    }

    fn pattern(&self, op: Op, pattern: Spanned<String>) -> Result<String, PolicyError> {
        let text = pattern.get_ref().as_str();
        match if self.is_skills { skill_pattern_fault(op, text) } else { pattern_fault(op, text) } {
            Some((problem, mend)) => {
                Err(self.error(pattern.span().start, format!("`{text}` {problem}"), mend))
            }
            None => Ok(pattern.into_inner()),
        }
    }
}
