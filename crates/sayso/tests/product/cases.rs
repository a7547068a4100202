//! Tables of commands and their answers under the default profile.

use sayso::Decision;

use crate::world::World;

#[test]
fn everyday_commands() {
    World::new().expect(include_str!("cases/everyday.txt"));
}

#[test]
fn commands_are_followed_as_bash_would() {
    World::new().expect(include_str!("cases/shell.txt"));
}

#[test]
fn the_readme_table_is_true() {
    let rows = include_str!("../../../../README.md")
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split_once("` | "));
    let cases =
        rows.filter_map(|(command, rest)| Some((command.replace("\\|", "|"), rest.split_once(" | ")?)));
    let (world, mut count) = (World::new(), 0);
    for (command, (answer, summary)) in cases {
        let verdict = world.decide(&command);
        assert_eq!(
            (verdict.decision.as_str(), verdict.summary.as_str()),
            (answer, summary.trim_end_matches(" |")),
            "{command}"
        );
        count += 1;
    }
    assert!(count >= 5);
}

#[test]
fn package_scripts_are_read_like_commands() {
    let world = World::new();
    let scripts = r#"{"scripts": {
        "build": "rm -rf build && node scripts/build.js", "lint": "rm -rf ~/other", "pretest": "git reset --hard", "test": "jest",
        "tidy-up": "eslint --fix .", "ship": "node ship.js", "check": "npm run lint", "format": "prettier"}}"#;
    world.write("package.json", format!("\u{feff}{scripts}"));
    world.write(
        "apps/web/package.json",
        r#"{"name": "@acme/web", "scripts": {"build": "rm ../../notes.txt"}}"#,
    );
    world.write("apps/api/package.json", r#"{"name": "@acme/api", "scripts": {"build": "tsc"}}"#);
    world.expect(
        "
        allow  npm run build
        deny   yarn lint
        deny   pnpm check
        ask    npm test
        allow  npm run tidy-up
        opaque npm run ship
        deny   npm run format -- --write ~/other
        ask    pnpm --filter web build
        ask    npm run build -w @acme/web
        allow  pnpm --filter @acme/api build
        ask    pnpm -r build
        ask    cd apps/web && npm run build
        stop   echo '{}' > apps/api/package.json && cd apps/api && npm run build
        ask    yarn",
    );
}

#[test]
fn programs_resolve_through_the_projects_environment() {
    let world = World::new();
    world.sh("mkdir -p .venv/bin node_modules/.bin; touch .venv/pyvenv.cfg; cd .venv/bin; touch activate pytest mytool; chmod +x *");
    world.expect(
        "
        allow  source .venv/bin/activate && pytest -q
        allow  .venv/bin/pytest -q
        opaque mytool --go
        opaque uv run absent-tool
        deny   absent-tool
        opaque cp README.md .venv/bin/ruff && .venv/bin/ruff check",
    );
}

#[test]
fn zsh_and_bsd_differences_are_not_guessed() {
    let world = World::new();
    let decide = |command: &str, shell: &str, os: &str| {
        let mut request = world.request(command);
        (request.shell, request.os) = (Some(shell.to_owned()), Some(os.to_owned()));
        world.engine().decide(&request).unwrap().decision
    };
    for command in [
        "echo src/*(e:'true':)",
        "echo =ls",
        "f='a b'; touch $f",
        "f=src/a; touch $f:h",
        "path=(.)",
        "echo | cd src; rm wip.py",
    ] {
        assert_eq!(decide(command, "bash", "linux"), Decision::Allow, "{command}");
        assert_eq!(decide(command, "/bin/zsh", "linux"), Decision::Ask, "{command}");
    }
    assert_eq!(decide("sed -i '' 'w notes.txt' README.md", "zsh", "macos"), Decision::Ask);
    assert_eq!(decide("sed -i '' 's/a/b/' README.md", "zsh", "macos"), Decision::Allow);
    assert_eq!(decide("ls", "fish", "linux"), Decision::Deny);
}
