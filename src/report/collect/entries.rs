//! What was collected, as the entries of a Markdown document.

use super::markup::{Quoter, cite, codes, excerpt, inline};
use crate::engine::document::{Document, Zone};
use crate::engine::finding::Confidence;
use crate::engine::text::{Text, count};
use crate::report::escape;
use crate::workflows::collect::found::{Found, Library, Quote, Relevance, Subject, TestSetup};
use crate::workflows::collect::outline::{Entry, FILES_TOPIC, REVIEWS_TOPIC, Section};
use crate::workflows::collect::update::{NO_DOCS, NO_EXTERNAL_DOCS, NO_RULES, NO_TESTS};
use crate::workflows::collect::{shorten, split_task};

pub(crate) const NO_EXTERNAL_DOCS_NOTE: &str =
    "External documentation not found — manual research may be needed";

const GUESSES: &str = "- Which files, tests, rules, passages and commits are listed is a guess, from the task's words. \
    A quote is its source's own text, and may be out of date.";

/// What is said where no passage of the documentation is quoted.
pub(crate) fn no_docs_note(found: &Found) -> Option<String> {
    found.docs.is_empty().then(|| match &found.nearest_pages[..] {
        [] => "No local documentation found for this topic".to_owned(),
        pages => format!(
            "No passage of the documentation is quoted. Pages with some of the task's words: {}",
            codes(pages)
        ),
    })
}

fn quote_key(quote: &Quote) -> String {
    let file = quote.place.as_ref().map_or("", |place| &place.file);
    format!("{file} {}", quote.wording())
}

/// Without the comments of an issue's form, and the fences that mean nothing on one line.
fn visible(description: &str) -> String {
    let document = Document::parse("", Text::from(description));
    let lines = document
        .lines
        .iter()
        .filter(|line| !matches!(line.zone, Zone::Comment | Zone::FenceMarker));
    let lines: Vec<&str> = lines.map(|line| document.line_text(line)).collect();
    lines.join(" ").trim().to_owned()
}

fn versioned(library: &Library) -> String {
    let name = &library.name;
    match (&library.version, &library.requirement) {
        (Some(version), _) => format!("{name} (v{version})"),
        (_, Some(requirement)) => format!("{name} (required as {requirement})"),
        _ => name.clone(),
    }
}

#[derive(Default)]
struct Entries(Vec<Entry>);

impl Entries {
    fn add(&mut self, section: Section, topic: &str, key: &str, text: String) {
        let key = match section {
            Section::Overview => key.to_owned(),
            _ => format!("{} {key}", section.title()),
        };
        self.0.push(Entry {
            section,
            topic: topic.to_owned(),
            key,
            text,
        });
    }

    fn overview(&mut self, task: &str, focus: &[String], found: &Found) {
        let mut add = |key: &str, text: Option<String>| {
            self.add(Section::Overview, "", key, text.unwrap_or_default())
        };
        let (title, description) = split_task(task);
        add(
            "task",
            Some(format!("Task: {}", inline(&shorten(title, 600)))),
        );
        let description = visible(description);
        let described = format!("- Description: {}", inline(&shorten(&description, 900)));
        add(
            "description",
            (!description.is_empty()).then_some(described),
        );
        add(
            "focus",
            (!focus.is_empty()).then(|| format!("- Focus: {}", inline(&focus.join(", ")))),
        );
        add("guesses", Some(GUESSES.to_owned()));
        add(
            NO_DOCS,
            no_docs_note(found).map(|note| format!("- {note}.")),
        );
        add(
            NO_EXTERNAL_DOCS,
            (!found.has_external_docs()).then(|| format!("- {NO_EXTERNAL_DOCS_NOTE}.")),
        );
        add(
            "no code",
            found
                .code
                .is_empty()
                .then(|| "- No source file was found for the task's words.".to_owned()),
        );
        let has_no_rules = found.rules.is_empty() && found.rule_files.is_empty();
        add(
            NO_RULES,
            has_no_rules.then(|| "- No rule was found for this task.".to_owned()),
        );
        add(
            NO_TESTS,
            found
                .tests
                .is_empty()
                .then(|| "- No test framework was recognised.".to_owned()),
        );
        let left_out = &found.rules_left_out;
        let places: Vec<String> = left_out.iter().take(5).map(cite).collect();
        let note = format!(
            "- Not quoted here, with a claim that `acs check` proves false: {} ({})",
            count(left_out.len(), "rule"),
            places.join(", ")
        );
        add("left out", (!left_out.is_empty()).then_some(note));
    }

