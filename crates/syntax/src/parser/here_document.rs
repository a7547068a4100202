//! Here-documents: the delimiter now, the body after the next newline.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use super::{Parser, Result};
use crate::ast::{Part, RedirectKind, Word};
use crate::scanner::Scanner;

pub struct Pending {
    delimiter: String,
    quoted: bool,
    strip_tabs: bool,
    body: Rc<OnceCell<Word>>,
}

fn literal(parts: &[Part]) -> Option<String> {
    let text = |part: &Part| match part {
        Part::Bare(text) | Part::Quoted(text) => Some(text.clone()),
        Part::DoubleQuoted(inner) => literal(inner),
        _ => None,
    };
    parts.iter().map(text).collect()
}

/// Takes a line and its newline. With `join`, an unescaped backslash at its end adds the next line.
fn take_line<'a>(scanner: &mut Scanner<'a>, join: bool) -> Cow<'a, str> {
    let mut joined: Option<String> = None;
    loop {
        let line = scanner.take_line();
        let continues =
            scanner.eat("\n") && join && (line.len() - line.trim_end_matches('\\').len()) % 2 == 1;
        match line.strip_suffix('\\').filter(|_| continues) {
            Some(start) => joined.get_or_insert_default().push_str(start),
            None => return joined.map_or(Cow::Borrowed(line), |start| Cow::Owned(start + line)),
        }
    }
}

impl Parser<'_> {
    pub(super) fn here_document(&mut self, delimiter: &Word, strip_tabs: bool) -> Result<RedirectKind> {
        let quoted = delimiter.as_bare().is_none();
        // Bash marks quoting internally with the bytes 1 and 127, and compares them unreliably.
        let plain = |text: &String| !text.contains(['\n', '\x01', '\x7f']);
        let Some(delimiter) = literal(&delimiter.parts).filter(plain) else {
            return self.fail("a here-document's delimiter must be plain text");
        };
        let body = Rc::new(OnceCell::new());
        self.pending.push(Pending { delimiter, quoted, strip_tabs, body: Rc::clone(&body) });
        Ok(RedirectKind::HereDocument(body))
    }

    /// Reads the bodies of all pending here-documents, from the start of a line.
    pub(super) fn here_document_bodies(&mut self) -> Result<()> {
        let mut documents = std::mem::take(&mut self.pending).into_iter().peekable();
        while let Some(document) = documents.next() {
            self.note_irregular("a here-document")?;
            let start = self.position();
            let text = self.body_text(&document, documents.peek().is_none())?;
            let part = if document.quoted {
                Part::Quoted(text)
            } else {
                Part::DoubleQuoted(self.reparse(start, &text, |inner| inner.expanded_text())?)
            };
            document.body.get_or_init(|| Word { parts: vec![part] });
        }
        Ok(())
    }

    /// As in bash, the end of the text also ends the body.
    fn body_text(&mut self, document: &Pending, is_last: bool) -> Result<String> {
        let mut text = String::new();
        while self.cursor.raw.peek().is_some() {
            let mut line_start = self.cursor.raw;
            let whole = take_line(&mut self.cursor.raw, !document.quoted);
            let line = if document.strip_tabs { whole.trim_start_matches('\t') } else { &whole };
            if line == document.delimiter || whole == document.delimiter {
                break;
            }
            // Inside `$(...)`, bash also stops at a line that starts with the delimiter and holds a `)`.
            let rest = line.strip_prefix(&document.delimiter);
            if let Some(rest) = rest.filter(|rest| self.in_substitution && rest.contains(')')) {
                line_start.take_while(|c| c == '\t' && document.strip_tabs);
                line_start.eat(&document.delimiter);
                self.cursor.raw = line_start;
                let closes = rest.trim_start_matches([' ', '\t']).starts_with(')');
                if closes && is_last && matches!(whole, Cow::Borrowed(_)) {
                    break;
                }
                return self.fail("a here-document's line starts with its delimiter and holds a `)`");
            }
            text.push_str(line);
            text.push('\n');
        }
        Ok(text)
    }
}
