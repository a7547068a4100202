//! The person's own listeners are closed until a row names them, and a dev server inside opens on loopback.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::Value;

use crate::mock::{GREETING, Mock};
use crate::site::Site;

pub fn dial(service: &Mock) -> String {
    format!("curl -fsS {}", service.url())
}

/// A service on a Unix socket in the temporary folder, which the command may write, and a recipe that dials it.
pub fn socket_service(site: &Site, name: &str) -> (Mock, String) {
    let socket = site.top().join(name);
    (Mock::at(&socket), format!("curl -fsS --unix-socket {} http://localhost/", socket.display()))
}

#[test]
fn a_local_port_is_reached_only_once_its_row_is_added() {
    let (site, service, other) = (Site::new(), Mock::new(), Mock::new());
    let needs = site.refused(&site.make(&dial(&service)), "network");
    assert_eq!(
        (needs.as_str(), service.heard().as_str()),
        (&*format!("allow connect localhost:{}", service.port), "")
    );
    site.allow(&needs);
    assert_eq!(site.run("make test").passed(), GREETING);
    site.refused(&site.make(&dial(&other)), "network");
    assert_eq!(other.heard(), "");
}

#[test]
fn a_unix_socket_is_reached_only_once_its_row_is_added() {
    for name in ["service.sock", "home/service.sock", "home/project/service.sock"] {
        let site = Site::new();
        let ((service, recipe), (other, others_recipe)) =
            (socket_service(&site, name), socket_service(&site, "other.sock"));
        let needs = site.refused(&site.make(&recipe), "network");
        assert_eq!(service.heard(), "");
        site.allow(&needs);
        assert_eq!(site.run("make test").passed(), GREETING, "{name}");
        site.refused(&site.make(&others_recipe), "network");
        assert_eq!(other.heard(), "");
    }
}

#[test]
fn the_verdict_says_that_docker_is_a_way_out() {
    for (name, is_said) in [("docker.sock", true), ("database.sock", false)] {
        let site = Site::new();
        let (_service, recipe) = socket_service(&site, name);
        site.write("recipe.sh", recipe);
        site.allow(&format!("allow connect unix:{}", site.top().join(name).display()));
        let ran = site.sayso(&["run", "--json", "--", "make test"]);
        assert_eq!(ran.passed(), GREETING);
        let verdict: Value = serde_json::from_str(&ran.stderr).unwrap();
        let summary = verdict["summary"].as_str().unwrap();
        assert_eq!(summary.contains("Docker") && summary.contains("way out"), is_said, "{summary}");
    }
}

#[test]
fn a_dev_server_is_reached_from_outside_on_loopback_only() {
    for site in [Site::new(), Site::new().without_namespaces()] {
        site.write("recipe.sh", "exec python3 server.py");
        site.write(
            "server.py",
            "import socket, sys
server = socket.create_server(('0.0.0.0', int(input())))
print('listening', flush=True)
server.accept()[0].sendall(b'page')
sys.stdin.read()
",
        );
        // Below the ports that the kernel picks, so that no other test's listener takes it meanwhile.
        let first = 10000 + (std::process::id() % 10000) as u16;
        let port = (first..).find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap();
        let mut running = site.start("make test");
        writeln!(running.child.stdin.as_mut().unwrap(), "{port}").unwrap();
        assert_eq!(running.line(), "listening");
        // A listener on every address would answer at this one too.
        assert!(TcpStream::connect(("127.0.0.2", port)).is_err());
        let mut page = String::new();
        TcpStream::connect(("127.0.0.1", port)).unwrap().read_to_string(&mut page).unwrap();
        assert_eq!(page, "page");
        assert!(running.child.wait().unwrap().success());
    }
}
