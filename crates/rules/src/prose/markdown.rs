//! Cuts Markdown into blocks. Rules are often written one to a line, so a line continues the one before it only
//! where it reads so.

const BULLETS: [char; 6] = ['-', '*', '+', '•', '◦', '–'];
const OPEN_ENDS: &str = "a an and any are be before do edit for from in is modify must never not of on or run should \
    the to touch under unless use with without you";
const RULE_STARTS: &str = "always ask avoid do don't dont never no";
const GOOD_EXAMPLE: [&str; 7] = ["good", "instead", "correct", "right", "safe", "✅", "✓"];
const MAX_REASON_BYTES: usize = 300;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Heading,
    Paragraph,
    /// A list's item or a table's row, with its indent.
    Item(usize),
    /// One line of fenced code, as a code span.
    Code,
}

pub struct Block {
    pub kind: Kind,
    pub line: usize,
    /// With its line breaks.
    pub text: String,
}

impl Kind {
    pub fn depth(self) -> usize {
        match self {
            Self::Heading => 0,
            Self::Paragraph => 1,
            Self::Item(indent) => 2 + indent,
            Self::Code => usize::MAX,
        }
    }
}

impl Block {
    /// Whether it is written as the title of what follows.
    pub fn is_label(&self) -> bool {
        let is_bold = self.text.strip_prefix("**").and_then(|text| text.strip_suffix("**"));
        self.kind == Kind::Heading
            || self.text.trim_end_matches(['*', '_']).ends_with(':')
            || is_bold.is_some_and(|text| !text.contains("**"))
    }

    /// The sentences around a rule often say why, or what to do instead.
    pub fn reason(&self, sentence: &str) -> String {
        let is_one_thought = matches!(self.kind, Kind::Item(_)) || !self.text.contains('\n');
        if is_one_thought && self.text.len() <= MAX_REASON_BYTES {
            plain(&self.text)
        } else {
            sentence.to_owned()
        }
    }
}

/// On one line, without bold marks.
pub fn plain(text: &str) -> String {
    let parts = text.split('`').enumerate().map(|(position, part)| match position % 2 {
        0 if !part.contains("/**") && !part.contains("**/") => part.replace("**", ""),
        _ => part.to_owned(),
    });
    Vec::from_iter(Vec::from_iter(parts).join("`").split_whitespace()).join(" ")
}

pub fn blocks(text: &str) -> Vec<Block> {
    let text = without_comments(&text.replace("\r\n", "\n").replace('\r', "\n"));
    let (mut blocks, mut is_open) = (Vec::<Block>::new(), false);
    let mut lines = (1..).zip(text.lines());
    while let Some((line, whole)) = lines.next() {
        let text = whole.trim_start_matches(|char: char| char.is_whitespace() || char == '>').trim_end();
        let indent = whole.chars().take_while(|char| char.is_whitespace()).count();
        let was_open = std::mem::take(&mut is_open);
        if let Some(fence) = ["```", "~~~"]
            .into_iter()
            .find(|fence| text.starts_with(fence) && text.matches(fence).count() == 1)
        {
            let code = lines.by_ref().take_while(|(_, text)| !text.trim_start().starts_with(fence));
            blocks.extend(code_blocks(&Vec::from_iter(code)));
        } else if !text.contains(char::is_alphanumeric)
            || text.starts_with('<') && text.ends_with('>') && !text.contains(' ')
        {
            let underlined = blocks.last_mut().filter(|last| was_open && last.kind == Kind::Paragraph);
            if let Some(last) = underlined.filter(|_| text.starts_with("===") || text.starts_with("---")) {
                last.kind = Kind::Heading;
            }
        } else if text.starts_with('#') {
            blocks.push(Block { kind: Kind::Heading, line, text: text.trim_matches(['#', ' ']).to_owned() });
        } else if let Some(cells) = text.strip_prefix('|') {
            let text = cells.trim_end_matches('|').replace(" | ", "; ").trim().to_owned();
            blocks.push(Block { kind: Kind::Item(indent), line, text });
        } else {
            is_open = true;
            match (item(text), blocks.last_mut()) {
                (Some(text), _) => {
                    blocks.push(Block { kind: Kind::Item(indent), line, text: text.to_owned() })
                }
                (None, Some(last)) if was_open && continues(&last.text, text) => {
                    last.text += &format!("\n{text}")
                }
                (None, last) => {
                    // An unmarked line under a title, or an item's next sentence.
                    let kind = match last.filter(|_| was_open) {
                        Some(last) if last.is_label() && last.kind == Kind::Paragraph => Kind::Item(indent),
                        Some(Block { kind: Kind::Item(outer), .. }) => Kind::Item(indent.max(*outer)),
                        _ => Kind::Paragraph,
                    };
                    blocks.push(Block { kind, line, text: text.to_owned() });
                }
            }
        }
    }
    blocks
}

/// Keeps the comments' line breaks.
fn without_comments(text: &str) -> String {
    let mut parts = text.split("<!--");
    let mut kept = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (comment, rest) = part.split_once("-->").unwrap_or(("", part));
        kept.extend(comment.matches('\n').chain([rest]));
    }
    kept
}

/// Nothing from code that also shows what to do.
fn code_blocks(lines: &[(usize, &str)]) -> Vec<Block> {
    let parts = lines.iter().map(|(line, text)| (*line, text.split_once('#').unwrap_or((text, ""))));
    let shows_good = |comment: &str| GOOD_EXAMPLE.iter().any(|word| comment.to_lowercase().contains(word));
    if parts.clone().any(|(_, (_, comment))| shows_good(comment)) {
        return Vec::new();
    }
    let commands = parts.map(|(line, (code, _))| (line, code.trim().trim_start_matches("$ ")));
    let commands = commands.filter(|(_, code)| !code.is_empty() && !code.contains('`'));
    commands.map(|(line, code)| Block { kind: Kind::Code, line, text: format!("`{code}`") }).collect()
}

/// The text after a bullet or a number, and a task's box.
fn item(text: &str) -> Option<&str> {
    let numbered = text.trim_start_matches(|char: char| char.is_ascii_digit());
    let rest = if numbered.len() < text.len() {
        numbered.strip_prefix(['.', ')'])
    } else {
        text.strip_prefix(BULLETS)
    };
    let rest = rest?.strip_prefix(char::is_whitespace)?.trim_start();
    Some(["[ ] ", "[x] ", "[X] "].iter().find_map(|task| rest.strip_prefix(task)).unwrap_or(rest))
}

fn continues(before: &str, line: &str) -> bool {
    let is_among = |list: &str, word: Option<&str>| {
        word.is_some_and(|word| {
            list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word.trim_matches('*')))
        })
    };
    let is_unfinished = before.ends_with(',') || is_among(OPEN_ENDS, before.split_whitespace().next_back());
    let starts_anew = !line.starts_with(|char: char| char.is_lowercase() || "`(".contains(char))
        || is_among(RULE_STARTS, line.split_whitespace().next());
    is_unfinished
        || !(starts_anew || before.ends_with([':', '`']) && line.starts_with('`') || before.ends_with(':'))
}
