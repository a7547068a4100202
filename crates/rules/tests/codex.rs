//! Codex's `.rules` files.

use sayso_core::Decision;
use sayso_rules::codex::{MAX_BYTES, read};

/// Each rule as `LINE DECISION WORDS`, then each unread statement as `LINE: WHY`.
fn outline(text: &str) -> Vec<String> {
    let rules = read(text);
    let prefixes = rules.prefixes.iter().map(|prefix| {
        let words: Vec<_> = prefix.pattern.iter().map(|any| any.join("|")).collect();
        format!("{} {} {}", prefix.line, prefix.decision.as_str(), words.join(" "))
    });
    prefixes.chain(rules.unread.iter().map(|unread| format!("{}: {}", unread.line, unread.why))).collect()
}

#[test]
fn literals_are_read_however_they_are_written() {
    for (text, expected) in [
        (r#"prefix_rule(pattern=["git", ["log", "show"]])"#, "1 allow git log|show"),
        ("prefix_rule(['rm'], 'forbidden')", "1 deny rm"),
        ("\n# a (\nprefix_rule(\n decision = 'prompt', # b \"\n pattern = ['a#b',],\n)\n", "3 ask a#b"),
        (r#"prefix_rule(["""a"b""", r'\d', 'it\'s', "\x41\u00e9"])"#, r#"1 allow a"b \d it's Aé"#),
        ("\u{feff}'''Notes\r\n'''\r\nprefix_rule(['a\\\r\nb'])\r\n", "3 allow ab"),
        ("GIT = ['git']; NO = 'forbid' + 'den'\nprefix_rule(GIT + [('pu' + 'sh')], NO)", "2 deny git push"),
        ("a = \\\n  ['x']\nprefix_rule(a, match=['x y', ['x']], not_match=[])", "3 allow x"),
    ] {
        assert_eq!(outline(text), [expected], "{text}");
    }
}

#[test]
fn what_is_not_certain_is_reported() {
    for (text, cause) in [
        ("for p in ['a']:\n\n    prefix_rule([p])\n# c\n    prefix_rule(['b'])", "computed"),
        ("if False: x = 'a'; prefix_rule(['a'])", "computed"),
        ("prefix_rule(['a']) if False else None", "computed"),
        ("[prefix_rule([p]) for p in ['a']]", "computed"),
        ("prefix_rule([f'{x}'])", "computed"),
        ("prefix_rule('a b'.split(' '))", "computed"),
        ("prefix_rule(['a'], **more)", "computed"),
        ("prefix_rule(['a' 'b'])", "computed"),
        ("prefix_rule(WORDS)", "`WORDS`"),
        ("prefix_rule([])", "one or more words"),
        ("prefix_rule(['a', []])", "one or more words"),
        ("prefix_rule(['a'], 'deny')", "allow, prompt or forbidden"),
        ("prefix_rule(['a'], pattern=['b'])", "given twice"),
        ("prefix_rule(['a'], unless=['b'])", "`unless`"),
        ("prefix_rule(decision='allow')", "`pattern` is missing"),
        ("prefix_rule(['a])\nprefix_rule(['b'])", "a string is never closed"),
        ("prefix_rule(['a']\nprefix_rule(['b'])", "a bracket is never closed"),
    ] {
        let found = outline(text);
        assert!(
            matches!(&found[..], [one] if one.starts_with("1: ") && one.contains(cause)),
            "{text}: {found:?}"
        );
    }
}

#[test]
fn a_statement_that_was_not_read_may_have_changed_what_follows() {
    let rules = read("a = ['git']\nb = a\nb.append('log')\nprefix_rule(a)\nprefix_rule(['ls'])");
    assert_eq!(rules.unread.iter().map(|unread| unread.line).collect::<Vec<_>>(), [3, 4]);
    assert_eq!(rules.prefixes.iter().map(|prefix| prefix.line).collect::<Vec<_>>(), [5]);
    assert_eq!(read("def prefix_rule(words):\n  pass\nprefix_rule(['ls'])").prefixes, []);
}

#[test]
fn every_function_keeps_its_details() {
    let rules = read(concat!(
        "prefix_rule(['git', ['log', 'show']], 'prompt', [], [], 'Look first.') # why\n",
        "network_rule('a.example', protocol='https', decision='deny')\n",
        "host_executable(name='git', paths=['/usr/bin/git'])\n",
    ));
    let (prefix, host) = (&rules.prefixes[0], &rules.hosts[0]);
    assert_eq!(prefix.justification.as_deref(), Some("Look first."));
    assert!(prefix.text.ends_with("'Look first.')"));
    assert!(prefix.matches(&["git", "show", "-s"]));
    assert!(!prefix.matches(&["git"]) && !prefix.matches(&["git", "-C", "log"]));
    assert_eq!((host.host.as_str(), host.decision, host.line), ("a.example", Decision::Deny, 2));
    assert_eq!(rules.executables[0].paths, ["/usr/bin/git"]);
}

#[test]
fn growth_and_depth_are_bounded() {
    for text in [
        format!("a = ['x']\n{}", "a = a + a\n".repeat(100)),
        format!("a = ['x']\n{}", "a = [a]\n".repeat(100)),
        format!("a = {}{}", "[".repeat(100_000), "]".repeat(100_000)),
    ] {
        assert!(read(&text).unread[0].why.contains("too large or too deep"));
    }
    assert_eq!(outline(&"#".repeat(MAX_BYTES + 1)), ["1: the file is over 1 MiB"]);
}
