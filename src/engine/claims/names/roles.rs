//! What a line of source does with a name, read without a parser.

use super::mentions::Form;
use crate::engine::known::ecosystems::of_manifest;
use crate::engine::known::files::{FileType, file_type, is_code};
use crate::engine::path;
use crate::engine::source::{lines_with, words};
use crate::engine::text::{is_one_of, span_of};

#[rustfmt::skip]
const KEYWORDS: [&str; 22] = [
    "fn", "def", "defp", "defmacro", "defmodule", "func", "fun", "function", "class", "struct", "enum", "trait",
    "interface", "protocol", "type", "typealias", "record", "object", "module", "actor", "macro_rules!", "#define",
];
const BINDINGS: [&str; 5] = ["const", "static", "let", "var", "val"];
const MODIFIERS: [&str; 7] = [
    "public",
    "private",
    "protected",
    "internal",
    "static",
    "async",
    "export",
];

const QUOTES: [char; 3] = ['"', '\'', '`'];
/// No more uses of a name in one file are read.
const MAX_USES: usize = 50;

/// The firmest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    /// A function, a type or a constant.
    Definition,
    /// A variable of the environment that is read.
    Variable,
    /// A flag, a subcommand, a route, a job or a package that is declared.
    Declaration,
    /// A field, a variant or a key.
    Member,
    /// A string of its own.
    Quoted,
    /// The name of a file or folder.
    File,
}

/// The text of a line before and after each use of `piece`.
fn uses<'t>(text: &'t str, piece: &'t str) -> impl Iterator<Item = (&'t str, &'t str)> {
    let uses = lines_with(text, piece).take(MAX_USES);
    uses.map(move |(at, line)| (&text[line.start..at], &text[at + piece.len()..line.end]))
}

/// The offsets at which `name` is defined.
pub(crate) fn definitions<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = usize> {
    let defining = uses(text, name).filter(|(before, after)| defines(before, after.trim()));
    defining.map(|(before, _)| span_of(text, before).end)
}

/// The firmest role that a file gives to `piece`, which is one spelling of a name of this form.
pub(super) fn role(file: &str, text: &str, piece: &str, form: &Form) -> Option<Role> {
    let of_use = |(before, after): (&str, &str)| {
        let line = Use {
            file,
            text,
            before,
            piece,
            after: after.trim_end(),
        };
        match form {
            Form::Symbol | Form::Member { .. } => line.of_identifier(),
            Form::Flag => line.declares_flag().then_some(Role::Declaration),
            Form::Subcommand => line.declares_subcommand().then_some(Role::Declaration),
            Form::Route { .. } => line.declares_route().then_some(Role::Declaration),
            Form::Literal => line.of_literal(),
        }
    };
    uses(text, piece).filter_map(of_use).min()
}

/// Whether a string in the text has `segment` as one whole part of a path.
pub(super) fn has_segment(text: &str, segment: &str) -> bool {
    let is_edge = |c: char| QUOTES.contains(&c) || "/^$?".contains(c);
    lines_with(text, segment).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + segment.len()..]);
        // `example.com/shop/orders.Line` is a type of a package.
        let is_package = after
            .strip_prefix('.')
            .is_some_and(|it| it.starts_with(char::is_uppercase));
        before.ends_with('/') && !after.starts_with('-') && !is_package
            || before.ends_with(is_edge) && after.starts_with(is_edge)
            // As in `resources :orders`.
            || before.ends_with(" :")
    })
}

/// One use of a name.
struct Use<'t> {
    file: &'t str,
    text: &'t str,
    before: &'t str,
    piece: &'t str,
    after: &'t str,
}

