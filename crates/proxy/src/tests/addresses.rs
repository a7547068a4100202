//! Pure functions only: nothing here is dialled.

use crate::address::may_dial;
use crate::target::Target;
use crate::{Reach, no_proxy};

#[test]
fn a_public_name_leads_only_to_public_addresses() {
    let inward = "0.0.0.0 0.1.2.3 127.8.0.1 10.0.0.1 172.31.0.1 192.168.1.1 169.254.7.7 100.64.0.1 100.127.9.9 \
        192.0.0.8 192.0.2.1 198.19.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fec0::1 fd12::1 ff02::1 \
        100::1 2001::1 2001:db8::1 ::ffff:10.0.0.1 ::10.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::127.0.0.1 64:ff9b:1::1 \
        2002:c0a8:101::1";
    for address in inward.split_whitespace().map(|address| address.parse().unwrap()) {
        assert!(!may_dial("a.example", address, Reach::Public), "{address}");
        assert!(may_dial("a.example", address, Reach::Private), "{address}");
    }
    let outward =
        "11.0.0.1 100.128.0.1 172.32.0.1 223.1.1.1 2a00::1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1 2002:b00:1::";
    for address in outward.split(' ') {
        assert!(may_dial("a.example", address.parse().unwrap(), Reach::Public), "{address}");
    }
}

#[test]
fn an_address_may_be_itself() {
    for (host, address, expected) in [
        ("10.0.0.1", "10.0.0.1", true),
        ("10.0.0.1", "10.0.0.2", false),
        ("[fd12::1]", "fd12::1", true),
        ("localhost", "::1", true),
        ("localhost", "127.0.0.2", true),
        ("localhost", "10.0.0.1", false),
    ] {
        assert_eq!(may_dial(host, address.parse().unwrap(), Reach::Public), expected, "{host} at {address}");
    }
}

#[test]
fn a_host_has_one_spelling() {
    for (spellings, expected) in [
        ("A.Example. %61.example", Some("a.example")),
        ("bücher.example", Some("xn--bcher-kva.example")),
        ("167772161 0xa000001 012.0.0.1 10.1 10.0.0.1. [::ffff:10.0.0.1]", Some("10.0.0.1")),
        ("[FD12:0::1]", Some("[fd12::1]")),
        (
            "LOCALHOST. app.localhost 127.9.9.9 127.1 0 0.0.0.0 [::] [::1] [::ffff:127.0.0.1]",
            Some("localhost"),
        ),
        ("localhost.example", Some("localhost.example")),
        (
            ". a..example a.example.. *.example a\\b a/b 1.2.3.4.5 256.0.0.1 09.0.0.1 ::1 [fe80::1%1] [10.0.0.1]",
            None,
        ),
    ] {
        for spelling in spellings.split(' ') {
            let host = Target::parse(&format!("{spelling}:443"), None).map(|target| target.host);
            assert_eq!(host.as_deref(), expected, "{spelling}");
        }
    }
}

#[test]
fn no_proxy_takes_the_usual_forms() {
    for (list, target, expected) in [
        ("", "a.example:80", false),
        ("*", "a.example:80", true),
        ("b.example, A.example", "a.example:80", true),
        ("a.example", "x.a.example:80", true),
        (".a.example", "a.example:80", true),
        ("*.a.example", "x.a.example:80", true),
        ("a.example", "xa.example:80", false),
        ("a.example:80", "a.example:80", true),
        ("a.example:81", "a.example:80", false),
        ("10.0.0.0/8", "10.1.2.3:80", true),
        ("10.0.0.0/8", "a.example:80", false),
        ("2.3", "10.1.2.3:80", false),
        ("fd12::1", "[fd12::1]:80", true),
        ("[fd12::1]:80", "[fd12::1]:80", true),
        ("fd00::/8", "[fd12::1]:80", true),
    ] {
        assert_eq!(
            no_proxy::covers(list, &Target::parse(target, None).unwrap()),
            expected,
            "{list} on {target}"
        );
    }
}
