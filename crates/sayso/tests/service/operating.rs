//! TLS, shutdown, metrics, reports and the webhook.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::listener::Listener;
use crate::server::{Server, eventually, text};
use crate::world::World;

const CERTIFICATES: &str = "key='-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'
    openssl req -x509 $key -subj /CN=authority -keyout ca.key -out ca.pem
    openssl req -x509 $key -subj /CN=service -keyout tls.key -out tls.pem -CA ca.pem -CAkey ca.key \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";

#[test]
fn tls_is_served_and_checked() {
    let (world, laptop) = (World::new(), World::new());
    world.sh(CERTIFICATES);
    let server = Server::start(world, &["--tls-cert", "tls.pem", "--tls-key", "tls.key"]);
    let (join, authority) =
        (["join", &server.url, "--token", &server.agent], server.world.project.join("ca.pem"));
    assert!(laptop.sayso(&join).stderr.contains("certificate"));
    assert_eq!(laptop.sayso(&[&join[..], &["--ca", authority.to_str().unwrap()]].concat()).code, 0);
    assert_eq!(laptop.sayso(&["sync"]).code, 0);
}

#[test]
fn a_request_that_has_begun_is_finished_before_the_end() {
    let mut server = Server::new();
    let (mut stream, body) =
        (TcpStream::connect(server.address()).unwrap(), r#"{"command":"ls","cwd":"/app"}"#);
    let head = format!("host: localhost\r\nauthorization: Bearer {}\r\nexpect: 100-continue", server.agent);
    write!(stream, "POST /v1/decide HTTP/1.1\r\n{head}\r\ncontent-length: {}\r\n\r\n", body.len()).unwrap();
    let (mut reader, mut reply) = (BufReader::new(stream.try_clone().unwrap()), String::new());
    reader.read_line(&mut reply).unwrap();
    server.world.sh(&format!("kill -TERM {}", server.process.id()));
    eventually("it stops listening", || TcpStream::connect(server.address()).err());
    stream.write_all(body.as_bytes()).unwrap();
    reader.read_to_string(&mut reply).unwrap();
    assert!(reply.contains(r#""decision":"allow""#), "{reply}");
    assert!(server.process.wait().unwrap().success());
}

#[test]
fn a_start_that_cannot_work_names_the_cause() {
    let (server, world) = (Server::new(), World::new());
    world.write("broken.toml", "version = 1\n[[alow]]\n");
    let absent = format!("postgres://sayso:hunter2-hunter2@/db?host={}", world.home.display());
    for (flags, cause) in [
        (&["--listen", server.address()][..], "cannot listen"),
        (&["--listen", "0", "--database", "mysql://db.invalid"], "postgres://"),
        (&["--listen", "0", "--database", &absent], "cannot open the database"),
        (&["--listen", "0", "--policy", "broken.toml"], "broken.toml:2"),
        (&["--listen", "0", "--tls-cert", "README.md", "--tls-key", "README.md"], "for TLS"),
    ] {
        let ran = world.sayso(&[&["serve"], flags].concat());
        assert!(
            ran.code == 2 && ran.stderr.contains(cause) && !ran.stderr.contains("hunter2"),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn verdicts_are_counted_and_found() {
    let server = Server::new();
    for command in ["ls", "rm a", "rm b", "sudo ls"] {
        server.decide(command);
    }
    let metrics = server.call(&server.agent, "GET", "/metrics", "").text;
    assert!(metrics.contains("sayso_verdicts_total{decision=\"ask\"} 2\n"), "{metrics}");
    assert_eq!(
        server.get("/v1/stats")["causes"][0],
        json!({ "decision": "ask", "row": "only-copy", "count": 2 })
    );
    assert_eq!(server.get("/v1/ledger?q=SUDO&decision=deny")["entries"][0]["title"], "sudo ls");

    server.world.decide("echo from here");
    eventually("this machine's ledger is copied", || {
        server.get("/v1/ledger?q=from+here")["entries"].get(0).cloned()
    });
}

#[test]
fn every_schema_that_the_openapi_document_names_is_in_it() {
    let document = Server::new().get("/openapi.json");
    let written = document.to_string();
    let named =
        Vec::from_iter(written.split("\"$ref\":\"#").skip(1).map(|rest| rest.split('"').next().unwrap()));
    assert!(named.len() > 20 && named.iter().all(|pointer| document.pointer(pointer).is_some()), "{named:?}");
}

#[test]
fn a_webhook_hears_of_each_question_once_even_if_it_first_fails() {
    let mut statuses = [500].into_iter();
    let webhook = Listener::start(move |_, _| (statuses.next().unwrap_or(200), String::new()));
    let server = Server::start(World::new(), &["--webhook", &webhook.url]);
    let heard = || {
        serde_json::from_str::<Value>(&eventually("it is called", || webhook.bodies.try_recv().ok())).unwrap()
    };
    let first = server.decide("rm '<!channel>'")["id"].clone();
    let [failed, delivered] = [heard(), heard()];
    assert_eq!((&failed, &delivered["id"]), (&delivered, &first));
    assert!(!text(&delivered["text"]).contains("channel"));
    let [.., second] =
        ["rm '<!channel>'", "ls", "rm other"].map(|command| server.decide(command)["id"].clone());
    assert_eq!(heard()["id"], second);
}
