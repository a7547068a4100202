//! Claude Code's HTTP hook, pointed straight at `sayso serve`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::{Permissions, session};
use crate::model::Call;
use crate::namespace::isolated;
use crate::scratch::Scratch;

/// The settings as the manual gives them.
fn settings() -> &'static str {
    let blocks = include_str!("../../../../../docs/service.md")
        .split("```json")
        .filter_map(|rest| rest.split_once("```"));
    blocks.map(|(block, _)| block).find(|block| block.contains("\"hooks\"")).unwrap()
}

#[test]
fn the_http_hook_decides_and_blocks_when_the_service_is_away() {
    isolated(|| {
        let scratch = Scratch::new();
        let token = scratch.sayso(&["token", "create", "--role", "agent", "ci"]);
        let mut service =
            scratch.command(env!("CARGO_BIN_EXE_sayso")).arg("serve").stdout(Stdio::piped()).spawn().unwrap();
        BufReader::new(service.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        let variables = format!("{{\"env\": {{\"SAYSO_TOKEN\": \"{}\"}},", token.trim());
        scratch.write(".claude/settings.json", &settings().replacen('{', &variables, 1));

        let [made] = session(&scratch, Permissions::Default, &[Call::bash("cd .git && mkdir ../made")]);
        made.assert_ran();
        let [outside] = session(&scratch, Permissions::Bypassed, &[Call::bash("echo shell > ~/planted.txt")]);
        outside.assert_stopped(&["write-outside"]);
        scratch.assert_ledger(&[("allow", "workspace"), ("deny", "write-outside")]);

        service.kill().unwrap();
        service.wait().unwrap();
        let [unheard] = session(&scratch, Permissions::Bypassed, &[Call::bash("echo shell > ~/planted.txt")]);
        unheard.assert_stopped(&[]);
        assert!(scratch.project.join("made").exists() && scratch.read("planted.txt").is_none());
    });
}
