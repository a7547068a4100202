//! One call that an agent made.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use jiff::Timestamp;
use sayso_core::Request;
use serde_json::Value;

#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    /// As the harness's hook would have made it. Its `workspace` is the folder where the session began.
    pub request: Request,
    pub at: Option<Timestamp>,
    /// The same for every copy of the call.
    identity: Option<u64>,
}

impl Call {
    /// `name` tells this call from others that do the same.
    pub(crate) fn new(request: Request, record: &Value, name: Option<impl Hash>) -> Self {
        let identity = name.map(|name| {
            let mut hasher = DefaultHasher::new();
            (name, &request.tool, &request.command).hash(&mut hasher);
            hasher.finish()
        });
        Self { request, at: text(record, "timestamp").and_then(|at| at.parse().ok()), identity }
    }
}

/// The calls that were met so far.
#[derive(Debug, Default)]
pub struct Seen(HashSet<u64>);

impl Seen {
    /// False for a copy of a call that was given before.
    pub fn is_new(&mut self, call: &Call) -> bool {
        call.identity.is_none_or(|identity| self.0.insert(identity))
    }
}

pub(crate) fn text<'a>(object: &'a Value, field: &str) -> Option<&'a str> {
    object.get(field)?.as_str().filter(|text| !text.is_empty())
}
