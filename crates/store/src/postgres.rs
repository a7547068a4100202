//! A connection to PostgreSQL.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::error::Error;
use std::time::Duration;

use bytes::BytesMut;
use postgres::config::SslMode;
use postgres::types::{IsNull, ToSql, Type, to_sql_checked};
use postgres::{Client, Config, NoTls, Statement};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::database::{Cause, Link};
use crate::schema;
use crate::value::{Row, Value};

const PATIENCE: Duration = Duration::from_secs(3);
/// A replica that hangs must not hold up the others for long.
const SETTINGS: &str = "SET statement_timeout = '10s'; SET idle_in_transaction_session_timeout = '5s'; SET client_min_messages = error";
/// Any number will do, as long as every replica has the same. This one spells the program's name.
const LOCK: &str = "SELECT pg_advisory_xact_lock(495520478063)";

pub(crate) struct Postgres {
    client: RefCell<Client>,
    prepared: RefCell<HashMap<String, Statement>>,
    has_failed: Cell<bool>,
    /// A panic leaves it set.
    is_in_transaction: Cell<bool>,
}

/// The library's own text is only "db error".
fn explained(error: postgres::Error) -> Cause {
    match (error.as_db_error(), error.source()) {
        (Some(refusal), _) => refusal.message().into(),
        (None, Some(source)) => format!("{error}: {source}").into(),
        (None, None) => error.into(),
    }
}

impl Postgres {
    pub fn connect(url: &str) -> Result<Self, Cause> {
        // The certificate is checked whenever TLS is required.
        let url = url.replace("sslmode=verify-full", "sslmode=require");
        let mut config: Config = url.parse().map_err(explained)?;
        config.connect_timeout(PATIENCE).tcp_user_timeout(PATIENCE * 3).application_name("sayso");
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        let client = if config.get_ssl_mode() == SslMode::Require {
            #[expect(
                deprecated,
                reason = "ring has no post-quantum key exchange, but is far lighter than aws-lc"
            )]
            let tls = rustls::ClientConfig::builder();
            config.connect(MakeRustlsConnect::new(tls.with_platform_verifier()?.with_no_client_auth()))
        } else {
            config.connect(NoTls)
        };
        let link = Self {
            client: client.map_err(explained)?.into(),
            prepared: RefCell::default(),
            has_failed: false.into(),
            is_in_transaction: false.into(),
        };
        link.migrate().and_then(|()| link.script(SETTINGS)).map(|()| link)
    }

    fn migrate(&self) -> Result<(), Cause> {
        self.begin()?;
        self.script("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)")?;
        let version = self
            .query("SELECT COALESCE(MAX(version), 0) FROM migrations", &[])?
            .pop()
            .map_or(Ok(0), |mut row| row.integer())?;
        for (version, step) in schema::steps_after(version)? {
            self.script(&format!("{step} INSERT INTO migrations VALUES ({version})"))?;
        }
        self.end(true)
    }

    fn with_client<T>(
        &self,
        work: impl FnOnce(&mut Client) -> Result<T, postgres::Error>,
    ) -> Result<T, Cause> {
        work(&mut self.client.borrow_mut()).inspect_err(|_| self.has_failed.set(true)).map_err(explained)
    }
}

impl ToSql for Value {
    fn to_sql(&self, kind: &Type, out: &mut BytesMut) -> Result<IsNull, Cause> {
        match self {
            Self::Null => Ok(IsNull::Yes),
            Self::Integer(number) => number.to_sql_checked(kind, out),
            Self::Text(text) => text.to_sql_checked(kind, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl Link for Postgres {
    fn query(&self, statement: &str, values: &[Value]) -> Result<Vec<Row>, Cause> {
        let read = |row: &postgres::Row| {
            let values = row.columns().iter().enumerate().map(|(position, column)| match *column.type_() {
                Type::INT8 => row.try_get::<_, Option<i64>>(position).map(Value::from),
                _ => row
                    .try_get::<_, Option<String>>(position)
                    .map(|text| text.map_or(Value::Null, Value::Text)),
            });
            Ok(Row(values.collect::<Result<Vec<_>, _>>()?.into_iter()))
        };
        self.with_client(|client| {
            let mut prepared = self.prepared.borrow_mut();
            let statement = match prepared.get(statement) {
                Some(known) => known.clone(),
                None => prepared.entry(statement.to_owned()).or_insert(client.prepare(statement)?).clone(),
            };
            let values: Vec<&(dyn ToSql + Sync)> = values.iter().map(|value| value as _).collect();
            client.query(&statement, &values)?.iter().map(read).collect()
        })
    }

    fn script(&self, statements: &str) -> Result<(), Cause> {
        self.with_client(|client| client.batch_execute(statements))
    }

    fn begin(&self) -> Result<(), Cause> {
        self.is_in_transaction.set(true);
        self.script(&format!("BEGIN; {LOCK}"))
    }

    fn end(&self, commits: bool) -> Result<(), Cause> {
        // After a failed statement, PostgreSQL would answer a commit with success and roll back.
        let commits = commits.then_some(!self.has_failed.get());
        self.script(if commits == Some(true) { "COMMIT" } else { "ROLLBACK" })?;
        self.is_in_transaction.set(false);
        if commits == Some(false) { Err("the transaction failed".into()) } else { Ok(()) }
    }

    fn is_broken(&self) -> bool {
        self.has_failed.get() || self.is_in_transaction.get()
    }

    fn is_closed(&self) -> bool {
        self.client.borrow_mut().is_valid(PATIENCE).is_err()
    }
}
