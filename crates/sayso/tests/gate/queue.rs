//! Files of records.

use serde_json::{Value, json};

use crate::project::record;
use crate::world::{Ran, World};

fn results(ran: &Ran) -> Vec<Value> {
    ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn four() -> [Value; 4] {
    [
        json!({ "id": "fine", "lines_changed": 6.0 }),
        json!({ "id": "red", "ci_status": "failed" }),
        json!({ "id": "paperwork", "rollback_ref": null }),
        json!({ "id": "live", "environment": "production" }),
    ]
    .map(record)
}

#[test]
fn a_queue_exits_0_and_reports_the_split_however_it_is_saved() {
    let (world, lines) = (World::clean(), four().map(|record| record.to_string()));
    let pretty = four().map(|record| format!("{record:#}"));
    for text in [
        lines.join("\n"),
        format!("\u{feff}{}\r\n", lines.join("\r\n\r\n")),
        format!("{:#}", json!(four())),
        pretty.join("\n"),
    ] {
        let ran = world.check_text(&text, &["--json"]);
        ran.says(0, "1 applied, 1 refused, 2 escalated (1 back to the proposer, 1 to a person)");
        let outcomes = Value::from_iter(results(&ran).iter().map(|result| result["outcome"].clone()));
        assert_eq!(outcomes, json!(["applied", "refused", "escalated", "escalated"]));
    }
    assert_eq!(world.sayso(&["questions", "--json"]).json().as_array().unwrap().len(), 1);
    world.sayso(&["log", "verify"]).says(0, "16");
    world.check_text(lines.join("\n"), &["--id", "red"]).says(1, "CI_FAILED");
}

#[test]
fn a_question_from_a_queue_stands_for_its_one_record() {
    let world = World::clean();
    world.write("../queue.json", json!(four()).to_string());
    let asked = results(&world.sayso(&["gate", "check", "../queue.json", "--json"])).remove(3);
    let again = world.sayso(&["gate", "check", asked["question"].as_str().unwrap(), "--json"]);
    assert_eq!((again.code, again.json()), (3, asked));
}

#[test]
fn a_bad_record_is_named_with_its_line_and_the_rest_is_decided() {
    let lines = [
        record(json!({ "consumers": "many" })).to_string(),
        record(json!({ "consumer": 1 })).to_string(),
        "{\"id\": \"cut".to_owned(),
        "[1]".to_owned(),
        record(json!({ "ci_status": "green" })).to_string(),
        record(json!({})).to_string(),
    ];
    let ran = World::clean().check_text(lines.join("\n"), &["--json"]);
    for cause in [
        "line 1: `consumers`",
        "line 2: unknown field `consumer`",
        "line 3: it is not JSON",
        "line 4: a change record is",
        "line 5: `ci_status`",
        "5 not read",
    ] {
        ran.says(0, cause);
    }
    let results = results(&ran);
    assert!(results[..5].iter().all(|result| result["outcome"] == "refused"));
    assert_eq!(results[5]["outcome"], "applied");
}

#[test]
fn nothing_to_decide_is_an_error() {
    let world = World::clean();
    world.check_text("\n", &[]).says(2, "it holds no change record");
    world.check_text("{\n\"id\": \"a\",\n\"paths\": 3\n}", &[]).says(2, "line 3: `paths`");
    world.sayso(&["gate", "check", "absent.json"]).says(2, "cannot read");
}

#[test]
fn a_record_that_states_nothing_passes_nothing_that_needs_stating() {
    let ruling = World::clean().check_text(r#"{"id": "bare"}"#, &["--json"]).json();
    let conditions = ruling["conditions"].as_array().unwrap();
    let missing = conditions
        .iter()
        .filter(|condition| condition["value"].is_null() && condition["code"] != "CI_FAILED");
    assert_eq!(Value::from_iter(missing.map(|condition| condition["code"].clone())), ruling["reasons"]);
    assert_eq!(ruling["reasons"].as_array().unwrap().len(), 11);
}
