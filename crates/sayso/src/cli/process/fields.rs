//! Typed fields, as they are given on the command line.

use anyhow::{Context, Result};
use sayso_process::data::{self, Data, Object};

pub fn pair(text: &str) -> Result<(String, String)> {
    let (name, value) =
        text.split_once('=').filter(|(name, _)| !name.is_empty()).context("write NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

pub fn object(text: &str) -> Result<Data> {
    let parsed: Data = serde_json::from_str(text).context("it is not JSON")?;
    data::members(&parsed).map(drop).context("it is not a JSON object").map(|()| parsed)
}

/// `whole` with each of `pairs` added. A value is JSON unless its field `is_text`, and what is neither is left for the
/// field's own check to name.
pub fn joined(whole: Option<&Data>, pairs: &[(String, String)], is_text: impl Fn(&str) -> bool) -> Data {
    let members = whole.and_then(|whole| data::members(whole)).unwrap_or_default();
    let typed = pairs.iter().map(|(name, value)| {
        (
            name.clone(),
            serde_json::from_str(value).ok().filter(|_| !is_text(name)).unwrap_or_else(|| data::data(value)),
        )
    });
    data::data(&Object(
        members.into_iter().map(|(name, value)| (name, value.to_owned())).chain(typed).collect(),
    ))
}
