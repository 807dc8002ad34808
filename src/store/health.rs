//! Whether a database can do its work: for a running server, and for one that is yet to start.

use std::path::Path;
use std::time::Duration;

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{Connection, PgConnection, SqliteConnection};

use super::{Error, Result, Store, random_id};

const PROBE: &str = "probe/1";
/// More than a delivery writes, so that a disk which is nearly full refuses the probe first.
const PROBE_BYTES: usize = 64 << 10;
const TIMEOUT: Duration = Duration::from_secs(30);
const TRIAL: &str = "CREATE TABLE acs_trial (id BIGINT)";

impl Store {
    /// A full disk or a read-only replica still answers a query, so this writes.
    pub(crate) async fn try_writing(&self) -> Result<()> {
        let (values, id) = (self.app_values(), random_id());
        values
            .set(PROBE, &id.repeat(PROBE_BYTES / id.len()))
            .await?;
        values.remove(PROBE).await
    }

    /// For a clean stop. Nothing can be stored afterwards.
    pub(crate) async fn close(&self) -> Result<()> {
        self.database.close().await
    }
}

/// Checks the file's structure and that it can be written. It changes and migrates nothing.
pub(crate) async fn examine_sqlite(file: &Path) -> Result<()> {
    let options = SqliteConnectOptions::new().filename(file);
    let mut connection = SqliteConnection::connect_with(&options).await?;
    let check = sqlx::query_scalar("PRAGMA quick_check(1)");
    let verdict: String = check.fetch_one(&mut connection).await?;
    if verdict != "ok" {
        return Err(Error::other(verdict.replace('\n', " ")));
    }
    let mut tx = connection.begin_with("BEGIN IMMEDIATE").await?;
    // More than so small a cache holds, so that it reaches the disk without a commit.
    let overflow = "INSERT INTO acs_trial VALUES (zeroblob(262144))";
    for statement in ["PRAGMA cache_size = 10", TRIAL, overflow] {
        sqlx::query(statement).execute(&mut *tx).await?;
    }
    tx.rollback().await?;
    Ok(connection.close().await?)
}

/// Checks that the user may connect and create a table. It changes and migrates nothing.
pub(crate) async fn examine_postgres(url: &str) -> Result<()> {
    let connecting = tokio::time::timeout(TIMEOUT, PgConnection::connect(url)).await;
    let mut connection = connecting.map_err(|_| Error::other("no answer from the server"))??;
    let mut tx = connection.begin().await?;
    sqlx::query(TRIAL).execute(&mut *tx).await?;
    tx.rollback().await?;
    Ok(connection.close().await?)
}
