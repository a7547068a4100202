//! Single values that every replica of the service shares.

use std::path::Path;

use sayso_ledger::Signer;

use crate::Database;
use crate::database::Result;
use crate::value::{Row, values};

impl Database {
    pub fn setting(&self, name: &str) -> Result<Option<String>> {
        Ok(self.query("SELECT value FROM settings WHERE name = $1", values![name], Row::text)?.pop())
    }

    pub fn set(&self, name: &str, value: &str) -> Result<()> {
        self.run(
            "INSERT INTO settings VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            values![name, value],
        )
        .map(drop)
    }

    /// The key that the database holds, made by whoever asks first.
    pub fn shared_signer(&self) -> Result<Signer> {
        let offered = sayso_ledger::new_key().map_err(|cause| self.error(cause))?;
        self.run(
            "INSERT INTO settings VALUES ('signing-key', $1) ON CONFLICT DO NOTHING",
            values![&offered],
        )?;
        let key = self.setting("signing-key")?.unwrap_or_default();
        Signer::parse(key.as_bytes(), Path::new("the setting `signing-key`"))
            .map_err(|cause| self.error(cause))
    }
}
