//! Claims that a command names a script, target, task, package or module that exists.

mod arguments;
mod cargo;
mod javascript;
mod jvm;
mod lookup;
mod members;
mod past;
mod programs;
mod python;
mod runners;
mod unmarked;
mod workspace;

use arguments::Arguments;
use workspace::Workspace;

use super::{Claim, FileContext, Verdict};
use crate::engine::document::shell::Invocation;
use crate::engine::facts::Facts;
use crate::engine::finding::Pattern;
use crate::engine::grading::Binding;
use crate::engine::path;
use crate::engine::text::Span;

/// Wrappers such as `uv run` are followed no deeper.
const MAX_WRAPPERS: usize = 4;
/// A command is read no further, which keeps the time linear.
const MAX_WORDS: usize = 64;
const PLACEHOLDERS: &str = "foo bar baz x y xx xxx xyz name script scriptname command cmd target task recipe \
    package pkg crate module feature something whatever anything sure it the a an this that";

pub(super) fn check(cx: &FileContext) -> Vec<Claim> {
    let mut claims = Vec::new();
    let mut walk = Walk::default();
    let workspace = Workspace::new(&cx.facts);
    let unmarked = unmarked::invocations(cx.document);
    for invocation in cx.invocations.iter().chain(&unmarked) {
        walk.follow(cx, invocation);
        let mut words = &invocation.words[..invocation.words.len().min(MAX_WORDS)];
        for _ in 0..MAX_WRAPPERS {
            let Some((program, arguments)) = words.split_first() else {
                break;
            };
            let mut call = Call {
                cx,
                facts: &cx.facts,
                workspace: &workspace,
                invocation,
                program,
                arguments,
                entered: walk.folder.as_deref(),
                claims: &mut claims,
            };
            let Some(inner) = call.dispatch() else { break };
            let start = arguments.iter().position(|word| std::ptr::eq(*word, inner));
            words = &arguments[start.unwrap_or(arguments.len())..];
        }
    }
    claims
}

/// Follows each `cd` of a code block from the one before it, as a shell would.
#[derive(Default)]
struct Walk {
    block: usize,
    folder: Option<String>,
}

impl Walk {
    fn follow(&mut self, cx: &FileContext, invocation: &Invocation) {
        let document = cx.document;
        let line = document.line_at(document.span_of(invocation.words[0]).start);
        if !invocation.in_fence || self.block != line.block.start {
            *self = Self {
                block: line.block.start,
                folder: None,
            };
        }
        if let (true, ["cd", target, ..]) = (invocation.in_fence, &invocation.words[..]) {
            let starts = self.folder.take().into_iter().chain(cx.own_folders());
            let mut entered = starts.filter_map(|start| path::join(&start, target));
            self.folder = entered.find(|folder| cx.tree.is_folder(folder));
        }
    }
}

/// One program with its arguments. Every word is a slice of the document.
struct Call<'c, 'a> {
    cx: &'c FileContext<'a>,
    facts: &'a Facts<'a>,
    workspace: &'c Workspace<'a>,
    invocation: &'c Invocation<'a>,
    program: &'a str,
    arguments: &'c [&'a str],
    /// Where every `cd` of its code block so far has led.
    entered: Option<&'c str>,
    claims: &'c mut Vec<Claim>,
}

/// The folders that a command may run in, likeliest first.
#[derive(Clone)]
struct Place {
    folders: Vec<String>,
    /// Whether the command itself says so, with a `cd`, an option or a package's name.
    is_stated: bool,
}

