//! `advisor.toml`, clean and otherwise. Nothing here makes a call.

use std::fs;

use sayso_advisor::Advisor;

use crate::fixture::{KEY_LINE, configured, settings, token};

const LOCAL: &str = "http://localhost:8080";

fn with(more: &str) -> String {
    settings("openai", LOCAL, more)
}

#[test]
fn no_file_means_off_and_a_folder_in_its_place_is_a_fault() {
    let folder = tempfile::tempdir().unwrap();
    assert!(Advisor::configured(folder.path()).unwrap().is_none());
    assert!(Advisor::configured(&folder.path().join("absent")).unwrap().is_none());
    fs::create_dir(folder.path().join("advisor.toml")).unwrap();
    assert!(Advisor::configured(folder.path()).unwrap_err().to_string().contains("not a regular file"));
}

#[test]
fn a_file_saved_on_windows_reads_like_a_clean_one() {
    let windows = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(configured(windows(with(""))).unwrap().model(), "small");
    assert!(configured(windows(with("x = 1"))).unwrap_err().to_string().contains("advisor.toml:5:"));
    assert!(
        configured(b"version = 1\n# caf\xe9").unwrap_err().to_string().contains(":2: the file is not UTF-8")
    );
}

#[test]
fn a_fault_names_its_line_and_its_mend() {
    for (text, line, words) in [
        (String::new(), 1, "`version` is missing; start the file with `version = 1`"),
        ("version = 2\nnew = 1".to_owned(), 1, "or upgrade Sayso"),
        ("version = 1".to_owned(), 1, "`kind` is missing"),
        (settings("gemini", LOCAL, ""), 2, r#"write `kind = "openai"` or"#),
        (settings("openai", "localhost:8080", ""), 3, r#"as in "http://localhost:8080/v1""#),
        (with("").replace("small", " "), 4, "write the model's name"),
        (with("modle = 'x'"), 5, "unknown key `modle`; did you mean `model`?"),
        (with("[tools]"), 5, "use one of version, kind"),
        (with("a.b = 1"), 5, "unknown key `a`"),
        (with("model = 'twice'"), 5, "duplicate key"),
        (with("timeout_seconds = 0"), 5, "from 1 to 600"),
        (with("timeout_seconds = '20'"), 5, "a whole number"),
        (with("key_env = 'SAYSO_NEVER_SET'"), 5, "is not set, or holds no key; export it"),
    ] {
        let message = configured(&text).unwrap_err().to_string();
        assert!(message.contains(&format!("advisor.toml:{line}: ")) && message.contains(words), "{message}");
    }
}

#[test]
fn a_key_pasted_anywhere_is_refused_and_not_printed() {
    let key = token();
    for text in [
        with(&format!("key_env = '{key}'")),
        with(&format!("key_env = 'sk-{key}'")),
        with(&format!("key_env = {key}")),
        with(&format!("api_key = '{key}'")),
        with(&format!("timeout_seconds = '{key}'")),
        with(&key),
        settings("openai", &format!("https://me:{key}@model.invalid"), ""),
        settings("openai", &format!("https://model.invalid/v1?api_key={key}"), ""),
    ] {
        let error = configured(&text).unwrap_err();
        assert!(!format!("{error} {error:?}").contains(&key[4..]), "{error}");
    }
}

#[test]
fn a_key_goes_over_plain_http_to_loopback_only() {
    for url in ["https://model.invalid", LOCAL, "http://127.0.0.2:1", "http://[::1]:1"] {
        assert!(configured(settings("openai", url, KEY_LINE)).is_ok(), "{url}");
    }
    for url in
        ["http://model.invalid", "http://localhost.invalid", "http://127.0.0.1.invalid", "http://192.0.2.1"]
    {
        let message = configured(settings("openai", url, KEY_LINE)).unwrap_err().to_string();
        assert!(message.contains(":3: the key would cross the network unencrypted; use https"), "{message}");
        assert!(configured(settings("openai", url, "")).is_ok(), "{url}");
    }
}
