//! A policy's `[decisions]`, as it is written. `docs/decisions.md` is the manual.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Table {
    pub threshold: Option<Confidence>,
    pub irreversible_words: Option<Vec<String>>,
}

/// From 0 to 1.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Confidence(pub f64);

impl TryFrom<f64> for Confidence {
    type Error = &'static str;

    fn try_from(number: f64) -> Result<Self, Self::Error> {
        (0.0..=1.0).contains(&number).then_some(Self(number)).ok_or("a confidence is a number from 0 to 1")
    }
}