impl<'a> Call<'_, 'a> {
    /// Checks the call, and returns the program that it runs in turn.
    fn dispatch(&mut self) -> Option<&'a str> {
        programs::executable(self);
        match path::file_name(self.program) {
            "npm" | "pnpm" | "yarn" | "bun" => return javascript::manager(self),
            "npx" | "bunx" | "corepack" | "uvx" => {
                return self.parse("-p --package --from --with").first();
            }
            "bundle" => return runners::bundle(self),
            "uv" | "poetry" | "pdm" => return python::manager(self),
            "mise" => return runners::mise(self),
            "python" | "python3" | "py" => return python::module(self),
            "pip" | "pip3" => python::extras(self),
            "tox" => python::tox(self),
            "nox" => python::nox(self),
            "poe" => python::poe(self),
            "turbo" => javascript::turbo(self),
            "deno" => javascript::deno(self),
            "make" | "gmake" => runners::make(self),
            "just" => runners::just(self),
            "task" => runners::task(self),
            "rake" | "rails" => runners::rake(self),
            "composer" => runners::composer(self),
            "mix" => runners::mix(self),
            "swift" => runners::swift(self),
            "cargo" => cargo::check(self),
            "go" => programs::go(self),
            "gradle" | "gradlew" | "gradlew.bat" => jvm::gradle(self),
            "mvn" | "mvnw" => jvm::maven(self),
            _ => {}
        }
        None
    }

    /// `valued` lists the options that take a value.
    fn parse(&self, valued: &str) -> Arguments<'a> {
        Arguments::parse(self.arguments, valued)
    }

    /// Where the command runs, after an option such as `-C` has moved it to `folder`.
    fn place(&self, folder: Option<&str>) -> Place {
        let mut folders = self.cx.working_folders(self.invocation);
        if let Some(entered) = self.entered {
            folders.retain(|folder| folder != entered);
            folders.insert(0, entered.to_owned());
        }
        if let Some(folder) = folder {
            let entered = folders.iter().filter_map(|start| path::join(start, folder));
            folders = entered
                .filter(|place| self.cx.tree.is_folder(place))
                .collect();
        }
        let has_entered = self.entered.is_some_and(|entered| !entered.is_empty());
        Place {
            folders,
            is_stated: folder.is_some() || !self.invocation.cd.is_empty() || has_entered,
        }
    }

    /// Records a verdict on `word`.
    fn claim(&mut self, word: &str, check: &'static str, verdict: impl Into<Verdict>) {
        let span = self.cx.document.span_of(word);
        let mut verdict = verdict.into();
        if let Verdict::False(falsehood) = &mut verdict {
            falsehood.phrase = Some(self.phrase(word));
            if falsehood.binding == Binding::Statement && self.is_one_of_several(word) {
                falsehood.binding = Binding::Unbound;
            }
            if self.invocation.elsewhere {
                let evidence = &falsehood.evidence;
                verdict = Verdict::Unverifiable(format!(
                    "{evidence}, but the command may run outside this repository"
                ));
            }
        }
        self.claims
            .push(Claim::new(span, Pattern::Command, check, verdict));
    }

    /// Whether its line gives the same name to another program, as a list for any project does.
    fn is_one_of_several(&self, word: &str) -> bool {
        let document = self.cx.document;
        let line = document.line_at(document.span_of(word).start);
        let mut others = document
            .code_spans_in(&line.span)
            .iter()
            .map(|code| document.slice(code));
        others.any(|code| {
            !code.contains(self.program) && code.split(' ').skip(1).any(|other| other == word)
        })
    }

    /// The command up to the end of `word`.
    fn phrase(&self, word: &str) -> Span {
        let document = self.cx.document;
        document.span_of(self.program).start..document.span_of(word).end
    }
}

/// Whether `word` is in a list of words between spaces.
fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// False for what stands in for a name: `<script>`, `test:*`, `TARGET`, `my-task`, `foo`.
fn is_name(word: &str) -> bool {
    let mut parts = word
        .split([':', '-', '_', '/', '@'])
        .filter(|part| !part.is_empty());
    let is_placeholder = |part: &str| {
        is_among(part, "my your some foo xxx") || part.bytes().all(|byte| byte.is_ascii_uppercase())
    };
    word.starts_with(|c: char| c.is_ascii_alphabetic() || "@_:".contains(c))
        && word.ends_with(|c: char| c.is_ascii_alphanumeric())
        && word
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || ":-_./@".contains(c))
        && !is_among(word, PLACEHOLDERS)
        && !["-name", "_name", "Name"]
            .iter()
            .any(|end| word.ends_with(end))
        && !parts.any(is_placeholder)
}
