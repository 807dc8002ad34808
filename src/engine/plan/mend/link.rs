//! Mends a symlink that leads nowhere. The gate admits no edit of one, so only a person's command does this.

use super::{CannotMend, Mend, Part};
use crate::engine::finding::Finding;
use crate::engine::path;
use crate::engine::plan::{Edit, FileWrite, Hold};
use crate::engine::repo::Repo;
use crate::engine::text::Text;

/// The contents of the write are the link's targets.
pub(crate) fn relink(
    repo: &dyn Repo,
    finding: &Finding,
    how: &Mend,
) -> Result<(Edit, FileWrite), CannotMend> {
    finding.can_be_mended(how)?;
    let (link, old) = (&finding.file, Text::from(finding.claim.as_str()));
    let before = repo.stored(link).ok().filter(|it| it == old.bytes());
    let before = before.ok_or(Hold::Changed)?;
    let new = match how {
        Mend::Suggestion(number) => Some(finding.suggestion(*number)?),
        Mend::Text(new) | Mend::Line(new) => Some(new.as_str()),
        Mend::Delete(Part::Line | Part::Entry) => None,
        _ => return Err(CannotMend::Symlink),
    };
    let edit = match new {
        None => Edit::delete(link, &old, "delete the symlink".to_owned()),
        Some(new) => {
            let target = path::join(path::parent(link), new).filter(|_| !new.starts_with('/'));
            if !target.is_some_and(|it| repo.exists(&it)) {
                return Err(CannotMend::NoSuchTarget(new.to_owned()));
            }
            Edit::rewrite(link, &old, new, format!("point the symlink at {new}"))
        }
    };
    let write = FileWrite {
        path: link.clone(),
        before: Some(before),
        after: new.map(|it| it.as_bytes().to_vec()),
        executable: false,
    };
    Ok((edit, write))
}
