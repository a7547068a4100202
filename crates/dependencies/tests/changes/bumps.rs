use sayso_dependencies::{is_lock_file, redirect};

use crate::{BINARY, Proposal, said, whole};

#[test]
fn ranges() {
    let cargo = ("Cargo.toml", "[dependencies]\n-a = \"OLD\"\n+a = \"NEW\"");
    let npm = ("package.json", "{\"dependencies\": {\n-  \"a\": \"OLD\"\n+  \"a\": \"NEW\"\n}}");
    let pip = ("requirements.txt", "-aOLD\n+aNEW");
    let poetry = ("pyproject.toml", "[tool.poetry.dependencies]\n-a = \"OLD\"\n+a = \"NEW\"");
    let go = ("go.mod", "-require x.io/a OLD\n+require x.io/a NEW");
    for ((path, lines), old, new, is_bump) in [
        (cargo, "1.2", "2", true),
        (cargo, "2", "1.2", true),
        (cargo, "1.2", "=1.9.3", false),
        (cargo, "0.8", "0.9", true),
        (cargo, "0.8.1", "0.8.5", false),
        (cargo, "0.0.3", "0.0.4", true),
        (cargo, "0.8", ">=0.8, <0.9", false),
        (cargo, "0.8", ">=0.8, <0.10", true),
        (npm, "^1", "*", true),
        (npm, "^1", "latest", true),
        (npm, "*", "^1", false),
        (npm, "^17", "^17 || ^18", true),
        (npm, "1.x", ">= 1.2.0 < 2.0.0-0", false),
        (npm, "1 - 2", "1 - 3", true),
        (npm, ">1", ">=2", false),
        (npm, "^1.0.0", "npm:a@^2", true),
        (npm, "^1.0.0", "npm:b@^1", true),
        (npm, "npm:b@^1", "npm:b@^1.2", false),
        (npm, "^1.0.0", "github:b/a", true),
        (npm, "^1.0.0", "b/a", true),
        (npm, "github:b/a#1abc", "git+ssh://git@github.com/b/a.git#2def", false),
        (npm, "github:b/a#v1.0.0", "github:b/a#v2.0.0", true),
        (npm, "workspace:^1", "workspace:^2", false),
        (pip, "==3.2", "==4.2", true),
        (pip, ">=2,<3", ">=2,<4", true),
        (pip, "<3", "<4", true),
        (pip, "<3", "", true),
        (pip, "", "==2.0", false),
        (pip, ">=2", ">=2,<3", false),
        (pip, ">=2", "<2", true),
        (pip, "~=2.1", "[x] == 2.* ; os_name == 'nt'", false),
        (pip, "==0.27", "==0.28", false),
        (pip, "==0.28", "==1.0", true),
        (pip, "==2024.8.30", "==2025.1.31", false),
        (pip, "==1.0", " @ git+https://x.io/a@main", true),
        (poetry, "^0.27", "^0.28", true),
        (poetry, "^1.2", "^1.9", false),
        (go, "v0.20.0", "v0.21.0", false),
        (go, "v0.20.0", "v1.0.0", true),
        (go, "v20.10.0+incompatible", "v24.0.0+incompatible", true),
    ] {
        let lines = lines.replace("OLD", old).replace("NEW", new);
        for is_whole in [true, false] {
            let found = Proposal::new(&[(path, &lines)], is_whole).read();
            assert_eq!(found.major_bumps.len(), usize::from(is_bump), "{path}: {old} to {new}, {is_whole}");
            assert_eq!(said(&found.unread), "");
        }
    }
}

const MOVED: &str = "moves a from 1 to 2";

