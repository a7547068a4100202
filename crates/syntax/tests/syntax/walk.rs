//! Finds the commands in a tree, and writes words in a short notation.

use sayso_syntax::ast::*;

/// The first word of every simple command, in the notation of [`show`].
pub fn command_names(script: &Script) -> Vec<String> {
    let mut names = Names(Vec::new());
    names.script(script);
    names.0
}

/// The words of the first command.
pub fn words(text: &str) -> Vec<Word> {
    match first_command(text).kind {
        CommandKind::Simple { words, .. } | CommandKind::Test(words) => words,
        other => panic!("{other:?}"),
    }
}

pub fn first_command(text: &str) -> Command {
    sayso_syntax::parse(text).unwrap_or_else(|e| panic!("{text}: {e}")).chains[0].first.commands[0].clone()
}

/// Bare text stands as it is, quoted text is in `‹›`, and a parameter is `${name[index] Operation operands}`.
pub fn show(word: &Word) -> String {
    word.parts.iter().map(show_part).collect()
}

pub fn show_all(words: &[Word]) -> String {
    words.iter().map(show).collect::<Vec<_>>().join(" ")
}

fn show_part(part: &Part) -> String {
    match part {
        Part::Bare(text) => text.clone(),
        Part::Quoted(text) => format!("‹{text}›"),
        Part::DoubleQuoted(parts) => format!("\"{}\"", parts.iter().map(show_part).collect::<String>()),
        Part::Command(script) => format!("$({})", command_names(script).join(";")),
        Part::Process(script) => format!("<({})", command_names(script).join(";")),
        Part::Arithmetic(word) => format!("$(({}))", show(word)),
        Part::Array(words) => format!("({})", show_all(words)),
        Part::Parameter(parameter) => {
            let mark = if parameter.indirect { "indirect " } else { "" };
            let index: String = parameter.index.iter().map(|index| format!("[{}]", show(index))).collect();
            let (label, operands) = operation(&parameter.operation);
            let operands: String = operands.iter().map(|word| format!(" {}", show(word))).collect();
            format!("${{{mark}{}{index}{label}{operands}}}", parameter.name)
        }
    }
}

fn operation(operation: &Operation) -> (String, Vec<&Word>) {
    let flag = |set: &bool| if *set { "+" } else { "" };
    match operation {
        Operation::Value => (String::new(), vec![]),
        Operation::Length => (" Length".into(), vec![]),
        Operation::Transform(letter) => (format!(" Transform {letter}"), vec![]),
        Operation::Default { or_empty, word } => (format!(" Default{}", flag(or_empty)), vec![word]),
        Operation::Assign { or_empty, word } => (format!(" Assign{}", flag(or_empty)), vec![word]),
        Operation::Alternative { or_empty, word } => (format!(" Alternative{}", flag(or_empty)), vec![word]),
        Operation::Require { word } => (" Require".into(), vec![word]),
        Operation::Trim { suffix, longest, pattern } => {
            (format!(" {}{}", if *suffix { "Suffix" } else { "Prefix" }, flag(longest)), vec![pattern])
        }
        Operation::Replace { all, pattern, with } => (format!(" Replace{}", flag(all)), vec![pattern, with]),
        Operation::Slice(word) => (" Slice".into(), vec![word]),
        Operation::ChangeCase(word) => (" Case".into(), vec![word]),
    }
}

struct Names(Vec<String>);

impl Names {
    fn script(&mut self, script: &Script) {
        for chain in &script.chains {
            let pipelines = std::iter::once(&chain.first).chain(chain.rest.iter().map(|(_, next)| next));
            pipelines.flat_map(|pipeline| &pipeline.commands).for_each(|command| self.command(command));
        }
    }

    fn command(&mut self, command: &Command) {
        match &command.kind {
            CommandKind::Simple { assignments, words } => {
                self.0.extend(words.first().map(show));
                self.words(assignments.iter().flat_map(|a| a.index.iter().chain([&a.value])).chain(words));
            }
            CommandKind::Subshell(script) | CommandKind::Group(script) => self.script(script),
            CommandKind::If { branches, otherwise } => {
                branches.iter().flat_map(|(a, b)| [a, b]).chain(otherwise).for_each(|s| self.script(s));
            }
            CommandKind::While { condition, body, .. } => {
                self.script(condition);
                self.script(body);
            }
            CommandKind::For { words, body, .. } => {
                self.words(words.iter().flatten());
                self.script(body);
            }
            CommandKind::ArithmeticFor { header, body } => {
                self.words([header]);
                self.script(body);
            }
            CommandKind::Case { subject, arms } => {
                self.words([subject].into_iter().chain(arms.iter().flat_map(|arm| &arm.patterns)));
                arms.iter().for_each(|arm| self.script(&arm.body));
            }
            CommandKind::Function { body, .. } => self.command(body),
            CommandKind::Test(words) => self.words(words),
            CommandKind::Arithmetic(word) => self.words([word]),
            CommandKind::Coproc(command) => self.command(command),
        }
        self.words(command.redirects.iter().map(target));
    }

    fn words<'a>(&mut self, words: impl IntoIterator<Item = &'a Word>) {
        words.into_iter().flat_map(|word| &word.parts).for_each(|part| self.part(part));
    }

    fn part(&mut self, part: &Part) {
        match part {
            Part::Bare(_) | Part::Quoted(_) => {}
            Part::DoubleQuoted(parts) => {
                assert!(!parts.iter().any(|part| matches!(part, Part::Bare(_))));
                parts.iter().for_each(|part| self.part(part));
            }
            Part::Parameter(p) => self.words(p.index.iter().chain(operation(&p.operation).1)),
            Part::Command(script) | Part::Process(script) => self.script(script),
            Part::Arithmetic(word) => self.words([word]),
            Part::Array(words) => self.words(words),
        }
    }
}

pub fn target(redirect: &Redirect) -> &Word {
    match &redirect.kind {
        RedirectKind::Read(word)
        | RedirectKind::Write(word)
        | RedirectKind::Append(word)
        | RedirectKind::ReadWrite(word)
        | RedirectKind::DuplicateInput(word)
        | RedirectKind::DuplicateOutput(word)
        | RedirectKind::HereString(word) => word,
        RedirectKind::HereDocument(body) => body.get().expect("every body is filled"),
    }
}
