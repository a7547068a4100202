//! `echo` and `printf`, whose output later parts often use.

use crate::hole::{ANY, TOKEN};
use crate::shell::Shell;

impl Shell<'_> {
    pub(super) fn echo(&mut self, arguments: &[String]) {
        let is_flag = |word: &&String| {
            word.strip_prefix('-')
                .is_some_and(|flags| !flags.is_empty() && flags.chars().all(|flag| "neE".contains(flag)))
        };
        let (flags, words) = arguments.split_at(arguments.iter().take_while(is_flag).count());
        let text = words.join(" ");
        // Shells disagree on backslashes.
        if text.contains('\\') {
            return self.print_unknown();
        }
        self.print(&text);
        if !flags.concat().contains('n') {
            self.print("\n");
        }
    }

    pub(super) fn printf(&mut self, arguments: &[String]) {
        match arguments {
            [flag, name, rest @ ..] if flag == "-v" => {
                let (printed, ()) = self.capture(|shell| shell.printf(rest));
                self.assign_named(name, printed);
            }
            [flag, rest @ ..] if flag == "--" => self.print_formatted(rest),
            [format, ..]
                if format.starts_with("-v")
                    || format.contains("%n")
                    || format.starts_with(|char| self.holes.is_wild(char)) && arguments.len() > 1 =>
            {
                self.opaque_inline("may have printf set a variable");
            }
            _ => self.print_formatted(arguments),
        }
    }

    fn print_formatted(&mut self, arguments: &[String]) {
        let Some((format, values)) = arguments.split_first() else { return };
        let is_affordable = self.spend(format.len() * values.len().max(1) / 16);
        let printed = is_affordable.then(|| formatted(format, values)).flatten();
        self.print(&printed.unwrap_or_else(|| ANY.into()));
    }
}

/// The output for the plain conversions and escapes. `None` for any other.
fn formatted(format: &str, values: &[String]) -> Option<String> {
    let (mut printed, mut values) = (String::new(), values.iter());
    loop {
        let (left, mut chars) = (values.len(), format.chars());
        while let Some(char) = chars.next() {
            match (char, matches!(char, '%' | '\\').then(|| chars.next()).flatten()) {
                ('%', Some('s')) => printed.push_str(values.next().map_or("", String::as_str)),
                ('%', Some('%')) => printed.push('%'),
                ('%', Some(first))
                    if first == 'd'
                        || first == '0'
                            && chars.by_ref().find(|char| !char.is_ascii_digit()) == Some('d') =>
                {
                    values.next();
                    printed.push(TOKEN);
                }
                ('\\', Some('n')) => printed.push('\n'),
                ('\\', Some('t')) => printed.push('\t'),
                ('\\', Some('\\')) => printed.push('\\'),
                ('%' | '\\', _) => return None,
                _ => printed.push(char),
            }
        }
        if values.len() == 0 || values.len() == left {
            return Some(printed);
        }
    }
}
