//! Reads `advisor.toml`, whose keys are closed. No error quotes a value: it may be a key pasted there.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;
use std::{env, fs};

use sayso_core::policy::PolicyError;
use sayso_core::text::printable;
use sayso_ledger::mask;
use sayso_outbound::is_loopback;
use toml::{Spanned, Value};
use url::Url;

use crate::key::Key;
use crate::protocol::Protocol;

pub const FILE: &str = "advisor.toml";
const KEYS: [&str; 6] = ["version", "kind", "url", "model", "key_env", "timeout_seconds"];
const MAX_BYTES: u64 = 64 << 10;
const DEFAULT_SECONDS: u64 = 20;
const MAX_SECONDS: u64 = 600;

#[derive(Debug)]
pub struct Config {
    pub protocol: Protocol,
    pub endpoint: Url,
    pub model: String,
    pub key: Option<Key>,
    pub timeout: Duration,
}

impl Config {
    pub fn read(folder: &Path) -> Result<Option<Self>, PolicyError> {
        let file = folder.join(FILE);
        // A link to nowhere is a fault, not an advisor that is off.
        let absent = [ErrorKind::NotFound, ErrorKind::NotADirectory];
        if fs::symlink_metadata(&file).is_err_and(|error| absent.contains(&error.kind())) {
            return Ok(None);
        }
        Reader::open(&file)?.config().map(Some)
    }
}

struct Reader {
    name: String,
    /// Each key's line and value.
    entries: BTreeMap<String, (usize, Value)>,
}

impl Reader {
    fn open(file: &Path) -> Result<Self, PolicyError> {
        let name = file.to_string_lossy().into_owned();
        if fs::metadata(file).is_ok_and(|metadata| !metadata.is_file() || metadata.len() > MAX_BYTES) {
            let problem = "it is not a regular file of at most 64 KiB";
            return Err(PolicyError::new(&name, None, problem, "replace or remove it"));
        }
        let bytes = fs::read(file)
            .map_err(|cause| PolicyError::new(&name, None, cause, "check the path and its permissions"))?;
        let line = |offset: usize| bytes.iter().take(offset).filter(|byte| **byte == b'\n').count() + 1;
        let text = str::from_utf8(&bytes).map_err(|error| {
            let line = Some(line(error.valid_up_to()));
            PolicyError::new(&name, line, "the file is not UTF-8", "save it as UTF-8")
        })?;
        let table: BTreeMap<Spanned<String>, Value> = toml::from_str(text).map_err(|error| {
            let line = error.span().map(|span| line(span.start));
            PolicyError::new(&name, line, mask(error.message()), "mend the TOML there")
        })?;
        let entries = table.into_iter().map(|(key, value)| {
            let line = line(key.span().start);
            (key.into_inner(), (line, value))
        });
        Ok(Self { name, entries: entries.collect() })
    }

    fn config(&self) -> Result<Config, PolicyError> {
        let is_first = |value: &Value| (value.as_integer() == Some(1)).then_some(());
        // A later version may have other keys, so it is named before they are.
        self.optional("version", "write `version = 1`, or upgrade Sayso", is_first)?;
        self.only_known_keys()?;
        self.required("version", "start the file with `version = 1`", is_first)?;

        let mend = r#"write `kind = "openai"` or `kind = "anthropic"`"#;
        let protocol = self.required("kind", mend, |value| Protocol::named(value.as_str()?))?;
        let url = self.url()?;
        let model = self.required("model", "write the model's name in quotes", |value| {
            let name = value.as_str()?.trim();
            (!name.is_empty() && printable(name, 200) == name).then(|| name.to_owned())
        })?;
        let mend = format!("write a whole number from 1 to {MAX_SECONDS}");
        let seconds = self.optional("timeout_seconds", &mend, |value| {
            u64::try_from(value.as_integer()?).ok().filter(|seconds| (1..=MAX_SECONDS).contains(seconds))
        })?;
        let timeout = Duration::from_secs(seconds.unwrap_or(DEFAULT_SECONDS));
        Ok(Config { protocol, key: self.key(&url)?, endpoint: protocol.endpoint(url), model, timeout })
    }

    fn only_known_keys(&self) -> Result<(), PolicyError> {
        let Some(unknown) = self.entries.keys().find(|key| !KEYS.contains(&key.as_str())) else {
            return Ok(());
        };
        let lower = unknown.to_lowercase();
        let mend = match KEYS.iter().find(|key| strsim::damerau_levenshtein(key, &lower) <= 2) {
            Some(near) => format!("did you mean `{near}`?"),
            None if lower.contains("key") => {
                "keep the key in a variable, and name it in `key_env`".to_owned()
            }
            None => format!("use one of {}", KEYS.join(", ")),
        };
        Err(self.error(unknown, format!("unknown key `{}`", mask(unknown)), mend))
    }

    fn url(&self) -> Result<Url, PolicyError> {
        let url = self.required("url", r#"write it as in "http://localhost:8080/v1""#, |value| {
            Url::parse(value.as_str()?).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
        })?;
        if !url.username().is_empty() || url.password().is_some() || mask(url.as_str()) != url.as_str() {
            let mend = "keep it in a variable, and name that in `key_env`";
            return Err(self.error("url", "`url` holds a credential", mend));
        }
        Ok(url)
    }

    fn key(&self, url: &Url) -> Result<Option<Key>, PolicyError> {
        let mend = "write the name of the variable that holds the key, never the key";
        let name = self.optional("key_env", mend, |value| {
            let name = value.as_str()?;
            let is_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            (is_name && !name.is_empty()).then(|| name.to_owned())
        })?;
        let Some(name) = name else { return Ok(None) };
        if url.scheme() == "http" && !is_loopback(url) {
            let problem = "the key would cross the network unencrypted";
            return Err(self.error("url", problem, "use https, or remove `key_env`"));
        }
        env::var(name).ok().and_then(|value| Key::new(&value)).map(Some).ok_or_else(|| {
            let problem = "the variable that `key_env` names is not set, or holds no key";
            self.error("key_env", problem, "export it where Sayso runs, or remove `key_env`")
        })
    }

    fn optional<T>(
        &self,
        key: &str,
        mend: &str,
        read: impl Fn(&Value) -> Option<T>,
    ) -> Result<Option<T>, PolicyError> {
        let fault = || self.error(key, format!("`{key}` cannot have this value"), mend);
        self.entries.get(key).map(|(_, value)| read(value).ok_or_else(fault)).transpose()
    }

    fn required<T>(
        &self,
        key: &str,
        mend: &str,
        read: impl Fn(&Value) -> Option<T>,
    ) -> Result<T, PolicyError> {
        self.optional(key, mend, read)?.ok_or_else(|| self.error(key, format!("`{key}` is missing"), mend))
    }

    fn error(&self, key: &str, problem: impl Display, mend: impl Display) -> PolicyError {
        let line = self.entries.get(key).map_or(1, |(line, _)| *line);
        PolicyError::new(&self.name, Some(line), problem, mend)
    }
}
