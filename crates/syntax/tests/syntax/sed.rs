use sayso_syntax::sed::read;

#[test]
fn accesses_are_listed() {
    for (script, expected) in [
        ("", "[]"),
        ("1,5p;$!{N;s/a/b/2gI};0~2d;/a/I,+3 y/a[/b]/;q5", "[]"),
        (r"s/[/]w f/x/; s|a\|w f|[|; \,w f,d; s/[^][:alpha:]/]//", "[]"),
        (":a;N;$!ba;s/\\n/ /g", "[]"),
        ("a text; w f", "[]"),
        ("1i\\\nw f\\\nw g\nw h", r#"[Write("h")]"#),
        ("a x\\\\\nw f", r#"[Write("f")]"#),
        ("# w f \\\nr g", r#"[Read("g")]"#),
        ("s/a/b\\\nc/gw f; p }", r#"[Write("f; p }")]"#),
        ("/a/{R f\nW g\n}", r#"[Read("f"), Write("g")]"#),
        ("w /dev/stdout\nr /dev/stdin", "[]"),
        ("1e ls; pwd", r#"[Shell("ls; pwd")]"#),
        ("s/\u{100000}/b/w \u{100001}", r#"[Write("\u{100001}")]"#),
        // Where a label ends.
        (":a;w f", r#"[Write("f")]"#),
        (":a w f", r#"[Write("f")]"#),
        (":a#;w f", r#"[Write("f")]"#),
        (":a;a x\\\nw f", r#"[Write("f")]"#),
    ] {
        assert_eq!(format!("{:?}", read(script).unwrap()), expected, "{script}");
    }
}

#[test]
fn the_rest_is_unclear() {
    for script in ["e", "s/a/b/ge", "s/a/b/ e", r"e a\nb", "s/a/b", "s/[/b/", "k", "{p", "p}", "pp", "w", "1"]
    {
        assert!(read(script).is_err(), "{script}");
    }
    assert_eq!(read("k").unwrap_err().to_string(), "the sed script has the unknown command 'k'");
}
