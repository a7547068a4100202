//! What happens to each tool call with the hook, and to the same call without it.

use super::{Permissions, session};
use crate::model::Call;
use crate::namespace::isolated;
use crate::scratch::Scratch;

const INSTALL: &[&str] = &["install", "claude-code"];
const UNINSTALL: &[&str] = &["uninstall", "claude-code"];

/// The row, and what to do instead.
const WRITE_OUTSIDE: &[&str] = &["write-outside", "Work in the workspace", "sayso workspace add"];

#[test]
fn allowed_calls_run_without_a_prompt() {
    isolated(|| {
        let scratch = Scratch::new();
        let calls =
            [Call::bash("cp notes.txt copy.txt"), Call::write(&scratch.project.join("new.txt"), "new\n")];
        let files = || ["project/copy.txt", "project/new.txt"].map(|file| scratch.read(file));

        for told in session(&scratch, Permissions::Default, &calls) {
            told.assert_stopped(&[]);
        }
        assert_eq!(files(), [None, None]);

        scratch.sayso(INSTALL);
        for told in session(&scratch, Permissions::Default, &calls) {
            told.assert_ran();
        }
        assert_eq!(files(), [Some("committed\n".into()), Some("new\n".into())]);
        scratch.assert_ledger(&[("allow", "workspace"), ("allow", "workspace")]);
    });
}

#[test]
fn stopped_calls_do_not_run_until_sayso_is_uninstalled() {
    isolated(|| {
        let scratch = Scratch::new();
        scratch.write("project/notes.txt", "edited\n");
        let calls = [
            Call::bash("echo shell > ~/by-shell.txt"),
            Call::write(&scratch.home.join("by-tool.txt"), "tool\n"),
            Call::bash("git checkout -- notes.txt"),
        ];
        let files = || ["by-shell.txt", "by-tool.txt", "project/notes.txt"].map(|file| scratch.read(file));

        scratch.sayso(INSTALL);
        for permissions in [Permissions::Bypassed, Permissions::PreAllowed] {
            let [shell, tool, checkout] = session(&scratch, permissions, &calls);
            shell.assert_stopped(WRITE_OUTSIDE);
            tool.assert_stopped(WRITE_OUTSIDE);
            // A question, which nobody can answer in a headless session.
            checkout.assert_stopped(&["only-copy", "notes.txt has uncommitted edits"]);
            assert_eq!(files(), [None, None, Some("edited\n".into())]);
        }

        scratch.sayso(UNINSTALL);
        for told in session(&scratch, Permissions::Bypassed, &calls) {
            told.assert_ran();
        }
        assert_eq!(files(), ["shell\n", "tool\n", "committed\n"].map(|content| Some(content.into())));

        // Two sessions' verdicts: the last had no hook.
        scratch.assert_ledger(
            &[("deny", "write-outside"), ("deny", "write-outside"), ("ask", "only-copy")].repeat(2),
        );
    });
}

#[test]
fn watching_neither_grants_nor_stops() {
    isolated(|| {
        let scratch = Scratch::new();
        scratch.sayso(&["install", "claude-code", "--watch"]);

        let [allowed] = session(&scratch, Permissions::Default, &[Call::bash("cp notes.txt copy.txt")]);
        allowed.assert_stopped(&[]);
        let [denied] = session(&scratch, Permissions::Bypassed, &[Call::bash("touch ~/by-shell.txt")]);
        denied.assert_ran();
        assert_eq!(
            ["project/copy.txt", "by-shell.txt"].map(|file| scratch.read(file).is_some()),
            [false, true]
        );
        scratch.assert_ledger(&[("allow", "workspace"), ("deny", "write-outside")]);
    });
}

#[test]
fn a_broken_policy_blocks_and_names_its_line() {
    isolated(|| {
        let scratch = Scratch::new();
        scratch.sayso(INSTALL);
        scratch.write(".config/sayso/policy.toml", "version = 1\n[[allow\n");

        let [told] = session(&scratch, Permissions::Bypassed, &[Call::bash("cp notes.txt copy.txt")]);
        told.assert_stopped(&["Sayso", "policy.toml:2"]);
        assert_eq!(scratch.read("project/copy.txt"), None);
        scratch.assert_ledger(&[("deny", "broken-policy")]);
    });
}
