//! One job's work in one repository: its client, its clone, its config and its record.

mod checkout;
pub(super) mod owner;
mod recording;

use std::sync::{Arc, Mutex};

pub(super) use checkout::{Checkout, Revision};

use crate::app::analysis::Meter;
use crate::app::failure::{Failure, Result};
use crate::app::job::Target;
use crate::app::{App, Mode};
use crate::config::{CONFIG_PATH, Config, Source};
use crate::delivery::Publisher;
use crate::delivery::check::{Check, Subject};
use crate::engine::cache::lock;
use crate::engine::discovery::{classify, in_right_case};
use crate::engine::error::FileError;
use crate::engine::repo::Repo;
use crate::git::remote::{self, CloneId};
use crate::github::{RepoClient, types::TreePath};
use crate::store::{Cap, LeasedJob, PostedCheck, RepositoryRecord};

pub(super) const BROKEN_CONFIG: &str = "broken config";
const CAPPED_JOB: &str = "capped/1";
const SYMLINK: &str = "120000";

pub(crate) struct RepositoryJob {
    pub app: Arc<App>,
    pub leased: LeasedJob,
    pub publisher: Publisher,
    pub meter: Arc<Meter>,
    /// Changed as the job goes, and saved when it ends.
    record: Mutex<RepositoryRecord>,
    saved: Option<RepositoryRecord>,
    posted: Mutex<Option<PostedCheck>>,
}

/// The owner's config, ready to go under a repository's own.
#[derive(Clone)]
pub(crate) struct OwnerLayer(pub Option<Source>);

impl OwnerLayer {
    pub(crate) fn under(&self, repo: &dyn Repo) -> Result<Config, FileError> {
        Config::load(repo, self.0.clone()).map_err(|error| match error.file == CONFIG_PATH {
            true => error,
            // The cause could quote one private repository in another.
            false => FileError {
                cause: "it is not valid; the check in that repository says why".to_owned(),
                ..error
            },
        })
    }

    /// The file and the line that set a top-level key.
    pub(crate) fn place_of(&self, key: &str, repo: &dyn Repo) -> (String, usize) {
        let own = repo.text(CONFIG_PATH).ok();
        let own = own.as_ref().map(|text| (CONFIG_PATH, text.as_str()));
        let owners = self.0.as_ref().map(|source| (&*source.name, &*source.text));
        let place = own.into_iter().chain(owners).find_map(|(file, text)| {
            let index = text.lines().position(|line| line.starts_with(key))?;
            Some((file.to_owned(), index + 1))
        });
        place.unwrap_or((CONFIG_PATH.to_owned(), 1))
    }

    /// The config of a repository that has none of its own, unless only its files can tell.
    fn alone(&self) -> Option<Config> {
        let config = Config::from_sources(self.0.clone().into_iter().collect()).ok();
        config.filter(|config| {
            config.files.is_empty() && config.canonical.is_none() && config.base_branch.is_none()
        })
    }
}

impl RepositoryJob {
    pub(crate) async fn begin(app: &Arc<App>, leased: &LeasedJob, target: &Target) -> Result<Self> {
        let (installation, id) = (target.installation, target.id);
        let repository = app
            .github
            .find_repository(installation, id, &target.full_name)
            .await?;
        if repository.archived || repository.disabled {
            return Err(Failure::NoAccess(
                "the repository is archived or disabled".to_owned(),
            ));
        }
        let mut saved = app.store.repository(id).await?;
        if let Some(transferred) = saved.take_if(|record| record.installation != installation) {
            forget(app, transferred.installation, Some(id)).await?;
        }
        if owner::holds_config(&repository.full_name) {
            owner::note_presence(app, installation, true).await?;
        }
        let record = RepositoryRecord {
            id,
            installation,
            full_name: repository.full_name.clone(),
            html_url: repository.html_url.clone(),
            ..saved.clone().unwrap_or_default()
        };
        let identity = app.github.identity().await?;
        let publisher = Publisher {
            client: app
                .github
                .repository(installation, id, &repository.full_name),
            login: identity.login(),
            since: identity.created_at,
            app_id: app.app_id,
            store: app.store.clone(),
            observing: app.settings.mode == Mode::Observe,
            installation,
            repository,
        };
        Ok(Self {
            app: app.clone(),
            leased: leased.clone(),
            publisher,
            meter: Meter::new(app, leased, target, false),
            record: Mutex::new(record),
            saved,
            posted: Mutex::default(),
        })
    }

    pub(crate) async fn end(&self) -> Result<()> {
        let record = self.record(|record| record.clone());
        if self.saved.as_ref() != Some(&record) {
            self.app.store.save_repository(&record, None).await?;
        }
        Ok(())
    }

    pub(crate) fn client(&self) -> &RepoClient {
        &self.publisher.client
    }

    pub(crate) async fn publish_check(
        &self,
        commit: &str,
        subject: &Subject,
        check: &Check,
        rerun: Option<&str>,
    ) -> Result<()> {
        (self.publisher.publish_check(commit, subject, check, rerun)).await?;
        *lock(&self.posted) = (!self.publisher.observing).then(|| PostedCheck {
            conclusion: check.conclusion().to_owned(),
            title: check.title.clone(),
        });
        Ok(())
    }

