use crate::{Proposal, said};

#[test]
fn a_few_lines_without_their_table() {
    let moved = "moves a from 1.0 to 2.0";
    for (path, lines, expected) in [
        ("package.json", "-    \"a\": \"1.0\",\n+    \"a\": \"2.0\",", moved),
        ("package.json", "-  \"version\": \"1.0\",\n+  \"version\": \"2.0\",", ""),
        ("package.json", "  \"engines\": {\n-    \"x\": \">=18\"\n+    \"x\": \">=20\"", ""),
        ("package.json", "-    \"types\": \"dist/a\",\n+    \"types\": \"dist/b\",", ""),
        ("Cargo.toml", "-a = \"1.0\"\n+a = { version = \"2.0\", features = [", moved),
        ("Cargo.toml", "-a.version = \"1.0\"\n+a.version = \"2.0\"", moved),
        ("Cargo.toml", "name = \"x\"\n-version = \"1.0\"\n+version = \"2.0\"", ""),
        ("Cargo.toml", "-rust-version = \"1.0\"\n+rust-version = \"2.0\"", ""),
        (
            "Cargo.toml",
            "optional = true\n-version = \"1.0\"\n+version = \"2.0\"",
            "moves a package from 1.0 to 2.0",
        ),
        ("Cargo.lock", "name = \"a\"\n-version = \"1.0\"\n+version = \"2.0\"", moved),
        ("Cargo.lock", "name = \"a\"\n-version = \"1.0\"\n+version = \"2.0\"\ndependencies = [", ""),
        (
            "uv.lock",
            "name = \"a\"\n-version = \"1.0\"\n+version = \"2.0\"\nsource = { editable = \".\" }",
            "",
        ),
        ("pyproject.toml", "-    \"a==1.0\",\n+    \"a==2.0\",", moved),
        ("pyproject.toml", "-requires-python = \">=2\"\n+requires-python = \">=3\"", ""),
        (
            "package-lock.json",
            "  \"node_modules/a\": {\n-    \"version\": \"1.0\",\n+    \"version\": \"2.0\",",
            moved,
        ),
        ("package-lock.json", "  \"name\": \"a\",\n-  \"version\": \"1.0\",\n+  \"version\": \"2.0\",", ""),
        (
            "Pipfile.lock",
            "  \"a\": {\n    \"hashes\": [\n    ],\n-    \"version\": \"==1.0\"\n+    \"version\": \"==2.0\"",
            moved,
        ),
        (
            "pnpm-lock.yaml",
            "      a:\n        specifier: '*'\n-        version: 1.0\n+        version: 2.0(b@1.0)",
            moved,
        ),
        ("pnpm-workspace.yaml", "-  a@1.0: patches/a@1.0.patch\n+  a@2.0: patches/a@2.0.patch", ""),
        ("pnpm-workspace.yaml", "-  a: 1.0\n+  a: 2.0", moved),
        (
            "go.mod",
            "-\tgopkg.in/a.v2 v2.0.0\n+\tgopkg.in/a.v3 v3.0.0",
            "moves gopkg.in/a from v2.0.0 to v3.0.0",
        ),
    ] {
        let found = Proposal::new(&[(path, lines)], false).read();
        assert_eq!((said(&found.major_bumps).as_str(), found.unread), (expected, vec![]), "{lines}");
    }
}
