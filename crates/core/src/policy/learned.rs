//! The rows that a person added by answering. They are read only once something would ask.

use std::fmt;
use std::sync::{Arc, LazyLock};

use super::{Actor, Row, Sheet};

type Load = Box<dyn FnOnce() -> Sheet + Send>;

/// Each as `allow OP TARGET`.
#[derive(Default)]
pub struct LearnedRows {
    pub project: Vec<String>,
    /// The project's rows that hold only for what a project runner does.
    pub for_runners: Vec<String>,
    pub session: Vec<String>,
    /// From an organisation's shared profiles.
    pub shared: Vec<String>,
}

#[derive(Clone)]
pub struct Learned(Arc<LazyLock<Sheet, Load>>);

impl Learned {
    pub fn new(load: impl FnOnce() -> LearnedRows + Send + 'static) -> Self {
        Self(Arc::new(LazyLock::new(Box::new(|| sheet_of(&load())))))
    }

    pub fn sheet(&self) -> &Sheet {
        &self.0
    }
}

fn sheet_of(learned: &LearnedRows) -> Sheet {
    let mut for_runners = Row::allowing("learned-for-runners", &learned.for_runners);
    for_runners.conditions.by = Some(Actor::Runner);
    let rows = [
        Row::allowing("learned", &learned.project),
        Row::allowing("session", &learned.session),
        Row::allowing("shared", &learned.shared),
        for_runners,
    ];
    let rows = rows.into_iter().filter(|row| !row.patterns.is_empty()).collect();
    Sheet { name: "answers".to_owned(), rows, ..Sheet::default() }
}

impl Default for Learned {
    fn default() -> Self {
        Self::new(LearnedRows::default)
    }
}

impl fmt::Debug for Learned {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.sheet().fmt(formatter)
    }
}
