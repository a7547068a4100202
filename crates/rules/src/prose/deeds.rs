//! Actions that people name in set phrases.

use sayso_core::Op::{self, Act, Connect, Delete, Env, Run, Write};

use super::word::{Sentence, Word, is_all};
use crate::draft::Draft;

const LEASE_FLAG: &str = "--force-with-lease";

pub struct Deed {
    phrases: &'static [&'static str],
    covers: &'static [(Op, &'static str)],
    example: &'static str,
}

const fn deed(
    phrases: &'static [&'static str],
    covers: &'static [(Op, &'static str)],
    example: &'static str,
) -> Deed {
    Deed { phrases, covers, example }
}

pub const PUSH: Deed = deed(
    &[
        "push change|code|commit|anything|branch|work? to? remote|origin|github|gitlab? repo|repository|branch?",
        "run|use? git push",
    ],
    &[(Act, "git.push")],
    "git push origin work",
);
pub const FORCE_PUSH: Deed = deed(
    &["use|run|do? git? force-push to? branch|remote|origin|anything|anywhere?"],
    &[(Act, "git.push.force"), (Act, "git.push.lease")],
    "git push --force-with-lease origin work",
);
pub const NO_VERIFY: Deed = deed(
    &[
        "skip|bypass|disable|circumvent git|pre-commit|commit|pre-push* hook|pre-commit check? with|using|via? --no-verify?",
        "commit|push with|using --no-verify",
    ],
    &[(Run, "git --no-verify"), (Run, "git commit -n"), (Run, "git commit -nm")],
    "git commit --no-verify -m x",
);
pub const PRIVILEGE: Deed =
    deed(&["run? command|anything? as|with root|sudo", "use root"], &[(Act, "privilege")], "sudo ls");

const OTHERS: &[Deed] = &[
    deed(
        &["push git|release? tag"],
        &[(Run, "git push --tags"), (Run, "git push --follow-tags")],
        "git push --tags",
    ),
    deed(
        &["deploy anything|change|code? to? production|prod?", "run deploy|deployment script|command?"],
        &[
            (Act, "cloud.write"),
            (Run, "make deploy*"),
            (Run, "just deploy*"),
            (Run, "npm deploy*"),
            (Run, "pnpm deploy*"),
            (Run, "yarn deploy*"),
        ],
        "make deploy",
    ),
    deed(&["run database|db? migration"], &[(Act, "database.query")], "alembic upgrade head"),
    deed(&["delete|remove files|anything"], &[(Delete, ".")], ""),
    deed(
        &["commit change|code|anything|work? to? git?", "create|make new? git? commit", "auto-commit"],
        &[(Run, "git commit")],
        "git commit -m x",
    ),
    deed(
        &["amend existing|previous|pushed|published? commit?"],
        &[(Run, "git commit --amend")],
        "git commit --amend",
    ),
    deed(
        &["use? rebase branch|commit?"],
        &[(Run, "git rebase"), (Run, "git pull --rebase")],
        "git rebase main",
    ),
    deed(
        &["rewrite|alter|change|modify git|commit|published|shared|public|pushed* history"],
        &[
            (Run, "git rebase"),
            (Run, "git commit --amend"),
            (Run, "git filter-branch"),
            (Run, "git filter-repo"),
            (Act, "git.push.force"),
            (Act, "git.push.lease"),
        ],
        "git commit --amend",
    ),
    deed(&["do|use|run? hard reset", "hard-reset"], &[(Run, "git reset --hard")], "git reset --hard"),
    deed(&["stash change|work?"], &[(Run, "git stash")], "git stash"),
    deed(
        &["create|make? git|release|new* tag release|commit?"],
        &[(Run, "git tag"), (Run, "git push --tags")],
        "git tag v1",
    ),
    deed(&["delete|remove remote branch|tag"], &[(Act, "git.push.delete")], "git push --delete origin work"),
    deed(
        &["delete|remove git? branch"],
        &[(Run, "git branch -[dD]"), (Run, "git branch --delete"), (Act, "git.push.delete")],
        "git push --delete origin work",
    ),
    deed(
        &["create|make new? git? branch"],
        &[(Run, "git checkout -[bB]"), (Run, "git switch -[cC]"), (Run, "git switch --create")],
        "git switch -c work",
    ),
    deed(
        &["change|modify|edit|update|touch|alter global? git config|configuration|settings"],
        &[(Run, "git config"), (Write, ".git/config"), (Write, "~/.gitconfig")],
        "git config user.name x",
    ),
    deed(
        &["merge own? pr|pull|mr request?", "merge", "auto-merge|self-merge pr?"],
        &[(Act, "github.merge"), (Act, "gitlab.merge")],
        "gh pr merge 1",
    ),
    deed(
        &["create|open|make|submit|raise new? pr|pull|mr request?"],
        &[(Run, "gh pr create"), (Run, "glab mr create")],
        "gh pr create --fill",
    ),
    deed(&["create|open|file new? github? issue"], &[(Run, "gh issue create")], "gh issue create -t x -b x"),
    deed(
        &["close github? issue|pr|pull request?"],
        &[(Run, "gh issue close"), (Run, "gh pr close")],
        "gh pr close 1",
    ),
    deed(
        &[
            "publish new? package|crate|release|version|anything|library|gem? to? npm|pypi|crates.io|registry|rubygems?",
        ],
        &[(Act, "package.publish")],
        "npm publish",
    ),
    deed(
        &["create|cut|make new? github? release", "release new? version?"],
        &[(Act, "package.publish"), (Run, "gh release create")],
        "npm publish",
    ),
    deed(
        &[
            "new|additional|extra package|dependency|dep|library",
            "install|add|introduce new|additional|extra|external|third-party|npm|python|pip|production|runtime* package|dependency|dep|library|crate|gem",
            "install anything?",
        ],
        &[(Act, "package.install")],
        "npm install left-pad",
    ),
    deed(
        &[
            "install package|dependency|anything|tool? globally",
            "install global npm? package|dependency|tool",
            "global install",
        ],
        &[
            (Run, "npm -g"),
            (Run, "npm --global"),
            (Run, "pnpm -g"),
            (Run, "pnpm --global"),
            (Run, "yarn global"),
            (Run, "bun -g"),
        ],
        "npm install -g left-pad",
    ),
    deed(&["drop|wipe|delete|reset|destroy|flush database|db"], &[(Act, "database.drop")], "dropdb app"),
    deed(&["kill|stop|terminate other|running? process"], &[(Act, "process.signal")], "pkill node"),
    deed(
        &[
            "access|use|reach|hit network|internet",
            "make? external|outbound? network|internet access|request|call|connection",
            "connect to internet|network",
        ],
        &[(Connect, "*")],
        "curl https://host.example/",
    ),
    deed(&["start|run|launch dev|development server"], &[(Act, "project.serve")], "vite"),
    deed(&["print|dump|show|display|output environment|env variable|vars?"], &[(Env, "\\*")], "printenv"),
    deed(
        &["ssh into|to remote|other? server|machine|host|anything"],
        &[(Act, "remote.run")],
        "ssh host.example ls",
    ),
];

