use sayso_harness::claude_code::{RuleFlags, ancestor_arguments};

use super::{Machine, listing, words};

#[test]
fn disallowed_tools_are_split_outside_parentheses() {
    for (arguments, denied) in [
        (&["--disallowedTools", "Bash(rm *)", "Edit", "-p", "hi"][..], &["Bash(rm *)", "Edit"][..]),
        (&["--disallowed-tools=Bash(a=1, b),Read Edit"], &["Bash(a=1, b)", "Read", "Edit"]),
        (&["--disallowedTools", "A", "--verbose", "--disallowedTools", "B"], &["A", "B"]),
        (&["--allowedTools", "Bash", "-p", "use --disallowedTools Bash"], &[]),
        (&["--disallowedTools", "--settings"], &[]),
    ] {
        assert_eq!(
            RuleFlags::parse(&words(arguments)),
            RuleFlags { denied: words(denied), ..RuleFlags::default() }
        );
    }
}

#[test]
fn rules_in_flags_are_applied() {
    let mut machine = Machine::with("repo/project/ci.json", "ask", "Bash(c)");
    let inline = format!("--settings={}", listing("deny", "Bash(b)"));
    let arguments = ["claude", "--disallowedTools", "Bash(a)", &inline, "--settings", "ci.json"];
    machine.flags.push(RuleFlags::parse(&words(&arguments)));
    assert_eq!(
        ["a", "b", "c", "d"].map(|command| machine.running(command).map(|rule| rule.file)),
        [
            Some("--disallowedTools".into()),
            Some("--settings".into()),
            Some(machine.path("repo/project/ci.json")),
            None
        ]
    );
}

#[test]
fn only_the_nearest_ancestors_are_read() {
    let machine = Machine::new();
    for pid in 1..=9 {
        machine.write(&format!("proc/{pid}/stat"), &format!("{pid} (an) odd name) S {} 7 7", pid - 1));
        machine.write(&format!("proc/{pid}/cmdline"), &format!("p{pid}\0a b\0"));
    }
    let proc = machine.path("proc");
    assert_eq!(ancestor_arguments(&proc, 9), ["p9", "p8", "p7", "p6"].map(|name| words(&[name, "a b"])));
    assert_eq!([1, 10].map(|pid| ancestor_arguments(&proc, pid).len()), [1, 0]);
}
