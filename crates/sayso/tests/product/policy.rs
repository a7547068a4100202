//! Rows, layers, profiles and policy files.

use sayso::Decision;
use serde_json::json;

use crate::world::World;

#[test]
fn the_most_specific_row_wins() {
    let world = World::new();
    world.user_policy(
        r#"
        [[deny]]
        write = ["docs/"]
        run = ["terraform"]
        [[allow]]
        write = ["docs/drafts", "~/other"]
        run = ["terraform fmt", "make deploy"]
        connect = ["*.api.example", "localhost:5432", "github.com"]
        [[deny]]
        delete = ["src/util.py"]
        "#,
    );
    world.expect(
        "
        deny   touch docs/a.md
        deny   mv docs manual
        allow  touch docs/drafts/a.md
        allow  touch ~/other/new.txt
        ask    echo > ~/other/data.txt
        deny   terraform validate
        allow  terraform fmt
        allow  make deploy
        allow  curl https://api.example https://V2.api.example./x
        ask    curl https://api.example.evil.example
        ask    curl https://api.example@evil.example
        allow  curl 127.0.0.1:5432
        ask    curl localhost:6379
        allow  gh pr view 1 --json title --jq '.title | ascii_downcase'
        ask    gh repo delete acme/app --yes
        deny   rm -r src
        allow  sed -i s/a/b/ src/util.py",
    );
}

#[test]
fn a_broad_allow_uncovers_no_guard_but_a_naming_one_does() {
    let world = World::new();
    world.user_policy("[[allow]]\nread = ['/', '~', '**/*', '~/**/id_*']\nwrite = ['/', '**/*.json']\nact = ['*', 'git.push*']\nenv = ['*']\nconnect = ['*']");
    world.expect(
        "
        allow  cat ~/.bashrc
        ask    cat .env
        ask    cat ~/.ssh/id_ed25519
        ask    grep -r key ~
        ask    touch .claude/settings.json
        ask    echo $GITHUB_TOKEN
        ask    env
        allow  git push
        deny   git push --force
        deny   sudo ls
        deny   sayso trust
        deny   cat ../../state/policy.toml",
    );
    world.user_policy(
        "[[allow]]\nread = ['.env']\nact = ['git.push', 'git.push.force']\nconnect = ['git.example']",
    );
    world.expect("allow  cat .env\nask    cat src/.env\nallow  git push --force");
}

#[test]
fn opening_the_home_folder_does_not_open_what_is_run_from_it() {
    let world = World::new();
    world.user_policy("[[allow]]\nwrite = ['~']");
    world.expect(
        "
        allow  touch ~/other/new.txt
        ask    echo key >> ~/.ssh/authorized_keys
        ask    echo alias >> ~/.bashrc
        ask    git config --global core.hooksPath /tmp/x
        ",
    );
}

#[test]
fn a_row_can_depend_on_the_branch() {
    let world = World::new();
    world.user_policy("[[allow]]\nact = ['git.push']\nconnect = ['git.example']\n[[ask]]\nact = ['git.push']\nwhere = { branch = 'release/*' }");
    world.expect("allow  git push\nask    git push origin HEAD:release/1\nask    git push --all\nask    git switch release/1 && git push");
    world.sh("git checkout -qb release/2");
    let verdict = world.decide("git push");
    assert_eq!((verdict.decision, verdict.needs.len()), (Decision::Ask, 0));
}

#[test]
fn the_branch_is_followed_through_a_command() {
    let world = World::new();
    world.sh("git init -qb main inner");
    world.user_policy(
        "[[allow]]\nact = ['git.push']\nconnect = ['git.example']\n\
         [[deny]]\nrun = ['git commit']\nact = ['git.push']\nwhere = { branch = 'main' }",
    );
    world.expect(
        "
        deny   git commit -am x
        allow  git checkout -b fix && git commit -am x && git push -u origin HEAD
        allow  git -C . switch -c fix && git push origin $(git branch --show-current)
        deny   git push origin $(git rev-parse --abbrev-ref HEAD)
        deny   git checkout -b fix; git commit -am x
        deny   git -C inner checkout -b fix && git commit -am x
        deny   git checkout -b fix && git checkout - && git push
        ",
    );
    world.sh("git checkout -qb fix");
    world.expect(
        "
        allow  git commit -am x && git checkout main
        deny   git checkout main && git commit -am x
        deny   git checkout main 2>&1 | tail -1; git push
        deny   (git switch main); git commit -am x
        deny   while true; do git commit -am x; git checkout main; done
        deny   git branch -M main && git push
        ",
    );
    assert!(world.decide("git checkout - && git push").hook.permission_decision_reason.contains("name it"));
}

