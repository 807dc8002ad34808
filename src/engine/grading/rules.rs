//! The table of rules. The first that applies gives a false claim its grade.

use super::binding::{Binding, Falsehood};
use super::excuses::{doubt, excuse, is_output};
use super::lexicon::Cue;
use super::signs;
use super::standing::{Standing, standing};
use super::successor::{Successor, successor};
use super::wording::{Coverage, Wording, mentions};
use crate::engine::document::Document;
use crate::engine::finding::{Confidence, Pattern};
use crate::engine::history::History;
use crate::engine::text::Span;

use Confidence::{Certain, Likely};

#[derive(Debug)]
pub struct Rule {
    /// Stable: reports show it, and `docs/rules.md` has an entry for it.
    pub id: &'static str,
    pub confidence: Confidence,
    pub(crate) summary: &'static str,
    applies: fn(&Case) -> bool,
}

/// All that a rule may ask.
struct Case<'a> {
    falsehood: &'a Falsehood,
    wording: &'a Wording<'a>,
    /// The part that is wrong.
    span: &'a Span,
    pattern: Pattern,
    standing: Standing,
    coverage: Coverage,
    doubt: Option<String>,
    successor: Successor,
}

impl Case<'_> {
    fn is(&self, binding: Binding) -> bool {
        self.falsehood.binding == binding
    }

    fn was_replaced(&self) -> bool {
        self.falsehood.step.is_some() && self.falsehood.fix.is_some()
    }

    /// Warnings of these shapes are mostly wrong.
    fn why_no_claim(&self, rule: &Rule) -> Option<&'static str> {
        let is_weak = self.is(Binding::Loose) || self.is(Binding::Kind);
        match rule.id {
            "written-afterwards"
                if self.doubt.is_some() && self.falsehood.replacements().next().is_none() =>
            {
                Some("it was false when it was written, and the wording casts doubt too")
            }
            "written-afterwards" if self.pattern == Pattern::Signature => {
                Some("it was written once the parameters had changed")
            }
            "remarked" if signs::is_called_planned(self.wording.document, self.span) => {
                Some("its comment says that it is yet to be made")
            }
            "names-successor" if self.pattern == Pattern::Value => {
                Some("its sentence gives the other value too")
            }
            "doubtful-wording"
                if self.wording.says(Cue::Casing)
                    && self.falsehood.replacements().next().is_none() =>
            {
                Some("it only shows how names are spelt")
            }
            _ if !matches!(self.pattern, Pattern::Path | Pattern::Version) => None,
            "names-successor" if self.standing <= Standing::Recast => {
                Some("its sentence was written to name the successor too")
            }
            _ if self.pattern != Pattern::Path => None,
            "rewritten"
                if (self.standing == Standing::Rewritten || self.line_says_gone())
                    && self.falsehood.replacements().next().is_none() =>
            {
                Some("its sentence was written anew once the path was gone")
            }
            "doubtful-wording" if is_weak && self.falsehood.replacements().next().is_none() => {
                Some("it may have matched by chance, and the wording casts doubt too")
            }
            _ => None,
        }
    }

    fn line_says_gone(&self) -> bool {
        let document = self.wording.document;
        mentions(
            document.line_text(document.line_at(self.span.start)),
            Cue::Gone,
        )
    }

    /// A link, a diagram's entry and a line of a shell block have no sentence to say "formerly".
    fn has_one_reading(&self) -> bool {
        let document = self.wording.document;
        let line = document.line_at(self.span.start);
        let is_comment = document
            .slice(&(line.span.start..self.span.start))
            .contains(['#', '←']);
        // A rule may be for files that are yet to come.
        let is_open = is_comment || self.pattern == Pattern::Glob;
        self.is(Binding::Address) || (self.is(Binding::Exact) && !line.is_text() && !is_open)
    }

    /// Whether a word that is not known could have changed the meaning.
    fn depends_on_wording(&self) -> bool {
        let document = self.wording.document;
        let is_prose = document.line_at(self.span.start).is_text();
        match (self.falsehood.binding, self.standing) {
            (Binding::Address | Binding::LetterCase, _) => false,
            // "Since version 5" and "at most 5" agree with a manifest or a listing for a while.
            _ if matches!(
                self.pattern,
                Pattern::Version | Pattern::Count | Pattern::Stack
            ) =>
            {
                true
            }
            (Binding::Exact, Standing::Unchanged) => false,
            (Binding::Unique, Standing::Unchanged) => is_prose && !self.was_replaced(),
            (Binding::Statement, _) => is_prose,
            _ => true,
        }
    }
}

