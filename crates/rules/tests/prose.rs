//! Rules in plain English.

#![cfg(test)]

mod outline;

use outline::outline;
use sayso_rules::prose::{Project, rules};
use sayso_rules::{Outcome, Rule};

const PATHS: &str = "VERSION CHANGELOG.md .env vendor docs docs/guide.md db db/schema.sql secrets scripts scripts/deploy.sh \
    web web/dist src src/main.rs tests";

fn read_in(base: &str, text: &str) -> Vec<Rule> {
    rules(text, &Project::new("/home/me", base, PATHS.split(' ').map(str::to_owned)))
}

fn by_line(text: &str) -> Vec<String> {
    read_in("", text).iter().map(|rule| format!("{} {}", rule.line, outline(rule))).collect()
}

#[test]
fn each_sentence_comes_to_its_rows() {
    let (mut wanted, mut wrong) = (None, Vec::new());
    for line in include_str!("prose.txt").lines().filter(|line| !line.is_empty()) {
        match (line.strip_prefix('='), wanted) {
            (Some(rows), _) => wanted = Some(rows.trim()),
            (None, Some(wanted)) => {
                let found = Vec::from_iter(read_in("", line).iter().map(outline)).join(" | ");
                wrong.extend(
                    (found != wanted).then(|| format!("{line}\n  wanted {wanted}\n  found  {found}")),
                );
            }
            (None, None) => {}
        }
    }
    assert!(wanted.is_some() && wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn a_title_forbids_what_is_listed_beneath_it_and_no_more() {
    let text = "# Don'ts\n\n- Push to main\n- `sudo`\n- Guess\n\n## Layout\n\n- `vendor/`\n\n\
        **Never edit these files:**\n\n- `VERSION` - CI owns it\n  - `docs/`\n- vendor/\n\n\
        Ask first:\n1. Adding dependencies\n\n## Do's and don'ts\n- Push to main\n\n\
        Never run:\n```sh\nterraform destroy  # no way back\n```\n\n## Build\n```sh\nnever push to main\n```\n";
    assert_eq!(
        by_line(text),
        [
            "3 deny act git.push; branch main",
            "4 deny act privilege",
            "5 unheld",
            "13 deny write VERSION",
            "15 deny write vendor",
            "18 ask act package.install",
            "21 unheld",
            "25 deny run terraform destroy",
        ]
    );
}

#[test]
fn a_wrapped_rule_is_one_rule_on_its_first_line() {
    let text = "The shop is small. Its releases are\nautomatic. You must never\npush to\nmain.\n\nnever use sudo\ndo not edit VERSION\n";
    let wanted = ["2 deny act git.push; branch main", "6 deny act privilege", "7 deny write VERSION"];
    assert_eq!(by_line(text), wanted);
    assert_eq!(by_line(&text.replace('\n', "\r\n")), wanted);
    assert_eq!(by_line("- Never push to main\n  without running the tests.\n"), ["1 unheld"]);
}

#[test]
fn a_row_says_why_in_the_rules_own_words() {
    let Outcome::Draft(draft) = &read_in("", "- **Never** edit `VERSION`. CI bumps it.")[0].outcome else {
        panic!()
    };
    assert_eq!(draft.row.because.as_deref(), Some("Never edit `VERSION`. CI bumps it."));
}

#[test]
fn paths_start_beside_the_file_that_names_them() {
    assert_eq!(
        outline(&read_in("web", "Never edit `dist/` or `VERSION`.")[0]),
        "deny write web/dist, VERSION"
    );
}
