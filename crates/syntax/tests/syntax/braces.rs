use sayso_syntax::ast::{Part, Word};
use sayso_syntax::{MAX_BYTES, TooManyWords, expand_braces};

use crate::walk::{show_all, words};

fn bare(text: &str) -> Word {
    Word { parts: vec![Part::Bare(text.to_owned())] }
}

#[test]
fn braces_expand_as_in_bash() {
    for (text, expected) in [
        ("a{b,c}d{e,f}", "abde abdf acde acdf"),
        ("{a,b{c,d}}", "a bc bd"),
        ("f{,.bak}", "f f.bak"),
        ("{,a,''}", "a ‹›"),
        ("{a,'b,c'}$d", "a${d} ‹b,c›${d}"),
        ("{1..3}", "1 2 3"),
        ("{5..-1..3}", "5 2 -1"),
        ("{1..2..0}", "1 2"),
        ("{08..10}", "08 09 10"),
        ("{-01..1}", "-01 000 001"),
        ("{e..a..-2}", "e c a"),
        ("{1..a}{b,c}", "{1..a}b {1..a}c"),
        ("{1..$n}", "{1..${n}}"),
        ("{1..99999999999999999999}", "{1..99999999999999999999}"),
        ("{a}", "{a}"),
        ("{{a,b}", "{a {b"),
        ("{a{b,c}}", "{ab} {ac}"),
        ("{a}b,c}", "a}b c"),
        ("{},a}", "{},a}"),
        (r"\{a,b}", "‹{›a,b}"),
    ] {
        assert_eq!(show_all(&expand_braces(&words(text)[0], 100).unwrap()), expected, "{text}");
    }
    assert_eq!(expand_braces(&bare("a{b,c}d"), 2), Ok(vec![bare("abd"), bare("acd")]));
}

#[test]
fn too_much_is_refused() {
    assert_eq!(expand_braces(&bare("{a,b}{c,d}"), 3), Err(TooManyWords));
    for text in [
        "{a,b}".repeat(100),
        "{,}".repeat(100),
        "{-9223372036854775808..9223372036854775807}".to_owned(),
        format!("{}{{1..9}}", "a".repeat(MAX_BYTES)),
        format!("{{{}1..9}}", "0".repeat(MAX_BYTES)),
        format!("{}{}", "{a,".repeat(1000), "}".repeat(1000)),
    ] {
        assert_eq!(expand_braces(&bare(&text), usize::MAX), Err(TooManyWords));
    }
}

#[test]
fn new_syntax_is_refused() {
    for text in ["{$,}a", "{Z..a}'$(b)'"] {
        assert_eq!(expand_braces(&words(text)[0], 100), Err(TooManyWords), "{text}");
    }
}

#[test]
fn long_words_with_one_result_are_expanded() {
    for piece in ["{", "{a}", "{1..1}"] {
        let word = bare(&format!("}},{}", piece.repeat(MAX_BYTES / 8)));
        assert_eq!(expand_braces(&word, 1).unwrap().len(), 1);
    }
}
