//! Where a question was asked, which is where its answer takes effect.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Origin<'a> {
    /// On the machine that holds the database.
    Here,
    /// Of the service, by the agent with this token's name.
    Agent(&'a str),
    /// On a machine that has joined the service.
    Machine { key: &'a str, caller: &'a str },
}

impl<'a> Origin<'a> {
    pub fn of(stored: &'a str) -> Self {
        match stored.split_once(' ') {
            Some(("agent", caller)) => Self::Agent(caller),
            Some((key, caller)) => Self::Machine { key, caller },
            None => Self::Here,
        }
    }

    pub fn stored(self) -> String {
        match self {
            Self::Here => String::new(),
            Self::Agent(caller) => format!("agent {caller}"),
            Self::Machine { key, caller } => format!("{key} {caller}"),
        }
    }

    pub fn caller(self) -> Option<&'a str> {
        match self {
            Self::Here => None,
            Self::Agent(caller) | Self::Machine { caller, .. } => Some(caller),
        }
    }
}
