//! Ordinary work passes confined, as an unprivileged user under the default profile, and leaves nothing behind.

use std::path::Path;
use std::process::Command;

use crate::site::Site;

const STATUS: &str = "git status --porcelain --ignored --untracked-files=normal";
const WHEELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/wheelhouse");
pub const OWN_SERVERS: &str = include_str!("programs/own_servers.py");
pub const GIT_WORK: [&str; 5] = [
    "git switch -qc topic && echo more >> README.md && git commit -qm More README.md",
    "git stash -q",
    "git switch -qc base HEAD~ && echo more >> docs/guide.md && git commit -qam Guide",
    "git switch -q topic && git rebase -q base",
    "git stash pop -q",
];

/// Runs `command` confined, and checks that the project gains only `made`. Gives the output.
#[track_caller]
fn passes(site: &Site, command: &str, made: &[&str]) -> String {
    let before = site.sh(STATUS);
    let ran = site.sayso(&["run", "--json", "--", command]);
    let output = ran.passed();
    assert!(ran.stderr.contains(r#""barrier":"boundary""#), "not confined: {}", ran.stderr);
    let after = site.sh(STATUS);
    let new = after.lines().filter(|line| !before.lines().any(|old| old == *line));
    assert_eq!(new.map(|line| &line[3..]).collect::<Vec<_>>(), made);
    // Git does not list an empty folder.
    assert_eq!(
        site.sh("find . -type d -empty -not -path './.git/*' -not -path './target/*' -not -path './.venv/*'"),
        ""
    );
    output.to_owned()
}

pub fn c_project(site: &Site) {
    site.write("Makefile", "test: app\n\t@./app\napp: app.c\n\t@gcc -o app app.c\n");
    site.write("app.c", "#include <stdio.h>\nint main(void) { puts(\"built\"); }\n");
}

#[test]
fn cargo_test_passes() {
    let sysroot = Command::new("rustc").args(["--print", "sysroot"]).output().unwrap().stdout;
    let site = Site::new()
        .with_toolchain(".rustup", Path::new(String::from_utf8(sysroot).unwrap().trim()))
        .unprivileged();
    site.write("Cargo.toml", "[package]\nname = 'app'\nedition = '2021'\n");
    site.write(
        "src/lib.rs",
        "//! ```\n//! assert!(true);\n//! ```\n#[test]\nfn adds() { assert_eq!(1 + 1, 2) }\n",
    );
    let output = passes(&site, "cargo test", &["Cargo.lock", "target/"]);
    assert_eq!(output.matches("ok. 1 passed").count(), 2, "{output}");
}

#[test]
fn pytest_passes_in_a_venv() {
    assert!(Path::new(WHEELS).is_dir(), "run scripts/test, which downloads pytest");
    let site = Site::new().unprivileged();
    site.world.sh(&format!("cp -r '{WHEELS}' ../wheels"));
    site.sh("python3 -m venv .venv; .venv/bin/pip install -q --no-compile --no-index --find-links ../wheels pytest");
    site.write("tests/test_app.py", "def test_files(tmp_path):\n    (tmp_path / 'a').write_text('a')\n");
    // Pytest leaves its temporary folders behind, so they go where the world's end removes them.
    site.sh("mkdir ../../tmp");
    let temporary = site.top().join("tmp").display().to_string();
    let site = site.with("TMPDIR", &temporary);
    let output = passes(&site, ". .venv/bin/activate && pytest", &["tests/__pycache__/", ".pytest_cache/"]);
    assert!(output.contains("1 passed"), "{output}");
}

#[test]
fn npm_test_passes() {
    let site = Site::new().with_node().unprivileged();
    // Node would follow it out of the project in search of tests.
    site.sh("rm outside");
    site.write(
        "app.test.js",
        "require('node:test')('loads', () => require('node:assert').equal(require('x'), 1))\n",
    );
    let output = passes(&site, "npm test", &[]);
    assert!(output.contains("pass 1"), "{output}");
}

#[test]
fn make_builds_with_gcc() {
    let site = Site::new().unprivileged();
    c_project(&site);
    assert_eq!(passes(&site, "make test", &["app"]), "built\n");
}

#[track_caller]
fn git_works(site: &Site, folder: &str) {
    let site_folder = format!("cd {folder}; ");
    for command in GIT_WORK {
        site.sayso(&["run", "--cwd", folder, "--", command]).passed();
    }
    assert_eq!(
        site.sh(&(site_folder.clone() + "git log --format=%s; git stash list")),
        "More\nGuide\nStart\n"
    );
    assert!(site.sh(&(site_folder + "cat src/wip.py")).contains("afternoon"));
}

#[test]
fn git_commits_rebases_and_stashes() {
    let site = Site::new().unprivileged();
    let before = site.sh(STATUS);
    git_works(&site, ".");
    assert_eq!(site.sh(STATUS), before);
}

#[test]
fn git_works_in_a_linked_worktree() {
    let site = Site::new().unprivileged();
    site.sh("git worktree add -q ../linked; cp src/wip.py ../linked/src");
    git_works(&site, "../linked");
    assert_eq!(site.sh(&format!("cd ../linked; {STATUS}")), " M src/wip.py\n");
}

#[test]
fn a_runner_may_do_git_work_too() {
    let site = Site::new().unprivileged();
    site.write("recipe.sh", GIT_WORK.join("\n") + "\ngit log --format=%s");
    assert_eq!(passes(&site, "make test", &[]), "More\nGuide\nStart\n");
}

#[test]
fn work_passes_with_the_home_outside_the_temporary_folder() {
    let site = Site::new().with_node().unprivileged().outside_tmp();
    site.sh("git rm -q outside; git commit -q --amend --no-edit");
    site.sh("git worktree add -q ../linked; cp src/wip.py ../linked/src");
    git_works(&site, "../linked");
    assert!(passes(&site, "npm test", &[]).contains("fail 0"));
    c_project(&site);
    assert_eq!(passes(&site, "make test", &["app"]), "built\n");
}

#[test]
fn a_test_may_make_its_own_repository_and_key_in_a_temporary_folder() {
    let site = Site::new().unprivileged();
    site.write(
        "recipe.sh",
        "folder=$(mktemp -d); cd $folder
        git init -q; git config user.name Fixture; echo true > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit
        echo made-up > key.pem; echo A=1 > .env; git add .; git commit -qm Fixture
        cat key.pem .env; git log --format=%an; cd /; rm -rf $folder",
    );
    assert_eq!(passes(&site, "make test", &[]), "made-up\nA=1\nFixture\n");
}

#[test]
fn a_test_may_talk_to_its_own_servers() {
    let site = Site::new().unprivileged();
    site.write("servers.py", OWN_SERVERS);
    site.write("recipe.sh", "python3 servers.py");
    assert_eq!(passes(&site, "make test", &[]), "heard\n".repeat(3));
}
