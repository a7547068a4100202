//! Masks, signs and records a verdict.

use jiff::Timestamp;
pub use sayso_core::command_of;
use sayso_core::policy::Sheet;
use sayso_core::text::undisguised;
use sayso_core::{Request, TARGET_FIELDS, Verdict, explain, hash};
use sayso_ledger::{Ledger, Signer, mask};
use serde_json::{Map, Value, json};

use crate::skills::Conduct;
use crate::{Engine, EngineError};

/// A command is recorded whole up to the size that can be read at all.
pub const MAX_RECORDED: usize = 1 << 20;
/// Hiding a short or repeated word everywhere would let a command blank out a path in its own question.
const SHORTEST_SECRET: usize = 8;
const MAX_SECRETS: usize = 32;
const ID_LETTERS: &str = "abcdefghjkmnpqrs";

/// What the agent wants to do, in words, with tokens masked.
pub fn action_of(request: &Request) -> String {
    match (command_of(request), targets_of(request).values().next().and_then(Value::as_str)) {
        (Some(command), _) => {
            format!("run `{}`", undisguised(&masked_start(command, 8192), 500).replace('`', "\\`"))
        }
        (None, Some(target)) => {
            format!("use {} on {}", undisguised(&request.tool, 100), undisguised(target, 300))
        }
        (None, None) => format!("use {}", undisguised(&request.tool, 100)),
    }
}

/// The command, or the tool and what it touches, with tokens masked.
pub fn title_of(request: &Request) -> String {
    let call = || {
        let targets = targets_of(request);
        let words = [request.tool.as_str()].into_iter().chain(targets.values().filter_map(Value::as_str));
        words.collect::<Vec<_>>().join(" ")
    };
    command_of(request).map_or_else(call, |command| masked_start(command, MAX_RECORDED))
}

pub fn targets_of(request: &Request) -> Map<String, Value> {
    let text = |field: &str| Some(masked_start(request.input.as_ref()?.get(field)?.as_str()?, 8192));
    TARGET_FIELDS.into_iter().filter_map(|field| Some((field.to_owned(), text(field)?.into()))).collect()
}

pub fn masked_start(text: &str, bytes: usize) -> String {
    mask(text.get(..text.floor_char_boundary(bytes)).unwrap_or_default()).into_owned()
}

/// Masks a verdict, and gives it its hashes and id.
pub fn identified(request: &Request, mut verdict: Verdict) -> Result<Verdict, EngineError> {
    mask_in_place(
        &mut verdict,
        &secrets_in(command_of(request).filter(|command| command.len() <= MAX_RECORDED).unwrap_or_default()),
    );
    verdict.choices = explain::choices(verdict.decision, &verdict.needs);
    verdict.request_hash = hash::of_json(request)?;
    if verdict.facts_hash.is_empty() {
        verdict.facts_hash = hash::of_json(&verdict.facts)?;
    }
    verdict.id = id_from(&format!(
        "{} {} {}",
        verdict.request_hash,
        Timestamp::now().as_nanosecond(),
        std::process::id()
    ));
    Ok(verdict)
}

/// Ten letters that are easy to type.
pub fn id_from(seed: &str) -> String {
    let digest = hash::of_bytes(seed.as_bytes());
    digest
        .chars()
        .rev()
        .take(10)
        .filter_map(|digit| ID_LETTERS.chars().nth(digit.to_digit(16)? as usize))
        .collect()
}

impl Engine {
    /// A recorded deny for input that could not be decided. If even that fails, the deny is unsigned.
    pub fn refuse(&self, request: Option<&Request>, row: &str, cause: &str) -> Verdict {
        let verdict = explain::refusal(row, &masked_start(cause, 8192));
        let unknown = Request::tool("unknown", Map::new(), "");
        let request = request.unwrap_or(&unknown);
        identified(request, verdict.clone())
            .and_then(|verdict| self.record(request, verdict, &[], &[]))
            .unwrap_or(verdict)
    }

    pub fn signer(&self) -> Result<&Signer, EngineError> {
        match self.signer.get() {
            Some(signer) => Ok(signer),
            None => Ok(Signer::open(&self.folders.state).map(|signer| self.signer.get_or_init(|| signer))?),
        }
    }

