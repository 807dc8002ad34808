//! False claims over all repositories, day by day, and how long they take to mend.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use axum::Extension;
use maud::{Markup, html};

use super::chart::{Point, steps};
use super::estate::{Health, Repository};
use super::layout::{day, downloads, duration, empty, figure, table};
use super::{PageResult, Section, Visit};
use crate::engine::text::count;
use crate::store::{self, DAY, now};

const PERIODS: [i64; 3] = [30, 90, 365];

pub(super) struct Day {
    pub starts_at: i64,
    /// At its end.
    pub false_claims: u64,
    /// For each claim that was mended, the seconds since it was first reported.
    pub mends: Vec<u64>,
}

fn period(visit: &Visit) -> i64 {
    visit
        .number("days")
        .unwrap_or(PERIODS[1])
        .clamp(1, PERIODS[2])
}

fn is_chosen(visit: &Visit, repository: &Repository) -> bool {
    let owner = visit.parameter("owner");
    owner.is_empty() || repository.record.owner().eq_ignore_ascii_case(owner)
}

/// The days that the parameters `days` and `owner` ask for, oldest first, from the first check on.
pub(super) async fn days(visit: &Visit, all: &[Repository]) -> store::Result<Vec<Day>> {
    let chosen = || {
        all.iter()
            .filter(|it| is_chosen(visit, it))
            .map(|it| &it.record)
    };
    let installations: HashSet<u64> = chosen().map(|record| record.installation).collect();
    let mut growth: BTreeMap<i64, i64> = BTreeMap::new();
    for row in visit.app.store.growth().await? {
        if installations.contains(&row.installation) {
            *growth.entry(row.day).or_default() += row.claims;
        }
    }
    let today = now() / DAY;
    // Nothing may have changed for as long as changes are kept.
    let is_read = chosen().any(|record| record.commit.is_some());
    let Some(oldest) = growth.keys().next().copied().or(is_read.then_some(today)) else {
        return Ok(Vec::new());
    };
    let first = oldest.clamp(today - period(visit) + 1, today);
    let mut mends: BTreeMap<i64, Vec<u64>> = BTreeMap::new();
    for mend in visit.app.store.mends_since(first * DAY).await? {
        if installations.contains(&mend.installation) {
            let seconds = (mend.mended_at - mend.reported_at).max(0).cast_unsigned();
            mends.entry(mend.mended_at / DAY).or_default().push(seconds);
        }
    }
    // Counted back from today, so that old changes can be pruned.
    let mut false_claims: u64 = chosen().map(|record| record.false_claims).sum();
    let mut days = Vec::new();
    for number in (first..=today).rev() {
        days.push(Day {
            starts_at: number * DAY,
            false_claims,
            mends: mends.remove(&number).unwrap_or_default(),
        });
        let grown = growth.get(&number).copied().unwrap_or(0);
        false_claims = false_claims.saturating_add_signed(-grown);
    }
    days.reverse();
    Ok(days)
}

/// The time within which this share of the days' mends were made, by nearest rank.
pub(super) fn time_to_mend(days: &[Day], percent: usize) -> Option<u64> {
    let mut all: Vec<u64> = days.iter().flat_map(|day| &day.mends).copied().collect();
    all.sort_unstable();
    all.get((all.len() * percent).div_ceil(100).checked_sub(1)?)
        .copied()
}

fn mended(days: &[Day]) -> usize {
    days.iter().map(|day| day.mends.len()).sum()
}

fn time(days: &[Day], percent: usize) -> String {
    time_to_mend(days, percent).map_or("–".to_owned(), duration)
}

pub(super) async fn show(Extension(visit): Extension<Visit>) -> PageResult {
    let all = Repository::all(&visit.app.store).await?;
    let days = days(&visit, &all).await?;
    let is_unread = |it: &&Repository| is_chosen(&visit, it) && it.health() == Health::NotRead;
    let unread = all.iter().filter(is_unread).count();
    let behind = all
        .iter()
        .filter(|it| is_chosen(&visit, it) && it.why_behind().is_some())
        .count();
    let point = |it: &Day| Point {
        at: it.starts_at,
        count: it.false_claims,
    };
    let content = html! {
        h1 { "Trend" }
        p.faint {
            "A claim is mended when the check of a newer commit no longer reports it: it was corrected, deleted or ignored. "
            "Its time runs from the App's first report. A repository counts from its first check."
        }
        (choices(&visit, &all))
        @if unread > 0 {
            p.banner { "Repositories that are left out, because they were " a href="/?show=unread" { "not read" } ": " (unread) }
        }
        @if behind > 0 {
            p.banner { "Repositories that count with older figures, because they are " a href="/?show=behind" { "behind" } ": " (behind) }
        }
        @if let (Some(first), Some(last)) = (days.first(), days.last()) {
            @let change = last.false_claims.cast_signed() - first.false_claims.cast_signed();
            div.figures {
                (figure("False claims now", last.false_claims, ""))
                (figure(&format!("Since {}", day(first.starts_at)), format!("{change:+}"), if change > 0 { "bad" } else { "" }))
                (figure("Mended", mended(&days), ""))
                (figure("Median time to mend", time(&days, 50), ""))
                (figure("9 in 10 mended within", time(&days, 90), ""))
            }
            h2 { "False claims at the end of each day" }
            (steps(&days.iter().map(point).collect::<Vec<_>>()))
            h2 { "By week" }
            div #weeks { (table(["Days (UTC)", "False claims at the end", "Mended", "Median time to mend"], days.rchunks(7).filter_map(week))) }
            (downloads("Each day", "trend", |path| visit.with_query(path)))
        } @else {
            (empty("No repository has been read yet."))
        }
    };
    Ok(visit.page(Section::Trend, "Trend", content))
}

fn choices(visit: &Visit, all: &[Repository]) -> Markup {
    let owners: BTreeSet<&str> = all.iter().map(|it| it.record.owner()).collect();
    let periods: BTreeSet<i64> = PERIODS.into_iter().chain([period(visit)]).collect();
    html! {
        form.toolbar action="/trend" {
            select name="owner" aria-label="Owner" {
                option value="" { "All owners" }
                @for owner in owners { option selected[owner.eq_ignore_ascii_case(visit.parameter("owner"))] { (owner) } }
            }
            select name="days" aria-label="Period" {
                @for days in periods { option value=(days) selected[days == period(visit)] { "Last " (count(days as usize, "day")) } }
            }
            button { "Show" }
        }
    }
}

fn week(days: &[Day]) -> Option<[Markup; 4]> {
    let (first, last) = (days.first()?, days.last()?);
    Some([
        html! { (day(first.starts_at)) @if days.len() > 1 { " to " (day(last.starts_at)) } },
        html! { (last.false_claims) },
        html! { (mended(days)) },
        html! { (time(days, 50)) },
    ])
}
