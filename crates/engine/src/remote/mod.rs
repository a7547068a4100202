//! Decides for an agent on another machine. Nothing is read from this one or rehearsed on it.

mod absent;
mod asker;

use std::borrow::Cow;
use std::time::{Duration, Instant};

use sayso_core::explain::{self, Asked};
use sayso_core::policy::{Learned, LearnedRows, Policy};
use sayso_core::{Decision, DoubtKind, Effect, Judge, Op, Places, Request, Verdict, hash, path};
use sayso_ledger::{Signer, mask};
use sayso_shell::Catalog;
use sayso_store::{Keys, NewEntry, Pool};

use self::absent::{Absent, places_of};
pub use self::asker::Asker;
use crate::judging::{is_question, judge_all};
use crate::organisation::Published;
use crate::questions::{self, Action, Origin};
use crate::record::{self, action_of};
use crate::skills::{self, Conduct, Skill, Standing};
use crate::{EngineError, layers};

const PATIENCE: Duration = Duration::from_secs(2);

thread_local! {
    static CATALOG: Catalog<'static> = Catalog::new(&|_| None);
}

/// The service's engine under one published policy.
pub struct Remote {
    pub policy: Policy,
    shared: Vec<String>,
}

/// What one request is decided with.
pub struct Desk<'a> {
    /// The name of the caller's token.
    pub caller: &'a str,
    pub pool: &'a Pool,
    pub signer: &'a Signer,
    /// It is a harness's hook, which decides for itself on a tool that no row covers.
    pub is_hook: bool,
}

/// An unsigned verdict, and the keys of its question if it is one.
struct Found {
    verdict: Verdict,
    conduct: Vec<Conduct>,
    keys: Option<Keys>,
}

impl Remote {
    pub fn new(published: &Published) -> Result<Self, EngineError> {
        let files = Vec::from_iter(published.sheet()?);
        let mut policy = layers::layered(files, Vec::new())?;
        // The service keeps no count of a session's actions, so a limit on them is taken as reached.
        policy.uses =
            policy.rows().filter_map(|row| Some((row.id.clone(), row.conditions.max_per_session?))).collect();
        let shared: Vec<String> = published.profiles.values().flatten().cloned().collect();
        let rows = LearnedRows { shared: shared.clone(), ..LearnedRows::default() };
        Ok(Self { policy: Policy { learned: Learned::new(|| rows), ..policy }, shared })
    }

    /// The signed verdict and its entry. It counts as given once that is stored.
    pub fn decide(&self, request: &Request, desk: &Desk<'_>) -> Result<(Verdict, NewEntry), EngineError> {
        crate::decide::check(request)?;
        let places = places_of(request);
        let asker = Asker::new(desk.caller, request, &places);
        let Found { mut verdict, conduct, keys } =
            match request.policy.as_ref().filter(|expected| **expected != self.policy.hash) {
                Some(expected) => Found {
                    verdict: crate::decide::mismatch(expected, &self.policy),
                    conduct: Vec::new(),
                    keys: None,
                },
                None => self.find(request, &places, &asker, desk)?,
            };
        verdict.policy.clone_from(&self.policy.hash);
        let mut verdict = record::identified(request, verdict)?;
        let mut question = None;
        if let Some(keys) = keys {
            // Replicas that ask the same at once arrive at one id, and so at one question. Nobody else can foresee it.
            verdict.id =
                match desk.pool.read(|database| database.last_question(&asker.session, &keys))? {
                    Some((open, true)) => open,
                    last => record::id_from(&desk.signer.sign(
                        format!("sayso question {} {} {last:?}", asker.session, keys.exact).as_bytes(),
                    )),
                };
            let action = Action::from_afar(request, &asker.workspace, &verdict);
            question =
                Some(action.question(Origin::Agent(desk.caller), asker.project, asker.session, keys)?.into());
            explain::name_question_in_inbox(&mut verdict);
        }
        let body = record::sign(desk.signer, request, &mut verdict, &[], &conduct)?;
        let mut entry = NewEntry::new("verdict", body, desk.caller)?;
        entry.question = question;
        Ok((verdict, entry))
    }

    fn find(
        &self,
        request: &Request,
        places: &Places,
        asker: &Asker,
        desk: &Desk<'_>,
    ) -> Result<Found, EngineError> {
        let mut policy = Cow::Borrowed(&self.policy);
        if let Some(skill) = &request.skill {
            policy.to_mut().narrow(Skill::bare(&skill.name, None, Standing::Unknown).ceiling(places)?);
        }
        let machine =
            Absent { places, cwd: &path::absolute("/", &request.cwd), deadline: Instant::now() + PATIENCE };
        let first = Judge { policy: &policy, places, branch: &|| None };
        let reading = CATALOG.with(|catalog| crate::read::read_by(catalog, request, &machine, &first))?;
        let mut judged =
            judge_all(&first, reading.effects.into_iter().map(unless_globbed).collect(), PATIENCE);

        // Only what would ask costs a look at the database.
        let rules = match is_question(&judged, desk.is_hook) {
            true => desk.pool.read(|database| database.rules_for(&asker.project, &asker.session))?,
            false => Vec::new(),
        };
        let with_rules = (!rules.is_empty()).then(|| {
            let of = |is_sessions| {
                rules
                    .iter()
                    .filter(|rule| rule.session.is_some() == is_sessions)
                    .map(|rule| rule.row.clone())
                    .collect()
            };
            let rows = LearnedRows {
                project: of(false),
                session: of(true),
                shared: self.shared.clone(),
                for_runners: Vec::new(),
            };
            Policy { learned: Learned::new(|| rows), ..policy.as_ref().clone() }
        });
        let judge = Judge { policy: with_rules.as_ref().unwrap_or(&policy), ..first };
        if with_rules.is_some() {
            judged = judge_all(&judge, judged.into_iter().map(|judged| judged.effect).collect(), PATIENCE);
        }

        let effects: Vec<&Effect> = judged.iter().map(|judged| &judged.effect).collect();
        let facts_hash = hash::of_bytes(&serde_json::to_vec(&effects)?);
        let keys = is_question(&judged, desk.is_hook)
            .then(|| questions::keys(request, machine.cwd, &asker.project, &judged, &facts_hash))
            .transpose()?;
        let waiting =
            |keys| desk.pool.read(|database| questions::answer_waiting(database, &asker.session, keys));
        let answered = keys.as_ref().map(waiting).transpose()?.flatten();
        let (skill_delta, conduct) = (skills::delta(&judged, &judge), skills::conduct(&judged, &judge));
        let intent = request.intent.as_deref().map(mask);
        let asked = Asked {
            action: &action_of(request),
            intent: intent.as_deref(),
            can_ask: request.can_ask != Some(false),
            was_rehearsed: false,
            notes: &skills::notes(&judged, &judge),
            answered: answered.as_ref(),
        };
        let mut verdict = explain::verdict(judged, &judge, &asked);
        (verdict.facts_hash, verdict.skill_delta) = (facts_hash, skill_delta);
        Ok(Found { keys: keys.filter(|_| verdict.decision == Decision::Ask), verdict, conduct })
    }
}

/// A glob that could not be expanded may stand for a path that some row keeps from change.
fn unless_globbed(effect: Effect) -> Effect {
    match matches!(effect.op, Op::Write | Op::Delete)
        && effect.doubt.is_none()
        && path::name(&effect.target).starts_with("*.")
    {
        true => effect
            .doubted(DoubtKind::Unresolved, "changes whatever a glob matches, which the service cannot see"),
        false => effect,
    }
}