    fn guidance(&mut self, found: &Found) {
        let rules = found.rules.iter().map(|rule| &rule.quote);
        let mut quoter = Quoter::of(found.docs.iter().chain(rules));
        for quote in &found.docs {
            self.add(
                Section::Decisions,
                "",
                &quote_key(quote),
                quoter.quoted(quote, ""),
            );
        }
        if !found.rule_files.is_empty() {
            let text = format!(
                "Read these whole, since parts of them may not be quoted here: {}.",
                codes(&found.rule_files)
            );
            self.add(Section::Rules, "", "files", text);
        }
        for rule in &found.rules {
            let topic = match (rule.applies_by, rule.subject) {
                ("glob" | "folder", _) => "For These Files",
                ("contributing", _) => "From the Guide for Contributors",
                ("topic", _) => "Loaded Only on Request",
                (_, Subject::Style) => "Code Style",
                (_, Subject::Architecture) => "Architecture Patterns",
                (_, Subject::Testing) => "Testing Requirements",
                (_, Subject::Other) => "Other Rules",
            };
            let mut text = quoter.quoted(&rule.quote, "");
            for it in &rule.false_claims {
                let verdict = match it.confidence {
                    Confidence::Certain => "False",
                    Confidence::Likely => "Likely false",
                };
                let (claim, evidence) = (escape::code(&it.claim), inline(&it.evidence));
                text += &format!("\n  - **{verdict}, says `acs check`:** {claim}: {evidence}");
            }
            self.add(Section::Rules, topic, &quote_key(&rule.quote), text);
        }
    }

    fn code(&mut self, found: &Found) {
        for file in &found.code {
            let mut text = format!("- {}: {}.", escape::code(&file.path), inline(&file.why));
            if !file.definitions.is_empty() {
                let named = file
                    .definitions
                    .iter()
                    .map(|it| format!("{} (line {})", escape::code(&it.name), it.line));
                text += &format!("\n  - Defines {}", named.collect::<Vec<_>>().join(", "));
            }
            if !file.tests.is_empty() {
                let tied = file.tests.iter().zip(&file.test_ties);
                let places = tied.map(|(test, tie)| match *test == file.path {
                    true => "in the same file".to_owned(),
                    false => format!("{} ({})", escape::code(test), inline(tie)),
                });
                text += &format!(
                    "\n  - Tests that may be related: {}",
                    places.collect::<Vec<_>>().join(", ")
                );
            }
            self.add(Section::Code, FILES_TOPIC, &file.path, text);
        }
        let topic = "Conventions in These Files";
        for it in &found.conventions {
            let place = it
                .line
                .map_or(it.file.clone(), |line| format!("{}:{line}", it.file));
            let mut text = format!("- In {}: {}", escape::code(&place), it.habit);
            text.extend(
                it.text
                    .iter()
                    .map(|line| format!(": {}", escape::code(line))),
            );
            self.add(Section::Code, topic, &it.habit, text);
        }
        if let Some(nearest) = &found.excerpt {
            self.add(
                Section::Code,
                topic,
                "excerpt",
                excerpt("An excerpt", nearest),
            );
        }
    }

    fn tests(&mut self, setup: &TestSetup, topic: &str) {
        let code = |text: &Option<String>| text.as_deref().map(escape::code);
        let location =
            setup
                .file_location
                .as_deref()
                .map(|place| match place.contains(['/', '_']) {
                    true => escape::code(place),
                    false => place.to_owned(),
                });
        let shown = |field: &str, habit: Option<String>| {
            let sign = setup.signs.get(field)?;
            Some(format!(
                "{} (line {}: {})",
                habit?,
                sign.line,
                escape::code(&sign.text)
            ))
        };
        let import_style = setup.import_style.map(|style| match style {
            "global" => "global (no import of `test`, `it` or `describe` was found)".to_owned(),
            style => style.to_owned(),
        });
        let facts = [
            ("Framework", Some(setup.framework.to_owned())),
            ("Run", Some(escape::code(&setup.run_command))),
            (
                "Run the example",
                code(&setup.example_command)
                    .filter(|_| setup.example_command.as_ref() != Some(&setup.run_command)),
            ),
            ("File pattern", code(&setup.file_pattern)),
            ("Location", location),
            ("Import style", import_style),
            (
                "Assertions",
                shown("assertion_style", setup.assertion_style.map(escape::code)),
            ),
            (
                "Mocks",
                shown("mock_library", setup.mock_library.map(str::to_owned)),
            ),
            (
                "Fixtures",
                shown("fixtures", setup.fixtures.map(escape::markdown)),
            ),
        ];
        let key = |label: &str| format!("{} {label}", setup.ecosystem);
        let example = code(&setup.example_test_file).map(|file| format!(" and {file}"));
        let basis = format!(
            "- All of this is guessed from the project's settings{}. No command was run, and one that a rule gives comes first.",
            example.unwrap_or_default()
        );
        self.add(Section::Tests, topic, &key("Basis"), basis);
        for (label, value) in facts {
            if let Some(value) = value {
                self.add(
                    Section::Tests,
                    topic,
                    &key(label),
                    format!("- {label}: {value}"),
                );
            }
        }
        let example = setup.example.as_ref().map(|it| excerpt("Example", it));
        if let Some(text) =
            example.or(code(&setup.example_test_file).map(|file| format!("- Example: {file}")))
        {
            self.add(Section::Tests, topic, &key("Example"), text);
        }
    }

