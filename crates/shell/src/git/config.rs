//! Git's configuration, where many keys name a program to run.

use sayso_core::{path, wildcard};

use crate::disk::{Look, Put};
use crate::hole;
use crate::programs::Call;
use crate::shell::Shell;

/// Keys that name no program, file, host or refspec. Any other key is taken to.
const PLAIN_KEYS: &str = "user.name user.email user.signingkey author.* committer.* color.* advice.* column.* status.* log.* grep.* blame.date \
    i18n.* init.defaultbranch core.autocrlf core.eol core.safecrlf core.filemode core.ignorecase core.quotepath core.abbrev \
    core.longpaths core.whitespace core.commentchar core.untrackedcache commit.gpgsign commit.verbose commit.cleanup tag.gpgsign \
    tag.sort branch.sort branch.*.remote branch.*.merge branch.*.rebase branch.*.description branch.autosetup* pull.rebase pull.ff \
    push.default push.autosetupremote push.followtags fetch.prune rebase.* rerere.* merge.ff merge.conflictstyle merge.renamelimit \
    diff.renames diff.renamelimit diff.algorithm diff.noprefix diff.context diff.colormoved diff.mnemonicprefix gc.auto \
    maintenance.auto http.postbuffer protocol.version";
const COMMAND_KEYS: &str = "core.pager pager.* core.editor sequence.editor";

fn is_among(keys: &str, key: &str) -> bool {
    !hole::has_holes(key) && keys.split_whitespace().any(|pattern| wildcard::matches_any_case(pattern, key))
}

impl Shell<'_> {
    /// `git -c KEY=VALUE`.
    pub(super) fn git_setting(&mut self, setting: &str) {
        let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
        if is_among(COMMAND_KEYS, key) {
            self.run_hook(value);
        } else if !is_among(PLAIN_KEYS, key) {
            self.opaque_inline(&format!("sets git's {key}, which may change what it runs"));
        }
    }

    pub(super) fn git_config(&mut self, call: &Call<'_>) {
        let file = call.value("-f --file");
        let sets = match call.subcommand() {
            "config" => {
                let only_reads = call.has("--get --get-all --get-regexp --get-urlmatch -l --list");
                call.has("--unset --unset-all --remove-section --rename-section -e --edit")
                    || (call.operands.len() > 1 && !only_reads)
            }
            subcommand => matches!(subcommand, "config set" | "config unset"),
        };
        let is_plain = call.operands.first().is_some_and(|key| is_among(PLAIN_KEYS, key));
        match file {
            Some(file) if sets => self.edit(file),
            Some(file) => self.read(file, Look::Content),
            None if !sets => {}
            None if call.has("--global") => {
                self.write(&path::join(&self.scene.places.home, ".gitconfig"), Put::Append)
            }
            None if call.has("--system") => self.write("/etc/gitconfig", Put::Append),
            None => {
                self.git_changes_repository();
                if !is_plain {
                    let root = self.git_root_or_cwd();
                    self.write(&path::join(&root, ".git/config"), Put::Append);
                }
            }
        }
    }
}
