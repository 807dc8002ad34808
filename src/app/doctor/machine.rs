//! The database and the disk.

use std::io::{self, Write};
use std::path::Path;

use secrecy::ExposeSecret;

use super::Examination;
use crate::store::{examine_postgres, examine_sqlite};

const TRIAL_BYTES: usize = 1 << 20;

/// The folder itself, or the nearest one above it in which the server would create it.
pub(super) fn existing_part(folder: &Path) -> &Path {
    let existing = folder.ancestors().find(|place| place.exists());
    existing.unwrap_or(Path::new("."))
}

#[cfg(unix)]
fn free_bytes(folder: &Path) -> Option<u64> {
    let system = rustix::fs::statvfs(folder).ok()?;
    Some(system.f_bavail.saturating_mul(system.f_frsize))
}

#[cfg(not(unix))]
fn free_bytes(_folder: &Path) -> Option<u64> {
    None
}

fn try_writing(folder: &Path) -> io::Result<()> {
    let mut file = tempfile::tempfile_in(folder)?;
    file.write_all(&vec![1; TRIAL_BYTES])?;
    file.sync_all()
}

fn size_of(folder: &Path) -> u64 {
    let files = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .build();
    let sizes = files.filter_map(|file| Some(file.ok()?.metadata().ok()?.len()));
    sizes.sum()
}

impl Examination<'_> {
    pub(super) async fn database(&mut self) {
        let (settings, part) = (self.settings, "database");
        let file = settings.sqlite_file();
        let name = file.display();
        match &settings.database_url {
            Some(url) => match examine_postgres(url.expose_secret()).await {
                Ok(()) => self.sound(part, "PostgreSQL answers, and this user may create tables"),
                Err(error) => self.broken(
                    part,
                    error.to_string(),
                    "Check the host, user and password in ACS_DATABASE_URL. The database must exist, \
                     accept writes, and belong to that user.",
                ),
            },
            None if !file.exists() && self.has_served => self.doubtful(
                part,
                format!("there is no {name}, although a server has taken this App's deliveries"),
                "Set ACS_DATA_DIR or ACS_DATABASE_URL as that server has it, unless this is a new one.",
            ),
            None if !file.exists() => self.sound(part, format!("the first start will create {name}")),
            None => match examine_sqlite(&file).await {
                Ok(()) => self.sound(part, format!("{name} is whole, and can be written")),
                Err(error) => self.broken(
                    part,
                    format!("{name}: {error}"),
                    "Free some space if the disk is full. Run this as the server's user, who must own the file. If it is damaged, stop the \
                     server and restore a copy or delete it; the next sweep fills a new one.",
                ),
            },
        }
    }

    pub(super) fn disk(&mut self) {
        let (settings, part) = (self.settings, "disk");
        let (folder, name) = (
            existing_part(&settings.data_dir),
            settings.data_dir.display(),
        );
        if let Err(error) = try_writing(folder) {
            let cure = "Free some space, give the folder to the server's user, or set ACS_DATA_DIR to another.";
            return self.broken(part, format!("cannot write in {name}: {error}"), cure);
        }
        let Some(free) = free_bytes(folder) else {
            return self.sound(part, format!("{name} can be written"));
        };
        let (limits, cached) = (
            settings.clone_limits,
            size_of(&settings.data_dir.join("clones")),
        );
        let growth = (limits.cache_bytes + limits.fetch_bytes).saturating_sub(cached);
        let found = format!("{name} can be written, and has {} MB free", free >> 20);
        if free >= growth {
            return self.sound(part, found);
        }
        self.doubtful(
            part,
            format!("{found}, but the clones may grow by {} MB", growth >> 20),
            "Add space, or lower ACS_CACHE_MEGABYTES and ACS_FETCH_MEGABYTES. A full disk stops the App.",
        );
    }
}
