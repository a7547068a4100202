//! Reads a Process Behaviour Policy (v0) and turns it into rows.

use std::num::NonZeroU64;

use serde::de::{Error, MapAccess, Visitor, value::MapAccessDeserializer};
use serde::{Deserialize, Deserializer};

use super::{Limits, Origin, PolicyError, Row, Sheet};
use crate::effect::Op;
use crate::verdict::Decision;
use crate::{hash, wildcard};

const MAX_INTEGER: u64 = (1 << 53) - 1;

/// Derived readers refuse repeated and unknown keys, `null` and fractions, all as the standard asks.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    pbp: u64,
    id: String,
    #[serde(default, rename = "layer")]
    _layer: String,
    #[serde(default, rename = "notes")]
    _notes: String,
    files: Files,
    #[serde(deserialize_with = "ports")]
    network: Option<Vec<u16>>,
    #[serde(default)]
    process: Process,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Files {
    read: Vec<String>,
    write: Vec<String>,
    exec: Vec<String>,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Process {
    no_new_privs: bool,
    max_memory_mb: u64,
    max_pids: u64,
}

impl Default for Process {
    fn default() -> Self {
        Self { no_new_privs: true, max_memory_mb: 0, max_pids: 0 }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Network {
    connect_tcp_ports: Vec<u16>,
}

fn ports<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<u16>>, D::Error> {
    struct Ports;
    impl<'de> Visitor<'de> for Ports {
        type Value = Option<Vec<u16>>;

        fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            formatter.write_str("\"none\" or an object with connect_tcp_ports")
        }

        fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
            if text == "none" {
                Ok(None)
            } else {
                Err(E::invalid_value(serde::de::Unexpected::Str(text), &self))
            }
        }

        fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
            Ok(Some(Network::deserialize(MapAccessDeserializer::new(map))?.connect_tcp_ports))
        }
    }
    deserializer.deserialize_any(Ports)
}

pub fn read(name: &str, text: &str) -> Result<Sheet, PolicyError> {
    let json_error = |error: serde_json::Error| {
        PolicyError::new(
            name,
            Some(error.line()),
            error,
            "mend it to follow the PBP v0 format in docs/policy.md",
        )
    };
    let document: Document = serde_json::from_str(text).map_err(json_error)?;
    let whole: serde_json::Value = serde_json::from_str(text).map_err(json_error)?;
    if let Some((near, problem, mend)) = fault(&document, &whole) {
        let line = text.lines().position(|line| line.contains(&format!("\"{near}\""))).map(|index| index + 1);
        return Err(PolicyError::new(name, line, format!("`{near}` {problem}"), mend));
    }
    Ok(Sheet {
        name: name.to_owned(),
        hash: hash::of_json(&whole).map_err(json_error)?,
        origin: Origin::Pbp,
        rows: rows(&document),
        limits: Limits {
            memory_mb: NonZeroU64::new(document.process.max_memory_mb),
            processes: NonZeroU64::new(document.process.max_pids),
            ..Limits::default()
        },
        ..Sheet::default()
    })
}

/// The key or value at fault, what is wrong with it, and the mend.
fn fault<'a>(
    document: &'a Document,
    whole: &serde_json::Value,
) -> Option<(&'a str, &'static str, &'static str)> {
    let Document { files, process, .. } = document;
    let has_control = |text: &str| text.contains(|char: char| char.is_ascii_control());
    let is_clean = |path: &str| {
        let named = |rest: &str| rest.split('/').all(|name| !matches!(name, "" | "." | ".."));
        path == "/" || (!has_control(path) && path.strip_prefix('/').is_some_and(named))
    };
    if let Some(path) = files.read.iter().chain(&files.write).chain(&files.exec).find(|path| !is_clean(path))
    {
        return Some((
            path,
            "is not a clean absolute path",
            "start it with / and leave out ., .. and a last slash",
        ));
    }
    let is_array = |key: &str| whole.get(key).is_some_and(serde_json::Value::is_array);
    let faults = [
        (whole.is_array(), "pbp", "is not in an object", "write one JSON object"),
        (is_array("files"), "files", "is a list", "write an object"),
        (is_array("process"), "process", "is a list", "write an object"),
        (document.pbp != 1, "pbp", "is not 1", "write \"pbp\": 1"),
        (
            !(1..=200).contains(&document.id.chars().count()),
            "id",
            "is empty or too long",
            "use 1 to 200 characters",
        ),
        (has_control(&document.id), "id", "holds a control character", "remove it"),
        (
            document.network.iter().flatten().any(|port| *port == 0),
            "connect_tcp_ports",
            "holds 0",
            "use 1 to 65535",
        ),
        (!process.no_new_privs, "no_new_privs", "is false", "write true, or leave it out"),
        (process.max_memory_mb > MAX_INTEGER, "max_memory_mb", "is too large", "keep it below 2^53"),
        (process.max_pids > MAX_INTEGER, "max_pids", "is too large", "keep it below 2^53"),
    ];
    faults.into_iter().find(|fault| fault.0).map(|(_, near, problem, mend)| (near, problem, mend))
}

fn rows(document: &Document) -> Vec<Row> {
    let Files { read, write, exec } = &document.files;
    let row = |id: &str, decision, op, patterns: Vec<String>, because: Option<&str>| Row {
        id: id.to_owned(),
        decision,
        patterns: patterns.into_iter().map(|pattern| (op, pattern)).collect(),
        because: because.map(str::to_owned),
        ..Row::default()
    };
    let mut rows = Vec::new();
    for (id, op, lists, everything) in [
        ("files.read", Op::Read, vec![read, write, exec], "/"),
        ("files.write", Op::Write, vec![write], "/"),
        ("files.exec", Op::Run, vec![exec], "*"),
    ] {
        let paths: Vec<String> = lists.into_iter().flatten().map(|path| wildcard::escape(path)).collect();
        if !paths.iter().any(|path| path == "/") {
            let because = format!("The policy's {id} does not list it. Use a path that it lists.");
            let mut denial = row(id, Decision::Deny, op, vec![everything.to_owned()], Some(&because));
            // A script or inline code is not executed itself; its interpreter is.
            denial.conditions.opaque = (op == Op::Run).then_some(false);
            rows.push(denial);
        }
        rows.push(row(id, Decision::Allow, op, paths, None));
    }
    let ports = document.network.iter().flatten().map(|port| format!("*:{port}")).collect();
    let closed = "The policy does not open that port. Work without the network.";
    rows.push(row(
        "network",
        Decision::Ask,
        Op::Connect,
        ports,
        Some("The policy opens the port but names no hosts."),
    ));
    rows.push(row("network", Decision::Deny, Op::Connect, vec!["*".to_owned()], Some(closed)));
    rows.retain(|row| !row.patterns.is_empty());
    rows
}
