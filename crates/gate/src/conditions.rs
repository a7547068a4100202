//! The one table. A row gives the outcome, the reason, what would change it, and what a reviewer is asked.

use sayso_core::policy::gate::Condition::{self, *};

use self::Failing::{Escalates, Refuses, Returns};
use crate::measures::{self, Case, Measure};
use crate::settings::Settings;

/// What follows when a condition is not met. The gravest is the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Failing {
    /// The proposer can mend it, with nobody deciding anything.
    Returns,
    Escalates,
    Refuses,
}

pub struct Row {
    pub condition: Condition,
    pub failing: Failing,
    /// The record's name for what is measured.
    pub field: &'static str,
    pub measure: fn(&Case<'_>) -> Measure,
    pub needs: fn(&Settings) -> String,
    /// Of several, the question with the lowest rank is put to the reviewer.
    pub question: (u8, &'static str),
}

macro_rules! table {
    ($($condition:ident $failing:ident $field:ident |$settings:pat_param| $needs:expr => $question:expr;)*) => {
        [$(Row {
            condition: $condition,
            failing: $failing,
            field: stringify!($field),
            measure: measures::$field,
            needs: |$settings| $needs.to_owned(),
            question: $question,
        }),*]
    };
}

const NONE: (u8, &str) = (u8::MAX, "Accept it without that?");

pub static TABLE: [Row; 17] = table! {
    CiFailed Refuses ci_failed |_| "a run that has not failed" => NONE;
    FreezeWindow Refuses freeze |_| "no freeze" => NONE;
    LicenceDenied Refuses licences |limits| format!("none of {}", limits.denied_licences.join(", ")) => NONE;
    PiiUnreviewed Refuses touches_pii |_| "false, or an approved review" => NONE;
    SecretInDiff Refuses secrets |_| "0" => NONE;
    ProductionScope Escalates environment |limits| limits.environments.join(" or ") => (4, "Let it go there?");
    CiNotRun Returns ci_status |_| "passed" => NONE;
    NoRollback Returns rollback_ref |_| "a recorded rollback" => NONE;
    Irreversible Escalates reversible |_| "true" => (0, "Accept what no rollback brings back?");
    IncidentOpen Escalates open_incident |_| "no open incident" => (3, "Apply it now, or wait for the incident to end?");
    DependencyMajorBump Escalates dependency_major_bump |_| "false" => (6, "Take on that code?");
    CoverageRegression Returns coverage_delta |limits| format!(">= {}", limits.min_coverage_delta) => NONE;
    Unreviewed Returns review_state |_| "approved" => NONE;
    SharedTarget Escalates consumers |limits| format!("<= {}", limits.max_consumers) => (5, "Is it safe for all that depend on it?");
    BlastRadius Escalates records_affected |limits| format!("<= {}", limits.max_records) => (2, "Change that many records at once?");
    TooLarge Escalates lines_changed |limits| format!("<= {}", limits.max_lines) => (7, "Accept it whole, or have it split?");
    ProtectedPath Escalates protected_paths |_| "0" => (1, "Let it change how changes are checked?");
};
