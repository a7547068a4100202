//! Licence files, and the licence fields of Python packages.

use super::spelling;
use crate::layout;

pub const UNKNOWN: &str = "NOASSERTION";

/// Phrases that only the licence's own text has, in lower case and without punctuation.
/// The GNU titles carry their dates, since the MPL, the EPL and the LGPL mention the GPL.
const PHRASES: &[(&str, &str)] = &[
    ("AGPL-3.0", "affero general public license version 3 19 november 2007"),
    ("LGPL-3.0", "lesser general public license version 3 29 june 2007"),
    ("LGPL-2.1", "lesser general public license version 2 1 february 1999"),
    ("LGPL-2.0", "library general public license version 2 june 1991"),
    ("GPL-3.0", "gnu general public license version 3 29 june 2007"),
    ("GPL-2.0", "gnu general public license version 2 june 1991"),
    ("GPL-1.0", "gnu general public license version 1 february 1989"),
    ("SSPL-1.0", "server side public license version 1"),
    ("MPL-2.0", "mozilla public license version 2 0"),
    ("MPL-1.1", "mozilla public license version 1 1"),
    ("EPL-2.0", "eclipse public license v 2 0"),
    ("EPL-1.0", "eclipse public license v 1 0"),
    ("EUPL-1.2", "european union public licence v 1 2"),
    ("CDDL-1.0", "common development and distribution license cddl version 1 0"),
    ("BUSL-1.1", "business source license 1 1"),
    ("Elastic-2.0", "elastic license 2 0"),
    ("Apache-2.0", "apache license version 2 0"),
    ("BSL-1.0", "boost software license version 1 0"),
    ("CC0-1.0", "cc0 1 0 universal"),
    ("CC-BY-4.0", "attribution 4 0 international"),
    ("CC-BY-SA-4.0", "attribution sharealike 4 0"),
    ("CC-BY-NC-4.0", "attribution noncommercial 4 0"),
    ("CC-BY-NC-SA-4.0", "attribution noncommercial sharealike 4 0"),
    ("CC-BY-NC-ND-4.0", "attribution noncommercial noderivatives 4 0"),
    ("OFL-1.1", "sil open font license version 1 1"),
    ("PSF-2.0", "python software foundation license version 2"),
    ("Unlicense", "free and unencumbered software released into the public domain"),
    ("MIT", "permission is hereby granted free of charge to any person obtaining a copy"),
    ("ISC", "distribute this software for any purpose with or without fee is hereby granted"),
    ("Zlib", "altered source versions must be plainly marked as such"),
    ("BSD-2-Clause", "redistribution and use in source and binary forms"),
];

pub fn is_licence_file(path: &str) -> bool {
    let name = layout::file_name(path);
    let stem = [".txt", ".md", ".rst"].iter().fold(name, |name, end| name.trim_end_matches(end));
    let is_word = |word: &str| {
        ["license", "licence", "licenses", "copying", "unlicense"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(word))
    };
    // `COPYING.LESSER` and `LICENSE-Apache-2.0`, but not `license.rs` or `check-license.sh`.
    let is_code = stem
        .rsplit_once('.')
        .is_some_and(|(_, end)| end.len() < 7 && end.chars().all(|c| c.is_ascii_lowercase()));
    let mut words = stem.split(['-', '_', '.']);
    let is_named = words.next().is_some_and(is_word)
        || words.any(|word| is_word(word) && !word.contains(char::is_lowercase));
    !is_code && (is_named || layout::file_name(layout::directory(path)) == "LICENSES")
}

/// Every licence in a file, since one often holds those of bundled code too.
pub fn of_text(text: &str) -> Vec<String> {
    let lower = text.to_lowercase();
    let words: Vec<_> = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let plain = words.join(" ");
    let mut ids: Vec<_> =
        PHRASES.iter().filter(|(_, phrase)| plain.contains(phrase)).map(|(id, _)| *id).collect();
    if ids.contains(&"LGPL-3.0") {
        ids.retain(|id| *id != "GPL-3.0");
    }
    let has_third_clause = plain.contains("endorse or promote products");
    let exact = |id| if id == "BSD-2-Clause" && has_third_clause { "BSD-3-Clause" } else { id };
    let mut found: Vec<_> = ids.iter().map(|id| exact(id).to_owned()).collect();
    // Each full copyleft text quotes notices and names that are not its own.
    if !ids.iter().any(|id| id.contains("PL-")) {
        let notices = ["under the terms of the gnu ", "licensed under the gnu ", "released under the gnu "];
        for notice in notices.iter().flat_map(|start| plain.split(start).skip(1)) {
            found.extend(named(&notice.replace("2 1", "2.1"), 20));
        }
    }
    let tags = text.lines().filter_map(|line| line.split_once("SPDX-License-Identifier:"));
    found.extend(tags.map(|(_, tag)| tag.trim().trim_end_matches(['*', '/', '-', '>', ' ']).to_owned()));
    if found.is_empty() {
        found.extend(named(&lower, 12));
    }
    found
}

/// The licence that the first words of `text` name.
fn named(text: &str, words: usize) -> Option<String> {
    let ids = spelling::loose(&text.split_whitespace().take(words).collect::<Vec<_>>().join(" "));
    (!ids.is_empty()).then(|| ids.join(" AND "))
}

/// Python's `license` is a name in some packages, and the whole text in others.
pub fn of_field(value: &str) -> Vec<String> {
    match value.trim() {
        "" | "UNKNOWN" => Vec::new(),
        name if !name.contains('\n') => vec![name.to_owned()],
        text => Some(of_text(text)).filter(|found| !found.is_empty()).unwrap_or(vec![UNKNOWN.to_owned()]),
    }
}

pub fn of_classifier(classifier: &str) -> Option<String> {
    let name = classifier.strip_prefix("License ::")?.rsplit("::").next()?.trim();
    (name != "OSI Approved").then(|| name.to_owned())
}

/// METADATA or PKG-INFO.
pub fn of_metadata(text: &str) -> Vec<String> {
    let (mut found, mut lines) = (Vec::new(), text.lines().peekable());
    while let Some(line) = lines.next() {
        match line.split_once(": ") {
            Some(("License-Expression", expression)) => return vec![expression.trim().to_owned()],
            Some(("Classifier", classifier)) => found.extend(of_classifier(classifier)),
            Some(("License", first)) => {
                let rest = std::iter::from_fn(|| lines.next_if(|line| line.starts_with([' ', '\t'])));
                found.extend(of_field(&[first].into_iter().chain(rest).collect::<Vec<_>>().join("\n")));
            }
            _ => {}
        }
    }
    found
}