pub static RULES: &[Rule] = &[
    Rule {
        id: "names-successor",
        confidence: Likely,
        summary: "the sentence also names what took its place, so the old name may be meant",
        applies: |case| case.successor == Successor::Meant,
    },
    Rule {
        id: "written-afterwards",
        confidence: Likely,
        summary: "it was false already when it was written, so the writer may have known",
        applies: |case| {
            case.falsehood.step.is_some()
                && case.standing == Standing::Afterwards
                && !case.has_one_reading()
        },
    },
    Rule {
        id: "rewritten",
        confidence: Likely,
        summary: "its sentence was rewritten once the thing was gone, so the writer may have known",
        applies: |case| {
            let is_new = case.standing == Standing::Rewritten
                || (case.standing == Standing::Recast && !case.was_replaced());
            is_new && !case.has_one_reading()
        },
    },
    Rule {
        id: "dated",
        confidence: Likely,
        summary: "it carries a date or lies in an archive, and may have been true in its day",
        applies: |case| {
            let document = case.wording.document;
            !case.is(Binding::Address)
                && (signs::is_dated(document, &case.wording.span)
                    || signs::is_archived(document)
                    || signs::may_be_retired(document))
        },
    },
    Rule {
        id: "doubtful-wording",
        confidence: Likely,
        summary: "the wording casts doubt",
        applies: |case| case.doubt.is_some(),
    },
    Rule {
        id: "remarked",
        confidence: Likely,
        summary: "it never was true, and a remark beside it may say why",
        applies: |case| {
            case.is(Binding::Statement) && signs::has_remark(case.wording.document, case.span)
        },
    },
    Rule {
        id: "unbound",
        confidence: Likely,
        summary: "no earlier match is known, so it may be about something else",
        applies: |case| case.is(Binding::Unbound),
    },
    Rule {
        id: "other-toolchain",
        confidence: Likely,
        summary: "it never was the pinned version, and may be the one to build with or to run on",
        applies: |case| case.is(Binding::Toolchain),
    },
    Rule {
        id: "kind-of-file",
        confidence: Likely,
        summary: "history has this name in several places, or coming and going",
        applies: |case| case.is(Binding::Kind),
    },
    Rule {
        id: "from-its-package",
        confidence: Likely,
        summary: "it is still true from the package that it moved into, which the revised file names",
        applies: |case| case.is(Binding::Relative),
    },
    Rule {
        id: "sample",
        confidence: Likely,
        summary: "it stands in sample code or config",
        applies: |case| case.is(Binding::Sample),
    },
    Rule {
        id: "open-listing",
        confidence: Likely,
        summary: "a plugin or an included file may define the name now",
        applies: |case| case.is(Binding::Open),
    },
    Rule {
        id: "loose-binding",
        confidence: Likely,
        summary: "it may have matched by chance",
        applies: |case| case.is(Binding::Loose),
    },
    Rule {
        id: "untried",
        confidence: Likely,
        summary: "claims of this kind are not yet known to be right often enough to fail a check",
        applies: |case| case.is(Binding::Untried),
    },
    Rule {
        id: "unknown-language",
        confidence: Likely,
        summary: "its wording matters, and too few of its words are in a lexicon",
        applies: |case| case.depends_on_wording() && case.coverage != Coverage::Covered,
    },
    // `among` gives these two, as they take the file's other claims.
    Rule {
        id: "left-standing",
        confidence: Likely,
        summary: "the file has been revised since it was deleted, so it may be named on purpose",
        applies: |_| false,
    },
    Rule {
        id: "optional-elsewhere",
        confidence: Likely,
        summary: "another line calls it optional, or several entries of its diagram",
        applies: |_| false,
    },
    // `foreign` gives these three, as they take the file and its other claims.
    Rule {
        id: "shown-in-a-block",
        confidence: Likely,
        summary: "a block of a rule, a skill or a subagent may show sample input or output",
        applies: |_| false,
    },
    Rule {
        id: "worked-on",
        confidence: Likely,
        summary: "a skill or a subagent names a document, which it may write and not read",
        applies: |_| false,
    },
    Rule {
        id: "foreign-file",
        confidence: Likely,
        summary: "its file is a template, or mostly names what was not here when that was written",
        applies: |_| false,
    },
    // `share_output` gives this one, as it takes the claims of all files.
    Rule {
        id: "written-again",
        confidence: Likely,
        summary: "a line calls it a document that a workflow writes, so the next run may bring it back",
        applies: |_| false,
    },
    Rule {
        id: "dead-address",
        confidence: Certain,
        summary: "a link or an import has one reading, and leads nowhere",
        applies: |case| case.is(Binding::Address),
    },
    Rule {
        id: "letter-case",
        confidence: Certain,
        summary: "it differs from a real path in letter case alone",
        applies: |case| case.is(Binding::LetterCase),
    },
    Rule {
        id: "contradicted",
        confidence: Certain,
        summary: "it is a plain statement, and the manifest or listing says otherwise",
        applies: |case| case.is(Binding::Statement),
    },
    Rule {
        id: "only-one",
        confidence: Certain,
        summary: "it was short for the only thing of that name, and that has changed",
        applies: |case| case.is(Binding::Unique),
    },
    Rule {
        id: "bound",
        confidence: Certain,
        summary: "it named one thing in full, and that has changed",
        applies: |case| case.is(Binding::Exact),
    },
    // `share_rename` gives this one, as it takes a second claim.
    Rule {
        id: "same-rename",
        confidence: Certain,
        summary: "it was bound to a thing whose rename is certain where it is named elsewhere",
        applies: |_| false,
    },
];

