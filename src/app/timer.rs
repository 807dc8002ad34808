//! Work that the clock starts. Each tick is stored as a delivery named after its time, so it
//! happens once however many servers see it.

use std::sync::Arc;
use std::time::Duration;

use croner::Cron;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::job::Job;
use super::{App, Mode, repository_job};
use crate::store::{self, now, random_id};

const LAST_TICK: &str = "schedule/1";
const HOUSEKEEPING: Duration = Duration::from_secs(60);
const LATER_ATTEMPTS: Duration = Duration::from_secs(10);
const REDELIVERY_SECONDS: i64 = 15 * 60;

pub(crate) async fn run(app: Arc<App>) {
    let sweeps = async {
        let Some(schedule) = &app.settings.schedule else {
            return;
        };
        loop {
            let wait = raise_sweep(&app, schedule).await.unwrap_or_else(|error| {
                tracing::error!(%error, "cannot start the scheduled sweep");
                5
            });
            // Short naps stay on time when the clock is set or the machine sleeps.
            tokio::time::sleep(Duration::from_secs(wait.clamp(1, 60).cast_unsigned())).await;
        }
    };
    let housekeeping = async {
        loop {
            tokio::time::sleep(HOUSEKEEPING).await;
            if let Err(error) = keep_house(&app).await {
                tracing::error!(%error, "housekeeping failed");
            }
        }
    };
    let later_attempts = async {
        loop {
            tokio::time::sleep(LATER_ATTEMPTS).await;
            if let Err(error) = app.store.retry_due(now()).await {
                tracing::error!(%error, "cannot queue failed jobs again");
            }
        }
    };
    tokio::join!(sweeps, housekeeping, later_attempts);
}

/// Raises the newest tick if nobody has, also one that passed while every server was down.
/// Returns the seconds until the next.
async fn raise_sweep(app: &App, schedule: &Cron) -> store::Result<i64> {
    let second = now();
    let time = Timestamp::from_second(second)
        .unwrap_or_default()
        .to_zoned_datetime(TimeZone::UTC);
    let newest = schedule.find_previous_occurrence(&time, true).ok();
    let newest = newest.map(|tick| tick.timestamp().as_second());
    let values = app.store.app_values();
    match (values.get::<i64>(LAST_TICK).await?, newest) {
        (None, _) => values.set(LAST_TICK, &second).await?,
        (Some(last), Some(tick)) if tick > last => {
            let delivery = format!("schedule-{tick}");
            if app
                .store
                .accept(&delivery, vec![Job::Sweep.queued()])
                .await?
            {
                tracing::info!(delivery, "scheduled sweep");
            }
            values.set(LAST_TICK, &tick).await?;
        }
        _ => {}
    }
    let next = schedule.find_next_occurrence(&time, false);
    Ok(next.map_or(i64::MAX, |tick| tick.timestamp().as_second() - now()))
}

async fn keep_house(app: &App) -> anyhow::Result<()> {
    redeliver(app, &format!("redeliver-{}", now() / REDELIVERY_SECONDS)).await?;
    // Another server took the uninstall, or a job was still writing when it came.
    for installation in app.store.uninstalled().await? {
        repository_job::forget(app, installation, None).await?;
    }
    Ok(app.store.prune().await?)
}

pub(crate) async fn ask_for_missed_deliveries(app: &App) -> store::Result<()> {
    redeliver(app, &format!("start-{}", random_id())).await
}

async fn redeliver(app: &App, delivery: &str) -> store::Result<()> {
    if app.settings.mode == Mode::Active {
        app.store
            .accept(delivery, vec![Job::Redeliver.queued()])
            .await?;
    }
    Ok(())
}
