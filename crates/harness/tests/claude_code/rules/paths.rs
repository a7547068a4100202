use std::os::unix::fs::symlink;

use super::{Machine, PROJECT_SETTINGS, USER_SETTINGS};

#[test]
fn patterns_are_gitignore_lines_with_an_anchor() {
    for (pattern, path, expected) in [
        (".env", "repo/project/.env", true),
        ("./.env", "repo/project/sub/deep/.ENV", true),
        (".env", "repo/project/.env.example", false),
        (".env", "home/.env", false),
        ("*.pem", "repo/project/a/b.pem", true),
        ("keys/", "repo/project/a/keys/b", true),
        ("keys/**", "repo/project/a/keys/b/c", true),
        ("keys/**", "repo/project/keys", true),
        ("keys/**", "repo/project", false),
        ("a/*.txt", "repo/project/a/b.txt", true),
        ("a/*.txt", "repo/project/sub/a/b.txt", true),
        ("a/*.txt", "repo/project/a/c/b.txt", false),
        ("a/*.txt", "repo/project/c/a/b.txt", false),
        ("a/**/b", "repo/project/a/b", true),
        ("a/**/b", "repo/project/a/x/y/b", true),
        ("app/[id]/*", "repo/project/app/[id]/page", true),
        ("../other/**", "repo/other/a", true),
        ("/a", "repo/project/a", true),
        ("/a", "repo/project/sub/a", false),
        ("~/.ssh/**", "home/.ssh/id", true),
        ("~/.ssh/**", "home/.sshd", false),
        ("//**/.env", "elsewhere/.env", true),
        ("//elsewhere", "elsewhere", false),
    ] {
        let machine = Machine::with(PROJECT_SETTINGS, "deny", &format!("Read({pattern})"));
        assert_eq!(machine.stops_reading(path), expected, "{pattern} on {path}");
    }
}

#[test]
fn one_slash_in_the_users_settings_is_their_folder() {
    let machine = Machine::with(USER_SETTINGS, "deny", "Read(/a)");
    assert_eq!(["home/.claude/a", "repo/project/a"].map(|path| machine.stops_reading(path)), [true, false]);
}

#[test]
fn each_tool_covers_its_own_access() {
    for (list, rule, reading, writing) in [
        ("deny", "Read(~/a)", true, true),
        ("ask", "Read(~/a)", true, false),
        ("deny", "Edit(~/a)", false, true),
        ("deny", "Edit", false, true),
        ("deny", "Write(~/a)", false, false),
        ("allow", "Edit(~/a)", false, false),
    ] {
        let machine = Machine::with(USER_SETTINGS, list, rule);
        assert_eq!((machine.stops_reading("home/a"), machine.stops_writing("home/a")), (reading, writing));
        assert_eq!(machine.running("true"), None);
    }
}

#[test]
fn links_are_followed_in_paths_and_in_rules() {
    let machine = Machine::with(USER_SETTINGS, "deny", "Edit(~/keys/**)");
    machine.write("dotfiles/keys/old", "");
    symlink(machine.path("dotfiles/keys"), machine.path("home/keys")).unwrap();
    symlink(machine.path("home/keys"), machine.path("repo/link")).unwrap();
    for path in ["home/keys/old", "dotfiles/keys/old", "repo/link/old", "repo/link/new"] {
        assert!(machine.stops_writing(path), "{path}");
    }
}