    /// Those of which nothing is known but that they are imported take one line together.
    fn bare_libraries(&mut self, libraries: &[&Library]) {
        let told = |it: &&Library| {
            let place = it
                .imported_at
                .as_ref()
                .map(|at| format!(" at {}", cite(at)));
            inline(&versioned(it)) + &place.unwrap_or_default()
        };
        let names: Vec<String> = libraries.iter().map(told).collect();
        let text = (!names.is_empty()).then(|| {
            format!(
                "Dependencies that the likeliest files seem to use, by their names: {}.",
                names.join(", ")
            )
        });
        self.add(
            Section::Libraries,
            "",
            "also imported",
            text.unwrap_or_default(),
        );
    }

    fn library(&mut self, library: &Library) {
        let mut quoter = Quoter::default();
        let name = &library.name;
        let topic = escape::markdown(&versioned(library));
        let usage = match (&library.imported_at, library.apis.is_empty()) {
            (Some(place), false) => format!(
                "- **Relevant APIs:** {} (guessed from names, as at {})",
                codes(&library.apis),
                cite(place)
            ),
            (Some(place), true) => format!("- It seems to be used at {}", cite(place)),
            (None, _) => "- Its name is a word of the task, or was given as an option.".to_owned(),
        };
        self.add(Section::Libraries, &topic, name, usage);
        for (label, quotes) in [
            ("Key patterns", &library.patterns),
            ("Gotchas", &library.gotchas),
        ] {
            if !quotes.is_empty() {
                let items: Vec<String> = quotes
                    .iter()
                    .map(|quote| quoter.quoted(quote, "  "))
                    .collect();
                let text = format!("- **{label}:**\n{}", items.join("\n"));
                self.add(Section::Libraries, &topic, &format!("{name} {label}"), text);
            }
        }
    }

    fn outside(&mut self, found: &Found) {
        for practice in &found.practices {
            let (topic, mut quoter) = (escape::markdown(&practice.topic), Quoter::default());
            for quote in &practice.quotes {
                self.add(
                    Section::Practices,
                    &topic,
                    &quote_key(quote),
                    quoter.quoted(quote, ""),
                );
            }
        }
        if let Some(reviews) = &found.greptile {
            for (section, texts) in [
                (Section::Practices, &reviews.patterns),
                (Section::Issues, &reviews.known_issues),
            ] {
                for text in texts {
                    self.add(
                        section,
                        REVIEWS_TOPIC,
                        text,
                        format!("- {}", inline(&shorten(text, 400))),
                    );
                }
            }
        }
        for reference in &found.references {
            let relevance = match (reference.relevance, &reference.unavailable) {
                (Some(Relevance::High), _) => "HIGH".to_owned(),
                (Some(Relevance::Medium), _) => "MEDIUM".to_owned(),
                (None, cause) => format!(
                    "unavailable: {}",
                    escape::markdown(cause.as_deref().unwrap_or_default())
                ),
            };
            let url = match url::Url::parse(&reference.url) {
                Ok(url)
                    if url.scheme().starts_with("http")
                        && !url.as_str().contains(['|', '<', '>', '`']) =>
                {
                    format!("<{url}>")
                }
                _ => escape::code_cell(&reference.url),
            };
            let row = format!(
                "| {} | {url} | {relevance} |",
                escape::markdown(&reference.source)
            );
            self.add(
                Section::References,
                "",
                &format!("{} {}", reference.source, reference.url),
                row,
            );
        }
    }

    fn previous(&mut self, found: &Found) {
        let mut quoter = Quoter::default();
        for job in &found.related_jobs {
            let findings: Vec<String> = job
                .findings
                .iter()
                .map(|quote| quoter.quoted(quote, "  "))
                .collect();
            let text = format!(
                "- {}:\n{}",
                escape::markdown(&job.name),
                findings.join("\n")
            );
            self.add(Section::Previous, "", &job.name, text);
        }
        for commit in &found.related_commits {
            let (id, subject) = (
                escape::code(&commit.id),
                inline(&shorten(&commit.subject, 160)),
            );
            let text = format!(
                "- Commit {id}: {subject} ({})",
                codes(&commit.files[..commit.files.len().min(3)])
            );
            self.add(Section::Previous, "", &commit.id, text);
        }
    }
}

pub(crate) fn entries(task: &str, focus: &[String], found: &Found) -> Vec<Entry> {
    let mut entries = Entries::default();
    entries.overview(task, focus, found);
    entries.guidance(found);
    entries.code(found);
    for setup in &found.tests {
        entries.tests(
            setup,
            if found.tests.len() > 1 {
                setup.ecosystem
            } else {
                ""
            },
        );
    }
    let has_passages =
        |it: &&Library| it.named || !it.patterns.is_empty() || !it.gotchas.is_empty();
    let (described, bare): (Vec<_>, Vec<_>) = found.libraries.iter().partition(has_passages);
    entries.bare_libraries(&bare);
    described
        .into_iter()
        .for_each(|library| entries.library(library));
    entries.outside(found);
    entries.previous(found);
    entries.0
}