#[test]
fn a_project_file_only_narrows_until_its_hash_is_trusted() {
    let world = World::new();
    let rows = "[[allow]]\nconnect = ['api.example']\n[[deny]]\nwrite = ['VERSION']\n";
    world.project_policy(rows);
    world.expect("ask    curl api.example\ndeny   touch VERSION");
    assert_eq!(world.sayso(&["trust"]).code, 0);
    world.expect("allow  curl api.example\ndeny   touch VERSION");
    world.sh("git add .sayso; git commit -qm Policy; git worktree add -q ../linked");
    assert_eq!(world.sayso(&["decide", "--cwd", "../linked", "curl api.example"]).code, 0);
    world.project_policy(&format!("{rows}[[allow]]\nconnect = ['other.example']"));
    world.expect("ask    curl api.example");
    world.project_policy(rows);
    assert_eq!(world.sayso(&["trust", "--revoke"]).code, 0);
    world.expect("ask    curl api.example");
}

#[test]
fn a_script_is_allowed_by_its_content() {
    let world = World::new();
    world.write("tool.sh", "echo one\n");
    let need = world.decide("sh tool.sh").needs.remove(0);
    world.user_policy(&format!("[[allow]]\nrun = ['{}']", need.strip_prefix("allow run ").unwrap()));
    world.expect("allow  sh tool.sh --fast\nask    sh tool.sh .env\nopaque echo x >> tool.sh; sh tool.sh");
    world.write("tool.sh", "echo two\n");
    world.expect("opaque sh tool.sh");
}

#[test]
fn folders_can_be_added_to_the_workspace() {
    let world = World::new();
    assert_eq!(
        world.sayso(&["workspace", "add", "../other", "--json"]).json()["roots"][1],
        json!(world.home.join("other"))
    );
    world.expect("allow  touch outside/new.txt\nask    rm ~/other/data.txt");
    assert_eq!(world.sayso(&["workspace", "remove", "../other"]).code, 0);
    world.expect("deny   touch outside/new.txt");
}

#[test]
fn the_other_profiles() {
    let world = World::new();
    world.user_policy("extends = 'read-only'");
    world.expect("allow  git diff | wc\ndeny   touch x\ndeny   rm -rf build\ndeny   git commit -m x\ndeny   pytest\ndeny   git push\nask    gh pr list");
    world.user_policy("extends = 'strict'");
    world.expect("allow  touch x\nask    pytest\ndeny   sh x.sh\ndeny   ls --frobnicate\ndeny   git push -f");
}

#[test]
fn a_pbp_policy_is_an_allow_list_with_the_guards_kept() {
    let world = World::new();
    let system = ["/usr", "/bin"];
    let files = json!({"read": ["/etc"], "write": [world.project], "exec": system});
    world.write(
        world.state.join("policy.toml"),
        json!({"pbp": 1, "id": "p", "files": files, "network": {"connect_tcp_ports": [443]}}).to_string(),
    );
    world.expect(
        "
        allow  cat /etc/passwd README.md > new.txt 2> /dev/null
        allow  rm src/util.py
        ask    rm -rf build
        deny   cat ~/.bashrc
        deny   touch /tmp/x
        deny   ./build.sh
        opaque sh build.sh
        ask    cat .env
        ask    curl https://api.example
        deny   curl http://api.example
        deny   git push --force",
    );
}

#[test]
fn pbp_hashes_and_refusals() {
    let world = World::new();
    let minimal = r#"{"pbp":1,"id":"minimal","files":{"read":[],"write":[],"exec":[]},"network":"none","process":{"no_new_privs":true}}"#;
    let hash = |text: &str| {
        world.write("p.json", text);
        world.sayso(&["policy", "hash", "p.json"])
    };
    assert_eq!(
        hash(minimal).stdout,
        "sha256:90ec82be5c13db084b1fd40777b79b0ff6822b73efdec394cd88c6dfe661a5da\n"
    );
    for (good, bad) in [
        (":1,", ":1.0,"),
        (":1,", ":true,"),
        (":1,", ":1,\"pbp\":1,"),
        (":1,", ":1,\"hosts\":[],"),
        ("\"read\":[]", "\"read\":[\"/a/../b\"]"),
        ("\"read\":[]", "\"read\":null"),
        ("\"none\"", "{\"connect_tcp_ports\":[0]}"),
        ("true", "false"),
        ("minimal", "\\ud800"),
    ] {
        let ran = hash(&minimal.replace(good, bad));
        assert!(ran.code == 2 && ran.stderr.contains("p.json:1:"), "{bad}: {}", ran.stderr);
    }
}

