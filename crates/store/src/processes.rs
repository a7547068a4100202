//! The versions of processes, and the files that are their evidence.

use crate::Database;
use crate::database::Result;
use crate::value::{Row, values};

pub struct StoredProcess {
    pub source: String,
    /// JSON.
    pub roles: String,
}

pub struct StoredFile {
    pub name: String,
    pub media_type: String,
    pub sha256: String,
    pub base64: String,
}

impl Database {
    /// Only the draft, which is version 0, can be replaced.
    pub fn put_process(
        &self,
        name: &str,
        version: i64,
        StoredProcess { source, roles }: &StoredProcess,
    ) -> Result<()> {
        let statement = "INSERT INTO processes VALUES ($1, $2, $3, $4)
            ON CONFLICT (name, version) DO UPDATE SET source = excluded.source, roles = excluded.roles WHERE excluded.version = 0";
        self.run(statement, values![name, version, source, roles]).map(drop)
    }

    pub fn process(&self, name: &str, version: i64) -> Result<Option<StoredProcess>> {
        let read = |row: &mut Row| Ok(StoredProcess { source: row.text()?, roles: row.text()? });
        Ok(self
            .query(
                "SELECT source, roles FROM processes WHERE name = $1 AND version = $2",
                values![name, version],
                read,
            )?
            .pop())
    }

    /// 0 if none is published.
    pub fn newest_version(&self, name: &str) -> Result<i64> {
        Ok(self
            .query(
                "SELECT COALESCE(MAX(version), 0) FROM processes WHERE name = $1",
                values![name],
                Row::integer,
            )?
            .pop()
            .unwrap_or(0))
    }

    /// Each published process whose name comes `after` one, with its newest version.
    pub fn newest_versions(&self, after: &str, most: i64) -> Result<Vec<(String, i64)>> {
        let statement = "SELECT name, MAX(version) FROM processes WHERE version > 0 AND name > $1 GROUP BY name ORDER BY name LIMIT $2";
        self.query(statement, values![after, most], |row| Ok((row.text()?, row.integer()?)))
    }

    pub fn put_file(
        &self,
        id: &str,
        StoredFile { name, media_type, sha256, base64 }: &StoredFile,
    ) -> Result<()> {
        self.run(
            "INSERT INTO files VALUES ($1, $2, $3, $4, $5)",
            values![id, name, media_type, sha256, base64],
        )
        .map(drop)
    }

    pub fn file(&self, id: &str) -> Result<Option<StoredFile>> {
        let read = |row: &mut Row| {
            Ok(StoredFile {
                name: row.text()?,
                media_type: row.text()?,
                sha256: row.text()?,
                base64: row.text()?,
            })
        };
        Ok(self
            .query("SELECT name, media_type, sha256, base64 FROM files WHERE id = $1", values![id], read)?
            .pop())
    }
}
