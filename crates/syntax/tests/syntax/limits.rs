//! Size and depth limits. An exponential or quadratic parser would not finish these.

use sayso_syntax::{MAX_BYTES, MAX_DEPTH, SyntaxError, parse};

fn nest(open: &str, close: &str, depth: usize) -> String {
    format!("{}a{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn length_is_capped() {
    assert!(parse(&"a".repeat(MAX_BYTES)).is_ok());
    assert_eq!(parse(&"a".repeat(MAX_BYTES + 1)), Err(SyntaxError::TooLong));
}

#[test]
fn depth_is_capped() {
    for (open, close) in [
        ("( ", " )"),
        ("(", ")"),
        ("(", ") "),
        ("$(", ")"),
        ("a \"$(", ")\""),
        ("a <(", ")"),
        ("{ ", "; }"),
        ("f() { ", "; }"),
        ("if ", "; then a; fi"),
        ("case a in a) ", ";; esac"),
        ("${a:-", "}"),
        ("${a[", "]}"),
        ("$((", "))"),
        ("$[", "]"),
        ("@(", ")"),
    ] {
        assert!(parse(&nest(open, close, MAX_DEPTH)).is_ok(), "{open}");
        for depth in [MAX_DEPTH + 1, 10_000] {
            assert_eq!(parse(&nest(open, close, depth)), Err(SyntaxError::TooDeep), "{open}");
        }
    }
}

#[test]
fn second_readings_do_not_multiply() {
    for (open, close) in [("$((a ", ") )"), ("((a $(", ")) )"), ("a[$(", ")]"), ("<((a ", "))")] {
        assert!(parse(&nest(open, close, 20)).is_ok(), "{open}");
    }
}

#[test]
fn reading_text_again_is_capped() {
    let text = format!("{}{}{}", "(".repeat(20), "a".repeat(MAX_BYTES / 2), ") ".repeat(20));
    assert!(parse(&text).unwrap_err().to_string().contains("too much text is nested"));
}

#[test]
fn here_documents_count_as_nesting() {
    let nested = |depth| (0..depth).fold("a".to_owned(), |text, n| format!("a <<E{n}.\n$({text}\n)\nE{n}."));
    assert!(parse(&nested(MAX_DEPTH)).is_ok());
    assert_eq!(parse(&nested(MAX_DEPTH + 1)), Err(SyntaxError::TooDeep));
}

#[test]
fn long_flat_scripts_do_not_recurse() {
    for (start, piece, end) in [
        ("", "a;", ""),
        ("", "a&&", "a"),
        ("", "a|", "a"),
        ("", "! ", "a"),
        ("", "\\\n", "a"),
        ("a", "<<E ", ""),
        ("if a;then a;", "elif a;then a;", "fi"),
        ("[[ ", "! a && ", "a ]]"),
    ] {
        assert!(parse(&format!("{start}{}{end}", piece.repeat(50_000))).is_ok(), "{piece}");
    }
}
