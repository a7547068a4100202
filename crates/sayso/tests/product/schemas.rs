//! The JSON Schemas say what the program does.

use std::fs;

use serde_json::{Value, json};

use crate::world::World;

fn schema(world: &World, name: &str) -> (Value, impl Fn(&Value) -> Result<(), String>) {
    let (schema, mut compiler, mut compiled) =
        (world.sayso(&["schema", name]).json(), boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:schema", schema.clone()).unwrap();
    let index = compiler.compile("urn:schema", &mut compiled).unwrap();
    (schema, move |value: &Value| compiled.validate(value, index).map_err(|error| format!("{error:#}")))
}

fn keys(object: &Value) -> Vec<&str> {
    let mut keys = Vec::from_iter(object.as_object().unwrap().keys().map(String::as_str));
    keys.sort_unstable();
    keys
}

#[test]
fn requests_and_verdicts_fit_theirs() {
    let world = World::new();
    let ((_, check_request), (described, check_verdict)) =
        (schema(&world, "request"), schema(&world, "verdict"));
    for command in ["ls", "rm -rf src", "sudo ls", "sh unknown.sh", "if"] {
        let verdict = json!(world.decide(command));
        check_request(&json!(world.request(command))).and(check_verdict(&verdict)).unwrap();
        assert_eq!(keys(&verdict), keys(&described["properties"]));
    }
    assert!(
        check_request(&json!({ "cwd": "/a" })).is_err()
            && check_verdict(&json!({ "decision": "allow" })).is_err()
    );
}

#[test]
fn each_policy_in_the_manual_is_valid_and_fits() {
    let world = World::new();
    let (_, check) = schema(&world, "policy");
    let pages = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs"))
        .unwrap()
        .filter_map(|page| fs::read_to_string(page.unwrap().path()).ok());
    let blocks = pages.flat_map(|page| {
        Vec::from_iter(
            page.split("```toml\n").skip(1).map(|block| block.split("```").next().unwrap().to_owned()),
        )
    });
    let policies = Vec::from_iter(blocks.filter(|block| {
        ["[[allow]]", "[[deny]]", "[gate]", "[decisions]"].iter().any(|table| block.contains(table))
            && !block.contains("$SKILL")
    }));
    assert!(policies.len() >= 5);
    for policy in policies {
        let policy = if policy.contains("version = 1") { policy } else { format!("version = 1\n{policy}") };
        world.write("policy.toml", &policy);
        assert_eq!(world.sayso(&["policy", "hash", "policy.toml"]).stderr, "", "{policy}");
        check(&toml::from_str(&policy).unwrap()).unwrap();
    }
}

#[test]
fn the_policys_schema_has_the_keys_that_the_program_takes() {
    let world = World::new();
    let (schema, _) = schema(&world, "policy");
    for (table, pointer) in [
        ("", ""),
        ("[[allow]]", "/$defs/row"),
        ("[[allow]]\n[allow.where]", "/$defs/row/properties/where"),
        ("[limits]", "/properties/limits"),
        ("[gate]", "/properties/gate"),
        ("[[gate.freeze]]", "/properties/gate/properties/freeze/items"),
        ("[decisions]", "/properties/decisions"),
    ] {
        let error =
            sayso_core::policy::Sheet::read("p.toml", format!("version = 1\n{table}\nzzzzzz = 1").as_bytes())
                .unwrap_err()
                .to_string();
        let mut taken = Vec::from_iter(
            error.split_once("use one of ").unwrap_or_else(|| panic!("{error}")).1.split(", "),
        );
        taken.sort_unstable();
        assert_eq!(taken, keys(&schema.pointer(pointer).unwrap()["properties"]), "{error}");
    }
}
