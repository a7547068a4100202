//! `sed`, `awk`, `perl` and `jq`: small languages that can name files and commands.

use sayso_core::{Effect, Op};
use sayso_syntax::{Access, Unclear, awk, sed};

use crate::disk::{Look, Put, Transfer};
use crate::hole::{self, TOKEN};
use crate::programs::Call;
use crate::shell::Shell;

/// BSD's `sed -i` takes its suffix as the next argument, where GNU's takes it attached.
pub fn with_attached_suffix(arguments: &[String]) -> Vec<String> {
    let mut words = arguments.iter();
    let is_in_place = |word: &str| {
        word.strip_prefix('-')
            .and_then(|flags| flags.strip_suffix('i'))
            .is_some_and(|flags| flags.chars().all(|flag| "Enr".contains(flag)))
    };
    std::iter::from_fn(|| {
        let word = words.next()?;
        let is_suffix = words.as_slice().first().is_some_and(|next| next.is_empty() || next.starts_with('.'));
        Some(if is_in_place(word) && is_suffix { format!("{word}{}", words.next()?) } else { word.clone() })
    })
    .collect()
}

impl Shell<'_> {
    pub(super) fn sed(&mut self, call: &Call<'_>) {
        let (script, files) = self.program_of(call, "-e --expression", "-f --file");
        self.follow_program("sed", &script, sed::read);
        let suffix = call.value("-i --in-place").unwrap_or_default();
        if suffix.contains(['/', '*']) {
            self.opaque_inline("gives sed a backup name that is not followed");
        }
        // Printing nothing, or deleting every line, leaves no part of the file.
        let empties = call.has("-n --quiet --silent")
            || matches!(
                script.replace([' ', ';', '\n'], "").as_str(),
                "d" | "1,$d" | "/^/d" | "/$/d" | "/./d" | "/.*/d" | "s/.*//" | "s/.*//g" | "s/^.*$//" | "Q"
            );
        for file in files {
            self.read(file, Look::Content);
            if call.has("-i --in-place") {
                if !suffix.is_empty() {
                    self.transfer(
                        std::slice::from_ref(file),
                        &format!("{file}{suffix}"),
                        Transfer { shares: empties, ..Transfer::default() },
                    );
                }
                self.write(file, if empties && suffix.is_empty() { Put::Replace } else { Put::Append });
            }
        }
    }

    pub(super) fn awk(&mut self, call: &Call<'_>) {
        let (program, files) = self.program_of(call, "-e --source", "-f --file");
        self.follow_program("awk", &program, awk::read);
        let is_assignment = |word: &&String| crate::expand::as_assignment(word).is_some();
        files.iter().filter(|word| !is_assignment(word)).for_each(|file| self.read(file, Look::Content));
    }

    /// One plain substitution is all of Perl that is read.
    pub(super) fn perl(&mut self, call: &Call<'_>) {
        let is_substitution = |code: &str| {
            let mut chars = code.trim().trim_end_matches(';').strip_prefix('s').unwrap_or_default().chars();
            let Some(delimiter) = chars.next().filter(|char| "/|#!,".contains(*char)) else { return false };
            let unescaped = chars.as_str().replace("\\\\", "").replace(&format!("\\{delimiter}"), "");
            let interpolates = ["@", "${", "$(", "(?{", "(??", "(*", "\\N", "\\c"]
                .iter()
                .any(|mark| unescaped.contains(mark))
                || unescaped.split('$').skip(1).any(|after| {
                    !after.starts_with(|char: char| char.is_ascii_digit() || char == delimiter)
                        || after
                            .trim_start_matches(|char: char| char.is_ascii_digit())
                            .starts_with(['[', '{', '-'])
                });
            let parts: Vec<&str> = unescaped.split(delimiter).collect();
            !interpolates
                && !hole::has_holes(code)
                && matches!(parts[..], [_, _, flags] if flags.chars().all(|flag| "gimsx".contains(flag)))
        };
        // Perl opens an operand such as `cmd|` as a command.
        let has_plain_files = call.operands.iter().all(|file| !file.contains(['|', '<', '>']))
            && call.value("-i").is_none_or(|suffix| !suffix.contains(['/', '*']));
        match call.values("-e -E").collect::<Vec<_>>()[..] {
            [] => self.interpreter(call),
            [code] if call.has("-p") && !call.has("-n -F -a") && is_substitution(code) && has_plain_files => {
            }
            ref code => self.run_code("perl", &code.concat()),
        }
    }

    pub(super) fn jq(&mut self, call: &Call<'_>) {
        let Some(filter) = call.operands.first().filter(|_| !call.has("-f --from-file")) else { return };
        let is_word = |char: char| char.is_alphanumeric() || matches!(char, '_' | '.' | '$');
        for word in filter.split(|char| !is_word(char)) {
            let (head, field) = word.split_once('.').unwrap_or((word, ""));
            if matches!(head, "env" | "$ENV") {
                self.record(Effect::new(Op::Env, if crate::expand::is_name(field) { field } else { "*" }));
            }
        }
        if filter.trim_start().starts_with("import ")
            || filter.trim_start().starts_with("include ")
            || filter.contains(|char| self.holes.is_wild(char))
        {
            self.opaque_inline("gives jq a filter that is not all in the command");
        }
    }

    /// The program's text, from flags, files or the first operand; and the operands that are left.
    fn program_of<'c>(
        &mut self,
        call: &'c Call<'_>,
        inline: &'c str,
        from_file: &'c str,
    ) -> (String, &'c [String]) {
        if !call.has(inline) && !call.has(from_file) {
            return call
                .operands
                .split_first()
                .map_or((String::new(), &[]), |(program, files)| (program.clone(), files));
        }
        let mut parts: Vec<String> = call.values(inline).map(str::to_owned).collect();
        parts.extend(
            call.values(from_file).map(|file| self.untouched_text(file).unwrap_or_else(|| hole::ANY.into())),
        );
        (parts.join("\n"), &call.operands)
    }

    fn follow_program(&mut self, name: &str, program: &str, read: fn(&str) -> Result<Vec<Access>, Unclear>) {
        let as_numbers = program.replace([TOKEN, hole::PLAIN], "1");
        if hole::has_holes(&as_numbers) {
            return self.opaque_inline(&format!("gives {name} a program that is partly computed"));
        }
        self.spend(program.len() / 16);
        match read(&as_numbers) {
            Err(unclear) => {
                self.opaque_inline(&format!("gives {name} a program that is not followed: {unclear}"))
            }
            Ok(accesses) if !accesses.is_empty() && as_numbers != program => {
                self.opaque_inline(&format!("gives {name} a program that is partly computed"))
            }
            Ok(accesses) => {
                for access in accesses {
                    match access {
                        Access::Read(file) => self.read(&file, Look::Content),
                        Access::Write(file) => self.write(&file, Put::Replace),
                        Access::Append(file) => self.write(&file, Put::Extend),
                        Access::Variable(name) => self.record(Effect::new(Op::Env, name)),
                        Access::Shell(text) => {
                            self.input = Some(hole::ANY.into());
                            self.nested(|shell| shell.child_shell(|shell| shell.run_text(&text)));
                        }
                    }
                }
            }
        }
    }
}