/// Whether the rule of this id doubts what the text means, and not what it is bound to.
pub(crate) fn doubts_wording(id: &str) -> bool {
    shows_intent(id)
        || matches!(
            id,
            "written-afterwards" | "doubtful-wording" | "rewritten" | "written-again"
        )
}

/// Whether the text that the rule of this id grades is right at least as often as not.
pub(crate) fn shows_intent(id: &str) -> bool {
    matches!(
        id,
        "names-successor" | "dated" | "remarked" | "optional-elsewhere"
    )
}

#[derive(Clone, Debug)]
pub(crate) struct Grade {
    pub rule: &'static Rule,
    pub standing: Standing,
    /// The wording that lowered it.
    pub doubt: Option<String>,
    /// Whether the absence of a phrase, such as one of guidance, means anything.
    pub is_understood: bool,
    /// Whether the wording calls it a document that something writes.
    pub is_output: bool,
}

impl Grade {
    pub(crate) fn is_certain(&self) -> bool {
        self.rule.confidence == Certain
    }

    /// Takes away the certainty of a claim that may be about something else.
    pub(crate) fn unbind(&mut self) {
        if self.is_certain() {
            self.set_rule("unbound");
        }
    }

    pub(crate) fn set_rule(&mut self, id: &str) {
        self.rule = RULES.iter().find(|rule| rule.id == id).unwrap_or(self.rule);
    }
}

/// The grade, or the reason why the text is no claim.
pub(crate) fn grade(
    history: &History,
    document: &Document,
    span: &Span,
    pattern: Pattern,
    falsehood: &Falsehood,
    is_guide: bool,
) -> Result<Grade, &'static str> {
    let phrase = falsehood.phrase.as_ref().unwrap_or(span);
    let standing = falsehood.step.map_or(Standing::Afterwards, |step| {
        standing(history, document, phrase, step)
    });
    // A version's label is among the words that say which version it is.
    let wording = Wording::at(
        document,
        if pattern == Pattern::Command {
            phrase
        } else {
            span
        },
    );
    // A dead link is dead wherever it once led.
    let was_true = standing > Standing::Afterwards
        || (falsehood.binding == Binding::Address && falsehood.step.is_some());
    if let Some(reason) = excuse(&wording, pattern, was_true) {
        return Err(reason);
    }
    // Notes on what was removed name many identifiers, and few of them by mistake.
    let is_name = matches!(pattern, Pattern::Symbol | Pattern::Name);
    let was_replaced = falsehood.replacements().next().is_some();
    if is_name && (standing < Standing::Recast || (standing == Standing::Recast && !was_replaced)) {
        return Err("its sentence was written once the name was gone");
    }
    let mut case = Case {
        falsehood,
        wording: &wording,
        span,
        pattern,
        standing,
        coverage: wording.coverage(document.slice(phrase)),
        doubt: None,
        successor: successor(history, document, span, falsehood, standing),
    };
    // A skill that says "create `x`" will do so again, wherever the last one went.
    // So will a guide that gives only a name.
    let is_about_it = is_guide && case.was_replaced() && !case.is(Binding::Unique);
    case.doubt = doubt(&wording, pattern, standing, is_about_it);
    let rule = RULES.iter().find(|rule| (rule.applies)(&case));
    let rule = rule.ok_or("no rule grades it")?;
    if let Some(reason) = case.why_no_claim(rule) {
        return Err(reason);
    }
    let mut grade = Grade {
        rule,
        standing,
        doubt: case.doubt,
        is_understood: case.coverage != Coverage::Lacking,
        is_output: pattern == Pattern::Path && is_output(&wording),
    };
    // Whoever wrote the successor so near may have seen this claim, and left it.
    if case.successor == Successor::Beside && grade.is_certain() {
        grade.set_rule(falsehood.step.map_or("unbound", |_| "left-standing"));
    }
    Ok(grade)
}

/// The grade of a claim in agent config, which has no sentence that could excuse it or cast doubt.
pub(crate) fn grade_config(
    history: &History,
    document: &Document,
    span: &Span,
    falsehood: &Falsehood,
) -> Option<Grade> {
    let standing = falsehood.step.map_or(Standing::Afterwards, |step| {
        standing(history, document, span, step)
    });
    let id = match falsehood.binding {
        Binding::Address => "dead-address",
        _ => "untried",
    };
    Some(Grade {
        rule: RULES.iter().find(|rule| rule.id == id)?,
        standing,
        doubt: None,
        is_understood: true,
        is_output: false,
    })
}

/// Raises a claim whose only weakness is its binding, given that the same rename is certain elsewhere.
pub(crate) fn share_rename(grade: &mut Grade, falsehood: &Falsehood) {
    let is_only_loose = matches!(
        grade.rule.id,
        "loose-binding" | "sample" | "untried" | "worked-on"
    );
    if is_only_loose && grade.standing == Standing::Unchanged && falsehood.fix.is_some() {
        grade.set_rule("same-rename");
    }
}

/// Lowers a claim, given that some line calls its subject an output.
pub(crate) fn share_output(grade: &mut Grade, falsehood: &Falsehood) {
    if grade.is_certain() && falsehood.binding != Binding::Address {
        grade.set_rule("written-again");
    }
}
