//! Builtins that set variables.

use std::rc::Rc;

use sayso_core::{Effect, Op};

use crate::expand::is_name;
use crate::hole::{self, ANY, Described, ELEMENT_END, UNSET, WORDS};
use crate::shell::Shell;
use crate::state::union;

impl Shell<'_> {
    /// Sets a variable whose name is an argument. A subscript in that name would be evaluated.
    pub(super) fn assign_named(&mut self, name: &str, value: String) {
        if is_name(name) {
            self.assign(name, value)
        } else {
            self.opaque_inline(&format!("sets variables whose names cannot be worked out ({name})"))
        }
    }

    pub(super) fn declare(&mut self, builtin: &str, flags: &str, operands: &[String]) {
        if flags.contains(['f', 'F']) && !flags.contains('x') && builtin != "export" {
            return self.print_unknown();
        }
        if (operands.is_empty() && builtin != "local") || flags.contains('p') {
            let names = if operands.is_empty() { &["*".to_owned()] } else { operands };
            names.iter().for_each(|name| self.record(Effect::new(Op::Env, name.replace(hole::is_hole, "*"))));
            return self.print_unknown();
        }
        if flags.contains(|flag| !"aArxg".contains(flag)) {
            self.opaque_inline(&format!("gives `{builtin}` a flag that changes how a name behaves"));
        }
        for operand in operands {
            let (name, value) =
                operand.split_once('=').map_or((operand.as_str(), None), |(name, value)| (name, Some(value)));
            let (name, value) = match name.strip_suffix('+') {
                Some(name) => (name, Some(ANY.into())),
                None => (name, value.map(str::to_owned)),
            };
            if matches!(builtin, "local" | "declare" | "typeset") && !flags.contains('g') {
                self.make_local(name);
            }
            match value {
                // A quoted list is expanded again.
                Some(value) if value.starts_with('(') && builtin != "export" => {
                    self.opaque_inline("declares an array from text")
                }
                Some(value) => self.assign_named(name, value),
                None if !is_name(name) => self.assign_named(name, String::new()),
                None => {}
            }
            if let Some(variable) = Rc::make_mut(&mut self.state.variables).get_mut(name) {
                variable.exported |= builtin == "export" || flags.contains('x');
                variable.read_only |= builtin == "readonly" || flags.contains('r');
            }
        }
    }

    pub(super) fn unset(&mut self, flags: &str, names: &[String]) {
        for name in names {
            if !flags.contains('v')
                && let Some(bodies) = Rc::make_mut(&mut self.state.functions).get_mut(name.as_str())
            {
                bodies.push(None);
            }
            if !flags.contains('f') {
                self.assign_named(name, UNSET.into());
            }
        }
    }

    pub(super) fn read_variables(&mut self, builtin: &str, arguments: &[String]) {
        let (mut names, mut words, mut is_whole_line) = (Vec::new(), arguments.iter(), true);
        let mut fills_array = builtin != "read";
        while let Some(word) = words.next() {
            let Some(flags) = word.strip_prefix('-') else {
                names.push(word.as_str());
                continue;
            };
            if flags.contains('C') {
                self.opaque_inline("gives mapfile a command to call");
            }
            fills_array |= flags.contains('a');
            is_whole_line &= !flags.contains(['n', 'N', 'u']);
            if flags.ends_with(|flag| if builtin == "read" { "dinNptu" } else { "dnOsuCc" }.contains(flag)) {
                is_whole_line &= words.next().is_some_and(|value| value.is_empty() || !flags.ends_with('d'));
            }
        }
        let input =
            self.input.clone().filter(|_| is_whole_line && names.len() == 1).unwrap_or_else(|| ANY.into());
        let is_plain = |line: &String| {
            !line.contains(['\\', ' ', '\t']) && !line.contains(|char| self.holes.is_wild(char))
        };
        let lines: Vec<String> = input.lines().map(str::to_owned).collect();
        let lists_paths = matches!(self.holes.whole(&input).as_deref(), Some(Described::Paths(_)));
        let values = match (fills_array, lists_paths) {
            (true, true) => vec![format!("{}{ELEMENT_END}", input.trim_end())],
            (true, false) => vec![format!("{WORDS}{ELEMENT_END}")],
            _ if !lines.is_empty() && lines.iter().all(is_plain) => {
                // Outside a loop, nothing stops a read past the end.
                union(&Vec::from_iter((self.frame.loops == 0).then(String::new)), &lines)
            }
            _ => vec![ANY.into()],
        };
        for name in names {
            self.assign_named(name, ANY.into());
            self.store(name, values.clone());
        }
    }

    pub(super) fn set(&mut self, arguments: &[String]) {
        if arguments.is_empty() {
            self.record(Effect::new(Op::Env, "*"));
            return self.print_unknown();
        }
        let mut words = arguments.iter();
        loop {
            let rest = words.as_slice();
            match words.next().map(String::as_str) {
                None => return,
                Some("--") => return self.set_arguments(words.as_slice()),
                Some(flags) if flags.starts_with(['-', '+']) => {
                    let option =
                        flags.ends_with('o').then(|| words.next()).flatten().map_or("", String::as_str);
                    self.traces |= flags.contains('x') || option == "xtrace";
                    let is_known = matches!(
                        option,
                        "" | "pipefail"
                            | "errexit"
                            | "nounset"
                            | "xtrace"
                            | "verbose"
                            | "allexport"
                            | "noclobber"
                            | "errtrace"
                            | "history"
                    );
                    if !is_known || flags.contains(|flag| !"-+aeuxvoCEHm".contains(flag)) {
                        self.opaque_inline(&format!(
                            "sets a shell option that is not followed: {flags} {option}"
                        ));
                    }
                }
                Some(_) => return self.set_arguments(rest),
            }
        }
    }

    pub(super) fn shift(&mut self, operands: &[String]) {
        let arguments = self.arguments();
        let count = operands.first().map_or(Some(1), |count| count.parse().ok());
        match count.filter(|count| !arguments.iter().take(*count).any(|argument| hole::has_holes(argument))) {
            Some(count) => self.set_arguments(arguments.get(count..).unwrap_or(&arguments)),
            None => self.set_arguments(&[WORDS.into()]),
        }
    }
}