impl Use<'_> {
    fn is_quoted(&self) -> bool {
        QUOTES
            .iter()
            .any(|&quote| self.before.ends_with(quote) && self.after.starts_with(quote))
    }

    /// Whether the line so far has one of these, in any letter case and within any word.
    fn follows(&self, parts: &str) -> bool {
        let before = self.before.to_ascii_lowercase();
        parts.split(' ').any(|part| before.contains(part))
    }

    fn is_import(&self) -> bool {
        let first = words(self.before).next().unwrap_or_default();
        is_one_of(first, "import from use using require include")
            || self.follows("require( import(")
    }

    fn is_settings(&self) -> bool {
        file_type(self.file) == Some(FileType::Settings)
    }

    /// As `name = "kiln"` does, or a key at the top of a settings file, such as a job's.
    fn is_declared_in_settings(&self) -> bool {
        let label = self.before.trim_matches(|c: char| !c.is_ascii_alphabetic());
        let is_whole = self.after.trim_matches(['"', '\'', ',']).is_empty();
        let is_key = self.before.len() <= 2 && self.before.trim().is_empty() && self.after == ":";
        self.is_settings()
            && ((label == "name" && !self.before.contains('-') && is_whole) || is_key)
    }

    fn of_identifier(&self) -> Option<Role> {
        let (before, after) = (self.before, self.after.trim_start());
        let is_upper = !self.piece.contains(|c: char| c.is_ascii_lowercase());
        let is_read = match file_type(self.file) {
            Some(FileType::Code) => self.follows("env"),
            Some(FileType::Script) => before.ends_with("${") && after.starts_with(":-"),
            _ => path::file_name(self.file).starts_with(".env") && before.is_empty(),
        };
        let is_code = is_code(self.file);
        let is_function =
            before.trim().is_empty() && after.starts_with("()") && after.ends_with('{');
        let is_table = self.follows("create") && self.follows("table index view");
        if (is_code && defines(before, after)) || is_function || is_table {
            Some(Role::Definition)
        } else if is_upper && is_read {
            Some(Role::Variable)
        } else if self.is_declared_in_settings() {
            Some(Role::Declaration)
        } else if self.is_import() || !(is_code || self.file.ends_with(".proto")) {
            None
        } else if self.is_member() {
            Some(Role::Member)
        } else {
            self.is_quoted().then_some(Role::Quoted)
        }
    }

    fn is_member(&self) -> bool {
        let after = self.after.trim_start();
        let is_modifier = |word: &str| {
            MODIFIERS.contains(&word) || is_one_of(word, "pub pub(crate) readonly case self. this.")
        };
        let opens_line = self.before.split_whitespace().all(is_modifier);
        let is_typed =
            (after.starts_with(':') && !after.starts_with("::")) || after.starts_with("?:");
        let is_capital = self.piece.starts_with(|c: char| c.is_ascii_uppercase());
        let is_variant = match path::extension(self.file) {
            Some("rs") => is_capital && (after == "," || after == "{") && self.is_within("enum "),
            // A field of a struct, or a constant of a group.
            Some("go") => {
                is_capital && self.after.starts_with([' ', '\t']) && !after.starts_with(":=")
            }
            _ => {
                is_capital && (after == "," || after.starts_with("= ")) && !self.is_within("import")
            }
        };
        let is_property =
            self.before.contains("public ") && (after.starts_with('{') || after.ends_with(';'));
        let is_set = self.before.ends_with('.') && after.starts_with("= ");
        is_property
            || (opens_line && (is_typed || is_variant || is_set || self.before.ends_with("case ")))
    }

    /// Whether the nearest line above that is indented less has this text.
    fn is_within(&self, opening: &str) -> bool {
        // The enum of a large program's subcommands has their options too.
        const REACH: usize = 5_000;
        let indent = |line: &str| line.len() - line.trim_start().len();
        let above = &self.text[..span_of(self.text, self.before).start];
        let mut lines = above
            .lines()
            .rev()
            .take(REACH)
            .filter(|line| !line.trim().is_empty());
        lines
            .find(|line| indent(line) < indent(self.before))
            .is_some_and(|line| line.contains(opening))
    }

    fn line_above(&self) -> &str {
        let above = &self.text[..span_of(self.text, self.before).start];
        above.lines().next_back().unwrap_or_default().trim()
    }

    fn declares_flag(&self) -> bool {
        let is_whole = !self.after.starts_with('-');
        let declares = |text: &str| {
            let text = text.to_ascii_lowercase();
            ["add_argument", "option", "flag", "long", "arg::new"]
                .iter()
                .any(|it| text.contains(it))
        };
        let head = self.before.trim_end_matches('-');
        let is_dashed = self.before.len() - head.len() == 2;
        let opens_line = head.trim().trim_matches(QUOTES).is_empty();
        let is_declared = declares(self.before) || (opens_line && declares(self.line_above()));
        let is_case =
            self.after.starts_with([')', '|']) && file_type(self.file) != Some(FileType::Code);
        let is_compared = self.follows("== case includes(") || self.after.contains("=>");
        let is_derived = self.after.starts_with(':')
            && (self.line_above().starts_with("#[") && declares(self.line_above())
                || self.after.contains("typer.Option"));
        is_whole
            && (is_derived
                || match is_dashed {
                    true => is_declared || is_case || (is_compared && head.ends_with(QUOTES)),
                    false => is_declared && self.is_quoted(),
                })
    }

    fn declares_subcommand(&self) -> bool {
        let opens_string = self.before.ends_with(QUOTES)
            && self
                .after
                .starts_with(|c: char| QUOTES.contains(&c) || c == ' ');
        let names_it = self.follows(
            "use: .command( add_parser( add_typer( add_command( command::new( subcommand(",
        ) || (self.is_quoted()
            && self.follows("case")
            && self.file.split('/').any(|it| {
                it.starts_with("cli") || it.starts_with("main.") || it == "cmd" || it == "bin"
            }));
        let is_variant = path::extension(self.file) == Some("rs")
            && self.before.trim().is_empty()
            && self.is_within("enum ")
            && self.text.contains("Subcommand");
        let is_function =
            self.before.ends_with("def ") && self.line_above().ends_with(".command()");
        (opens_string && names_it) || is_variant || is_function
    }

    fn declares_route(&self) -> bool {
        let opened = self.before.rfind(QUOTES).map(|at| &self.before[at + 1..]);
        let in_path = opened.is_some_and(|path| path.ends_with('/') && !path.contains("://"));
        let ends = self
            .after
            .starts_with(|c: char| QUOTES.contains(&c) || c == '/');
        let is_served =
            self.follows("get post put patch delete route mapping handle path mount .use( group");
        is_code(self.file)
            && in_path
            && ends
            && is_served
            && !self.is_import()
            && !self.follows("fetch axios requests.")
    }

    fn of_literal(&self) -> Option<Role> {
        let is_long = self.piece.trim_matches('/').contains('/');
        if self.is_declared_in_settings() {
            Some(Role::Declaration)
        } else if self.is_import() || of_manifest(self.file).is_some() {
            None
        } else if is_code(self.file) {
            (self.is_quoted() || (is_long && self.before.contains(QUOTES))).then_some(Role::Quoted)
        } else {
            // An image or an address, which has a host.
            let has_host = self
                .piece
                .split('/')
                .next()
                .is_some_and(|it| it.trim_matches('.').contains('.'));
            (is_long && has_host).then_some(Role::Quoted)
        }
    }
}