#[test]
fn manifests() {
    for (path, lines, expected) in [
        ("Cargo.toml", "[package]\n-version = '1.0.0'\n+version = '2.0.0'", ""),
        ("Cargo.toml", "[dependencies]\n-a = '1'\n+b = '2'", ""),
        ("Cargo.toml", "-[dependencies]\n+[dev-dependencies]\na = '1'", ""),
        ("Cargo.toml", "-[dependencies]\n-a = '1'\n+[dev-dependencies]\n+a = '2'", MOVED),
        ("Cargo.toml", "[dependencies]\n-a = '1'\n+a = '2'\n[dev-dependencies]\na = '1'", MOVED),
        ("Cargo.toml", "[target.'cfg(unix)'.dependencies.a]\n-version = '1'\n+version = '2'", MOVED),
        ("Cargo.toml", "[workspace.dependencies]\n-a = '1'\n+b = { package = 'a', version = '2' }", MOVED),
        ("Cargo.toml", "[dependencies.a]\npath = '../a'\n-version = '1'\n+version = '2'", ""),
        (
            "Cargo.toml",
            "+[patch.crates-io]\n+a.git = 'https://x.io/a'",
            "moves a from the registry to x.io/a",
        ),
        ("Cargo.toml", "+[dependencies]\n+a = '1'\n+[patch.crates-io]\n+a.git = 'https://x.io/a'", ""),
        ("pnpm-workspace.yaml", "catalogs:\n  old:\n-    a: 1\n+    a: 2", MOVED),
        ("pyproject.toml", "[project]\n-dependencies = ['A==1']\n+dependencies = ['a==2']", MOVED),
        ("pyproject.toml", "[dependency-groups]\n-x = ['a==1']\n+x = ['a==2']", MOVED),
        ("pyproject.toml", "[tool.poetry.dependencies]\n-python = '^2'\n+python = '^3'", ""),
        ("Pipfile", "[packages]\n-a = '==1'\n+a = { version = '==2' }", MOVED),
        ("setup.py", "setup(\n  install_requires=[\n-    'a==1',\n+    'a==2',\n  ],\n)", MOVED),
        ("setup.cfg", "[options]\ninstall_requires =\n-  a==1\n+  a==2", MOVED),
        ("requirements/dev.in", "-a==1 \\\n+a==2 \\\n  --hash=sha256:0", MOVED),
        ("constraints.txt", "-attrs==24.1\n+attrs==25.1", ""),
        ("go.mod", "-require x.io/a v1.0.0\n+require x.io/a/v2 v2.0.0", "moves x.io/a from v1.0.0 to v2.0.0"),
        ("go.mod", "require x.io/a v1.0.0\n+require x.io/a/v2 v2.0.0 // indirect", ""),
        (
            "go.mod",
            "require x.io/a v1.0.0\n+replace x.io/a => y.io/a v1.0.0",
            "moves x.io/a from v1.0.0 to y.io/a",
        ),
        ("go.mod", "require x.io/a v1.0.0\n+replace x.io/a => ../a", ""),
        ("tests/fixtures/x/Pipfile", "[packages]\n-a = '==1'\n+a = '==2'", ""),
    ] {
        for is_whole in [true, false] {
            let found = Proposal::new(&[(path, lines)], is_whole).read();
            assert_eq!(
                (said(&found.major_bumps).as_str(), found.unread),
                (expected, vec![]),
                "{lines} {is_whole}"
            );
        }
    }
}

#[test]
fn lock_files() {
    let formats = [
        ("Cargo.lock", "", "[[package]]\nname = 'a'\nversion = 'V'\nsource = 'registry+x'\n", ""),
        ("uv.lock", "", "[[package]]\nname = 'a'\nversion = 'V'\nsource = { registry = 'x' }\n", ""),
        (
            "package-lock.json",
            "{\"packages\": {\n",
            "  \"V/node_modules/a\": {\n    \"version\": \"V\"\n  },\n",
            "\"\": {}}}",
        ),
        ("yarn.lock", "", "a@^V, a@V:\n  version \"V\"\n\n", ""),
        ("yarn.lock", "", "\"a@npm:^V\":\n  version: V\n\n", ""),
        ("pnpm-lock.yaml", "packages:\n", "  a@V: {}\n", ""),
        ("pnpm-lock.yaml", "packages:\n", "  /a/V_b@9.0.0: {}\n", ""),
    ];
    for (old, new, expected) in [
        ("1.0.0", "2.0.0", "moves a from 1.0.0 to 2.0.0"),
        ("1.0.0 2.0.0", "1.0.0 3.0.0", "moves a from 2.0.0 to 3.0.0"),
        ("1.0.0 2.0.0", "2.1.0 1.1.0", ""),
        ("1.0.0 1.1.0", "1.1.0 2.0.0", ""),
        ("1.0.0 2.0.0", "2.0.0", ""),
    ] {
        for (path, start, each, end) in formats {
            let side = |sign, versions: &str| {
                let text: String = versions.split(' ').map(|version| each.replace('V', version)).collect();
                text.lines().map(|line| format!("{sign}{line}\n")).collect::<String>()
            };
            let lines = format!("{start}{}{}{end}", side('-', old), side('+', new));
            for is_whole in [true, false] {
                let found = Proposal::new(&[(path, &lines)], is_whole).read();
                assert_eq!((said(&found.major_bumps).as_str(), found.unread), (expected, vec![]), "{lines}");
            }
        }
    }
}

