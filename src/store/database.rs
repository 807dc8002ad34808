//! Runs one SQL text on either database. Every column is a 64-bit integer or text.

use std::path::Path;
use std::str::FromStr;
use std::time::Duration;
use std::vec::IntoIter;

use apalis_postgres::PostgresStorage;
use apalis_sqlite::SqliteStorage;
use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{
    AssertSqlSafe, Connection, PgConnection, PgPool, Postgres, Row as _, SqlSafeStr, Sqlite,
    SqlitePool,
};

use super::{Error, Result};

const MIGRATIONS: &[(&str, &str)] = &[
    (
        "jobs and records",
        include_str!("migrations/0001_jobs_and_records.sql"),
    ),
    ("dashboard", include_str!("migrations/0002_dashboard.sql")),
    (
        "later attempts",
        include_str!("migrations/0003_later_attempts.sql"),
    ),
];
/// The key of an advisory lock: "acsq".
const QUEUE_LOCK: i64 = 0x6163_7371;
const TIMEOUT: Duration = Duration::from_secs(8);

#[derive(Debug, Clone)]
pub(crate) enum Value {
    Integer(Option<i64>),
    Text(Option<String>),
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Integer(Some(number))
    }
}

impl From<u64> for Value {
    fn from(id: u64) -> Self {
        Some(id).into()
    }
}

impl From<Option<u64>> for Value {
    fn from(id: Option<u64>) -> Self {
        Self::Integer(id.map(u64::cast_signed))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Some(text).into()
    }
}

impl From<Option<&str>> for Value {
    fn from(text: Option<&str>) -> Self {
        // PostgreSQL refuses a NUL in text.
        Self::Text(text.map(|text| text.replace('\0', "\u{fffd}")))
    }
}

macro_rules! args {
    ($($value:expr),* $(,)?) => { &[$($crate::store::database::Value::from($value)),*] };
}
pub(super) use args;

/// A column, or several as a tuple. Unlike sqlx on SQLite, it never reads NULL as 0 or "".
pub(super) trait Columns: Sized {
    fn take(row: &mut IntoIter<Value>) -> Option<Self>;
}

macro_rules! columns {
    ($(($($column:ident)+))+) => {
        $(impl<$($column: Columns),+> Columns for ($($column),+) {
            fn take(row: &mut IntoIter<Value>) -> Option<Self> {
                Some(($($column::take(row)?),+))
            }
        })+
    };
    ($type:ty, $stored:ident, $value:ident => $read:expr) => {
        impl Columns for $type {
            fn take(row: &mut IntoIter<Value>) -> Option<Self> {
                match row.next()? {
                    Value::$stored(Some($value)) => $read,
                    _ => None,
                }
            }
        }
    };
}
columns!(String, Text, text => Some(text));
columns!(i64, Integer, number => Some(number));
columns!(u64, Integer, id => Some(id.cast_unsigned()));
columns!(u32, Integer, count => count.try_into().ok());
columns!((A B) (A B C) (A B C D) (A B C D E) (A B C D E F));

impl<T: Columns> Columns for Option<T> {
    fn take(row: &mut IntoIter<Value>) -> Option<Self> {
        match row.as_slice().first()? {
            Value::Integer(None) | Value::Text(None) => row.next().map(|_| None),
            _ => T::take(row).map(Some),
        }
    }
}

fn typed<T: Columns>(row: Vec<Value>, sql: &str) -> Result<T> {
    let (width, mut row) = (row.len(), row.into_iter());
    let read = T::take(&mut row).filter(|_| row.len() == 0);
    read.ok_or_else(|| {
        let column = width - row.len();
        Error(format!(
            "unexpected type or end of row at column {column} of: {sql}"
        ))
    })
}

macro_rules! bound {
    ($sql:expr, $values:expr) => {
        $values.iter().fold(
            sqlx::query(AssertSqlSafe($sql)),
            |query, value| match value {
                Value::Integer(number) => query.bind(*number),
                Value::Text(text) => query.bind(text.as_deref()),
            },
        )
    };
}

macro_rules! execute {
    ($executor:expr, $sql:expr, $values:expr) => {{
        let done = bound!($sql, $values).execute($executor).await?;
        Ok(done.rows_affected())
    }};
}

macro_rules! fetch {
    ($executor:expr, $sql:expr, $values:expr) => {
        bound!($sql, $values)
            .fetch_all($executor)
            .await?
            .iter()
            .map(|row| {
                let cell = |column| match row.try_get(column) {
                    Ok(number) => Ok(Value::Integer(number)),
                    Err(_) => Ok(Value::Text(row.try_get(column)?)),
                };
                typed((0..row.len()).map(cell).collect::<Result<_>>()?, $sql)
            })
            .collect()
    };
}

#[derive(Clone)]
pub(crate) enum Database {
    /// SQLite allows one writer. A pool of one lines writers up in order, without busy waiting.
    Sqlite {
        writer: SqlitePool,
        readers: SqlitePool,
    },
    Postgres(PgPool),
}

