//! Other people's text, made safe to show.

/// `text` on one line, with control and invisible characters spelled out, and cut after `limit` characters.
pub fn printable(text: &str, limit: usize) -> String {
    let mut shown = String::new();
    let mut chars = text.chars();
    for char in chars.by_ref().take(limit) {
        match char {
            '\'' | '"' | '\\' => shown.push(char),
            _ => shown.extend(char.escape_debug()),
        }
    }
    if chars.next().is_some() {
        shown.push('…');
    }
    shown
}

/// "1 file", "3 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::printable;

    #[test]
    fn nothing_can_move_the_cursor_or_turn_the_text() {
        assert_eq!(printable("a\n\x1b[2J\u{202e}é'", 20), r"a\n\u{1b}[2J\u{202e}é'");
        assert_eq!(printable("abcdef", 3), "abc…");
    }
}
