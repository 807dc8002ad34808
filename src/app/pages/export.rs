//! `/export/NAME.csv` and `.json`: what the pages show, as rows with the same columns in both.

use axum::Extension;
use axum::body::Body;
use axum::extract::Path;
use axum::http::header;
use axum::response::IntoResponse;
use futures::stream::{self, BoxStream, StreamExt};
use serde_json::{Map, Value, json};

use super::estate::{Health, Repository};
use super::findings::{line_url, open_pull, proving_pull};
use super::layout::day;
use super::trend::{Day, time_to_mend};
use super::{PageResult, Visit, not_found, overview, trend};
use crate::store::{self, FindingRecord, Store};

type Row = Vec<Value>;
/// In batches, so that an organisation's findings are never all in memory.
type Rows = BoxStream<'static, store::Result<Vec<Row>>>;

const REPOSITORIES: &str = "id repository state false_claims context_files context_bytes commit \
    last_run open_pull_requests failed_jobs problem url";
const FINDINGS: &str = "repository file line pattern status confidence claim evidence proposed_fix \
    proving_commit false_since first_reported pull_request url proving_pull_request";
const TREND: &str = "date false_claims mended median_seconds_to_mend";

#[derive(Clone, Copy)]
enum Format {
    Csv,
    Json,
}

pub(super) async fn download(
    Extension(visit): Extension<Visit>,
    Path(file): Path<String>,
) -> PageResult {
    let unknown = || {
        let text = "There are repositories, findings, advice and trend, each as .csv and .json.";
        Ok(not_found("No such export", text))
    };
    let (name, format, content_type) = match file.rsplit_once('.') {
        Some((name, "csv")) => (name, Format::Csv, "text/csv; charset=utf-8"),
        Some((name, "json")) => (name, Format::Json, "application/json"),
        _ => return unknown(),
    };
    let store = visit.app.store.clone();
    let mut all = Repository::all(&store).await?;
    if name != "trend" {
        all.retain(overview::filter(&visit));
    }
    let at_once = |rows: Vec<Row>| -> Rows { stream::iter([Ok(rows)]).boxed() };
    let (columns, rows) = match name {
        "repositories" => (
            REPOSITORIES,
            at_once(all.iter().map(repository_row).collect()),
        ),
        "findings" | "advice" => (FINDINGS, finding_rows(store, all, name == "advice")),
        "trend" => {
            let days = trend::days(&visit, &all).await?;
            (TREND, at_once(days.iter().map(day_row).collect()))
        }
        _ => return unknown(),
    };
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (
            header::CONTENT_DISPOSITION,
            &format!("attachment; filename=\"acs-{file}\""),
        ),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    Ok((headers, format.body(columns, rows)).into_response())
}

impl Format {
    /// An error breaks the download off, so that no client takes a part for the whole.
    fn body(self, columns: &'static str, rows: Rows) -> Body {
        let (opening, closing) = match self {
            // Without the byte-order mark, Excel reads another character set.
            Self::Csv => (format!("\u{feff}{}\r\n", columns.replace(' ', ",")), ""),
            Self::Json => ("[".to_owned(), "\n]\n"),
        };
        let mut is_first = true;
        let mut write = move |row: Row| match self {
            Self::Csv => row.iter().map(cell).collect::<Vec<_>>().join(",") + "\r\n",
            Self::Json => {
                let fields: Map<_, _> = columns.split(' ').map(str::to_owned).zip(row).collect();
                let comma = if std::mem::take(&mut is_first) {
                    ""
                } else {
                    ","
                };
                format!("{comma}\n{}", Value::Object(fields))
            }
        };
        let rows = rows
            .map(move |rows| rows.map(|rows| rows.into_iter().map(&mut write).collect::<String>()));
        let text = |text: String| stream::iter([Ok::<_, store::Error>(text)]);
        Body::from_stream(text(opening).chain(rows).chain(text(closing.to_owned())))
    }
}

/// Text that a spreadsheet would run as a formula, or read as a number, gets an apostrophe before it.
fn cell(value: &Value) -> String {
    let Value::String(text) = value else {
        return if value.is_null() {
            String::new()
        } else {
            value.to_string()
        };
    };
    let start = text.trim_start_matches(|c: char| c.is_whitespace() || c.is_control());
    let is_formula = start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        || text.starts_with(['\t', '\r', '\n']);
    let is_numeral = |c: char| c.is_ascii_digit() || ".,/:%eE ".contains(c);
    let is_number = text.contains(|c: char| c.is_ascii_digit()) && text.chars().all(is_numeral);
    let guard = if is_formula || is_number { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}

fn time(unix_seconds: Option<i64>) -> Value {
    json!(unix_seconds.and_then(|seconds| jiff::Timestamp::from_second(seconds).ok()))
}

fn repository_row(repository: &Repository) -> Row {
    let (record, health) = (&repository.record, repository.health());
    let if_read = |figure: u64| json!((health != Health::NotRead).then_some(figure));
    vec![
        json!(record.id),
        json!(record.full_name),
        json!(health.name()),
        if_read(record.false_claims),
        if_read(record.context_files),
        if_read(record.context_bytes),
        json!(record.commit),
        time(record.last_run.as_ref().map(|run| run.at)),
        json!(record.pull_requests.len()),
        json!(repository.failed.len()),
        json!(repository.remark()),
        json!(record.html_url),
    ]
}

fn finding_rows(store: Store, mut all: Vec<Repository>, advice: bool) -> Rows {
    all.retain(|it| advice || it.record.false_claims > 0);
    let rows = move |repository: Repository| {
        let store = store.clone();
        async move {
            let mut findings = store.findings(repository.record.id).await?;
            findings.retain(|finding| finding.is_advice() == advice);
            Ok(findings
                .iter()
                .map(|it| finding_row(&repository, it))
                .collect())
        }
    };
    stream::iter(all).then(rows).boxed()
}

fn finding_row(repository: &Repository, finding: &FindingRecord) -> Row {
    vec![
        json!(repository.record.full_name),
        json!(finding.file),
        json!(finding.line),
        json!(finding.pattern),
        json!(finding.status),
        json!(finding.confidence),
        json!(finding.claim),
        json!(finding.evidence),
        json!(finding.proposed_fix),
        json!(finding.commit.as_ref().map(|commit| &commit.id)),
        time(finding.broken_at()),
        time(finding.reported_at),
        json!(open_pull(repository, finding)),
        json!(line_url(repository, finding)),
        json!(proving_pull(finding)),
    ]
}

fn day_row(it: &Day) -> Row {
    vec![
        json!(day(it.starts_at)),
        json!(it.false_claims),
        json!(it.mends.len()),
        json!(time_to_mend(std::slice::from_ref(it), 50)),
    ]
}