pub(crate) enum Transaction {
    Sqlite(sqlx::Transaction<'static, Sqlite>),
    Postgres(sqlx::Transaction<'static, Postgres>),
}

fn migrator() -> Migrator {
    let migrations = MIGRATIONS.iter().zip(1..).map(|((name, sql), version)| {
        let sql = (*sql).into_sql_str();
        Migration::new(version, (*name).into(), MigrationType::Simple, sql, false)
    });
    let mut migrator = Migrator::with_migrations(migrations.collect());
    migrator.dangerous_set_table_name("acs_migrations");
    migrator
}

impl Database {
    pub(crate) async fn sqlite(file: &Path) -> Result<Self> {
        // It quotes private repositories. SQLite gives its other files this mode too, and reports any error here.
        #[cfg(unix)]
        let _ = std::os::unix::fs::OpenOptionsExt::mode(&mut std::fs::File::options(), 0o600)
            .write(true)
            .create_new(true)
            .open(file);
        let options = SqliteConnectOptions::new()
            .filename(file)
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            .busy_timeout(TIMEOUT);
        let pool = |size| {
            SqlitePoolOptions::new()
                .max_connections(size)
                .test_before_acquire(false)
        };
        let writer = pool(1).connect_with(options.clone()).await?;
        // Not `SqliteStorage::setup`, which turns `synchronous` off.
        for migrator in [SqliteStorage::migrations(), migrator()] {
            migrator.run(&writer).await.map_err(Error::other)?;
        }
        let readers = pool(4).connect_lazy_with(options);
        Ok(Self::Sqlite { writer, readers })
    }

    pub(crate) async fn postgres(url: &str) -> Result<Self> {
        let options = PgConnectOptions::from_str(url)?;
        // A pool would retry until its timeout and then hide the cause.
        let mut first = tokio::time::timeout(TIMEOUT, PgConnection::connect_with(&options))
            .await
            .map_err(|_| Error::other("no answer from the server"))??;
        for migrator in [PostgresStorage::migrations(), migrator()] {
            migrator.run(&mut first).await.map_err(Error::other)?;
        }
        first.close().await?;
        let pool = PgPoolOptions::new().acquire_timeout(TIMEOUT);
        Ok(Self::Postgres(pool.connect_lazy_with(options)))
    }

    /// Moves SQLite's log into its main file, so that a copy of that file alone is whole.
    pub(crate) async fn close(&self) -> Result<()> {
        match self {
            Self::Sqlite { writer, readers } => {
                readers.close().await;
                self.write("PRAGMA wal_checkpoint(TRUNCATE)", args![])
                    .await?;
                writer.close().await;
            }
            Self::Postgres(pool) => pool.close().await,
        }
        Ok(())
    }

    pub(crate) async fn begin(&self) -> Result<Transaction> {
        Ok(match self {
            Self::Sqlite { writer, .. } => {
                Transaction::Sqlite(writer.begin_with("BEGIN IMMEDIATE").await?)
            }
            Self::Postgres(pool) => Transaction::Postgres(pool.begin().await?),
        })
    }

    /// For moving jobs between states. These transactions lock jobs, tasks and leases in differing
    /// orders, so on PostgreSQL they take turns, as all do on SQLite.
    pub(crate) async fn begin_serialised(&self) -> Result<Transaction> {
        let mut tx = self.begin().await?;
        if matches!(self, Self::Postgres(_)) {
            // The timeout frees the lock of a server that is cut off in mid-transaction.
            let sql = "SELECT set_config('idle_in_transaction_session_timeout', '15s', true),
                         pg_advisory_xact_lock($1)";
            tx.execute(sql, args![QUEUE_LOCK]).await?;
        }
        Ok(tx)
    }

    pub(super) async fn read<T: Columns>(&self, sql: &str, values: &[Value]) -> Result<Vec<T>> {
        match self {
            Self::Sqlite { readers, .. } => fetch!(readers, sql, values),
            Self::Postgres(pool) => fetch!(pool, sql, values),
        }
    }

    /// Runs one statement by itself and returns the number of rows that it changed.
    pub(crate) async fn write(&self, sql: &str, values: &[Value]) -> Result<u64> {
        match self {
            Self::Sqlite { writer, .. } => execute!(writer, sql, values),
            Self::Postgres(pool) => execute!(pool, sql, values),
        }
    }
}

impl Transaction {
    /// Returns the number of rows changed.
    pub(crate) async fn execute(&mut self, sql: &str, values: &[Value]) -> Result<u64> {
        match self {
            Self::Sqlite(tx) => execute!(&mut **tx, sql, values),
            Self::Postgres(tx) => execute!(&mut **tx, sql, values),
        }
    }

    pub(super) async fn query<T: Columns>(
        &mut self,
        sql: &str,
        values: &[Value],
    ) -> Result<Vec<T>> {
        match self {
            Self::Sqlite(tx) => fetch!(&mut **tx, sql, values),
            Self::Postgres(tx) => fetch!(&mut **tx, sql, values),
        }
    }

    pub(crate) async fn commit(self) -> Result<()> {
        match self {
            Self::Sqlite(tx) => Ok(tx.commit().await?),
            Self::Postgres(tx) => Ok(tx.commit().await?),
        }
    }
}
