//! The ledger, and what is counted from it.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use sayso_core::text::undisguised;
use sayso_store::{Search, StoredEntry};
use serde_json::{Value, json};

use super::call::{Call, Reply};
use crate::problem::Problem;

const USUAL_LIMIT: i64 = 50;
const MAX_LIMIT: i64 = 500;
const MAX_HOURS: i64 = 366 * 24;
/// Past this many hours, a period is a day.
const HOURLY_UP_TO: i64 = 72;
const TOP_CAUSES: usize = 10;

pub fn search(call: &Call) -> Result<Reply, Problem> {
    let text = |name: &str| call.query.get(name).map(String::as_str).filter(|text| !text.is_empty());
    let search = Search {
        text: text("q").unwrap_or_default(),
        decision: text("decision"),
        who: text("caller"),
        before: call.number("before")?,
        limit: call.number("limit")?.unwrap_or(USUAL_LIMIT).min(MAX_LIMIT) as u32,
    };
    if search.text.len() > 1000
        || search.decision.is_some_and(|decision| !["allow", "ask", "deny"].contains(&decision))
    {
        return Err(Problem::bad_request("`q` is at most 1,000 bytes, and `decision` is allow, ask or deny"));
    }
    let (found, before) = call.service.records.pool.read(|database| database.search(&search))?;
    Reply::json(&json!({ "entries": Value::from_iter(found.iter().map(described)), "before": before }))
}

/// A body's fields as `name: value`, without those that tell a reader nothing.
fn in_words(value: &Value) -> String {
    let is_telling = |(name, value): &(&String, &Value)| {
        !value.is_null() && *value != &json!([]) && *name != "caller" && !name.ends_with("_hash")
    };
    let field = |(name, value)| format!("{name}: {}", in_words(value));
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => Vec::from_iter(items.iter().map(in_words)).join(", "),
        Value::Object(fields) => Vec::from_iter(fields.iter().filter(is_telling).map(field)).join("; "),
        other => other.to_string(),
    }
}

/// The signed entry, and beside it what a page shows. A copy stands for the entry in it.
fn described(StoredEntry { seq, who, line }: &StoredEntry) -> Value {
    let entry: Value = serde_json::from_str(line).unwrap_or_default();
    let inner = entry.pointer("/body/entry").unwrap_or(&entry);
    let field = |pointers: &[&str]| pointers.iter().find_map(|pointer| inner.pointer(pointer)?.as_str());
    let shown = |pointers: &[&str]| field(pointers).map(|text| undisguised(text, 2000));
    let action =
        field(&["/body/verdict/audit"]).and_then(|audit| audit.splitn(3, ' ').last()).map(str::to_owned);
    let others = || inner.get("body").map(|body| undisguised(&in_words(body), 2000));
    json!({
        "seq": seq, "at": field(&["/at"]), "kind": shown(&["/kind"]), "caller": undisguised(who, 100), "id": shown(&["/body/verdict/id", "/body/id"]),
        "decision": shown(&["/body/verdict/decision"]), "row": shown(&["/body/verdict/row", "/body/row"]),
        "title": shown(&["/body/request/command", "/body/refused"]).or(action.map(|action| undisguised(&action, 2000))).or_else(others),
        "summary": shown(&["/body/verdict/summary"]), "cwd": shown(&["/body/request/cwd", "/body/cwd"]), "entry": entry,
    })
}

pub fn verify(call: &Call) -> Result<Reply, Problem> {
    let records = &call.service.records;
    Reply::json(&records.pool.read(|database| database.verify(&records.signer))?)
}

pub fn stats(call: &Call) -> Result<Reply, Problem> {
    let hours = call.number("hours")?.unwrap_or(24).min(MAX_HOURS);
    let period = SignedDuration::from_hours(if hours > HOURLY_UP_TO { 24 } else { 1 }).as_secs();
    let (last, periods) = (Timestamp::now().as_second() / period, (hours * 3600 + period - 1) / period);
    let start_of = |period_number: i64| Timestamp::from_second(period_number * period).unwrap_or_default();
    let counts =
        call.service.records.pool.read(|database| database.counts_since(start_of(last - periods + 1)))?;
    let (mut totals, mut causes) = (BTreeMap::<_, i64>::new(), BTreeMap::<_, i64>::new());
    for count in counts.iter().filter(|count| count.hour.as_second() / period <= last) {
        *totals.entry((count.hour.as_second() / period, count.decision.as_str())).or_default() += count.total;
        *causes.entry((count.decision.as_str(), count.row.as_str())).or_default() += count.total;
    }
    let bucket = |number: i64| {
        let total = |decision| totals.get(&(number, decision)).copied().unwrap_or(0);
        json!({ "at": start_of(number), "allow": total("allow"), "ask": total("ask"), "deny": total("deny") })
    };
    let mut causes = Vec::from_iter(causes.into_iter().filter(|((decision, _), _)| *decision != "allow"));
    causes.sort_by_key(|(_, total)| -total);
    let cause = |((decision, row), total): &((&str, &str), i64)| json!({ "decision": decision, "row": undisguised(row, 200), "count": total });
    Reply::json(&json!({
        "period_seconds": period, "periods": Value::from_iter((last - periods + 1..=last).map(bucket)),
        "causes": Value::from_iter(causes.iter().take(TOP_CAUSES).map(cause)),
    }))
}

pub fn skills(call: &Call) -> Result<Reply, Problem> {
    let mut skills = call.service.records.pool.read(|database| database.skill_records())?;
    for skill in &mut skills {
        (skill.name, skill.hash) = (undisguised(&skill.name, 200), undisguised(&skill.hash, 200));
        skill.delta = skill
            .delta
            .iter()
            .map(|(row, times)| (undisguised(row.trim_start_matches("allow "), 1000), *times))
            .collect();
    }
    Reply::json(&skills)
}
