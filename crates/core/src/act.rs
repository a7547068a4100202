//! The named deeds: how each is undone, and how a summary words it.

use crate::effect::Undo::{No, WithEffort, Yes};
use crate::effect::{Effect, Undo};
use crate::text::printable;

fn known(act: &str) -> Option<(Undo, &'static str)> {
    Some(match act {
        "project.run" => (Yes, "runs the project's own code"),
        "project.serve" => (Yes, "starts the project's server or watcher"),
        "project.outside" => (Yes, "runs another project's code"),
        "git.local" => (WithEffort, "changes the local repository"),
        "git.stash.drop" => (No, "drops stashed work"),
        "git.commits.drop" => (No, "drops commits"),
        "git.push" => (WithEffort, "pushes"),
        "git.push.lease" => (No, "rewrites the remote branch"),
        "git.push.force" => (No, "overwrites the remote branch by force"),
        "git.push.delete" => (No, "deletes a remote branch or tag"),
        "git.worktree.outside" => (WithEffort, "makes a worktree outside the workspace"),
        "package.install" => (WithEffort, "installs or removes packages"),
        "package.global" => (WithEffort, "does so outside the project"),
        "database.unread" => (No, "runs statements that were not read, and may drop data"),
        "package.publish" => (No, "publishes, which cannot be taken back"),
        "github.write" | "gitlab.write" => (No, "posts or edits there"),
        "github.merge" | "gitlab.merge" => (No, "merges or replaces content there"),
        "github.delete" | "gitlab.delete" => (No, "deletes something there"),
        "github.admin" | "gitlab.admin" => (No, "changes secrets or settings there"),
        "http.write" => (No, "sends data"),
        "http.write.local" => (No, "sends data to a server on this machine"),
        "remote.run" => (No, "runs a command on that machine"),
        "remote.write" => (No, "copies files to that machine"),
        "docker.read" => (Yes, "inspects Docker"),
        "docker.run" => (WithEffort, "builds, starts or stops containers"),
        "docker.delete" => (No, "removes containers, images or volumes"),
        "cloud.read" => (Yes, "reads cloud state"),
        "cloud.write" => (No, "changes cloud state"),
        "cloud.delete" => (No, "destroys cloud resources"),
        "database.query" => (No, "runs statements on a database"),
        "database.drop" => (No, "drops data from a database"),
        "secret.read" => (No, "prints a credential"),
        "secret.write" => (WithEffort, "stores a private key or token"),
        "process.signal" => (WithEffort, "signals processes that it did not start"),
        "system.change" => (WithEffort, "changes this machine's set-up"),
        "desktop.use" => (WithEffort, "uses the desktop or clipboard"),
        "privilege" => (No, "gains privilege"),
        "unconfined" => (Yes, "runs without confinement"),
        "sayso.person" => (No, "calls a Sayso verb that is a person's"),
        _ => return None,
    })
}

pub fn undo(act: &str) -> Undo {
    known(act).map_or(No, |(undo, _)| undo)
}

pub fn in_words(Effect { target: act, branch, .. }: &Effect) -> String {
    let Some((_, phrase)) = known(act) else { return format!("does {}", printable(act, 80)) };
    match branch.as_deref().filter(|branch| act == "git.push" && !branch.contains('*')) {
        Some(branch) => format!("{phrase} to {}", printable(branch, 80)),
        None => phrase.to_owned(),
    }
}
