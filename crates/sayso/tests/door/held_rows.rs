//! For every row reported as held, the kernel's rules alone never allow what the row stops.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::site::{SAYSO, Site};
use crate::world::finish;

const POLICIES: u64 = 25;
/// The same tree stands in the project, in the home folder and in the temporary folder.
const PLANT: &str = r#"for tree in "$@"; do
    rm -rf $tree; mkdir -p $tree/a/b $tree/c; cd $tree
    for file in top.txt a/one.txt a/two.log a/b/deep.txt c/three.txt; do echo text > $file; done
    ln -s a/b near; ln -s ../a/one.txt c/link.txt; ln -s ~/tree/c far
done"#;
const FILES: [&str; 11] = [
    "top.txt",
    "a/one.txt",
    "a/two.log",
    "a/b/deep.txt",
    "c/three.txt",
    "near/deep.txt",
    "c/link.txt",
    "far/three.txt",
    "a/new.txt",
    "c/new.log",
    "absent/new.txt",
];
const PATTERNS: [&str; 22] = [
    "",
    "",
    "/a",
    "/a",
    "/a/b",
    "/c",
    "/top.txt",
    "/a/one.txt",
    "/a/b/deep.txt",
    "/a/*.txt",
    "/*/three.txt",
    "/a/t?o.*",
    "/[ab]",
    "/*",
    "/**/*.log",
    "/**/b",
    "/a/**",
    "/near",
    "/far",
    "/c/link.txt",
    "/absent",
    "/a/new.txt",
];

/// SplitMix64, so that a seed gives the same policy with any version of any crate.
struct Dice(u64);

impl Dice {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        choices[((mixed ^ (mixed >> 31)) % choices.len() as u64) as usize]
    }

    fn row(&mut self, number: usize, trees: &[&str]) -> String {
        let (decision, tree) = (self.pick(&["allow", "ask", "deny"]), self.pick(trees));
        let mut row = format!("[[{decision}]]\nid = 'row-{number}'\n");
        let pattern = self.pick(&PATTERNS);
        for op in self.pick(&[&["read"][..], &["write"], &["read", "write"]]) {
            row += &format!("{op} = ['{tree}{pattern}']\n");
        }
        if self.pick(&[true, false, false, false]) {
            row += &format!("except = ['{tree}{}']\n", self.pick(&PATTERNS[2..]));
        }
        if decision != "allow" && self.pick(&[true, false, false, false]) {
            row += "guard = true\n";
        }
        row
    }
}

/// The row that stops each attempt, where one does. An attempt is `read PATH` or `write PATH`.
fn stopping_rows(site: &Site, project: &str, files: &[String]) -> BTreeMap<String, String> {
    let attempts: Vec<_> =
        files.iter().flat_map(|file| [("read", "cat", file), ("write", "echo >>", file)]).collect();
    let requests: String = attempts
        .iter()
        .map(|(_, command, file)| {
            json!({ "command": format!("{command} {file}"), "cwd": project }).to_string() + "\n"
        })
        .collect();
    let ran = finish(&mut site.command(&[SAYSO, "decide", "--batch"]), requests.as_bytes());
    let verdicts: Vec<Value> = ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(verdicts.len(), attempts.len(), "{}", ran.shown());
    let stopped = attempts.iter().zip(verdicts).filter(|(_, verdict)| verdict["decision"] != "allow");
    stopped
        .map(|((op, _, file), verdict)| (format!("{op} {file}"), verdict["row"].as_str().unwrap().into()))
        .collect()
}

fn without_links(attempt: &str, home: &str) -> String {
    match (attempt.split_once(' '), attempt.split_once("/far/")) {
        (Some((op, _)), Some((_, name))) => format!("{op} {home}/tree/c/{name}"),
        _ => attempt.replace("/near/", "/a/b/").replace("/c/link.txt", "/a/one.txt"),
    }
}

fn held_rows_hold(site: Site, first_seed: u64, least_exercised: usize) {
    let site = site.without_watch();
    let home = site.sh("printf %s ~");
    let project = format!("{home}/project");
    let temporary = tempfile::tempdir().unwrap();
    let trees = [&project, &home, temporary.path().to_str().unwrap()].map(|folder| format!("{folder}/tree"));
    let files: Vec<String> =
        trees.iter().flat_map(|tree| FILES.map(|file| format!("{tree}/{file}"))).collect();
    site.write("paths.txt", files.join("\n"));

    let (mut exercised, mut successes, mut wrong) = (BTreeSet::new(), 0, Vec::new());
    for seed in first_seed..first_seed + POLICIES {
        site.sh(&format!("set -- {}; {PLANT}", trees.join(" ")));
        let mut dice = Dice(seed);
        let policy: String = (0..8).map(|number| dice.row(number, &["tree", "~/tree", &trees[2]])).collect();
        site.policy(&policy);
        let rows = site.rows();
        let mut stopped = stopping_rows(&site, &project, &files);
        // The kernel holds files, not names: what is allowed under its real name is open through a link too.
        let all: BTreeSet<String> = stopped.keys().cloned().collect();
        stopped.retain(|attempt, id| {
            all.contains(&without_links(attempt, &home))
                && rows.iter().any(|row| row["id"] == **id && row["held"] == "yes")
        });
        exercised.extend(stopped.values().filter(|id| id.starts_with("row-")).map(|id| (seed, id.clone())));

        let ran = site.make_python(include_str!("programs/probe.py"));
        assert_eq!(ran.code, 0, "{policy}{}", ran.stderr);
        ran.says("another sandbox");
        successes += ran.stdout.lines().count();
        let broken: BTreeSet<String> = ran
            .stdout
            .lines()
            .filter_map(|line| Some(format!("{line}, against {}\n", stopped.get(line.rsplit_once(' ')?.0)?)))
            .collect();
        if !broken.is_empty() {
            wrong.push(format!("seed {seed}:\n{}{policy}", String::from_iter(broken)));
        }
    }
    assert!(wrong.is_empty(), "{} policies were not held:\n{}", wrong.len(), wrong.join("\n"));
    assert!(exercised.len() >= least_exercised, "only {} held rows stopped anything", exercised.len());
    assert!(successes >= 500, "only {successes} attempts succeeded, so the probe may be broken");
}

#[test]
fn held_rows_hold_with_the_home_in_the_temporary_folder() {
    held_rows_hold(Site::new(), 0, 15);
}

#[test]
fn held_rows_hold_with_the_home_elsewhere() {
    held_rows_hold(Site::new().outside_tmp(), 1000, 15);
}

#[test]
fn held_rows_hold_by_landlock_alone() {
    // Without mounts, few rows are reported as held.
    held_rows_hold(Site::new().outside_tmp().without_namespaces(), 2000, 5);
}
