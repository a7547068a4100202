//! Who is in which group. A person is the name of a token.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::database::Result;
use crate::value::{Row, Value, values};
use crate::{Database, Role};

/// Groups that follow from the tokens' roles.
pub const PEOPLE: &str = "people";
pub const OPERATORS: &str = "operators";

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Assignee {
    Group(String),
    Person(String),
}

impl Assignee {
    /// As the tables have it.
    pub fn key(&self) -> String {
        match self {
            Self::Group(name) => format!("group {name}"),
            Self::Person(name) => format!("person {name}"),
        }
    }
}

/// A test that `column` is one of `assignees`, whose values it adds to `given`.
pub(crate) fn is_among(column: &str, assignees: &[String], given: &mut Vec<Value>) -> String {
    let place = |assignee: &String| {
        given.push(assignee.into());
        format!("${}", given.len())
    };
    format!("{column} IN ({})", Vec::from_iter(assignees.iter().map(place)).join(","))
}

impl Database {
    /// The names that have a person's or an operator's token.
    pub fn people(&self) -> Result<Vec<String>> {
        self.query("SELECT DISTINCT name FROM tokens WHERE revoked = 0 AND role <> 'agent'", &[], Row::text)
    }

    /// Everyone is a group of their own too.
    fn groups_of(&self, person: &str, role: Role) -> Result<Vec<String>> {
        let mut groups =
            self.query("SELECT name FROM members WHERE person = $1", values![person], Row::text)?;
        groups.extend((person != OPERATORS).then(|| person.to_owned()));
        groups.push(PEOPLE.to_owned());
        groups.extend((role == Role::Operator).then(|| OPERATORS.to_owned()));
        Ok(groups)
    }

    /// The key of each [`Assignee`] whose work is this person's.
    pub fn assignees(&self, person: &str, role: Role) -> Result<Vec<String>> {
        let groups = self.groups_of(person, role)?.into_iter().map(Assignee::Group);
        Ok(groups.chain([Assignee::Person(person.to_owned())]).map(|assignee| assignee.key()).collect())
    }

    /// The groups in which someone has a person's or an operator's token.
    pub fn staffed_groups(&self) -> Result<HashSet<String>> {
        let mut staffed = HashSet::new();
        for token in self.tokens()?.iter().filter(|token| !token.revoked && token.role != Role::Agent) {
            staffed.extend(self.groups_of(&token.name, token.role)?);
        }
        Ok(staffed)
    }

    /// Each group with a member.
    pub fn members(&self) -> Result<Vec<(String, String)>> {
        self.query("SELECT name, person FROM members ORDER BY name, person", &[], |row| {
            Ok((row.text()?, row.text()?))
        })
    }

    /// False if it was so already.
    pub fn set_member(&self, group: &str, person: &str, is_member: bool) -> Result<bool> {
        let statement = match is_member {
            true => "INSERT INTO members VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING name",
            false => "DELETE FROM members WHERE person = $1 AND name = $2 RETURNING name",
        };
        Ok(self.run(statement, values![person, group])? > 0)
    }
}
