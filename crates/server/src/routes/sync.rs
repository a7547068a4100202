//! The service's side of a joined machine.

use std::collections::BTreeMap;

use sayso_engine::questions::{Origin, Question, with_action};
use sayso_ledger::sign_document;
use sayso_store::{Database, Keys, NewEntry, State};

use super::call::{Call, Reply, parsed};
use crate::problem::Problem;
use crate::protocol::{ANSWERS, Answers, MAX_ENTRIES, MAX_QUESTIONS, Organisation, Receipt, Sending};

pub fn organisation(call: &Call) -> Result<Reply, Problem> {
    Reply::json(&Organisation {
        key: call.service.records.signer.public_key(),
        policy: call.caller.in_force.signed.clone(),
    })
}

pub fn sync(call: &Call) -> Result<Reply, Problem> {
    let sent: Sending = parsed(&call.body)?;
    check(&sent)?;
    let (records, caller, in_force) = (&call.service.records, &call.caller.token.name, &call.caller.in_force);
    let after = sent.after.as_ref().map(|after| NewEntry::copy_name(&sent.key, after));
    let start_again =
        after.map(|after| records.pool.read(|database| database.has_copy(&after))).transpose()?
            == Some(false);
    let copies = sent
        .entries
        .iter()
        .filter(|_| !start_again)
        .map(|line| NewEntry::copied(line, &sent.key, caller))
        .collect::<Result<Vec<_>, _>>()?;
    let database = records.pool.writer()?;
    if !copies.is_empty() {
        database.transaction(|| database.append(&records.signer, &copies))?;
    }
    let (lacks, answers) = mirror(&database, &sent, Origin::Machine { key: &sent.key, caller })?;
    Reply::json(&Receipt {
        start_again,
        policy: (in_force.published.version != sent.policy_version).then(|| in_force.signed.clone()),
        lacks,
        answers: sign_document(ANSWERS, &answers, &records.signer)?,
    })
}

fn check(sent: &Sending) -> Result<(), Problem> {
    let is_key = sent
        .key
        .strip_prefix("ed25519:")
        .is_some_and(|key| key.len() == 64 && key.chars().all(|digit| digit.is_ascii_hexdigit()));
    let is_id =
        |id: &String| (1..=32).contains(&id.len()) && id.chars().all(|char| char.is_ascii_alphanumeric());
    let fault = match () {
        () if !is_key => "`key` is not a public key".to_owned(),
        () if sent.entries.len() > MAX_ENTRIES => format!("over {MAX_ENTRIES} entries are sent at once"),
        () if sent.open.len().max(sent.questions.len()) > MAX_QUESTIONS => {
            format!("over {MAX_QUESTIONS} questions are sent at once")
        }
        () if !sent.open.iter().all(is_id) => "`open` holds something that is no question's id".to_owned(),
        () if !sent.questions.iter().all(|action| sent.open.contains(&action.verdict.id)) => {
            "a question is sent that `open` does not list".to_owned()
        }
        () => return Ok(()),
    };
    Err(Problem::bad_request(fault))
}

/// Makes the machine's open questions here the same as its own. Gives the ids of those that are missing, and the answers.
fn mirror(
    database: &Database,
    sent: &Sending,
    origin: Origin<'_>,
) -> Result<(Vec<String>, Answers), Problem> {
    let (stored_origin, mut lacks, mut answers) = (origin.stored(), Vec::new(), BTreeMap::new());
    for ended in database
        .open_questions_from(&stored_origin)?
        .iter()
        .filter(|question| !sent.open.contains(&question.id))
    {
        database.replace(ended, &Question { state: State::Closed, ..ended.clone() })?;
    }
    for id in &sent.open {
        match (database.question(id)?, sent.questions.iter().find(|action| action.verdict.id == *id)) {
            (None, None) => lacks.push(id.clone()),
            (None, Some(action)) => {
                // The machine matches its own retries, so these keys only need to differ.
                let keys = Keys { action: id.clone(), exact: id.clone(), stops: None };
                database.add_question(&action.question(
                    origin,
                    stored_origin.clone(),
                    stored_origin.clone(),
                    keys,
                )?)?;
            }
            (Some(known), _) if known.origin != stored_origin => {}
            (Some(known), _) if known.answer.is_none() && known.state != State::Open => {
                _ = database.replace(&known, &Question { state: State::Open, ..known.clone() })?
            }
            (Some(known), _) => answers.extend(with_action(known)?.and_then(|(question, action)| {
                Some((question.id, (action.verdict.facts_hash, question.answer?)))
            })),
        }
    }
    Ok((lacks, Answers { key: sent.key.clone(), answers }))
}