    /// Appends an entry that is not a verdict. Mask its texts first.
    pub fn note(&self, kind: &str, body: &Value) -> Result<u64, EngineError> {
        Ok(Ledger::new(&self.folders.state).append(self.signer()?, kind, body)?)
    }

    /// Signs an [`identified`] verdict, and appends it to the ledger.
    pub(crate) fn record(
        &self,
        request: &Request,
        mut verdict: Verdict,
        ceilings: &[Sheet],
        skills: &[Conduct],
    ) -> Result<Verdict, EngineError> {
        let signer = self.signer()?;
        let mut body = sign(signer, request, &mut verdict, ceilings, skills)?;
        if let Some(fields) = body.as_object_mut().filter(|_| self.is_watching) {
            fields.insert("watched".to_owned(), true.into());
        }
        Ledger::new(&self.folders.state).append(signer, "verdict", &body)?;
        Ok(verdict)
    }
}

/// Signs an [`identified`] verdict, and gives the body of its entry in a ledger.
pub fn sign(
    signer: &Signer,
    request: &Request,
    verdict: &mut Verdict,
    ceilings: &[Sheet],
    skills: &[Conduct],
) -> Result<Value, EngineError> {
    let now = Timestamp::now();
    verdict.audit = format!("{now:.0} {} {}", verdict.decision.as_str(), action_of(request));
    verdict.key_id = signer.key_id().to_owned();

    let mut signed = serde_json::to_value(&*verdict)?;
    signed.as_object_mut().map(|fields| fields.remove("sig"));
    verdict.sig = signer.sign(&hash::canonical(&signed)?);
    signed.as_object_mut().map(|fields| fields.insert("sig".to_owned(), verdict.sig.clone().into()));

    let kept =
        |command: &str| masked_start(command, if command.len() > MAX_RECORDED { 4096 } else { MAX_RECORDED });
    let mut body = json!({
        "request": {
            "tool": masked_start(&request.tool, 200),
            "command": command_of(request).map(kept),
            "input": request.input.as_ref().map(|_| targets_of(request)),
            "cwd": masked_start(&request.cwd, 4096),
            "intent": request.intent.as_deref().map(|intent| masked_start(intent, 4096)),
            "session": request.session.as_deref().map(|session| masked_start(session, 200)),
        },
        "ceilings": Value::from_iter(ceilings.iter().filter(|ceiling| ceiling.skill.is_none()).map(|ceiling| ceiling.hash.as_str())),
    });
    if let Some(fields) = body.as_object_mut() {
        fields.insert("verdict".to_owned(), signed);
        fields.extend((!skills.is_empty()).then(|| ("skills".to_owned(), json!(skills))));
    }
    Ok(body)
}

/// The pieces of `command` that masking hides. Some are known for secrets only by what stands before them.
fn secrets_in(command: &str) -> Vec<&str> {
    let (masked, mut rest) = (mask(command), command);
    let hidden = masked.split("[masked]").filter_map(|kept| {
        let secret;
        (secret, rest) =
            if kept.is_empty() && rest.len() < command.len() { (rest, "") } else { rest.split_once(kept)? };
        Some(secret)
    });
    hidden
        .take(MAX_SECRETS)
        .filter(|secret| secret.len() >= SHORTEST_SECRET && command.matches(secret).nth(1).is_none())
        .collect()
}

/// A token can be a file's name, a host or a program, and so reach any sentence.
fn mask_in_place(verdict: &mut Verdict, secrets: &[&str]) {
    let facts = &mut verdict.facts;
    let sentences = [&mut verdict.summary, &mut verdict.hook.permission_decision_reason]
        .into_iter()
        .chain(&mut verdict.question);
    let lists = [
        &mut verdict.needs,
        &mut verdict.skill_delta,
        &mut facts.writes_refused,
        &mut facts.connects,
        &mut facts.unread,
    ];
    for text in sentences
        .chain(lists.into_iter().flatten())
        .chain(facts.effects.iter_mut().map(|fact| &mut fact.target))
    {
        *text = secrets.iter().fold(mask(text).into_owned(), |text, secret| text.replace(secret, "[masked]"));
    }
}
