//! The frame around every page, and the small pieces that pages share.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use maud::{DOCTYPE, Markup, PreEscaped, html};

/// Pages quote repositories. Should escaping ever fail, there is still no script and no request.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; \
                      base-uri 'none'; frame-ancestors 'none'";

pub(crate) fn page(
    status: StatusCode,
    title: &str,
    navigation: Markup,
    content: Markup,
) -> Response {
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · agent-context-sync" }
                link rel="icon" href="data:,";
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                a.skip href="#content" { "Skip to the content" }
                header { div {
                    span.brand { span.mark { "acs" } "agent-context-sync" }
                    (navigation)
                } }
                main #content { (content) }
            }
        }
    };
    let headers = [
        (header::CONTENT_TYPE, "text/html; charset=utf-8"),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // The set-up link carries its token in the query.
        (header::REFERRER_POLICY, "strict-origin"),
    ];
    (status, headers, document.into_string()).into_response()
}

/// A page with one narrow card and no navigation.
pub(crate) fn card(status: StatusCode, title: &str, content: Markup) -> Response {
    let content = html! { section.card.narrow { h1 { (title) } (content) } };
    page(status, title, html! {}, content)
}

pub(crate) fn notice(status: StatusCode, title: &str, text: &str) -> Response {
    card(status, title, html! { p { (text) } })
}

/// A notice for one who should have been on the dashboard.
pub(crate) fn way_on(status: StatusCode, title: &str, text: &str) -> Response {
    let content = html! {
        p { (text) }
        p.toolbar { a.button.primary href="/" { "Repositories" } a.button href="/queue" { "Queue" } }
    };
    card(status, title, content)
}

/// On a narrow screen each row becomes a block, and each cell shows its heading.
pub(crate) fn table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [Markup; N]>,
) -> Markup {
    html! {
        div.card { table.rows {
            thead { tr { @for heading in headings { th scope="col" { (heading) } } } }
            tbody {
                @for row in rows {
                    tr { @for (heading, cell) in headings.iter().zip(row) { td data-heading=(heading) { div { (cell) } } } }
                }
            }
        } }
    }
}

/// Buttons for both formats of an export. `address` adds the parameters.
pub(crate) fn downloads(label: &str, name: &str, address: impl Fn(&str) -> String) -> Markup {
    html! {
        p.toolbar.export {
            span.faint { (label) " as" }
            @for format in ["CSV", "JSON"] {
                @let file = format!("/export/{name}.{}", format.to_lowercase());
                a.button href=(address(&file)) aria-label={ (label) " as " (format) } { (format) }
            }
        }
    }
}

/// In place of a table that would have no row.
pub(crate) fn empty(text: &str) -> Markup {
    html! { p.card.empty { (text) } }
}

pub(crate) fn figure(label: &str, value: impl std::fmt::Display, tone: &str) -> Markup {
    html! { div.card.figure { strong class=(tone) { (value.to_string()) } span { (label) } } }
}

/// A link to GitHub, or plain text if the address is missing or is not a web address.
pub(crate) fn outside_link(url: Option<&str>, text: &str) -> Markup {
    let is_web = |url: &&str| url.starts_with("https://") || url.starts_with("http://");
    html! {
        @if let Some(url) = url.filter(is_web) { a href=(url) { (text) } } @else { (text) }
    }
}

/// A message, with what stands between backticks as code.
pub(crate) fn message(text: &str) -> Markup {
    let is_paired = text.matches('`').count().is_multiple_of(2);
    let parts = text.split(|mark| is_paired && mark == '`');
    html! { @for (index, part) in parts.enumerate() { @if index % 2 == 1 { (command(part)) } @else { (part) } } }
}

/// Code that wraps between its words, and not at a flag's hyphen.
pub(crate) fn command(text: &str) -> Markup {
    html! { code { @for (index, word) in text.split(' ').enumerate() { @if index > 0 { " " } span { (word) } } } }
}

pub(crate) fn size(bytes: u64) -> String {
    match bytes {
        0..1000 => format!("{bytes} B"),
        1000..999_950 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

pub(crate) fn day(unix_seconds: i64) -> String {
    let time = jiff::Timestamp::from_second(unix_seconds).unwrap_or_default();
    time.strftime("%Y-%m-%d").to_string()
}

pub(crate) fn date(unix_seconds: i64) -> String {
    let time = jiff::Timestamp::from_second(unix_seconds).unwrap_or_default();
    time.strftime("%Y-%m-%d %H:%M UTC").to_string()
}

pub(crate) fn duration(seconds: u64) -> String {
    match seconds {
        0..60 => format!("{seconds} s"),
        60..3600 => format!("{} min", seconds / 60),
        3600..172_800 => format!("{} h", seconds / 3600),
        _ => format!("{} days", seconds / 86_400),
    }
}

/// "5 min ago" or "in 2 h", with the exact time on hover.
pub(crate) fn moment(unix_seconds: i64) -> Markup {
    let ahead = unix_seconds.saturating_sub(crate::store::now());
    let distance = duration(ahead.unsigned_abs());
    html! {
        span.tight title=(date(unix_seconds)) {
            @if ahead > 0 { "in " (distance) } @else { (distance) " ago" }
        }
    }
}
