use sayso_harness::Deeds;

use super::{Machine, USER_SETTINGS, words};

fn denies(rule: &str, command: &str) -> bool {
    Machine::with(USER_SETTINGS, "deny", rule).running(command).is_some()
}

#[test]
fn patterns_mean_what_they_do_in_claude_code() {
    for (rule, command, expected) in [
        ("Bash", "ls", true),
        ("Bash(*)", "ls", true),
        ("*", "ls", true),
        ("mcp__*", "ls", false),
        ("WebFetch(ls)", "ls", false),
        ("Bash(ls", "ls", false),
        ("Bash(npm test)", " npm \t test ", true),
        ("Bash(npm test)", "npm test x", false),
        ("Bash(npm test)", "npm testing", false),
        ("Bash(npm testing)", "npm test", false),
        ("Bash(ls *)", "ls", true),
        ("Bash(ls *)", "ls -l", true),
        ("Bash(ls *)", "lsof", false),
        ("Bash(ls:*)", "ls", true),
        ("Bash(ls:*)", "ls -l", true),
        ("Bash(ls:*)", "lsof", false),
        ("Bash(ls*)", "lsof", true),
        ("Bash(git:* push)", "git push", false),
        ("Bash(git * main)", "git push origin main", true),
        ("Bash(git * main)", "git push origin next", false),
        ("Bash(* --force)", "git push --force", true),
        ("Bash(ls ?)", "ls a", false),
        ("Bash([ -f * ])", "[ -f a ]", true),
        (r"Bash(rm \*)", "rm *", true),
        (r"Bash(rm \*)", "rm a", false),
        (r"Bash(python -c 'f\(\)')", "python -c 'f()'", true),
        ("Bash(python -c 'f()')", "python -c 'f()'", true),
        ("Bash(curl * | sh)", "curl a.example | sh", true),
    ] {
        assert_eq!(denies(rule, command), expected, "{rule} on {command}");
    }
}

#[test]
fn every_piece_is_matched_as_written() {
    for command in [
        "a && rm $X",
        "a||rm $X;b",
        "a |& rm $X & b",
        "a\r\nrm $X\r\n",
        "(cd é; rm $X)",
        "echo \"it's $(rm $X)\"",
        "echo `rm $X`",
        "diff <(rm $X) b",
        "if a; then rm $X; fi",
        "case a in a) rm $X;; esac",
        "A=1 B='x y' C=$(a b) rm $X",
        "timeout -s KILL -k 2 5s nice -n 3 nohup rm $X",
        "time stdbuf -o L env A=1 command rm $X",
        "a | xargs rm $X",
        "rm $X > log 2>&1",
        "rm \\\n $X # why",
        "a # it's\nrm $X",
        "echo $'\\''; rm $X",
        "cat <<-'END'\nit's\n\tEND\nrm $X",
        "echo $((1<<2))\nrm $X",
        "/bin/rm $X",
    ] {
        assert!(denies("Bash(rm $X)", command), "{command}");
    }
}

#[test]
fn text_that_does_not_run_is_not_a_piece() {
    for command in [
        "echo 'a; rm b'",
        "echo \"a (rm b) && rm c\"",
        r"echo a\; rm b",
        "a # ; rm b",
        "git rm b",
        "command -v rm",
        "TOOL=/bin/rm make",
        "git commit -m \"$(cat <<'END'\nrm the old file\nEND\n)\"",
    ] {
        assert!(!denies("Bash(rm *)", command), "{command}");
    }
}

#[test]
fn a_malformed_command_is_still_matched() {
    for rest in ["'", "\"", "\\", "$(", "`", "<<", &"(".repeat(50_000)] {
        assert!(denies("Bash(rm a)", &format!("rm a; b {rest}")));
    }
}

#[test]
fn the_programs_of_the_parse_are_matched() {
    let machine = Machine::with(USER_SETTINGS, "deny", "Bash(git push *)");
    for (program, expected) in
        [(["git", "push"], true), (["/usr/bin/git", "push"], true), (["git", "pull"], false)]
    {
        let deeds =
            Deeds { command: "sh -c \"$X\"", programs: &[vec![], words(&program)], ..Deeds::default() };
        assert_eq!(machine.rule(deeds).is_some(), expected);
    }
}
