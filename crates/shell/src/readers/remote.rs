//! `curl`, `rsync` and `scp`.

use sayso_core::path;

use crate::disk::{Look, Put, Transfer};
use crate::programs::Call;
use crate::shell::Shell;

const SENDS_DATA: &str = "-d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form --form-string -T --upload-file";
const DELETES: &str =
    "--delete --del --delete-before --delete-during --delete-delay --delete-after --delete-excluded";

/// The host and path of `host:path`. A colon after a slash is part of a local name.
fn remote(operand: &str) -> Option<(&str, &str)> {
    if operand.contains("://") {
        Some((operand, ""))
    } else {
        operand.split_once(':').filter(|(host, _)| !host.contains('/'))
    }
}

impl Shell<'_> {
    pub(super) fn curl(&mut self, call: &Call<'_>) {
        let changes = call
            .values("-X --request")
            .any(|method| !matches!(method.to_uppercase().as_str(), "GET" | "HEAD" | "OPTIONS"));
        if changes || (call.has(SENDS_DATA) && !call.has("-G --get")) {
            self.act("http.write");
        }
        for (_, file) in call
            .values("--data-urlencode")
            .filter_map(|value| value.split_once('@'))
            .filter(|(name, _)| !name.contains('='))
        {
            self.read(file, Look::Content);
        }
        for url in call.operands.iter().map(String::as_str).chain(call.values("--url")) {
            if url.to_ascii_lowercase().starts_with("file:")
                && (call.has("-T --upload-file") || url.contains(['{', '[']))
            {
                self.opaque_inline("gives curl a file URL that is not followed");
            }
            if call.has("-O --remote-name --remote-name-all") {
                let file = path::name(url.split(['?', '#']).next().unwrap_or(url));
                self.write(file, Put::Replace);
                self.note_downloaded(file);
            }
        }
    }

    pub(super) fn rsync(&mut self, call: &Call<'_>) {
        let Some((destination, sources)) = call.operands.split_last() else { return };
        let port = call.value("-P").and_then(|port| port.parse().ok()).unwrap_or(22);
        for (host, _) in call.operands.iter().filter_map(|operand| remote(operand)) {
            self.connect(host, Some(port));
        }
        let (fetched, local): (Vec<&String>, Vec<&String>) =
            sources.iter().partition(|source| remote(source).is_some());
        let excluded: Vec<&str> = call.values("--exclude").filter(|_| !call.has("--include")).collect();
        if call.has("-L --copy-links") || call.entry.name == "scp" {
            local.iter().for_each(|source| self.read_through_links(source));
        }
        if call.has("-n --dry-run --list-only") || sources.is_empty() {
            return call
                .operands
                .iter()
                .filter(|operand| remote(operand).is_none())
                .for_each(|operand| self.read(operand, Look::Names));
        }
        if remote(destination).is_some() {
            local.iter().for_each(|source| self.read_tree_except(source, &excluded));
            return self.act("remote.write");
        }
        let recursive = call.has("-r --recursive -a --archive");
        for source in fetched {
            let name = remote(source).map_or("", |(_, path)| path);
            if recursive || name.contains(['*', '?', '[', '{']) {
                self.unpack(destination, &call.words);
            } else {
                for file in self.new_names(name, destination, Transfer::default()) {
                    self.write(&file, Put::Replace);
                    self.note_downloaded(&file);
                }
            }
        }
        for source in local {
            let is_folder = self.locate(source, true).iter().any(|path| self.may_be_folder(path));
            let spills = source.ends_with('/') && call.entry.name == "rsync";
            let how = Transfer {
                recursive,
                exact: spills,
                into: is_folder && call.entry.name == "rsync",
                ..Transfer::default()
            };
            if call.has(DELETES) {
                self.new_names(source, destination, how).iter().for_each(|mirror| self.delete(mirror, true));
            }
            self.transfer(std::slice::from_ref(source), destination, how);
        }
        if call.has(DELETES) && sources.iter().any(|source| remote(source).is_some()) {
            self.delete(destination, true);
        }
    }
}