/// Whether a name between these two halves of a line is being defined.
pub(crate) fn defines(before: &str, after: &str) -> bool {
    let words: Vec<&str> = before.split_whitespace().collect();
    let is_indented = before.starts_with([' ', '\t']);
    let (Some(first), Some(last)) = (words.first(), words.last()) else {
        let is_method = after.starts_with('(')
            && after.ends_with('{')
            && !after.contains("=>")
            && !after.contains("function")
            && after.contains(')');
        return if is_indented {
            is_method
        } else {
            after.starts_with("= ")
        };
    };
    if *first == "func" && last.ends_with(')') {
        return after.starts_with(['(', '[']);
    }
    let is_plain = |word: &&str| {
        word.starts_with("pub(")
            || *word == "#define"
            || word
                .chars()
                .all(|c| c.is_alphanumeric() || "_!<>[]?".contains(c))
    };
    if !words.iter().all(is_plain)
        || matches!(*first, "import" | "use" | "from")
        || after.starts_with(',')
    {
        return false;
    }
    let is_member = MODIFIERS.contains(first) || first.starts_with("pub");
    // `type Name` on a line of its own is an import, and a local variable is nobody's interface.
    (KEYWORDS.contains(last) && (*last != "type" || !after.is_empty()))
        || (BINDINGS.contains(last) && (is_member || !is_indented) && !after.contains("require("))
        || (is_member && after.starts_with('('))
}
