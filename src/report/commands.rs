//! The commands that finish a report's findings, written so that they can be pasted.

use std::collections::HashMap;

use sha2::{Digest, Sha256};

use super::escape::plain;
use super::wording::place;
use crate::engine::finding::Finding;
use crate::engine::plan::{Plan, Purpose};

/// How the report was asked for. The same options lead to the same findings.
#[derive(Clone, Debug, Default)]
pub(crate) struct Commands {
    /// The repository's root, unless that is the reader's folder.
    pub root: Option<String>,
    /// `--base REV`, `--staged` or nothing.
    pub change: Vec<String>,
    /// The options that choose files.
    pub selection: Vec<String>,
    /// The commit that was read in place of the work tree.
    pub rev: Option<String>,
}

impl Commands {
    /// `acs` with these words, and the report's own options.
    pub(crate) fn acs<'w>(&self, words: impl IntoIterator<Item = &'w str>) -> String {
        let options = self.change.iter().chain(&self.selection).cloned();
        self.program("acs", words.into_iter().map(str::to_owned).chain(options))
    }

    /// The same for all drift, and not only a change's.
    pub(crate) fn without_change(&self) -> Self {
        Self {
            change: Vec::new(),
            ..self.clone()
        }
    }

    pub(crate) fn git_add<'w>(&self, files: impl Iterator<Item = &'w str>) -> String {
        let words = std::iter::once("add".to_owned()).chain(files.map(as_argument));
        self.program("git", words)
    }

    /// A check of the index sees the new mode only once that is staged.
    pub(crate) fn chmod(&self, file: &str) -> String {
        let root = self.root.as_ref().map(|root| format!("{root}/"));
        let path = as_argument(&(root.unwrap_or_default() + file));
        let chmod = format!("chmod +x{}", quote(&path));
        match self.change.iter().any(|option| option == "--staged") {
            true => format!("{chmod} && {}", self.git_add([file].into_iter())),
            false => chmod,
        }
    }

    fn program(&self, name: &str, words: impl Iterator<Item = String>) -> String {
        let folder = self
            .root
            .iter()
            .flat_map(|root| ["-C".into(), root.clone()]);
        let words = folder.chain(words).map(|word| quote(&word));
        name.to_owned() + &words.collect::<String>()
    }
}

/// With the space before it.
fn quote(word: &str) -> String {
    format!(" {}", shlex::try_quote(&plain(word)).unwrap_or_default())
}

/// `FILE:LINE:CLAIM`, which names no other claim after lines have moved.
pub(crate) fn lasting_name(finding: &Finding) -> String {
    let place = format!("{}:{}", as_argument(&finding.file), finding.line);
    match plain(&finding.claim) == finding.claim {
        true => format!("{place}:{}", finding.claim),
        false => format!("{place}:{}", finding.column),
    }
}

/// `FILE:LINE:@MARK`, for a claim that its file makes on several lines.
pub(crate) fn line_name(finding: &Finding) -> String {
    format!(
        "{}:{}:{}",
        as_argument(&finding.file),
        finding.line,
        line_mark(finding)
    )
}

/// `FILE:LINE:@MARK:NAME`, which finds a mention also once its finding has been mended.
pub(crate) fn mention_name(mention: &Finding) -> String {
    format!("{}:{}", line_name(mention), mention.claim)
}

/// Stands for the claim, for the words of its line however that is padded or drawn, and for the lines
/// around it. Either of the last two finds it again, so a neighbour's edit does not lose it.
pub(crate) fn line_mark(finding: &Finding) -> String {
    let part = |text: &str, bytes: usize| {
        let words: String = text.chars().filter(|c| c.is_alphanumeric()).collect();
        hex::encode(&Sha256::digest(finding.claim.clone() + &words)[..bytes])
    };
    format!(
        "@{}{}",
        part(&finding.source_line, 3),
        part(&finding.neighbours, 2)
    )
}

/// How well a mark that was printed fits the finding today: not at all, or the higher the better.
pub(crate) fn mark_fit(mark: &str, finding: &Finding) -> Option<(bool, bool)> {
    const LINE_END: usize = 7;
    let own = line_mark(finding);
    let (line, neighbours) = mark.split_at_checked(LINE_END)?;
    let fit = (own[..LINE_END] == *line, own[LINE_END..] == *neighbours);
    (fit.0 || fit.1).then_some(fit)
}

/// A name that starts with a dash would be read as an option.
fn as_argument(file: &str) -> String {
    format!("{}{file}", if file.starts_with('-') { "./" } else { "" })
}

/// Names each false claim of a plan as `acs accept` and `acs ignore` take it.
pub(crate) struct Places<'a> {
    /// How many false claims each line has.
    claims: HashMap<(&'a str, usize), usize>,
    /// By file: the first line at which `acs fix` adds or removes one.
    moves_from: HashMap<&'a str, usize>,
}

impl<'a> Places<'a> {
    pub(crate) fn of(plan: &'a Plan) -> Self {
        let (mut claims, mut moves_from) = (HashMap::new(), HashMap::new());
        for finding in plan.false_claims() {
            *claims.entry((&*finding.file, finding.line)).or_default() += 1;
        }
        let edits = plan.changes.edits.iter();
        for edit in edits.filter(|edit| edit.purpose != Purpose::Correction) {
            let first = moves_from.entry(&*edit.file).or_insert(edit.line);
            *first = edit.line.min(*first);
        }
        Self { claims, moves_from }
    }

    /// For a comment command: `FILE:LINE`, and the claim or its column where the line has several.
    pub(crate) fn in_comment(&self, finding: &Finding) -> String {
        let (file, line, claim) = (finding.file.as_str(), finding.line, &finding.claim);
        let place = place(file, line);
        if self.claims.get(&(file, line)).is_none_or(|n| *n < 2) {
            return place;
        }
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_./-".contains(c);
        let choice = match claim.chars().all(is_plain) && !claim.ends_with('.') {
            true => claim.clone(),
            false => finding.column.to_string(),
        };
        match place.strip_suffix('"') {
            Some(quoted) => format!("{quoted}:{choice}\""),
            None => format!("{place}:{choice}"),
        }
    }

    /// `FILE:LINE`, and the claim too where the line has several or is about to move.
    pub(crate) fn name(&self, finding: &Finding) -> String {
        let (file, line) = (finding.file.as_str(), finding.line);
        let is_shared = self.claims.get(&(file, line)).is_some_and(|n| *n > 1);
        let will_move = self.moves_from.get(file).is_some_and(|from| *from <= line);
        match is_shared || will_move {
            true => lasting_name(finding),
            false => format!("{}:{line}", as_argument(file)),
        }
    }
}
