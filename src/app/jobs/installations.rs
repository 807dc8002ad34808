//! Work on whole installations: spreading a sweep over their repositories.

use std::collections::HashSet;

use super::sweep::Untouched;
use crate::app::App;
use crate::app::failure::Result;
use crate::app::job::{Job, Listed, Task};
use crate::app::repository_job::{forget, owner};
use crate::app::workflows::patch::owner_digest;
use crate::github::types::Repository;
use crate::store::RepositoryRecord;

pub(crate) async fn sweep_all(app: &App, delivery: &str) -> Result<()> {
    // Read first, so that an installation made during the listing is not taken for a lost one.
    let on_record = app.store.installations().await?;
    let installations = app.github.installations().await?;
    let active = installations
        .iter()
        .filter(|installation| installation.suspended_at.is_none());
    let jobs: Vec<_> = active
        .map(|active| {
            Job::SweepInstallation {
                installation: active.id,
                afresh: false,
                owner: (active.account.as_ref()).map(|account| account.login.clone()),
            }
            .queued()
        })
        .collect();
    app.store.enqueue(delivery, &jobs).await?;
    for suspended in installations.iter().filter(|it| it.suspended_at.is_some()) {
        app.store.set_suspended(suspended.id, true).await?;
    }
    // GitHub answers, so what gave up in an outage need not wait for its time.
    app.store.retry_due(i64::MAX).await?;
    for lost in on_record {
        if !installations
            .iter()
            .any(|installation| installation.id == lost)
        {
            forget(app, lost, None).await?;
        }
    }
    Ok(())
}

/// A deletion during a listing moves the later pages, so that one repository is on none of them.
/// Its records would be deleted, so it has to be missing twice.
async fn list(
    app: &App,
    installation: u64,
    on_record: &[RepositoryRecord],
) -> Result<Vec<Repository>> {
    let mut listed = app.github.repositories(installation).await?;
    let ids: HashSet<u64> = listed.iter().map(|repository| repository.id).collect();
    if on_record.iter().any(|record| !ids.contains(&record.id)) {
        let again = app.github.repositories(installation).await?;
        listed.extend(again.into_iter().filter(|it| !ids.contains(&it.id)));
    }
    Ok(listed)
}

pub(crate) async fn sweep_one(
    app: &App,
    delivery: &str,
    installation: u64,
    afresh: bool,
) -> Result<()> {
    let on_record = app.store.repositories_of(installation).await?;
    let mut repositories = list(app, installation, &on_record).await?;
    app.store.unmark_uninstalled(installation).await?;
    app.store.set_suspended(installation, false).await?;
    let home = repositories
        .iter()
        .find(|repository| owner::holds_config(&repository.full_name));
    owner::note_presence(app, installation, home.is_some()).await?;
    let config = match home {
        Some(home) => owner::config(app, installation, home.owner()).await?,
        None => None,
    };
    let owner_config = owner_digest(
        app,
        installation,
        home.map_or("", Repository::owner),
        config,
    )
    .await?;

    repositories.retain(|repository| !repository.archived && !repository.disabled);
    let present: HashSet<u64> = repositories
        .iter()
        .map(|repository| repository.id)
        .collect();
    let job = |id, name: &str, task| Job::in_repository(installation, id, name, task).queued();
    let sweep = |repository: Repository| {
        let (id, name) = (repository.id, repository.full_name.clone());
        let listed = Listed {
            repository,
            owner_config: owner_config.clone(),
        };
        let listed = (!afresh).then(|| Box::new(listed));
        job(id, &name, Task::Sweep { listed })
    };
    let untouched = Untouched::load(app, installation, &on_record).await?;
    let mut jobs: Vec<_> = repositories
        .into_iter()
        .filter(|repository| !repository.fork)
        .filter(|repository| afresh || !untouched.includes(app, repository, &owner_config))
        .map(sweep)
        .collect();
    // GitHub does not tell an App that a repository was deleted.
    let gone = on_record
        .iter()
        .filter(|record| !present.contains(&record.id));
    jobs.extend(gone.map(|record| job(record.id, &record.full_name, Task::Leave)));
    Ok(app.store.enqueue(delivery, &jobs).await?)
}
