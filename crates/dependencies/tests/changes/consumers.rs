use std::collections::HashSet;

use crate::{Proposal, whole};

const EDIT: &str = "-a\n+b";

const REPOSITORY: &[(&str, &str)] = &[
    ("Cargo.toml", "workspace.dependencies.core.path = 'rs/core'"),
    ("rs/core/Cargo.toml", "package.name = 'core'"),
    ("rs/lib/Cargo.toml", "package.name = 'lib'\ndependencies.core.workspace = true"),
    ("rs/app/Cargo.toml", "package.name = 'app'\ndependencies.lib.path = '../lib'"),
    ("rs/check/Cargo.toml", "package.name = 'check'\ndev-dependencies.core.path = '../core'"),
    ("rs/other/Cargo.toml", "package.name = 'other'\ndependencies.core = '1'"),
    ("js/ui/package.json", r#"{"name": "ui"}"#),
    ("js/web/package.json", r#"{"name": "web", "dependencies": {"ui": "workspace:*"}}"#),
    ("js/kit/package.json", r#"{"name": "kit", "peerDependencies": {"ui": "^1"}}"#),
    ("js/ui/fixtures/a/package.json", r#"{"name": "fake", "dependencies": {"ui": "*"}}"#),
    ("node_modules/a/package.json", r#"{"name": "copied", "dependencies": {"ui": "*"}}"#),
    ("py/base/pyproject.toml", "project.name = 'My_Base'"),
    ("py/api/pyproject.toml", "project = { name = 'api', dependencies = ['my-base>=1'] }"),
    ("py/job/requirements.txt", "../api"),
    ("go/a/go.mod", "module x.io/a"),
    ("go/b/go.mod", "module x.io/b\nrequire x.io/a v1.0.0"),
];

#[test]
fn dependents_of_shipped_files() {
    for (paths, expected) in [
        ("rs/core/src/lib.rs", "app lib"),
        ("rs/core/src/lib.rs rs/lib/src/lib.rs", "app lib"),
        ("rs/app/src/main.rs", ""),
        ("rs/core/tests/a.rs rs/core/benches/a.rs rs/core/README.md", ""),
        ("js/ui/src/a.ts", "kit web"),
        ("js/ui/src/a.test.ts", ""),
        ("py/base/my_base/test/client.py", "api py/job"),
        ("go/a/a.go", "x.io/b"),
        ("go/a/a_test.go go/a/go.sum", ""),
    ] {
        let files: Vec<_> =
            paths.split(' ').map(|path| (path, EDIT)).chain(REPOSITORY.iter().copied()).collect();
        assert_eq!(whole(&files).consumers.join(" "), expected, "{paths}");
    }
}

#[test]
fn a_change_cannot_hide_a_consumer() {
    let files = [("a/go.mod", "module a"), ("a/a.go", EDIT), ("b/go.mod", "module b\n-require a v1.0.0")];
    assert_eq!(whole(&files).consumers, ["b"]);
}

#[test]
fn a_large_repository_is_read_once_and_only_where_needed() {
    let mut files = vec![("web/package.json".to_owned(), "{}".to_owned())];
    for at in 0..400 {
        let manifest = format!("package.name = 'c{at}'\ndependencies.next.path = '../c{}'", at + 1);
        files.push((format!("c{at}/Cargo.toml"), manifest));
        let text = |file| if file < 3 { EDIT } else { "" }.to_owned();
        files.extend((0..125).map(|file| (format!("c{at}/src/f{file}.rs"), text(file))));
    }
    let files: Vec<_> = files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
    let proposal = Proposal::new(&files, true);
    let started = std::time::Instant::now();
    assert_eq!(proposal.read().consumers.len(), 399);
    println!("{:?}", started.elapsed());
    let reads = [proposal.base.reads.take(), proposal.head.reads.take()].concat();
    assert_eq!((reads.len(), reads.iter().collect::<HashSet<_>>().len()), (400, 400));
}
