use std::io::Read;
use std::net::Ipv4Addr;
use std::thread;

use super::{ESTABLISHED, World, assert_receives, finish, pair, rest, send};
use crate::hello::{Opening, read_opening};
use crate::{Refusal, relay};

fn vector(width: usize, bytes: &[u8]) -> Vec<u8> {
    [&bytes.len().to_be_bytes()[size_of::<usize>() - width..], bytes].concat()
}

fn name_extension(names: &[&str]) -> Vec<u8> {
    let list = Vec::from_iter(names.iter().flat_map(|name| [vec![0], vector(2, name.as_bytes())].concat()));
    [vec![0, 0], vector(2, &vector(2, &list))].concat()
}

fn hello_with(extensions: &[u8], record_bytes: usize) -> Vec<u8> {
    let body = [&[3; 34][..], &[0, 0, 2, 0x13, 1, 1, 0], &vector(2, extensions)].concat();
    let message = [vec![1], vector(3, &body)].concat();
    message.chunks(record_bytes).flat_map(|part| [vec![22, 3, 1], vector(2, part)].concat()).collect()
}

fn hello(name: &str) -> Vec<u8> {
    hello_with(&name_extension(&[name]), 1000)
}

fn opening(mut bytes: &[u8]) -> Opening {
    read_opening(&mut bytes, &mut Vec::new())
}

#[test]
fn a_hello_is_read_however_it_is_split() {
    for record_bytes in [1, 3, 1000] {
        let hello =
            hello_with(&[vec![0, 21, 0, 1, 0], name_extension(&["a.example"])].concat(), record_bytes);
        for cut in 2..hello.len() {
            let ((first, second), mut seen) = (hello.split_at(cut), Vec::new());
            assert_eq!(read_opening(&mut first.chain(second), &mut seen), Opening::Named("a.example".into()));
            assert_eq!((seen, opening(first)), (hello.clone(), Opening::Unreadable));
        }
    }
}

#[test]
fn a_doubtful_hello_is_unreadable() {
    let name = name_extension(&["a.example"]);
    for bytes in [
        hello_with(&name.repeat(2), 1000),
        hello_with(&name_extension(&["a.example", "b.example"]), 1000),
        hello_with(&[&name[..], &[0]].concat(), 1000),
        hello_with(&[vec![0, 21], vector(2, &[0; 20_000])].concat(), 1),
        [vec![21, 3, 1, 0, 2, 1, 90], hello("a.example")].concat(),
    ] {
        assert_eq!(opening(&bytes), Opening::Unreadable);
    }
}

#[test]
fn an_allowed_opening_passes_unchanged() {
    for (host, bytes) in [
        ("ok.example", hello("OK.example.")),
        ("ok.example", hello_with(&[], 1000)),
        ("ok.example", b"x".to_vec()),
        ("ok.example", vec![22, 0]),
        ("localhost", hello("other.example")),
    ] {
        let world = World::new(&[]);
        let (client, server) =
            (world.request(&format!("CONNECT {host}:PORT HTTP/1.1\r\n\r\n")), world.accept());
        assert_receives(&client, ESTABLISHED);
        send(&client, &bytes);
        assert_receives(&server, &bytes);
        finish(&client);
        assert_eq!(rest(&server), "");
        send(&server, "late");
        drop(server);
        assert_eq!((rest(&client), world.refusals()), ("late".into(), vec![]));
    }
}

#[test]
fn another_name_is_refused_even_after_the_server_spoke() {
    for (bytes, named) in [
        (hello("other.example"), "other.example"),
        (hello("ok.example\n"), "ok.example\\n"),
        (vec![22, 3, 1, 0, 1, 9], "(unreadable)"),
    ] {
        let world = World::new(&[]);
        let (client, server) = (world.tunnel("ok.example"), world.accept());
        send(&server, "220 hello\r\n");
        assert_receives(&client, "220 hello\r\n");
        send(&client, bytes);
        assert_eq!([rest(&server), rest(&client)], ["", ""]);
        let refusal = Refusal::OtherName { host: "ok.example".into(), port: world.port, named: named.into() };
        assert_eq!(world.refusals(), [refusal]);
    }
}

#[test]
fn a_hello_sent_with_the_request_is_checked() {
    let world = World::new(&[]);
    let hello = String::from_utf8(hello("other.example")).unwrap();
    let client = world.request(&format!("CONNECT ok.example:PORT HTTP/1.1\r\n\r\n{hello}"));
    assert_eq!([rest(&world.accept()), rest(&client)], ["", ESTABLISHED]);
}

#[test]
fn a_refused_host_is_never_dialled() {
    for request in ["CONNECT HOST:PORT HTTP/1.1\r\n\r\n", "GET http://HOST:PORT/ HTTP/1.1\r\n\r\n"] {
        let world = World::new(&[]);
        for (host, status) in [("no.example", 403), ("public.example", 403), ("gone.example", 502)] {
            let answer = rest(&world.request(&request.replace("HOST", host)));
            assert!(
                answer.starts_with(&format!("HTTP/1.1 {status} ")) && answer.ends_with("\r\n\r\nsayso: no\n")
            );
        }
        let port = world.port;
        let expected = [
            Refusal::Unlisted { host: "no.example".into(), port },
            Refusal::Private { host: "public.example".into(), port, address: Ipv4Addr::LOCALHOST.into() },
            Refusal::Unreachable { host: "gone.example".into(), port, cause: "no such name".into() },
        ];
        assert_eq!((world.refusals(), world.was_dialled()), (expected.to_vec(), false));
    }
}

#[test]
fn a_direct_client_is_refused_without_an_answer() {
    for host in ["no.example", "not a host"] {
        let world = World::new(&[]);
        assert_eq!((rest(&world.tunnel(host)), world.refusals().len()), (String::new(), 1));
    }
}

#[test]
fn the_commands_own_server_needs_no_row() {
    let world = World::new(&[]);
    let client = world.request(&format!("CONNECT 127.0.0.1:{} HTTP/1.1\r\n\r\nearly", World::OWN_PORT));
    assert_receives(&client, ESTABLISHED);
    assert_receives(&world.accept(), "early");
}

#[test]
fn a_relay_carries_much_and_outlives_a_half_close() {
    let ((left, a), (right, b)) = (pair(), pair());
    let text = "0123456789".repeat(500_000);
    thread::scope(|scope| {
        scope.spawn(|| relay(a, b));
        for (from, to) in [(&left, &right), (&right, &left)] {
            scope.spawn(|| {
                send(from, &text);
                finish(from);
            });
            assert!(rest(to) == text);
        }
    });
}
