//! Cutting a command at its operators, with every word left as it was written.
//!
//! Rules match text, such as `rm -rf ~` or `echo $TOKEN`, which a parse no longer holds. This never
//! fails, and need not be exact: the parse's own programs are matched as well.

use std::mem;

const MAX_DEPTH: usize = 32;

/// The words of each simple command, those in substitutions and subshells too.
pub fn pieces(command: &str) -> Vec<Vec<&str>> {
    let mut cutter = Cutter { command, at: 0, pieces: Vec::new(), delimiters: Vec::new() };
    cutter.cut(None, 0);
    cutter.pieces
}

struct Cutter<'a> {
    command: &'a str,
    at: usize,
    pieces: Vec<Vec<&'a str>>,
    /// The words that end the here-documents which start on the next line.
    delimiters: Vec<String>,
}

impl<'a> Cutter<'a> {
    /// Cuts up to and over `closer`.
    fn cut(&mut self, closer: Option<char>, depth: usize) {
        let mut words = Vec::new();
        loop {
            let word = self.word(closer, depth);
            words.extend(Some(word).filter(|word| !word.is_empty()));
            let stop = self.next();
            match stop {
                Some(' ' | '\t' | '\r') => continue,
                Some('\\') => {
                    self.next();
                    continue;
                }
                Some('#') => self.at += self.rest().find('\n').unwrap_or(self.rest().len()),
                Some('\n') => self.skip_here_documents(),
                _ => {}
            }
            self.pieces.extend(Some(mem::take(&mut words)).filter(|words| !words.is_empty()));
            if stop.is_none() || stop == closer {
                return;
            }
        }
    }

    fn word(&mut self, closer: Option<char>, depth: usize) -> &'a str {
        let start = self.at;
        let mut is_quoted = false;
        loop {
            let (word, rest) = (self.command.get(start..self.at).unwrap_or_default(), self.rest());
            let Some(char) = rest.chars().next() else { return word };
            if !is_quoted && (Some(char) == closer || ends_word(word, char, rest)) {
                return word;
            }
            self.next();
            match char {
                '\\' => _ = self.next(),
                '"' => is_quoted = !is_quoted,
                '`' if depth < MAX_DEPTH => self.cut(Some('`'), depth + 1),
                '(' if depth < MAX_DEPTH && (!is_quoted || word.ends_with('$')) => {
                    self.cut(Some(')'), depth + 1)
                }
                '\'' if !is_quoted => self.skip_quoted(word.ends_with('$')),
                '<' if !is_quoted && !word.ends_with('<') => self.delimiters.extend(delimiter(rest)),
                _ => {}
            }
        }
    }

    fn skip_quoted(&mut self, has_escapes: bool) {
        while let Some(char) = self.next().filter(|char| *char != '\'') {
            if has_escapes && char == '\\' {
                self.next();
            }
        }
    }

    /// A body with no end is not skipped, as its `<<` may be a shift.
    fn skip_here_documents(&mut self) {
        for delimiter in mem::take(&mut self.delimiters) {
            let mut length = 0;
            let mut lines = self.rest().split_inclusive('\n').inspect(|line| length += line.len());
            if lines.any(|line| line.trim() == delimiter) {
                self.at += length;
            }
        }
    }

    fn rest(&self) -> &'a str {
        self.command.get(self.at..).unwrap_or_default()
    }

    fn next(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|char| self.at += char.len_utf8())
    }
}

fn ends_word(word: &str, char: char, rest: &str) -> bool {
    match char {
        ' ' | '\t' | '\r' | '\n' | ';' | ')' => true,
        '&' => !word.ends_with(['<', '>']) && !rest.starts_with("&>"),
        '|' => !word.ends_with('>'),
        '#' => word.is_empty(),
        _ => rest.starts_with("\\\n"),
    }
}

/// The word that ends a here-document, if `text` opens one.
fn delimiter(text: &str) -> Option<String> {
    let after = text.strip_prefix("<<")?.trim_start_matches(['-', ' ', '\t']);
    let word = after.split(|char: char| char.is_whitespace() || ";&|<>()".contains(char)).next()?;
    Some(word.replace(['\'', '"', '\\'], "")).filter(|word| !word.is_empty())
}
