//! The entries of a service's ledger.

use std::iter::successors;

use anyhow::Result;
use sayso_ledger::Entry;
use sayso_server::Records;
use serde_json::Value;

use super::text;

/// Each copy comes as the entry that it holds. Those from the machine with `own_key` are left out.
pub fn entries(service: &Records, own_key: Option<String>) -> impl Iterator<Item = Result<Entry>> {
    let page = |after| Some(service.pool.read(|database| database.entries_after(after)));
    let pages = successors(page(0), move |last| page(last.as_ref().ok()?.last()?.seq));
    pages.flat_map(move |page| match page {
        Ok(page) => {
            page.iter().filter_map(|stored| original(&stored.line, own_key.as_deref()).transpose()).collect()
        }
        Err(error) => vec![Err(error.into())],
    })
}

fn original(line: &str, own_key: Option<&str>) -> Result<Option<Entry>> {
    let mut entry: Entry = serde_json::from_str(line)?;
    let copied = entry.body.get_mut("entry").filter(|_| entry.kind == "copy").map(Value::take);
    Ok(match copied {
        Some(_) if own_key == Some(text(&entry, "/machine")) => None,
        Some(copied) => Some(serde_json::from_value(copied)?),
        None => Some(entry),
    })
}
