//! The REST API: who may call what, and which module answers.

mod app;
mod call;
mod checks;
mod git_data;
mod issues;
mod pulls;
mod repos;
mod reviews;

use serde_json::json;

use super::json::user;
use super::world::{Caller, Repository, World};
pub use app::website;
pub use call::{Call, Outcome, Reply};

pub fn route(world: &mut World, call: &Call) -> Outcome {
    if call.header("user-agent").is_empty() {
        return Err(Reply::error(403, "Request forbidden: it has no User-Agent"));
    }
    let Some(caller) = &call.caller else {
        return Err(Reply::error(401, "Bad credentials"));
    };
    let decode = |part| percent_encoding::percent_decode_str(part).decode_utf8_lossy();
    let segments: Vec<_> = call.path.split('/').skip(1).map(decode).collect();
    let segments: Vec<&str> = segments.iter().map(AsRef::as_ref).collect();
    let (id, moved, rest) = match &segments[..] {
        ["repos", owner, name, rest @ ..] => {
            let (id, moved) = world.find(owner, name).ok_or_else(Reply::not_found)?;
            (id, moved, rest)
        }
        ["repositories", id, rest @ ..] => (call::number(id)?, false, rest),
        ["user"] if matches!(caller, Caller::Person(_)) => {
            return Ok(Reply::json(200, user(caller.login())));
        }
        ["users", login] => return Ok(Reply::json(200, user(login))),
        rest => return app::route(world, call, rest),
    };
    let repository = world.repositories.get(&id).ok_or_else(Reply::not_found)?;
    if rest == ["installation"] && matches!(caller, Caller::App) {
        world
            .installation_of(repository)
            .ok_or_else(Reply::not_found)?;
        return Ok(Reply::json(200, world.installation_json(&repository.owner)));
    }
    let is_write = call.method != "GET";
    authorise(world, call, repository, permissions_for(rest), is_write)?;
    if moved {
        let location = call.url_by_id(world, id, None);
        let body = json!({"message": "Moved Permanently", "url": location});
        return Err(
            Reply::json(if is_write { 307 } else { 301 }, body).header("location", location)
        );
    }
    if is_write && repository.archived {
        return Err(Reply::error(
            403,
            "Repository was archived so is read-only.",
        ));
    }
    match rest {
        ["git", rest @ ..] => git_data::route(world, call, id, rest),
        ["check-runs", ..] | ["commits", .., "check-runs"] => checks::route(world, call, id, rest),
        ["pulls", "comments", ..] | ["pulls", _, "reviews" | "comments", ..] => {
            reviews::route(world, call, id, &rest[1..])
        }
        ["pulls", rest @ ..] => pulls::route(world, call, id, rest),
        ["issues", rest @ ..] => issues::route(world, call, id, rest),
        _ => repos::route(world, call, id, rest),
    }
}

/// Any one of these opens the route.
fn permissions_for(route: &[&str]) -> &'static [&'static str] {
    match route {
        [] | ["collaborators" | "rules", ..] => &["metadata"],
        ["check-runs", ..] | ["commits", .., "check-runs"] => &["checks"],
        ["pulls", ..] | ["commits", _, "pulls"] => &["pull_requests"],
        ["issues", ..] => &["issues", "pull_requests"],
        _ => &["contents"],
    }
}

pub fn authorise(
    world: &World,
    call: &Call,
    repository: &Repository,
    permissions: &[&str],
    is_write: bool,
) -> Result<(), Reply> {
    let is_open = repository.public && !is_write;
    match &call.caller {
        Some(Caller::Installation(grant)) => {
            let mut installations = world.installations.values();
            match installations.find(|found| found.id == grant.installation) {
                None => return Err(Reply::error(401, "Bad credentials")),
                Some(found) if found.suspended => return Err(app::suspended()),
                Some(_) => {}
            }
            let installed = world.installation_of(repository).map(|found| found.id);
            let is_covered = installed == Some(grant.installation)
                && (grant.repositories.as_ref()).is_none_or(|ids| ids.contains(&repository.id));
            let mut levels = permissions
                .iter()
                .filter_map(|name| grant.permissions.get(*name));
            if is_open || is_covered && levels.any(|level| !is_write || level == "write") {
                return Ok(());
            }
            if !is_covered && !repository.public {
                return Err(Reply::not_found());
            }
            let needed = format!(
                "{}={}",
                permissions[0],
                if is_write { "write" } else { "read" }
            );
            Err(Reply::error(403, "Resource not accessible by integration")
                .header("x-accepted-github-permissions", needed))
        }
        Some(Caller::Person(login)) => match repository.access_of(login) {
            "none" if !is_open => Err(Reply::not_found()),
            "read" if is_write => Err(Reply::error(403, "Must have push access")),
            _ => Ok(()),
        },
        Some(Caller::Anonymous) if is_open => Ok(()),
        Some(Caller::Anonymous) => Err(Reply::not_found()),
        _ => Err(Reply::error(401, "Bad credentials")),
    }
}

/// A route that the fake lacks is a gap in the fake or a bug in the product, so the test fails.
fn unknown(world: &mut World, call: &Call) -> Outcome {
    let surprise = format!("no such route: {} {}", call.method, call.path);
    world.surprises.push(surprise);
    Err(Reply::not_found())
}
