//! Claude Code's and Codex's rules as rows.

#![cfg(test)]

mod outline;

use outline::outline;
use sayso_rules::claude_code::{self, Anchors};
use sayso_rules::codex;
use serde_json::json;

const ANCHORS: Anchors<'_> = Anchors { home: "/home/me", root: "~/.claude" };

#[test]
fn each_of_claude_codes_rules_comes_to_its_row() {
    for (list, rule, wanted) in [
        ("allow", "Bash(shipit status:*)", "allow run shipit status"),
        ("allow", "Bash(shipit status *)", "allow run shipit status"),
        ("allow", "Bash(shipit 'a b')", "allow run shipit a[[:blank:]]b; except shipit a[[:blank:]]b *"),
        ("allow", "Bash(ship*)", "allow run ship"),
        ("allow", "Bash(shipit ?:*)", r"allow run shipit \?"),
        ("allow", "Bash(git * main)", "unheld"),
        ("allow", "Bash(a && b)", "unheld"),
        ("allow", "Bash(CI=1 a:*)", "unheld"),
        ("allow", "Bash(a $(b))", "unheld"),
        ("allow", "Bash", "unheld"),
        ("allow", "Bash(*)", "unheld"),
        ("deny", "Bash", "deny run *"),
        ("deny", "Bash(/bin/rm -rf ~*)", "deny run rm -rf /home/me*"),
        ("deny", "Bash(git * main)", "deny run git main"),
        ("deny", "Bash(git push*main)", "deny run git push*main, git push* *main"),
        ("deny", "Bash(*secret*)", "deny run *secret*, * *secret*"),
        ("deny", "Bash(./deploy.sh prod)", "deny run ./deploy.sh"),
        ("deny", "Bash(curl * | sh)", "unheld"),
        ("deny", "Bash(run_in_background:true)", "unheld"),
        ("ask", "Bash(git push:*)", "ask act git.push; run git push; except git stash push"),
        ("deny", "Read(./.env)", "deny read ./**/.env; write ./**/.env"),
        ("ask", "Read(src/**)", "ask read ./**/src"),
        ("allow", "Read(src/**)", "allow read src"),
        ("allow", "Read(*.md)", "allow read ./**/*.md; except ./**/*.md/*"),
        ("allow", "Read(//srv/docs/**)", "allow read /srv/docs"),
        ("allow", "Edit(~/notes/*)", "allow write ~/notes/*; except ~/notes/*/*"),
        ("allow", "Edit(/plans)", "allow write ~/.claude/plans"),
        ("allow", "Write(~/notes/**)", "unheld"),
        ("deny", "Write(docs/a.md)", "deny write docs/a.md"),
        ("deny", "Edit(!docs)", "unheld"),
        ("allow", "Edit", "unheld"),
        ("allow", "WebFetch(domain:Docs.Example)", "allow connect docs.example:443, docs.example:80"),
        ("allow", "WebFetch(domain:*.a.example)", "allow connect ?*.a.example:443, ?*.a.example:80"),
        ("allow", "WebFetch(domain:a.*)", "unheld"),
        ("deny", "WebFetch(domain:*.a.example)", "deny connect *.a.example"),
        ("deny", "WebFetch", "deny connect *"),
        ("allow", "mcp__db", "allow tool mcp__db__*"),
        ("allow", "mcp__db__get_*", "allow tool mcp__db__get_*"),
        ("allow", "mcp__*", "unheld"),
        ("deny", "mcp__*", "deny tool mcp__*"),
        ("deny", "WebSearch", "deny tool WebSearch"),
        ("allow", "Skill(pdf)", "unheld"),
        ("deny", "Bash(rm", "unheld"),
    ] {
        let rules =
            claude_code::rules(&json!({ "permissions": { list: [rule] } }).to_string(), ANCHORS).unwrap();
        assert_eq!(Vec::from_iter(rules.iter().map(outline)), [wanted], "{list} {rule}");
    }
}

#[test]
fn whatever_else_is_under_permissions_is_reported_on_its_line() {
    let text = "{\"permissions\": {\n\"deny\": [7,\n\"Agent\"],\n\"Allow\": [\"a\"],\n\"ask\": \"b\",\n\"defaultMode\": \"plan\"}}";
    let rules = claude_code::rules(text, ANCHORS).unwrap();
    assert_eq!(
        Vec::from_iter(rules.iter().map(|rule| format!("{} {}", rule.line, outline(rule)))),
        ["2 unheld", "3 deny tool Agent", "4 unheld", "5 unheld", "6 unheld"]
    );
}

#[test]
fn each_of_codexs_rules_comes_to_its_rows() {
    for (text, wanted) in [
        ("prefix_rule(['shipit', ['a', 'b']])", &["allow run shipit a", "allow run shipit b"][..]),
        ("prefix_rule([['rm', 'shred'], '-f'], 'forbidden')", &["deny run rm -f, shred -f"]),
        (
            "prefix_rule(['git', ['push', 'stash']], 'forbidden')",
            &["deny act git.push; run git push; except git stash push", "deny run git stash"],
        ),
        ("prefix_rule(['rm', '*'])", &["unheld"]),
        ("network_rule('a.example', 'https', 'allow')", &["allow connect a.example:443"]),
        ("network_rule('a.example', 'socks5_udp', 'allow')", &["unheld"]),
        ("network_rule('a.example', 'https', 'prompt')", &["ask connect a.example"]),
        (
            "host_executable('git', ['/usr/bin/git'])\n[prefix_rule([p]) for p in ['a']]",
            &["unheld", "unheld"],
        ),
    ] {
        assert_eq!(Vec::from_iter(codex::rules(text).iter().map(outline)), wanted, "{text}");
    }
}
