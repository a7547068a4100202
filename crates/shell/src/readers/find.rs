//! `find`: its expression, and the actions in it.

use std::iter::Peekable;
use std::rc::Rc;
use std::slice;

use sayso_core::{Effect, Op};

use super::finder::{Finder, Test};
use crate::disk::Put;
use crate::hole::{self, Described, Listed, PathSet};
use crate::shell::Shell;

const OPTIONS: &str = "-xdev -mount -noleaf -daystart -ignore_readdir_race -nowarn -warn -true";
const TESTS: &str = "-false -readable -writable -executable -nouser -nogroup -quit";
const TESTS_WITH_VALUE: &str = "-mtime -mmin -atime -amin -ctime -cmin -Btime -Bmin -size -perm -user -group -uid -gid -links -inum \
    -regex -iregex -lname -ilname -xtype -fstype -used -newer -anewer -cnewer -samefile -newermt -newerat -newerct -newerBt";

enum Action {
    Print {
        splits: bool,
    },
    /// Prints something other than paths.
    Report,
    Delete,
    Write(String),
    Run {
        command: Vec<String>,
        is_several: bool,
    },
}

struct Parser<'a> {
    words: Peekable<slice::Iter<'a, String>>,
    actions: Vec<Action>,
    depths: (usize, usize),
    prunes: bool,
    follows: bool,
    unknown: Option<&'a str>,
    nesting: usize,
}

impl<'a> Parser<'a> {
    fn any(&mut self) -> Test {
        let mut choices = vec![self.all()];
        while self.words.next_if(|word| matches!(word.as_str(), "-o" | "-or")).is_some() {
            choices.push(self.all());
        }
        Test::Any(choices)
    }

    fn all(&mut self) -> Test {
        let mut tests = Vec::new();
        while let Some(word) = self.words.next_if(|word| !matches!(word.as_str(), "-o" | "-or" | ")")) {
            tests.push(self.test(word));
        }
        Test::All(tests)
    }

    fn value(&mut self) -> String {
        self.words.next().cloned().unwrap_or_default()
    }

    fn action(&mut self, action: Action) -> Test {
        self.actions.push(action);
        Test::Action(self.actions.len() - 1)
    }

    fn test(&mut self, word: &'a str) -> Test {
        let is_in = |list: &str| list.split(' ').any(|known| known == word);
        match word {
            "(" | "!" | "-not" if self.nesting < sayso_syntax::MAX_DEPTH => {
                self.nesting += 1;
                let test = if word == "(" {
                    self.any()
                } else {
                    Test::Not(Box::new(self.words.next().map_or(Test::Unknown, |word| self.test(word))))
                };
                self.nesting -= 1;
                self.words.next_if(|close| word == "(" && *close == ")");
                test
            }
            "-name" | "-iname" => Test::Name { pattern: self.value(), any_case: word == "-iname" },
            "-path" | "-wholename" | "-ipath" | "-iwholename" => {
                Test::Path { pattern: self.value(), any_case: word.starts_with("-i") }
            }
            "-type" => Test::Type(self.value()),
            "-empty" => Test::Empty,
            "-prune" => Test::Prune,
            "-print" | "-print0" => self.action(Action::Print { splits: word == "-print" }),
            "-ls" => self.action(Action::Report),
            "-printf" => {
                self.value();
                self.action(Action::Report)
            }
            "-fprint" | "-fprint0" | "-fls" | "-fprintf" => {
                let file = self.value();
                self.words.next_if(|_| word == "-fprintf");
                self.action(Action::Write(file))
            }
            "-delete" => {
                self.prunes = false;
                self.action(Action::Delete)
            }
            "-exec" | "-ok" | "-execdir" | "-okdir" => {
                let mut command: Vec<String> = Vec::new();
                let ends = |word: &str, command: &[String]| {
                    word == ";" || (word == "+" && command.last().is_some_and(|last| last == "{}"))
                };
                while let Some(word) = self.words.next_if(|word| !ends(word, &command)) {
                    command.push(word.clone());
                }
                if word.ends_with("dir")
                    && command.iter().skip(1).any(|word| word != "{}" && !word.starts_with('-'))
                {
                    self.unknown = Some(word);
                }
                let is_several = self.value() == "+";
                self.action(Action::Run { command, is_several })
            }
            _ if is_in(TESTS) => Test::Unknown,
            _ if is_in(TESTS_WITH_VALUE) => {
                self.value();
                Test::Unknown
            }
            _ => {
                match word {
                    "-mindepth" => self.depths.0 = self.value().parse().unwrap_or(0),
                    "-maxdepth" => self.depths.1 = self.value().parse().unwrap_or(usize::MAX),
                    "-regextype" => drop(self.value()),
                    "-depth" => self.prunes = false,
                    "-follow" => self.follows = true,
                    _ if is_in(OPTIONS) || is_in("-a -and") => {}
                    _ => self.unknown = Some(word),
                }
                Test::True
            }
        }
    }
}

