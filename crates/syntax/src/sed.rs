//! Lists the files and commands that a sed script names.
//!
//! The grammar is GNU sed's. Implementations disagree about where a label ends, and so about where the
//! next command starts. The script is read once in each way, and the findings are joined.

use crate::access::distinct;
use crate::scanner::Scanner;
use crate::{Access, Unclear};

/// What ends a label besides a newline, in current GNU sed.
const GNU_LABEL_ENDS: &str = "; \t}#";
/// The same in older GNU and BusyBox sed, and in BSD sed.
const OTHER_LABEL_ENDS: [&str; 3] = ["; \t", ";", ""];

/// Reads a script. Join several `-e` arguments with newlines first.
pub fn read(program: &str) -> Result<Vec<Access>, Unclear> {
    let mut accesses = Vec::new();
    Reader::new(program, GNU_LABEL_ENDS, &mut accesses).script()?;
    for label_ends in OTHER_LABEL_ENDS {
        // A sed that rejects the script runs nothing, but has created the `w` files it met until then.
        if let Err(Stop::Hidden(unclear)) = Reader::new(program, label_ends, &mut accesses).script() {
            return Err(unclear);
        }
    }
    Ok(distinct(accesses))
}

enum Stop {
    /// Sed would reject the script.
    Invalid(String),
    /// Sed would run a command that the script does not spell out.
    Hidden(Unclear),
}

impl From<Stop> for Unclear {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Invalid(what) => Self::new(format!("the sed script has {what}")),
            Stop::Hidden(unclear) => unclear,
        }
    }
}

fn invalid<T>(what: impl Into<String>) -> Result<T, Stop> {
    Err(Stop::Invalid(what.into()))
}

fn hidden<T>(what: &str) -> Result<T, Stop> {
    Err(Stop::Hidden(Unclear::new(what)))
}

struct Reader<'a> {
    text: Scanner<'a>,
    label_ends: &'a str,
    accesses: &'a mut Vec<Access>,
}

impl<'a> Reader<'a> {
    fn new(program: &'a str, label_ends: &'a str, accesses: &'a mut Vec<Access>) -> Self {
        Self { text: Scanner::new(program), label_ends, accesses }
    }

    fn script(&mut self) -> Result<(), Stop> {
        let mut blocks = 0usize;
        loop {
            self.text.take_while(|c| c.is_ascii_whitespace() || c == ';');
            if self.text.peek().is_none() {
                return if blocks == 0 { Ok(()) } else { invalid("a `{` that is never closed") };
            }
            self.address()?;
            if self.text.eat(",") {
                self.address()?;
            }
            self.text.take_while(|c| " \t!".contains(c));
            match self.text.next() {
                Some('{') => blocks += 1,
                Some('}') if blocks > 0 => blocks -= 1,
                Some(letter) => self.command(letter)?,
                None => return invalid("an address with no command"),
            }
        }
    }

    fn skip_blanks(&mut self) {
        self.text.take_while(|c| c == ' ' || c == '\t');
    }

    fn address(&mut self) -> Result<(), Stop> {
        self.skip_blanks();
        if self.text.peek() == Some('/') || self.text.eat("\\") {
            let delimiter = self.delimiter()?;
            self.delimited(delimiter, true)?;
            self.text.take_while(|c| "IM \t".contains(c));
        } else {
            self.text.take_while(|c| c.is_ascii_digit() || "$+~ \t".contains(c));
        }
        Ok(())
    }

    fn command(&mut self, letter: char) -> Result<(), Stop> {
        match letter {
            '#' => drop(self.text.take_line()),
            ':' | 'b' | 't' | 'T' | 'v' => {
                self.skip_blanks();
                self.text.take_while(|c| c != '\n' && !self.label_ends.contains(c));
            }
            'a' | 'i' | 'c' => self.skip_text(),
            'r' | 'R' => self.file(Access::Read)?,
            'w' | 'W' => self.file(Access::Write)?,
            'e' => self.shell()?,
            's' | 'y' => {
                let delimiter = self.delimiter()?;
                self.delimited(delimiter, letter == 's')?;
                self.delimited(delimiter, false)?;
                return if letter == 's' { self.flags() } else { self.end_of_command() };
            }
            'l' | 'L' | 'q' | 'Q' => {
                self.skip_blanks();
                self.text.take_while(|c| c.is_ascii_digit());
                return self.end_of_command();
            }
            _ if "=dDFgGhHnNpPxz".contains(letter) => return self.end_of_command(),
            _ => return invalid(format!("the unknown command {letter:?}")),
        }
        Ok(())
    }

    fn end_of_command(&mut self) -> Result<(), Stop> {
        self.text.take_while(|c| " \t\r".contains(c));
        match self.text.peek() {
            None | Some('\n' | ';' | '}' | '#') => Ok(()),
            Some(c) => invalid(format!("a stray {c:?} after a command")),
        }
    }

    fn flags(&mut self) -> Result<(), Stop> {
        self.text.take_while(|c| c.is_ascii_digit() || "gpiImM \t".contains(c));
        if self.text.eat("e") {
            hidden("sed's `s///e` runs its result as a command")
        } else if self.text.eat("w") {
            self.file(Access::Write)
        } else {
            self.end_of_command()
        }
    }

    /// Text runs to the first newline that has no backslash of its own.
    fn skip_text(&mut self) {
        while let Some(c) = self.text.next_if(|c| c != '\n') {
            if c == '\\' {
                self.text.next();
            }
        }
    }

    /// A file's name is the rest of the line, `;` and `}` included.
    fn file(&mut self, access: fn(String) -> Access) -> Result<(), Stop> {
        self.skip_blanks();
        match self.text.take_line() {
            "" => return invalid("a command with no file name"),
            name => self.accesses.push(access(name.to_owned())),
        }
        Ok(())
    }

    fn shell(&mut self) -> Result<(), Stop> {
        match self.text.take_line().trim_start() {
            "" => return hidden("sed's `e` runs its input as a command"),
            line if line.contains('\\') => return hidden("sed's `e` has a command with escapes"),
            line => self.accesses.push(Access::Shell(line.to_owned())),
        }
        Ok(())
    }

    fn delimiter(&mut self) -> Result<char, Stop> {
        let delimiter = self.text.next_if(|c| c.is_ascii() && c != '\n' && c != '\\');
        delimiter.map_or_else(|| invalid("an unusable delimiter"), Ok)
    }

    /// Reads to after `delimiter`.
    fn delimited(&mut self, delimiter: char, is_regex: bool) -> Result<(), Stop> {
        loop {
            match self.text.next() {
                None | Some('\n') => return invalid(format!("a {delimiter:?} that is never closed")),
                Some(c) if c == delimiter => return Ok(()),
                Some('\\') => drop(self.text.next()),
                Some('[') if is_regex => self.bracket_expression()?,
                Some(_) => {}
            }
        }
    }

    /// In here the delimiter and the backslash are ordinary characters.
    fn bracket_expression(&mut self) -> Result<(), Stop> {
        self.text.eat("^");
        self.text.eat("]");
        // The `:`, `.` or `=` of the class that is open, as in `[:alpha:]`.
        let mut class = None;
        loop {
            match (self.text.next(), class) {
                (None | Some('\n'), _) => return invalid("a `[` that is never closed"),
                (Some(']'), None) => return Ok(()),
                (Some('['), None) => class = self.text.next_if(|c| ":.=".contains(c)),
                (Some(c), Some(mark)) if c == mark && self.text.eat("]") => class = None,
                _ => {}
            }
        }
    }
}
