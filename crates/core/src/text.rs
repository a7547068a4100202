//! Other people's text, made safe to show.

/// More spaces in a row than code is indented by.
const LONGEST_GAP: usize = 32;
/// A word of these letters alone could pass for a Latin one.
const LIKE_LATIN: &str = "АВЕКМНОРСТУХЅІЈаеорсухѕіјгьпткΑΒΕΖΗΙΚΜΝΟΡΤΥΧαγικνορυχ\u{5d5}\u{5df}\u{5e1}";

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

/// As [`printable`], for a command or a name: nothing in it can pass for something else, or push the rest out of sight.
pub fn undisguised(text: &str, limit: usize) -> String {
    let chars: Vec<char> = text.chars().collect();
    let is_one_stretch =
        |a: &char, b: &char| (*a == ' ' && *b == ' ') || (a.is_alphabetic() && b.is_alphabetic());
    let mut shown = String::new();
    for stretch in chars.chunk_by(is_one_stretch) {
        if stretch.len() > LONGEST_GAP && stretch.starts_with(&[' ']) {
            shown += &format!(" [{} spaces] ", stretch.len());
            continue;
        }
        let is_foreign_word = stretch.iter().all(|char| !char.is_ascii() && is_letter_of_an_alphabet(*char))
            && stretch.iter().any(|char| !LIKE_LATIN.contains(*char));
        for char in stretch {
            match char.is_ascii() || is_foreign_word || is_unmistakable(*char) {
                true => shown.push(*char),
                false => shown.extend(char.escape_unicode()),
            }
        }
    }
    printable(&shown, limit)
}

/// Greek, Cyrillic, Hebrew and Thai.
fn is_letter_of_an_alphabet(char: char) -> bool {
    matches!(char, 'Ά'..='ώ' | 'Ѐ'..='џ' | '\u{5d0}'..='\u{5ea}' | '\u{e01}'..='\u{e30}')
        && char.is_alphabetic()
}

/// Accented Latin letters, kana, Chinese characters, Hangul and emoji.
fn is_unmistakable(char: char) -> bool {
    matches!(char, 'À'..='ž' | 'ぁ'..='ー' | '一'..='\u{9fff}' | '가'..='힣' if char.is_alphabetic() && !"ıĸĳĲ".contains(char))
        || matches!(char, '\u{1f300}'..='\u{1faff}')
}

/// `text` as one word in single quotes, which mean the same in every shell and leave it readable.
pub fn single_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// "1 file", "3 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::{printable, undisguised};

    #[test]
    fn look_alikes_are_spelled_out_and_other_languages_are_not() {
        for (text, shown) in [
            ("g\u{456}thub.com", r"g\u{456}thub.com"),
            ("\u{441}\u{440} a b", r"\u{441}\u{440} a b"),
            ("a\u{2215}b\u{a0}\u{ff52}m\u{3164}", r"a\u{2215}b\u{a0}\u{ff52}m\u{3164}"),
            ("café привет 文档/読む.md", "café привет 文档/読む.md"),
            (&format!("ls{}; rm x", " ".repeat(600)), "ls [600 spaces] ; rm x"),
        ] {
            assert_eq!(undisguised(text, 100), shown);
        }
    }

    #[test]
    fn nothing_can_move_the_cursor_or_turn_the_text() {
        assert_eq!(printable("a\n\x1b[2J\u{202e}é'", 20), r"a\n\u{1b}[2J\u{202e}é'");
        assert_eq!(printable("abcdef", 3), "abc…");
    }
}