impl Shell<'_> {
    pub(super) fn find(&mut self, arguments: &[String]) {
        if matches!(arguments, [only] if only == "--help" || only == "--version") {
            return self.print_unknown();
        }
        let mut parser = Parser {
            words: arguments.iter().peekable(),
            actions: Vec::new(),
            depths: (0, usize::MAX),
            prunes: true,
            follows: false,
            unknown: None,
            nesting: 0,
        };
        while let Some(option) =
            parser.words.next_if(|word| matches!(word.as_str(), "-L" | "-H" | "-P" | "-E" | "-x" | "-s"))
        {
            parser.follows |= matches!(option.as_str(), "-L" | "-H");
        }
        let is_start = |word: &&String| !word.starts_with('-') && !matches!(word.as_str(), "(" | "!");
        let mut starts: Vec<String> =
            std::iter::from_fn(|| parser.words.next_if(is_start)).cloned().collect();
        if starts.is_empty() {
            starts.push(".".to_owned());
        }
        let mut expression = parser.any();
        if parser.actions.is_empty() {
            expression = Test::All(vec![expression, parser.action(Action::Print { splits: true })]);
        }
        if let Some(word) = parser
            .unknown
            .or(parser.words.next().map(String::as_str))
            .or(arguments.iter().find(|word| word.contains(hole::WORDS)).map(String::as_str))
        {
            self.opaque_inline(&format!("gives find `{word}`, which is not followed"));
        }
        for start in &starts {
            for located in self.targets(start, Op::Read, parser.follows) {
                self.record(Effect {
                    folder: true,
                    names_only: true,
                    recursive: parser.depths.1 > 1,
                    ..located.effect(Op::Read)
                });
            }
            if parser.follows {
                self.read_through_links(start);
            }
        }
        let (expression, prints_once) = (Rc::new(expression), parser.actions.len() == 1);
        for (number, action) in parser.actions.iter().enumerate() {
            let finder = Finder {
                expression: expression.clone(),
                action: number,
                depths: parser.depths,
                prunes: parser.prunes,
            };
            let found = |shell: &mut Self, splits, is_several| {
                let listed = if parser.follows || parser.unknown.is_some() {
                    Listed::Unknown
                } else {
                    Listed::Found(finder.clone())
                };
                shell
                    .holes
                    .add(Described::Paths(PathSet {
                        cwd: shell.cwd(),
                        under: starts.clone(),
                        listed,
                        splits,
                        is_several,
                    }))
                    .to_string()
            };
            match action {
                Action::Print { splits } if prints_once => {
                    let paths = found(self, *splits, true);
                    self.print(&(paths + "\n"));
                }
                Action::Print { .. } | Action::Report => self.print_unknown(),
                Action::Write(file) => self.write(file, Put::Replace),
                Action::Delete => {
                    let paths = found(self, false, true);
                    self.delete(&paths, false);
                }
                Action::Run { command, is_several } => {
                    let paths = found(self, false, *is_several);
                    let command: Vec<String> =
                        command.iter().map(|word| word.replace("{}", &paths)).collect();
                    self.run_repeatedly(&command, &paths);
                }
            }
        }
    }

    /// Runs a command on listed `paths`, perhaps many times and perhaps never.
    pub(super) fn run_repeatedly(&mut self, command: &[String], paths: &str) {
        let Some((name, rest)) = command.split_first() else { return };
        self.reading.repeats = true;
        let certain = self.state.certain.clone();
        let (printed, ()) = self.capture(|shell| shell.run_wrapped(name, rest));
        self.state.certain.go_back_to(&certain);
        // `grep -l` on listed paths lists some of them.
        match self.holes.whole(&printed).as_deref() {
            Some(Described::Paths(set)) if set.under.iter().all(|under| under == paths) => {
                self.print(&format!("{paths}\n"))
            }
            _ => self.print_unknown(),
        }
    }
}
