//! Who may call the service. Only a token's hash is kept.

use jiff::Timestamp;
use sayso_core::hash;
use serde::Serialize;

use crate::Database;
use crate::database::{Cause, Result};
use crate::value::{Row, values};

const PREFIX: &str = "sayso_";
const ID_LENGTH: usize = 12;

/// Each may do all that those before it may.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Agent,
    Person,
    Operator,
}

#[derive(Debug, Clone, Serialize)]
pub struct Token {
    /// The start of its hash.
    pub id: String,
    pub name: String,
    pub role: Role,
    pub created_at: Timestamp,
    pub revoked: bool,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Agent, Self::Person, Self::Operator];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Agent => "agent",
            Self::Person => "person",
            Self::Operator => "operator",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|role| role.as_str() == name)
    }
}

/// A token is 256 random bits, so a plain hash cannot be guessed from.
fn hash_of(secret: &str) -> String {
    hash::of_bytes(secret.as_bytes()).replacen("sha256:", "", 1)
}

fn read(row: &mut Row) -> Result<Token, Cause> {
    Ok(Token {
        id: row.text()?.chars().take(ID_LENGTH).collect(),
        name: row.text()?,
        role: Role::named(&row.text()?).ok_or("a token's role is unknown")?,
        created_at: row.time()?,
        revoked: row.integer()? != 0,
    })
}

impl Database {
    /// Gives the secret too, which nothing can show again.
    pub fn create_token(&self, name: &str, role: Role) -> Result<(Token, String)> {
        let mut random = [0; 32];
        getrandom::fill(&mut random).map_err(|cause| self.error(cause.to_string()))?;
        let secret = format!("{PREFIX}{}", hex::encode(random));
        let statement = "INSERT INTO tokens VALUES ($1, $2, $3, $4, 0) RETURNING *";
        let token = self
            .query(statement, values![&hash_of(&secret), name, role.as_str(), Timestamp::now()], read)?
            .pop();
        Ok((token.ok_or_else(|| self.error("the token was not stored"))?, secret))
    }

    /// `None` for one that is unknown or revoked.
    pub fn token(&self, secret: &str) -> Result<Option<Token>> {
        Ok(self
            .query("SELECT * FROM tokens WHERE hash = $1 AND revoked = 0", values![&hash_of(secret)], read)?
            .pop())
    }

    pub fn tokens(&self) -> Result<Vec<Token>> {
        self.query("SELECT * FROM tokens ORDER BY created_at", &[], read)
    }

    /// Revokes the tokens with this name, id or secret, and gives them.
    pub fn revoke_tokens(&self, which: &str) -> Result<Vec<Token>> {
        let statement = format!(
            "UPDATE tokens SET revoked = 1 WHERE revoked = 0 AND (name = $1 OR SUBSTR(hash, 1, {ID_LENGTH}) = $1 OR hash = $2) RETURNING *"
        );
        self.query(&statement, values![which, &hash_of(which)], read)
    }
}
