//! The functions that Codex gives a rules file, and their parameters.

use sayso_core::Decision;

use super::token::Statement;
use super::value::{Argument, Value};
use super::{Executable, Fault, Host, Prefix, Rules};

struct Parameter {
    name: &'static str,
    value: Option<Value>,
}

pub fn add(
    function: &str,
    arguments: Vec<Argument<'_>>,
    statement: &Statement<'_>,
    rules: &mut Rules,
) -> Result<(), Fault> {
    let (line, text) = (statement.line, statement.text.to_owned());
    match function {
        "prefix_rule" => {
            let [pattern, decision, _, _, justification] =
                bind(["pattern", "decision", "match", "not_match", "justification"], arguments)?;
            rules.prefixes.push(Prefix {
                pattern: pattern.pattern()?,
                decision: if decision.value.is_some() { decision.decision(None)? } else { Decision::Allow },
                justification: justification.optional_text()?,
                line,
                text,
            });
        }
        "network_rule" => {
            let [host, protocol, decision, justification] =
                bind(["host", "protocol", "decision", "justification"], arguments)?;
            rules.hosts.push(Host {
                host: host.text()?,
                protocol: protocol.text()?,
                decision: decision.decision(Some("deny"))?,
                justification: justification.optional_text()?,
                line,
                text,
            });
        }
        _ => {
            let [name, paths] = bind(["name", "paths"], arguments)?;
            let paths = paths.read("must be a list of strings", texts)?;
            rules.executables.push(Executable { name: name.text()?, paths, line, text });
        }
    }
    Ok(())
}

fn bind<const N: usize>(
    names: [&'static str; N],
    arguments: Vec<Argument<'_>>,
) -> Result<[Parameter; N], Fault> {
    let mut parameters = names.map(|name| Parameter { name, value: None });
    for (position, (keyword, value)) in arguments.into_iter().enumerate() {
        let parameter = match keyword {
            None => parameters.get_mut(position).ok_or(Fault::TooManyArguments)?,
            Some(keyword) => (parameters.iter_mut().find(|parameter| parameter.name == keyword))
                .ok_or_else(|| Fault::Argument(keyword.to_owned(), "is not one that Sayso knows"))?,
        };
        if parameter.value.replace(value).is_some() {
            return Err(Fault::Argument(parameter.name.to_owned(), "is given twice"));
        }
    }
    Ok(parameters)
}

impl Parameter {
    fn read<T>(self, shape: &'static str, convert: impl FnOnce(Value) -> Option<T>) -> Result<T, Fault> {
        let fault = |problem| Fault::Argument(self.name.to_owned(), problem);
        convert(self.value.ok_or_else(|| fault("is missing"))?).ok_or_else(|| fault(shape))
    }

    fn text(self) -> Result<String, Fault> {
        self.read("must be a string", text)
    }

    fn optional_text(self) -> Result<Option<String>, Fault> {
        if matches!(self.value, None | Some(Value::None)) { Ok(None) } else { self.text().map(Some) }
    }

    fn decision(self, also_forbids: Option<&str>) -> Result<Decision, Fault> {
        self.read("must be allow, prompt or forbidden", |value| match text(value)?.as_str() {
            "allow" => Some(Decision::Allow),
            "prompt" => Some(Decision::Ask),
            other => (other == "forbidden" || Some(other) == also_forbids).then_some(Decision::Deny),
        })
    }

    fn pattern(self) -> Result<Vec<Vec<String>>, Fault> {
        let alternatives = |word| match word {
            Value::Text(only) => Some(vec![only]),
            several => texts(several).filter(|several| !several.is_empty()),
        };
        self.read("must list one or more words, each a string or a list of strings", |value| match value {
            Value::List(words) if !words.is_empty() => words.into_iter().map(alternatives).collect(),
            _ => None,
        })
    }
}

fn text(value: Value) -> Option<String> {
    if let Value::Text(text) = value { Some(text) } else { None }
}

fn texts(value: Value) -> Option<Vec<String>> {
    if let Value::List(items) = value { items.into_iter().map(text).collect() } else { None }
}
