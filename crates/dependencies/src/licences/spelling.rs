//! Turns a licence as people spell it into the words of an SPDX expression.

/// A family's id, the phrases that name it, and the versions that it may mean when none is given.
/// The first match wins, so a name comes before any that it contains.
const FAMILIES: &[(&str, &[&str], &[&str])] = &[
    ("AGPL", &["agpl", "affero"], &["3.0"]),
    (
        "LGPL",
        &["lgpl", "lesser general", "lesser gpl", "lesser gnu", "gnu lesser", "library general"],
        &["2.1", "3.0"],
    ),
    ("GPL", &["gpl", "general public", "gnu public"], &["2.0", "3.0"]),
    ("GFDL", &["gfdl", "fdl", "free documentation"], &["1.3"]),
    ("SSPL", &["sspl", "server side public"], &["1.0"]),
    ("BUSL", &["busl", "business source"], &["1.1"]),
    ("Elastic", &["elastic"], &["2.0"]),
    ("EUPL", &["eupl", "european union public"], &["1.2"]),
    ("MPL", &["mpl", "mozilla"], &["2.0"]),
    ("EPL", &["epl", "eclipse public"], &["1.0", "2.0"]),
    ("CDDL", &["cddl"], &["1.0"]),
    ("Apache", &["apache", "asl"], &["2.0"]),
    ("BSD-2-Clause", &["bsd 2", "2 clause bsd", "simplified bsd"], &[]),
    ("BSD-3-Clause", &["bsd"], &[]),
    ("MIT", &["mit", "expat"], &[]),
    ("ISC", &["isc"], &[]),
];

/// Phrases whose `or`, `and` or `/` is no operator.
const IDIOMS: &[(&str, &str)] = &[
    ("library or lesser", "lesser"),
    ("development and distribution", "cddl"),
    ("(at your option)", ""),
    ("and/or", "or"),
    ("gnu/", "gnu "),
    (", version", " version"),
    (", v", " v"),
];

pub fn rewrite(expression: &str) -> Vec<String> {
    let text = expression.rsplit("::").next().unwrap_or_default().to_lowercase();
    let text = IDIOMS.iter().fold(text, |text, (idiom, plain)| text.replace(idiom, plain));
    let mut spaced = String::new();
    for word in text.split_whitespace() {
        let word = if word.contains("://") { word.to_owned() } else { word.replace(['/', '|'], " or ") };
        spaced += &word.replace('(', " ( ").replace(')', " ) ").replace([',', ';', '&'], " and ");
        spaced.push(' ');
    }
    let (mut words, mut term, mut asides) = (Vec::new(), Vec::new(), 0_usize);
    for word in spaced.split_whitespace() {
        match word {
            // A bracket straight after a name only says more about it: "... License v3 (GPLv3)".
            "(" if !term.is_empty() => asides += 1,
            ")" if asides > 0 => asides -= 1,
            "(" | ")" | "and" | "or" if asides == 0 => {
                close(&mut words, &std::mem::take(&mut term));
                // "MIT, or GPL" has one operator.
                if word != "(" {
                    words.pop_if(|last| is_operator(last));
                }
                words.push(word.to_uppercase());
            }
            _ => term.push(word),
        }
    }
    close(&mut words, &term);
    words.pop_if(|last| is_operator(last));
    words
}

fn is_operator(word: &str) -> bool {
    matches!(word, "AND" | "OR")
}

fn close(words: &mut Vec<String>, term: &[&str]) {
    // An exception adds permissions, but the licence is still the one that a policy names.
    let term = term.split(|word| *word == "with").next().unwrap_or_default();
    // In "GPL v2 or v3" and "GPL 2 or later", what follows is no other licence.
    let is_filler = |word: &&str| {
        ["any", "a", "later", "newer", "higher", "above", "greater", "version"]
            .contains(&word.trim_end_matches('.'))
            || word.chars().all(|c| c.is_ascii_digit() || "v.+".contains(c))
    };
    if term.iter().all(is_filler) {
        return;
    }
    let name = term.join(" ");
    let name = name.trim_end_matches('+');
    match spdx::identifiers::LICENSES.iter().find(|known| known.name.eq_ignore_ascii_case(name)) {
        Some(known) => words.push(known.name.to_owned()),
        None => match loose(name).as_slice() {
            [] => words.push(name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-")),
            [id] => words.push(id.clone()),
            ids => words.extend(format!("( {} )", ids.join(" AND ")).split(' ').map(str::to_owned)),
        },
    }
}

/// The ids that a name in lower case may mean.
pub fn loose(name: &str) -> Vec<String> {
    // "gplv3" becomes " gplv 3 ".
    let mut plain = String::from(" ");
    for char in name.chars().chain([' ']) {
        let after_digit = plain.ends_with(|c: char| c.is_ascii_digit());
        let char = if char.is_ascii_alphanumeric() || (char == '.' && after_digit) { char } else { ' ' };
        if char.is_ascii_digit() && plain.ends_with(char::is_alphabetic) {
            plain.push(' ');
        }
        if char != ' ' || !plain.ends_with(' ') {
            plain.push(char);
        }
    }
    let named = FAMILIES.iter().find_map(|(id, phrases, versions)| {
        let forms = phrases.iter().flat_map(|phrase| [format!(" {phrase} "), format!(" {phrase}v ")]);
        forms.into_iter().find_map(|form| Some((id, versions, plain.split_once(&form)?.1)))
    });
    let Some((id, versions, rest)) = named else { return Vec::new() };
    let is_version = |word: &&str| {
        word.starts_with(|c: char| c.is_ascii_digit()) && word.split('.').all(|it| it.len() < 2)
    };
    match rest.split(' ').find(is_version).map(|version| version.trim_end_matches('.')) {
        _ if versions.is_empty() => vec![(*id).to_owned()],
        Some(version) if version.contains('.') => vec![format!("{id}-{version}")],
        Some(version) => vec![format!("{id}-{version}.0")],
        None => versions.iter().map(|version| format!("{id}-{version}")).collect(),
    }
}
