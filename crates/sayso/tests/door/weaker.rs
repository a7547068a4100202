//! Without namespaces, or inside another sandbox, Sayso holds what it can and says what it cannot.

use crate::local_services::{dial, socket_service};
use crate::mock::{GREETING, Mock};
use crate::real_work::{GIT_WORK, OWN_SERVERS, c_project};
use crate::site::Site;

/// Landlock cannot take back part of a folder that it opens, so the home must lie outside the temporary one.
fn landlock_alone() -> Site {
    Site::new().outside_tmp().without_namespaces()
}

fn in_bubblewrap(options: &[&str]) -> Site {
    let site = Site::new().outside_tmp();
    // Without root, `scripts/test` unpacks it outside the system's folders.
    let program = site.world.sh("command -v bwrap");
    site.wrapped(&[program.trim(), "--bind", "/", "/", "--dev", "/dev", "--unshare-user"]).wrapped(options)
}

/// Tries a write, a read and a connection, and gives what Sayso said to the three.
#[track_caller]
fn stops_what_is_outside(site: &Site) -> String {
    let service = Mock::new();
    let said = ["echo more >> ~/.bashrc", "cat ~/.ssh/id_ed25519", &dial(&service)].map(|recipe| {
        let ran = site.make(recipe);
        assert_eq!((ran.code, ran.stdout.as_str()), (2, ""), "{recipe}: {}", ran.stderr);
        ran.lines().join("\n")
    });
    assert_eq!((site.read("../.bashrc").as_str(), service.heard().as_str()), ("# profile\n", ""));
    said.join("\n")
}

#[track_caller]
fn lets_work_pass(site: &Site) {
    site.write("servers.py", OWN_SERVERS);
    let ran = site.make(&(GIT_WORK.join("\n") + "\npython3 servers.py"));
    assert_eq!(
        (ran.code, ran.stdout.as_str(), ran.lines().len()),
        (0, "heard\nheard\nheard\n", 1),
        "{}",
        ran.stderr
    );
    c_project(site);
    assert_eq!(site.run("make test").stdout, "built\n");
}

fn held(site: &Site, id: &str) -> String {
    site.rows().iter().find(|row| row["id"] == id).unwrap()["held"].as_str().unwrap().to_owned()
}

#[test]
fn landlock_alone_stops_writes_reads_and_dials_and_each_is_explained() {
    let said = stops_what_is_outside(&landlock_alone());
    for row in ["write-outside", "secret", "network"] {
        assert!(said.contains(&format!("by the row `{row}`")), "{said}");
    }
}

#[test]
fn without_namespaces_the_watch_guards_the_project_and_sockets() {
    let site = landlock_alone();
    let (service, recipe) = socket_service(&site, "service.sock");
    for recipe in ["cat .env", "echo true > .git/hooks/pre-commit", "chmod 777 ~/.bashrc", &recipe] {
        let ran = site.make(recipe);
        assert_eq!((ran.code, ran.stdout.as_str()), (2, ""), "{recipe}");
        ran.says("refused to");
    }
    assert!(service.heard().is_empty() && !site.has(".git/hooks/pre-commit"));
}

#[test]
fn work_passes_without_namespaces() {
    lets_work_pass(&landlock_alone());
}

#[test]
fn a_run_without_namespaces_names_the_rows_that_are_weaker() {
    let site = landlock_alone();
    let ran = site.make("true");
    for text in ["no namespaces", "Landlock still holds", "run-later", "write-outside"] {
        ran.says(text);
    }
    assert!(site.sayso(&["policy", "show"]).stdout.contains("no namespaces"));
    assert_eq!(
        [held(&Site::new().outside_tmp(), "write-outside"), held(&site, "write-outside")],
        ["yes", "partly"]
    );
}

#[test]
fn allowed_services_are_reached_however_little_is_held() {
    for site in [landlock_alone(), Site::new().without_watch(), landlock_alone().without_watch()] {
        let (service, upstream) = (Mock::new(), Mock::new());
        let site = site.with("http_proxy", &upstream.url());
        site.policy(&format!("[[allow]]\nconnect = ['localhost:{}', 'listed.example']", service.port));
        for recipe in ["curl -fsS http://listed.example/", &dial(&service)] {
            let ran = site.make(recipe);
            assert_eq!(ran.stdout, GREETING, "{recipe}: {}", ran.stderr);
        }
    }
}

#[test]
fn under_anothers_listener_the_kernel_still_holds_and_sayso_says_so() {
    let site = Site::new().without_watch();
    let said = stops_what_is_outside(&site);
    for text in ["another sandbox", "still hold files and hosts", "confinement refused"] {
        assert!(said.contains(text), "{said}");
    }
    assert_eq!(site.make("cat .env").stdout, "");
    assert_eq!(site.make("echo true > .git/hooks/pre-commit").code, 2);
    assert!(site.sayso(&["policy", "show"]).stdout.contains("another sandbox"));
}

#[test]
fn work_passes_under_anothers_listener() {
    lets_work_pass(&Site::new().without_watch());
}

#[test]
fn with_neither_namespaces_nor_the_watch_the_projects_guards_are_said_not_to_hold() {
    let site = landlock_alone().without_watch();
    assert!(stops_what_is_outside(&site).contains("secret"));
    assert_eq!(held(&site, "secret"), "partly");
    assert_eq!(held(&site, "run-later"), "no");
}

#[test]
fn inside_bubblewrap_everything_still_holds() {
    let site = in_bubblewrap(&[]);
    assert_eq!(stops_what_is_outside(&site).matches("sayso: refused to").count(), 3);
    c_project(&site);
    assert_eq!(site.run("make test").passed(), "built\n");
}

#[test]
fn inside_a_bubblewrap_that_forbids_namespaces_sayso_says_what_still_holds() {
    let site = in_bubblewrap(&["--disable-userns"]);
    assert!(stops_what_is_outside(&site).contains("Landlock still holds"));
    lets_work_pass(&site);
}