#[test]
fn layout_does_not_change_a_policy_or_its_hash() {
    let world = World::new();
    let clean = "version = 1\n[[deny]]\nwrite = ['VERSION']\nbecause = '''two\nlines'''\n";
    let hashes =
        [clean.to_owned(), format!("\u{feff}# note\r\n\r\n{}", clean.replace('\n', "\r\n"))].map(|text| {
            world.write("p.toml", text);
            let verdict = world.sayso(&["decide", "--json", "--policy", "p.toml", "touch VERSION"]).json();
            assert_eq!(
                (&verdict["decision"], verdict["policy"].as_str().unwrap()),
                (&json!("deny"), world.sayso(&["policy", "hash", "p.toml"]).stdout.trim())
            );
            verdict["policy"].clone()
        });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn errors_name_the_file_the_line_and_the_mend() {
    let world = World::new();
    for (rows, line, mend) in [
        ("[[allow]]\nconect = ['a']", 3, "did you mean `connect`?"),
        ("[[Allow]]\nconnect = ['a']", 2, "did you mean `allow`?"),
        ("[allow]\nconnect = ['a']", 2, "[[allow]]"),
        ("[[allow]]\nconnect = 'a'", 3, "write a list"),
        ("[[allow]]\nconnect = ['https://a.example']", 3, "such as pypi.org"),
        ("[[deny]]\nwrite = ['../x']", 3, "from ~"),
        ("[[deny]]\nid = 'x'", 2, "give it read"),
        ("[[ask]]\nact = ['a']\nwhere = { weekday = 'Friday' }", 4, "branch"),
        ("[[deny]]\nid = 'no-row'\nrun = ['*']", 2, "choose another"),
        ("[[deny]]\nconnect = ['127.0.0.1:5432']", 3, "write localhost"),
        ("[[deny]]\nwrite = ['*.{txt,md}']", 3, "on its own"),
        ("[[deny]]\ntool = ['Read']", 3, "use run, read"),
        ("extends = 'lax'", 2, "coding-agent, read-only, strict"),
        ("[[deny", 2, "mend the TOML"),
    ] {
        world.project_policy(rows);
        let ran = world.sayso(&["decide", "ls"]);
        assert!(
            ran.code == 2
                && ran.stderr.contains(&format!("policy.toml:{line}: "))
                && ran.stderr.contains(mend),
            "{rows}: {}",
            ran.stderr
        );
    }
}

#[test]
fn init_writes_a_valid_policy_once_and_check_runs_its_examples() {
    let world = World::new();
    assert_eq!([world.sayso(&["policy", "init"]).code, world.sayso(&["policy", "init"]).code], [0, 2]);
    world.sh(r"sed -E 's/^# (\[\[|[a-z]+ = )/\1/' .sayso/policy.toml > all && mv all .sayso/policy.toml");
    assert_eq!(world.sayso(&["policy", "check", "--json"]).json()["examples"], 1);
    assert_eq!(world.sayso(&["policy", "check"]).code, 0);
    assert!(world.sayso(&["policy", "show"]).stdout.contains("deny [ci-owns-the-version]"));
    world.project_policy("[[deny]]\nwrite = ['VERSION']\nexamples = ['sudo ls']");
    let ran = world.sayso(&["policy", "check"]);
    assert!(ran.code == 1 && ran.stdout.contains("policy.toml:2: `sudo ls`"), "{}", ran.stdout);
}

#[test]
fn a_deny_holds_for_typed_words_and_through_a_folder() {
    let world = World::new();
    world.user_policy(
        "[[deny]]\nrun = ['pip3', 'make test', 'git commit --no-verify']\nwrite = ['docs/guide.md']",
    );
    world.expect(
        "
        deny   pip3 list
        deny   make -j2 test
        allow  make build
        deny   git commit -m x --no-verify
        allow  git commit -m x
        deny   git rm -r docs
        deny   chmod -R 000 docs
        allow  git rm -r tests",
    );
}
