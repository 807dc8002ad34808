//! What each job does. An event is only a hint: a job reads the current state, and may run twice.

mod failure;
mod installations;
mod owner;
mod redeliver;

use std::sync::Arc;

use super::App;
use super::job::Job;
use crate::store::Claim;
pub use failure::{Failure, Result};
pub use installations::forget;

pub async fn run(app: &Arc<App>, claim: &Claim, job: &Job) -> Result<()> {
    match job {
        Job::Sweep => installations::sweep_all(app, &claim.delivery).await,
        Job::SweepInstallation { installation } => {
            installations::sweep_one(app, &claim.delivery, *installation).await
        }
        Job::Uninstall { installation } => {
            app.store.mark_uninstalled(*installation).await?;
            forget(app, *installation, None).await
        }
        Job::Redeliver => redeliver::run(app).await,
        Job::Repository { .. } => Err(Failure::GiveUp("not built yet".to_owned())),
    }
}

pub async fn tell_failure(_app: &Arc<App>, _claim: &Claim, _job: &Job, _error: &str) -> Result<()> {
    Ok(())
}