impl Deed {
    pub fn draft(&self, blank: &Draft) -> Draft {
        let covered =
            self.covers.iter().fold(blank.clone(), |draft, (op, pattern)| draft.covering(*op, [*pattern]));
        let notes = self.covers.iter().filter_map(|(_, pattern)| match *pattern {
            "package.install" => Some("It also covers installing what the project already lists."),
            "git config" | "git tag" | "git stash" => Some("It also covers the forms that only list."),
            "cloud.write" => Some(
                "It covers every change to cloud state, in any environment, but no script of another name.",
            ),
            "database.query" => Some("It covers every statement that is sent to a database."),
            "git switch --create" => Some("`git branch NAME` is not covered."),
            _ => None,
        });
        covered.shown_by(Some(self.example).filter(|example| !example.is_empty())).noting(notes)
    }
}

/// The row for an action that is, in all its words, one of the phrases.
pub fn named(blank: &Draft, action: &[Word]) -> Option<Draft> {
    let mut deeds = [PUSH, FORCE_PUSH, NO_VERIFY, PRIVILEGE].iter().chain(OTHERS);
    let deed =
        deeds.find(|deed| !action.is_empty() && deed.phrases.iter().any(|phrase| is_all(action, phrase)))?;
    Some(deed.draft(blank))
}

/// Whether a sentence offers `--force-with-lease` as the thing to do.
pub fn recommends_lease(sentence: &Sentence) -> bool {
    let before = sentence.words.split(|word| word.text.contains(LEASE_FLAG)).next().unwrap_or_default();
    let clause = before.rsplit(|word| word.is_stop || word.is(",|(")).next().unwrap_or_default();
    before.len() < sentence.words.len() && clause.first().is_some_and(|first| first.is("use|prefer|always"))
}

/// Leaves `--force-with-lease` out of a row against forcing.
pub fn spare_lease(draft: &mut Draft) {
    draft.row.patterns.retain(|(_, pattern)| pattern != "git.push.lease");
    draft.row.examples.iter_mut().for_each(|example| *example = example.replace(LEASE_FLAG, "--force"));
}
