//! The answers that a person can give to a question.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    Once,
    Session,
    AddRow,
    Refuse,
}

impl Choice {
    pub const ALL: [Self; 4] = [Self::Once, Self::Session, Self::AddRow, Self::Refuse];

    /// As JSON spells it.
    pub fn as_str(self) -> &'static str {
        if self == Self::AddRow { "add_row" } else { self.typed() }
    }

    /// As a person types it.
    pub fn typed(self) -> &'static str {
        match self {
            Self::Once => "once",
            Self::Session => "session",
            Self::AddRow => "add-row",
            Self::Refuse => "refuse",
        }
    }

    /// Either spelling, in any letter case.
    pub fn named(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|choice| choice.typed() == word.to_lowercase().replace('_', "-"))
    }

    /// What can be answered to a question that needs these rows.
    pub fn offered(needs: &[String]) -> Vec<Self> {
        // A row with a token masked in it would match nothing.
        let has_rows = !needs.is_empty() && !needs.iter().any(|row| row.contains("[masked]"));
        let is_offered = |choice: &Self| match choice {
            Self::Once | Self::Refuse => true,
            Self::Session => has_rows,
            Self::AddRow => has_rows && !needs.iter().any(|row| crate::needs::is_inline(row)),
        };
        Self::ALL.into_iter().filter(is_offered).collect()
    }
}
