//! Why a call is not carried out, in the protocol's terms.

use std::fmt;

use sayso_store::StoreError;
use serde::Serialize;

use crate::data::{Data, data};
use crate::object;

const MOST_ISSUES: usize = 200;

#[derive(Debug, Clone, Serialize)]
pub struct Failure {
    pub code: &'static str,
    pub message: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub issues: Vec<String>,
}

macro_rules! codes {
    ($($code:ident)*) => {
        $(pub fn $code(message: impl fmt::Display) -> Self {
            Self { code: stringify!($code), message: message.to_string(), issues: Vec::new() }
        })*
    };
}

impl Failure {
    codes!(invalid not_accepted stale conflict forbidden not_found retry);

    pub fn with(self, issues: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let mut issues = issues.into_iter().map(Into::into);
        let mut kept = Vec::from_iter(issues.by_ref().take(MOST_ISSUES));
        kept.extend(Some(issues.count()).filter(|more| *more > 0).map(|more| format!("and {more} more")));
        Self { issues: kept, ..self }
    }
}

pub fn envelope(result: &Result<Data, Failure>) -> Data {
    data(&match result {
        Ok(data) => object! { "ok": true, "data": data },
        Err(error) => object! { "ok": false, "error": error },
    })
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)?;
        self.issues.iter().try_for_each(|issue| write!(formatter, "\n  {issue}"))
    }
}

impl std::error::Error for Failure {}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        Self::retry(format!("the database failed, so nothing is acknowledged: {error}"))
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self::retry(format!("what is stored cannot be read: {error}"))
    }
}
