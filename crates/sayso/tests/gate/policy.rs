//! Whose thresholds count.

use serde_json::json;

use crate::project::{SMALL, condition, record};
use crate::world::World;

const LAX: &str = "version = 1\n[gate]\noff = ['PROTECTED_PATH', 'TOO_LARGE']\n";

#[test]
fn the_base_sets_thresholds_and_switches_conditions_off() {
    let world = World::clean();
    world.land_gate(
        "max_lines = 1\noff = ['COVERAGE_REGRESSION']\nprotected = ['src/**']\nenvironments = ['qa']",
    );
    world.propose(&SMALL);
    let ruling =
        world.finds(&["--coverage-delta", "", "--environment", "qa"], &["TOO_LARGE", "PROTECTED_PATH"]);
    assert_eq!(condition(&ruling, "TOO_LARGE")["needs"], "<= 1");
    assert_eq!(condition(&ruling, "COVERAGE_REGRESSION")["off"], true);
}

#[test]
fn a_change_cannot_loosen_its_own_policy_even_when_it_is_checked_out() {
    let world = World::clean();
    world.land_gate("max_lines = 1");
    world.propose(&[(".sayso/policy.toml", LAX), ("other.toml", LAX)]);
    world.sh("git checkout -q change");
    world.finds(&[], &["TOO_LARGE", "PROTECTED_PATH"]);
    world.finds(&["--policy", ".sayso/policy.toml"], &["TOO_LARGE", "PROTECTED_PATH"]);
    world.gate("check", &["--policy", "other.toml"]).says(2, "comes with the change under review");
}

#[test]
fn for_a_record_an_untrusted_file_only_tightens() {
    let world = World::clean();
    world.land_gate("max_lines = 900\nmax_records = 5");
    let (fields, both) =
        (json!({ "lines_changed": 500, "records_affected": 6 }), json!(["BLAST_RADIUS", "TOO_LARGE"]));
    assert_eq!(world.check_record(fields.clone())["reasons"], both);
    world.check_text(record(fields.clone()).to_string(), &[]).says(3, "sayso trust");
    let named = world.check_text(record(fields).to_string(), &["--json", "--policy", ".sayso/policy.toml"]);
    assert_eq!(named.json()["reasons"], json!(["BLAST_RADIUS"]));
}

#[test]
fn a_broken_policy_decides_nothing() {
    let world = World::clean();
    for (table, cause) in [
        ("max_line = 1", "max_line"),
        ("off = ['TOO_BIG']", "TOO_BIG"),
        ("[[gate.freeze]]\nbecause = 'launch'", "a freeze needs"),
        ("[[gate.freeze]]\nfrom = 2031-02-02\nuntil = 2031-02-01", "ends before it begins"),
    ] {
        world.land_gate(table);
        world.propose(&SMALL);
        world.gate("check", &[]).says(2, cause);
    }
}
