//! Lists the files, commands and environment variables that an awk program names.
//!
//! No tree is built. One pass over the tokens keeps, for each open bracket, whether a `print` or a
//! `getline` is under way at that level: that alone tells a redirection from a comparison.

mod token;
mod variable;

use crate::access::distinct;
use crate::{Access, Unclear};
use token::Token::{self, EndOfHeader, Mark, Name, Text};

/// What is under way inside one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    printing: bool,
    getting_line: bool,
    /// These are the arguments of `sub` or `gsub`, which assign to one of them.
    substituting: bool,
}

pub fn read(program: &str) -> Result<Vec<Access>, Unclear> {
    let tokens = token::tokenize(program)?;
    let unbalanced = || Unclear::new("the awk program has brackets that do not pair up");
    let (mut level, mut outer) = (Level::default(), Vec::new());
    let (mut accesses, mut changes_environment) = (Vec::new(), false);
    for (at, token) in tokens.iter().enumerate() {
        let before = tokens.get(..at).unwrap_or_default();
        let after = tokens.get(at + 1..).unwrap_or_default();
        let only_reads = || !level.getting_line && !level.substituting && variable::is_read(before, after);
        match token {
            Mark("(" | "[") => {
                let substituting = level.substituting || matches!(before, [.., Name("sub" | "gsub")]);
                outer.push(std::mem::replace(&mut level, Level { substituting, ..Level::default() }));
            }
            Mark(")" | "]") | EndOfHeader => level = outer.pop().ok_or_else(unbalanced)?,
            Mark(";" | "{" | "}") => level = Level::default(),
            Mark("&&" | "||" | ",") => level.getting_line = false,
            Name("print" | "printf") => level.printing = true,
            Name("getline") => level.getting_line = true,
            Mark(">") if level.printing => accesses.push(Access::Write(file(output(after)?)?)),
            Mark(">>") => accesses.push(Access::Append(file(output(after)?)?)),
            Mark("|") if level.printing => accesses.push(Access::Shell(output(after)?)),
            Mark("|") => accesses.push(Access::Shell(piped_command(before, after)?)),
            Mark("<") if level.getting_line => {
                level.getting_line = false;
                accesses.extend(Some(file(input(after)?)?).filter(|name| name != "-").map(Access::Read));
            }
            Name("system") => accesses.push(Access::Shell(system_command(after)?)),
            Name("ENVIRON") => {
                changes_environment |= !only_reads();
                accesses.push(Access::Variable(variable::environment_name(after)));
            }
            Name("ARGV" | "ARGC") if !only_reads() => {
                return Err(Unclear::new("the awk program may change its list of input files"));
            }
            Name(name @ ("SYMTAB" | "extension")) => {
                return Err(Unclear::new(format!("the awk program uses `{name}`")));
            }
            _ => {}
        }
    }
    if !outer.is_empty() {
        return Err(unbalanced());
    }
    if changes_environment && accesses.iter().any(|access| matches!(access, Access::Shell(_))) {
        return Err(Unclear::new("the awk program may change the environment of a command it runs"));
    }
    Ok(distinct(accesses))
}

fn computed(what: &str) -> Result<String, Unclear> {
    Err(Unclear::new(format!("the awk program {what} that is not one plain string")))
}

fn file(name: String) -> Result<String, Unclear> {
    if name.starts_with("/inet") {
        return Err(Unclear::new("the awk program opens a network connection"));
    }
    Ok(name)
}

fn output(after: &[Token]) -> Result<String, Unclear> {
    match after {
        [Text(Some(target))] | [Text(Some(target)), Mark(";" | "}") | EndOfHeader, ..] => Ok(target.clone()),
        _ => computed("prints to a target"),
    }
}

fn input(after: &[Token]) -> Result<String, Unclear> {
    match after {
        [Text(Some(name))]
        | [
            Text(Some(name)),
            Mark(";" | "{" | "}" | ")" | "&&" | "||" | ">" | ">=" | "<=" | "==" | "!=") | EndOfHeader,
            ..,
        ] => Ok(name.clone()),
        _ => computed("reads from a file"),
    }
}

fn piped_command(before: &[Token], after: &[Token]) -> Result<String, Unclear> {
    match (before, after) {
        (
            [Text(Some(command))]
            | [
                ..,
                Mark(";" | "{" | "}" | "(" | "&&" | "||" | "," | "=") | Name("else" | "do") | EndOfHeader,
                Text(Some(command)),
            ],
            [Name("getline"), ..],
        ) => Ok(command.clone()),
        _ => computed("reads from a command"),
    }
}

fn system_command(after: &[Token]) -> Result<String, Unclear> {
    match after {
        [Mark("("), Text(Some(command)), Mark(")"), ..] => Ok(command.clone()),
        _ => computed("runs a command"),
    }
}
