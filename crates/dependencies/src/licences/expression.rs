//! Whether a licence expression can be met without a denied licence.

use sayso_core::wildcard;
use spdx::{Expression, LicenseItem, ParseMode};

use super::spelling;

/// `denied` holds wildcards over SPDX ids, in any letter case. One choice that avoids them all is enough.
pub fn is_denied(expression: &str, denied: &[String]) -> bool {
    let words = spelling::rewrite(expression);
    // The library's own loose names are too few, and take "GNU GPL v2" for version 3.
    let mode = ParseMode { allow_unknown: true, allow_deprecated: true, ..ParseMode::STRICT };
    match Expression::parse_mode(&words.join(" "), mode) {
        Ok(parsed) => !parsed.evaluate(|needed| match &needed.license {
            LicenseItem::Spdx { id, .. } => !is_listed(id.name, denied),
            LicenseItem::Other(other) => {
                !is_listed(&other.lic_ref, denied) && !is_listed(&other.to_string(), denied)
            }
        }),
        Err(_) => words.iter().any(|word| is_listed(word, denied)),
    }
}

/// A licence's text does not say whether later versions may be used, so its forms are denied together.
fn is_listed(id: &str, denied: &[String]) -> bool {
    let id = id.trim_end_matches("-only").trim_end_matches("-or-later");
    let forms = ["", "-only", "-or-later", "+"].map(|end| format!("{id}{end}"));
    denied.iter().any(|pattern| forms.iter().any(|form| wildcard::matches_any_case(pattern, form)))
}
