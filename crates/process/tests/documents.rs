//! What makes a `PROCESS.md` valid.
#![cfg(test)]

use sayso_process::data::{RawValue, data};
use sayso_process::{Document, Map};

const END: &str = "{id: end, finish: done}";

/// The first step is on line 6.
fn text(inputs: &str, steps: &str) -> String {
    let steps = String::from_iter(steps.replace("END", END).split(" | ").map(|step| format!("  - {step}\n")));
    format!(
        "---\nname: sample\ndescription: A sample.\ninputs: {{{inputs}}}\nsteps:\n{steps}---\nThe body.\n"
    )
}

fn faults(text: &str) -> Vec<String> {
    let faults = Document::read(text.as_bytes(), None).err().unwrap_or_default();
    faults.iter().map(|fault| format!("{}: {}", fault.line, fault.message)).collect()
}

#[test]
fn each_fault_is_found_on_its_line() {
    let cases = include_str!("steps.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let wrong = cases.filter_map(|case| {
        let (steps, expected) = case.split_once(" => ").unwrap();
        let found = faults(&text("who: person, at: datetime, day: date", steps));
        let expected = Vec::from_iter(expected.split("; ").filter(|fault| *fault != "valid"));
        let is_told = |fault: &&str| {
            let (line, words) = fault.split_once(' ').unwrap();
            found.iter().any(|told| told.starts_with(&format!("{line}: ")) && told.contains(words))
        };
        (found.len() != expected.len() || !expected.iter().all(is_told))
            .then(|| format!("{case}\n    {found:?}"))
    });
    assert_eq!(Vec::from_iter(wrong).join("\n"), "");
}

#[test]
fn all_faults_are_reported_at_once() {
    let text = "---\nname: Bad_Name\nversion: 2\nrequires: {systems: [a, a]}\nsteps:\n  - {id: a, agent: x, next: b}\nname: again\n---\n";
    let found = faults(text).join("\n");
    for fault in [
        "2: `name` must be",
        "2: the frontmatter lacks `description`",
        "3: unknown key `version`",
        "4: the system `a` is repeated",
        "6: there is no step `b`",
        "7: the key `name` is repeated",
    ] {
        assert!(found.contains(fault), "{fault}:\n{found}");
    }
    assert!(Document::read(self::text("", "END").as_bytes(), Some("other")).is_err());
}

#[test]
fn what_is_no_document_is_refused() {
    let bomb = String::from_iter(
        (1..40).map(|level| format!("k{level}: &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(9))),
    );
    for (text, fault) in [
        (String::new(), "1: it does not begin"),
        ("---\nname: a\n".to_owned(), "never closed"),
        ("---\nname: [a\nsteps: b: c\n---\n".to_owned(), "not YAML"),
        ("---\n- a\n---\n".to_owned(), "must be a mapping"),
        ("---\nname: !shell ls\n---\n".to_owned(), "2: the tag"),
        ("---\nname: &a [*a]\n---\n".to_owned(), "2: this alias"),
        ("---\nname: a\n...\nname: b\n---\n".to_owned(), "second YAML document"),
        (format!("---\nk0: &a0 x\n{bomb}---\n"), "aliases expand"),
        (format!("---\nname: {}\n---\n", "[".repeat(100_000)), "2: "),
        ("x".repeat((1 << 20) + 1), "over 1 MiB"),
        (text("", &vec!["{id: a, agent: x}"; 501].join(" | ")), "over 500 steps"),
    ] {
        let found = faults(&text).join("\n");
        assert!(found.contains(fault), "{fault}: {found}");
    }
}

#[test]
fn the_hash_follows_the_content_and_not_the_way_it_is_saved() {
    let hash = |bytes: &[u8]| Document::read(bytes, None).unwrap_or_else(|faults| panic!("{faults:?}")).hash;
    let clean = text("", "END");
    let canonical = "{\"description\":\"A sample.\",\"inputs\":{},\"name\":\"sample\",\"steps\":[{\"finish\":\"done\",\"id\":\"end\"}]}\nThe body.\n";
    assert_eq!(hash(clean.as_bytes()), sayso_core::hash::of_bytes(canonical.as_bytes()));
    let in_utf16 = Vec::from_iter(format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes));
    let restyled = clean.replace(END, "finish: 'done' # The end\n    id: end");
    for saved in
        [format!("\u{feff}\r\n{}", clean.replace('\n', "\r\n")).as_bytes(), &in_utf16, restyled.as_bytes()]
    {
        assert_eq!(hash(saved), hash(clean.as_bytes()));
    }
    assert_ne!(hash(clean.replace("body", "text").as_bytes()), hash(clean.as_bytes()));
}

#[test]
fn values_have_their_types() {
    for (field, good, bad) in [
        ("string", r#""""#, "null"),
        ("number", "1e3", r#""1""#),
        ("date", r#""2028-02-29""#, r#""2027-02-29""#),
        ("date", r#""2028-02-29""#, r#""20280229""#),
        ("datetime", r#""2028-01-01T10:00:00.5+02:00""#, r#""2028-01-01T10:00:00""#),
        ("datetime", r#""2028-01-01T10:00:00Z""#, r#""2028-01-01T10:00Z""#),
        ("datetime", r#""9999-12-31T23:59:59.0123456789-01:00""#, r#""2028-01-01T10:00:00+25:00""#),
        ("object", "{}", "[]"),
        ("{type: string, optional: true}", r#""a""#, "null"),
        ("{type: string, one_of: [yes, no]}", r#""no""#, "false"),
        ("{type: number, one_of: [10, 2.5]}", "1.0e1", "10.0000000000000000001"),
        ("{type: list, one_of: [a, b]}", r#"["a", "b"]"#, r#"["a", "c"]"#),
        ("{type: list, items: {type: list, items: boolean}}", "[[true], []]", "[[1]]"),
    ] {
        let document = Document::read(text(&format!("x: {field}"), "END").as_bytes(), None).ok().unwrap();
        let issues = |value: &str| {
            document.inputs.issues("inputs", &RawValue::from_string(format!("{{\"x\": {value}}}")).unwrap())
        };
        assert_eq!((issues(good).len(), issues(bad).len()), (0, 1), "{field}");
        assert_eq!(
            document.inputs.issues("inputs", &data(&serde_json::json!({ "y": 1 }))).last().unwrap(),
            "inputs.y: not declared"
        );
    }
}

#[test]
fn a_label_stays_text_in_the_map() {
    let steps =
        r#"{id: a, agent: x, next: [{to: b, when: "\"]; click s1 <b>\n%%"}, end]} | {id: b, wait: 1h} | END"#;
    let lines = Map::of(&Document::read(text("", steps).as_bytes(), None).ok().unwrap()).mermaid();
    assert_eq!(
        lines[4..],
        ["  s1 -->|\"#34;#93;#59; click s1 #60;b#62; #37;#37;\"| s2", "  s1 --> s3", "  s2 --> s3"]
    );
}
