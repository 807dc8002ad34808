//! Decides how sure a false claim is, in one place for every kind.
//!
//! A kind of claim says what the text was bound to and what became of that. The signs that need no
//! language come next, and wording last. Neither can raise a grade.

mod among;
mod binding;
mod excuses;
mod faint;
mod lexicon;
mod rules;
mod signs;
mod standing;
mod successor;
mod wording;
mod words;

pub(crate) use among::lower_among;
pub(crate) use binding::{Binding, Falsehood};
pub(crate) use excuses::{excuse, is_output};
pub(crate) use faint::{can_be_borne_out, is_faint};
pub use lexicon::{Cue, Position, phrases};
pub use rules::RULES;
pub(crate) use rules::{
    Grade, doubts_wording, grade, grade_config, share_output, share_rename, shows_intent,
};
pub(crate) use signs::is_put_away;
pub(crate) use standing::{Standing, standing};
pub use wording::Wording;
pub(crate) use wording::{cues_in, mentions};
pub(crate) use words::Words;
