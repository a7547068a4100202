//! The organisation's policy, its shared profiles, and the rows that people added.

use sayso_core::Places;
use sayso_core::text::undisguised;
use sayso_engine::describe::policy_json;
use sayso_engine::door::Holder;
use sayso_engine::organisation::Published;
use serde::Deserialize;
use serde_json::{Value, json};

use super::call::{Call, Reply, parsed};
use crate::problem::Problem;
use crate::publishing::Edit;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Named {
    row: String,
}

pub fn show(call: &Call) -> Result<Reply, Problem> {
    let (Published { version, policy, profiles, .. }, in_force) =
        (&call.caller.in_force.published, &call.caller.in_force.remote.policy);
    let (additions, learned) =
        call.service.records.pool.read(|database| Ok((database.additions()?, database.lasting_rules()?)))?;
    // What holds a row depends on the kernel, so this is how a machine like this one would hold it, in an empty workspace.
    let scratch = tempfile::tempdir().map_err(Problem::internal)?;
    let [home, root] =
        ["home", "home/project"].map(|name| sayso_engine::resolved(&scratch.path().join(name)));
    std::fs::create_dir_all(&root).map_err(Problem::internal)?;
    let places = Places { home, roots: vec![root], ..Places::default() };
    let mut shown = policy_json(in_force, &Holder::new(in_force, &places));
    let plain = |text: &str| undisguised(text, usize::MAX);
    let is_shared = |row: &String| profiles.values().flatten().any(|shared| shared == row);
    let more = json!({
        "version": version, "text": policy, "profiles": profiles,
        "shared": Value::from_iter(profiles.iter().flat_map(|(profile, rows)| rows.iter().map(move |row| json!({ "profile": profile, "row": row, "shown": plain(row) })))),
        "additions": Value::from_iter(additions.iter().filter(|added| !is_shared(&added.row)).map(|added| json!({ "row": added.row, "shown": plain(&added.row), "people": added.people }))),
        "learned": Value::from_iter(learned.iter().map(|rule| json!({ "question": rule.question, "shown": plain(&rule.row), "place": plain(&rule.place), "by": plain(&rule.by) }))),
    });
    if let (Value::Object(fields), Value::Object(more)) = (&mut shown, more) {
        fields.extend(more);
    }
    Reply::json(&shown)
}

fn change(call: &Call, edit: &Edit<'_>) -> Result<Reply, Problem> {
    Reply::json(&json!({ "version": call.service.records.publish(edit, &call.caller.token.name)?.version }))
}

pub fn publish(call: &Call) -> Result<Reply, Problem> {
    change(
        call,
        &Edit::Policy(
            str::from_utf8(&call.body).map_err(|_| Problem::bad_request("the policy is not UTF-8"))?,
        ),
    )
}

pub fn promote(call: &Call) -> Result<Reply, Problem> {
    change(call, &Edit::Promote { profile: &call.id, row: &parsed::<Named>(&call.body)?.row })
}

pub fn demote(call: &Call) -> Result<Reply, Problem> {
    change(call, &Edit::Demote { profile: &call.id, row: &parsed::<Named>(&call.body)?.row })
}

pub fn unlearn(call: &Call) -> Result<Reply, Problem> {
    let (records, database) = (&call.service.records, call.service.records.pool.writer()?);
    database.transaction(|| {
        let removed = Vec::from_iter(database.unlearn(&call.id)?.into_iter().map(|rule| rule.row));
        if removed.is_empty() {
            return Err(Problem::not_found(format!("no rows stem from a question `{}`", call.id)));
        }
        records.note(
            &database,
            "learned",
            json!({ "id": call.id, "removed": removed }),
            &call.caller.token.name,
        )?;
        Reply::json(&json!({ "removed": removed }))
    })
}
