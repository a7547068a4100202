//! Reading and setting variables and positional arguments.

use std::rc::Rc;

use sayso_core::{Effect, Op};

use crate::hole::{ANY, ELEMENT_END, INHERITED, OWN_PID, TOKEN, UNSET, WORDS};
use crate::shell::Shell;
use crate::state::{MAX_NAMES, Variable, union};

/// Bash sets these itself, so an assignment says nothing of their next value.
const SELF_SETTING: [&str; 9] = [
    "_",
    "REPLY",
    "OPTARG",
    "BASH_REMATCH",
    "BASH_COMMAND",
    "MAPFILE",
    "DIRSTACK",
    "FUNCNAME",
    "BASH_SOURCE",
];
const TOKENS: [&str; 17] = [
    "?",
    "#",
    "$",
    "-",
    "RANDOM",
    "SECONDS",
    "LINENO",
    "UID",
    "EUID",
    "PPID",
    "BASHPID",
    "EPOCHSECONDS",
    "PIPESTATUS",
    "USER",
    "LOGNAME",
    "HOSTNAME",
    "OSTYPE",
];

pub fn is_name(text: &str) -> bool {
    text.starts_with(|char: char| !char.is_ascii_digit())
        && text.chars().all(|char| char.is_ascii_alphanumeric() || char == '_')
}

/// The name and value of `NAME=VALUE`.
pub fn as_assignment(word: &str) -> Option<(&str, &str)> {
    word.split_once('=').filter(|(name, _)| is_name(name))
}

impl Shell<'_> {
    /// The value for this run. Reading one that the command did not set is an effect.
    pub fn value(&mut self, name: &str) -> String {
        let values = self.state.variables.get(name).map(|variable| variable.values.clone());
        match values
            .and_then(|values| self.pick(name, &values))
            .filter(|value| !value.chars().eq([INHERITED]))
        {
            _ if SELF_SETTING.contains(&name) => {
                // Some of these keep what was tested.
                std::mem::take(&mut self.tested)
                    .into_iter()
                    .for_each(|name| self.record(Effect::new(Op::Env, name)));
                ANY.into()
            }
            Some(value) => value,
            None => self.inherited(name),
        }
    }

    /// The value, if the command itself set one.
    pub fn own_value(&mut self, name: &str) -> Option<String> {
        let values = self.state.variables.get(name)?.values.clone();
        self.pick(name, &values).filter(|value| !value.contains([INHERITED, UNSET]))
    }

    fn inherited(&mut self, name: &str) -> String {
        match name {
            "HOME" | "TMPDIR" | "PATH" => self.scene.machine.variable(name).unwrap_or_else(|| UNSET.into()),
            "PWD" => self.cwd(),
            "IFS" => " \t\n".to_owned(),
            "!" => OWN_PID.into(),
            "@" => format!("{WORDS}{ELEMENT_END}"),
            _ if TOKENS.contains(&name) => TOKEN.into(),
            _ => {
                if self.is_testing && !self.traces {
                    self.tested.push(name.to_owned());
                } else if is_name(name) {
                    self.record(Effect::new(Op::Env, name));
                }
                ANY.into()
            }
        }
    }

    pub fn separators(&mut self) -> String {
        let separators = self.value("IFS");
        if separators.contains(UNSET) { self.inherited("IFS") } else { separators }
    }

    /// Sets a variable as the command asks, judging one that steers programs.
    pub fn assign(&mut self, name: &str, value: String) {
        let known = self.reading.effects.len();
        self.steer(name, &value);
        if self.reading.effects.iter().skip(known).any(|effect| effect.doubt.is_some()) {
            self.steering.push(name.to_owned());
        }
        self.store(name, vec![value]);
    }

    /// Sets `NAME=VALUE` for the programs that follow.
    pub fn assign_exported(&mut self, assignment: &str) {
        match as_assignment(assignment) {
            Some((name, value)) => {
                self.assign(name, value.to_owned());
                self.export(name);
            }
            None => self.opaque_inline("sets a variable whose name cannot be worked out"),
        }
    }

    pub fn store(&mut self, name: &str, values: Vec<String>) {
        if self.state.variables.len() >= MAX_NAMES && !self.state.variables.contains_key(name) {
            return self.too_large("sets too many variables to follow");
        }
        self.spend(self.state.variables.len() / 8);
        let variable = Rc::make_mut(&mut self.state.variables).entry(name.into()).or_insert_with(|| {
            Variable { exported: matches!(name, "HOME" | "PATH"), ..Variable::new(String::new()) }
        });
        variable.values = union(if variable.read_only { &variable.values } else { &[] }, &values).into();
    }

    pub fn export(&mut self, name: &str) {
        if let Some(variable) = Rc::make_mut(&mut self.state.variables).get_mut(name) {
            variable.exported = true;
        }
    }

    pub fn restore(&mut self, name: Rc<str>, before: Option<Variable>) {
        let variables = Rc::make_mut(&mut self.state.variables);
        match before {
            Some(variable) => variables.insert(name, variable),
            None => variables.remove(&name),
        };
    }

    /// After code that could have set anything.
    pub fn forget_variables(&mut self) {
        for (_, variable) in
            Rc::make_mut(&mut self.state.variables).iter_mut().filter(|(name, _)| ***name != *"PATH")
        {
            variable.values = Rc::new([ANY.into(), INHERITED.into()]);
        }
    }

    pub fn arguments(&mut self) -> Vec<String> {
        elements(&self.value("@"))
    }

    pub fn set_arguments(&mut self, arguments: &[String]) {
        let array: String =
            arguments.iter().flat_map(|argument| argument.chars().chain([ELEMENT_END])).collect();
        self.store("@", vec![if array.is_empty() { UNSET.into() } else { array }]);
    }
}

/// An array's elements. Any other value is one element, and an unset one is none.
pub fn elements(value: &str) -> Vec<String> {
    match value.strip_suffix(ELEMENT_END) {
        Some(array) => array.split(ELEMENT_END).map(str::to_owned).collect(),
        None if value.contains(UNSET) => Vec::new(),
        None => vec![value.to_owned()],
    }
}
