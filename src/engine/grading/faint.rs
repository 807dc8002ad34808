//! Which warnings blind draws have shown to be wrong about as often as right.

use super::rules::Grade;
use super::signs;
use super::standing::Standing;
use crate::engine::document::Document;
use crate::engine::finding::Pattern;

/// Outside a guide, the file's purpose is in doubt already, so any second doubt is too much.
pub(crate) fn is_faint(
    grade: &Grade,
    pattern: Pattern,
    document: &Document,
    is_guide: bool,
) -> bool {
    let is_name = matches!(pattern, Pattern::Name | Pattern::Symbol);
    match grade.rule.id {
        _ if grade.is_certain() => false,
        // A sentence from before the change is unlikely to speak of it.
        "names-successor" if grade.standing == Standing::Unchanged => false,
        "names-successor" | "rewritten" | "from-its-package" | "written-again" | "foreign-file" => {
            true
        }
        "loose-binding" if pattern == Pattern::List => true,
        "shown-in-a-block" | "other-toolchain" => true,
        "unknown-language" if pattern == Pattern::Version => grade.standing != Standing::Unchanged,
        // Words that nobody here can read may have been changed to say that it is gone.
        "unknown-language" => matches!(grade.standing, Standing::Recast | Standing::Reworded),
        // An older version that was written on purpose mostly says which release brought something.
        "written-afterwards" if pattern == Pattern::Version => true,
        "dated" => !is_guide || is_name || is_retired(document),
        "unbound" if pattern == Pattern::Count => !is_guide,
        "doubtful-wording" | "sample" => !is_guide,
        _ => !is_guide && (is_name || pattern == Pattern::List),
    }
}

/// Whether a certain claim from the same commit answers its doubt. That shows that the file is about this
/// repository, but neither where its paths start nor that it is kept up.
pub(crate) fn can_be_borne_out(grade: &Grade, document: &Document) -> bool {
    grade.rule.id != "from-its-package" && !is_retired(document)
}

fn is_retired(document: &Document) -> bool {
    signs::is_archived(document) || signs::may_be_retired(document)
}