    /// The last check that it published.
    pub(crate) fn posted(&self) -> Option<PostedCheck> {
        lock(&self.posted).clone()
    }

    pub(crate) fn is_last_attempt(&self) -> bool {
        self.leased.failures + 1 >= self.app.settings.job_attempts
    }

    pub(crate) fn record<T>(&self, access: impl FnOnce(&mut RepositoryRecord) -> T) -> T {
        access(&mut lock(&self.record))
    }

    /// `None` if there is no such branch.
    pub(crate) async fn branch(&self, name: &str) -> Result<Option<Revision>> {
        let head = self.client().expected_branch_head(name).await?;
        Ok(head.map(|commit| Revision::on_branch(name, &commit)))
    }

    pub(crate) async fn default_branch(&self) -> Result<Option<Revision>> {
        self.branch(self.publisher.repository.default_branch())
            .await
    }

    pub(crate) async fn owner_layer(&self) -> Result<OwnerLayer> {
        let repository = &self.publisher.repository;
        if owner::holds_config(&repository.full_name) {
            return Ok(OwnerLayer(None));
        }
        let text =
            owner::config(&self.app, self.publisher.installation, repository.owner()).await?;
        let name = format!("{}/.github:{CONFIG_PATH}", repository.owner());
        Ok(OwnerLayer(text.map(|text| Source { name, text })))
    }

    /// Runs `work` on the repository's clone, on threads of its own and within the job's bounds.
    pub(crate) async fn in_clone<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Checkout) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let repository = &self.publisher.repository;
        let id = CloneId {
            installation: self.publisher.installation,
            repository: repository.id,
        };
        let name = repository.full_name.clone();
        let source = remote::Source {
            url: repository.clone_url(&self.app.settings.api_url),
            token: self.client().token().await?,
        };
        let clones = self.app.clones.clone();
        let analysed = self.meter.run(move |analysis| {
            let checkout = Checkout {
                clone: analysis.off_the_clock(|| clones.open(id, source))?,
                name,
                analysis: analysis.clone(),
            };
            checkout.run(work)
        });
        analysed.await
    }

    /// The config, if GitHub's listing proves that the commit has nothing for us, which spares a clone.
    pub(crate) async fn lacks_context(
        &self,
        commit: &str,
        owner: &OwnerLayer,
    ) -> Result<Option<Config>> {
        if self.record(|record| record.context_files > 0) {
            return Ok(None);
        }
        let Some(config) = owner.alone() else {
            return Ok(None);
        };
        let matters = |entry: &TreePath| {
            let is_tool_link = entry.mode.as_deref() == Some(SYMLINK)
                && (entry.path.starts_with('.') || entry.path.contains("/."));
            is_tool_link
                || entry.path == CONFIG_PATH
                || classify(&entry.path).is_some()
                || in_right_case(&entry.path).is_some()
                || crate::run::is_input(&entry.path)
        };
        // The root alone is small, and settles it for most repositories that have instructions.
        for recursive in [false, true] {
            match self.client().tree(commit, recursive).await {
                Ok(listing)
                    if !listing.truncated
                        && !listing.tree.is_empty()
                        && !listing.tree.iter().any(matters) => {}
                Err(error @ crate::github::Error::RateLimited { .. }) => return Err(error.into()),
                _ => return Ok(None),
            }
        }
        Ok(Some(config))
    }

    /// Remembers which cap stopped this job, for `wait_for_room`.
    pub(crate) async fn note_capped(&self, cap: Cap) -> Result<()> {
        let capped = (&self.leased.id, cap);
        Ok(self.publisher.values().set(CAPPED_JOB, &capped).await?)
    }
}

/// Deletes the records and this server's clones of an installation or of one repository.
pub(crate) async fn forget(app: &App, installation: u64, repository: Option<u64>) -> Result<()> {
    // A job that is still queued must find its access gone, and not bring the records back.
    app.github.forget_tokens(installation);
    let clones = app.clones.clone();
    let removal = tokio::task::spawn_blocking(move || match repository {
        Some(repository) => clones.remove_repository(CloneId {
            installation,
            repository,
        }),
        None => clones.remove_installation(installation),
    });
    removal
        .await?
        .map_err(|error| Failure::Retry(format!("cannot delete a clone: {error}")))?;
    Ok(app.store.forget(installation, repository).await?)
}

/// Puts a job that a cap has stopped before off again, at no cost, while there is still no room.
pub(crate) async fn wait_for_room(app: &App, target: &Target, id: &str) -> Result<()> {
    let values = app.store.repository_values(target.installation, target.id);
    if let Some((capped, cap)) = values.get::<(String, Cap)>(CAPPED_JOB).await?
        && capped == id
        && let Some(until) = values
            .next_room(cap, app.settings.pull_requests_per_hour)
            .await?
    {
        return Err(Failure::capped(until));
    }
    Ok(())
}
