//! Approving and applying.

use serde_json::json;

use crate::project::{SMALL, WORKFLOW};
use crate::world::World;

fn approved() -> (World, String) {
    let world = World::clean();
    let id = world.escalate();
    world.at_terminal(&["gate", "approve", &id], "").says(0, "Approved");
    (world, id)
}

impl World {
    #[track_caller]
    fn does_not_apply(&self, id: Option<&str>, flags: &[&str], why: &str) {
        let before = self.commit_of("main");
        id.map_or_else(|| self.gate("apply", flags), |id| self.sayso(&["gate", "apply", id])).says(1, why);
        assert_eq!(self.commit_of("main"), before);
    }
}

#[test]
fn a_change_that_meets_every_condition_is_applied_unattended() {
    let world = World::clean();
    world.propose(&SMALL);
    world.does_not_apply(None, &["--ci", ""], "nobody has approved it");
    world.gate("apply", &[]).says(0, "unattended");
    assert_eq!(world.commit_of("main"), world.commit_of("change"));
    assert_eq!(world.sh("git status --short; cat src/app.py"), SMALL[0].1);
}

#[test]
fn uncommitted_work_is_never_overwritten() {
    let world = World::clean();
    world.propose(&SMALL);
    world.write("src/app.py", "an afternoon of work\n");
    world.does_not_apply(None, &[], "checked out");
    world.sh("git checkout -qb elsewhere");
    world.gate("apply", &[]).says(0, "main is advanced");
    assert_eq!(world.sh("cat src/app.py"), "an afternoon of work\n");
}

#[test]
fn a_seal_applies_its_commit_once() {
    let (world, id) = approved();
    let base = world.commit_of("main");
    world.sayso(&["gate", "apply", &id]).says(0, "approved");
    assert_eq!(world.commit_of("main"), world.commit_of("change"));
    world.does_not_apply(Some(&id), &[], "used");
    world.sh(&format!("git reset -q --hard {base}"));
    world.does_not_apply(Some(&id), &[], "its seal is used");
    world.sayso(&["log", "verify"]).says(0, "");
}

#[test]
fn a_push_after_approval_cannot_be_applied() {
    let (world, id) = approved();
    world.push_more(&SMALL);
    world.does_not_apply(Some(&id), &[], "no longer matches");
    world.does_not_apply(None, &[], "no longer matches: the commit");
    world.approve(&[]).says(0, "Approved");
    world.gate("apply", &[]).says(0, "main is advanced");
}

#[test]
fn a_seal_covers_the_record_the_policy_and_the_base() {
    let (world, id) = approved();
    world.does_not_apply(None, &["--environment", "production"], "the record changed");
    world.user_policy("[gate]\nmax_lines = 300");
    world.does_not_apply(Some(&id), &[], "the policy changed");
    world.sh("rm \"$SAYSO_HOME/policy.toml\"");
    world.land(&SMALL);
    world.does_not_apply(Some(&id), &[], "the base changed");
}

#[test]
fn what_the_policy_now_refuses_is_not_applied_whatever_time_the_record_gives() {
    let (world, id) = approved();
    world.user_policy("[[gate.freeze]]\nfrom = 2020-01-01");
    world.does_not_apply(Some(&id), &[], "the policy now refuses it, for FREEZE_WINDOW");
    world.approve(&[]).says(1, "the policy refuses it");
    world.propose(&SMALL);
    world.write(
        "../record.json",
        json!({ "id": "C-1", "environment": "local", "at": "2019-01-01" }).to_string(),
    );
    world.finds(&["../record.json"], &[]);
    world.does_not_apply(None, &["../record.json"], "FREEZE_WINDOW");
}

#[test]
fn a_seal_expires() {
    let world = World::clean();
    world.land_gate("seal_hours = 0");
    world.propose(&WORKFLOW);
    world.approve(&[]).says(0, "Approved");
    world.does_not_apply(None, &[], "its seal expired");
}

#[test]
fn an_edited_seal_is_no_seal() {
    let (world, id) = approved();
    let approved = world.commit_of("change");
    world.push_more(&SMALL);
    let store = rusqlite::Connection::open(world.state.join("store.sqlite")).unwrap();
    let edited = store.execute(
        "UPDATE questions SET answer = replace(answer, ?1, ?2) WHERE id = ?3 AND instr(answer, ?1)",
        [&approved, &world.commit_of("change"), &id],
    );
    assert_eq!(edited.unwrap(), 1);
    world.does_not_apply(None, &[], "not signed");
}

#[test]
fn an_answer_in_the_inbox_is_a_seal_unless_it_is_stale() {
    let world = World::clean();
    let first = world.escalate();
    world.push_more(&SMALL);
    world.at_terminal(&["answer", &first, "once"], "").says(1, "stale");
    let second = world.checked(&[])["question"].as_str().unwrap().to_owned();
    world.answer(&second, "once");
    world.sayso(&["gate", "apply", &second]).says(0, "main is advanced");
}

#[test]
fn a_question_whose_policy_has_changed_is_not_approved() {
    let world = World::clean();
    let id = world.escalate();
    world.user_policy("[gate]\nmax_lines = 300");
    world.at_terminal(&["gate", "approve", &id], "").says(1, "it is stale");
}

#[test]
fn a_decisions_question_names_no_change() {
    let world = World::clean();
    let unsure =
        "decision record --json --decision a --rationale b --confidence 0 --category testing --alternative c";
    let recorded = world.sayso(&Vec::from_iter(unsure.split(' '))).json();
    world.sayso(&["gate", "apply", recorded["question"].as_str().unwrap()]).says(2, "is not about a change");
}

#[test]
fn only_a_person_approves() {
    let world = World::clean();
    let id = world.escalate();
    world.sayso(&["gate", "approve", &id]).says(2, "needs a terminal");
    world.expect(
        "
        deny   sayso gate approve k7m2q9
        deny   sayso --json gate approve k7m2q9
        allow  sayso gate check --range main..HEAD
        deny   sayso gate apply k7m2q9",
    );
}
