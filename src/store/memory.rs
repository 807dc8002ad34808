//! Small named values that belong to a repository, an installation or the App.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::database::{Database, args};
use super::{Result, Store, now};

const HOUR: i64 = 60 * 60;

/// Values are JSON. Put a version in the name when a value's shape may change: one that no longer
/// parses reads as absent.
#[derive(Clone)]
pub struct Memory {
    database: Database,
    installation: u64,
    repository: u64,
}

impl Store {
    pub fn repository_memory(&self, installation: u64, repository: u64) -> Memory {
        Memory {
            database: self.database.clone(),
            installation,
            repository,
        }
    }

    pub fn installation_memory(&self, installation: u64) -> Memory {
        self.repository_memory(installation, 0)
    }

    pub fn app_memory(&self) -> Memory {
        self.repository_memory(0, 0)
    }
}

impl Memory {
    pub async fn get<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let sql = "SELECT value FROM acs_values
                   WHERE installation_id = $1 AND repository_id = $2 AND name = $3";
        let values = args![self.installation, self.repository, name];
        let row = self.database.read(sql, values).await?.pop();
        Ok(row.and_then(|row| serde_json::from_str(row.text(0)).ok()))
    }

    pub async fn set<T: Serialize + ?Sized>(&self, name: &str, value: &T) -> Result<()> {
        let value = serde_json::to_string(value)?;
        let sql = "INSERT INTO acs_values (installation_id, repository_id, name, value)
                   VALUES ($1, $2, $3, $4) ON CONFLICT (installation_id, repository_id, name)
                   DO UPDATE SET value = $4 WHERE acs_values.value <> $4";
        let values = args![self.installation, self.repository, name, &*value];
        self.database.write(sql, values).await.map(drop)
    }

    pub async fn remove(&self, name: &str) -> Result<()> {
        let sql = "DELETE FROM acs_values
                   WHERE installation_id = $1 AND repository_id = $2 AND name = $3";
        let values = args![self.installation, self.repository, name];
        self.database.write(sql, values).await.map(drop)
    }

    /// The slots of the installation's new pull requests in the last hour, each with its time.
    async fn openings(&self) -> Result<Vec<(i64, i64)>> {
        let sql = "SELECT slot, taken_at FROM acs_openings
                   WHERE installation_id = $1 AND taken_at > $2 ORDER BY taken_at";
        let rows = self
            .database
            .read(sql, args![self.installation, now() - HOUR])
            .await?;
        Ok(rows
            .iter()
            .map(|row| (row.integer(0), row.integer(1)))
            .collect())
    }

    /// If the installation has had all its new pull requests for now, when the next one may open.
    pub async fn next_opening(&self, per_hour: u32) -> Result<Option<i64>> {
        let taken = self.openings().await?;
        let oldest = taken.first().filter(|_| taken.len() >= per_hour as usize);
        Ok(oldest.map(|(_, time)| time + HOUR))
    }

    /// Takes one of the installation's new pull requests of this hour. If none is left, returns
    /// the time at which one comes free.
    pub async fn reserve_opening(&self, per_hour: u32) -> Result<Option<i64>> {
        let taken = self.openings().await?;
        let is_free = |slot: &i64| taken.iter().all(|(other, _)| other != slot);
        for slot in (0..i64::from(per_hour)).filter(is_free) {
            let sql =
                "INSERT INTO acs_openings (installation_id, slot, taken_at) VALUES ($1, $2, $3)
                       ON CONFLICT (installation_id, slot)
                       DO UPDATE SET taken_at = $3 WHERE acs_openings.taken_at <= $4";
            let values = args![self.installation, slot, now(), now() - HOUR];
            if self.database.write(sql, values).await? == 1 {
                return Ok(None);
            }
        }
        Ok(Some(self.next_opening(per_hour).await?.unwrap_or_else(now)))
    }
}
