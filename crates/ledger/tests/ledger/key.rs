use std::collections::HashSet;
use std::os::unix::fs::PermissionsExt;
use std::sync::Barrier;
use std::{fs, thread};

use sayso_ledger::{Signer, signature_holds};
use tempfile::TempDir;

#[test]
fn first_users_agree_on_one_private_key() {
    let dir = TempDir::new().unwrap();
    let state = dir.path().join("state/sayso");
    let barrier = Barrier::new(64);
    let open = || {
        barrier.wait();
        Signer::open(&state).unwrap().public_key()
    };
    let keys: HashSet<String> = thread::scope(|scope| {
        let threads: Vec<_> = (0..64).map(|_| scope.spawn(open)).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    assert_eq!(keys.len(), 1);
    assert_eq!(fs::read_dir(&state).unwrap().count(), 1);
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(state.join("signing-key.json")), mode(state)), (0o600, 0o700));
}

#[test]
fn a_damaged_key_is_an_error_and_is_kept() {
    let dir = TempDir::new().unwrap();
    Signer::open(dir.path()).unwrap();
    let file = dir.path().join("signing-key.json");
    let good = fs::read_to_string(&file).unwrap();
    let other_secret = format!("{}{}{}", &good[..25], "0".repeat(64), &good[89..]);
    for (text, cause) in [
        ("", "not a key's JSON"),
        (&good[..60], "not a key's JSON"),
        (r#"{"v":1}"#, "secret is malformed"),
        (&other_secret, "does not match"),
        (r#"{"v":2}"#, "format version 2"),
    ] {
        fs::write(&file, text).unwrap();
        let message = Signer::open(dir.path()).unwrap_err().to_string();
        assert!(message.contains("signing-key.json") && message.contains(cause), "{message}");
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
    }
}

#[test]
fn a_signature_holds_for_its_bytes_and_key_alone() {
    let [signer, other] = [(); 2].map(|()| Signer::open(TempDir::new().unwrap().path()).unwrap());
    let (key, sig) = (signer.public_key(), signer.sign(b"allow"));
    assert!(signature_holds(&key, b"allow", &sig));
    assert!(!signature_holds(&key, b"deny", &sig));
    assert!(!signature_holds(&other.public_key(), b"allow", &sig));
    assert!(!signature_holds(&key, b"allow", "ed25519:00"));
    assert!(!signature_holds("", b"allow", &sig));
}