#[test]
fn across_files() {
    let member = ("m/Cargo.toml", "[dependencies]\n-a = '1'\n+a.workspace = true");
    let cataloged = ("m/package.json", "{\"dependencies\":\n-{\"a\": \"1\"}\n+{\"a\": \"catalog:\"}\n}");
    for (files, expected) in [
        ([member, ("Cargo.toml", "[workspace.dependencies]\na = '2'")], MOVED),
        ([member, ("Cargo.toml", "[workspace.dependencies]\na = '1.4'")], ""),
        ([cataloged, ("pnpm-workspace.yaml", "catalog:\n  a: '2'")], MOVED),
        ([("-requirements.txt", "a==1"), ("+pyproject.toml", "project.dependencies = ['a==2']")], MOVED),
        ([("-x/requirements.txt", "a==1"), ("+y/requirements.txt", "a==2")], ""),
    ] {
        assert_eq!(said(&whole(&files).major_bumps), expected, "{files:?}");
    }
}

#[test]
fn what_cannot_be_read_is_named() {
    for (path, lines, expected) in [
        ("+Cargo.toml", "[a", "is not valid TOML: "),
        ("+package.json", "{", "is not valid JSON: "),
        ("+pnpm-lock.yaml", "a: [", "is not valid YAML: "),
        ("+go.mod", "module a\n<<<<<<< HEAD", "has a line that is not understood: line 2"),
        ("+requirements.txt", "a 1 2", "has a line that is not understood: line 1"),
        ("+yarn.lock", BINARY, "is binary or too large to read"),
        ("+LICENSE", BINARY, "is binary or too large to read"),
        ("package.json", "-{\n+{}", "before the change, is not valid JSON: "),
        ("+Gemfile.lock", "GEM", "is a kind of lock file that Sayso does not read"),
    ] {
        let unread = said(&whole(&[(path, lines)]).unread);
        assert!(unread.starts_with(expected), "{path}: {unread}");
    }
    assert_eq!(whole(&[("+go.sum", "a"), ("+testdata/package.json", "{"), ("-Cargo.toml", "[")]).unread, []);
}

#[test]
fn settings_that_name_another_registry() {
    for (path, line, expected) in [
        ("requirements.txt", "--extra-index-url https://a.example", true),
        ("requirements.txt", "-i https://a.example", true),
        ("requirements/dev.txt", "  -fhttps://a.example", true),
        ("pip.conf", "find-links = https://a.example", true),
        ("uv.toml", "[[index]]", true),
        ("pyproject.toml", "[[tool.pdm.source]]", true),
        ("pyproject.toml", r#"url = "https://a.example/simple""#, true),
        ("Pipfile", "url='https://pypi.org.example/simple'", true),
        ("uv.toml", r#"index = [{ name = "own", url = "https://a.example" }]"#, true),
        ("pdm.toml", r#"pypi.url = "https://a.example""#, true),
        (".cargo/config.toml", r#"registry = "sparse+https://a.example/""#, true),
        ("Pipfile", r#"url = "https://pypi.org/simple/""#, false),
        ("pyproject.toml", r#"# url = "https://a.example""#, false),
        ("pyproject.toml", r#"Homepage = "https://a.example""#, false),
        ("site.toml", r#"url = "https://a.example""#, false),
        ("requirements.txt", "# -i https://a.example", false),
        ("requirements.txt", "-r base.txt", false),
        ("pyproject.toml", "-f", false),
    ] {
        assert_eq!(redirect(path, [line].into_iter()).is_some(), expected, "{path}: {line}");
    }
}

#[test]
fn lock_files_are_known_by_name() {
    assert!(["a/Cargo.lock", "go.sum", "flake.lock", "requirements.lock"].into_iter().all(is_lock_file));
    assert!(!["go.mod", "requirements.txt", "daemon.lock"].into_iter().any(is_lock_file));
}
