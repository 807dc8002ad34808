//! Reviews, and their comments on lines of the diff.

use serde_json::{Value, json};

use super::call::{
    BODY_CHARACTERS, Call, Outcome, Reply, list, number, optional_text, require, text,
};
use super::pulls::find;
use crate::support::github::Write;
use crate::support::github::json::{user, with};
use crate::support::github::world::{World, now};

pub fn route(world: &mut World, call: &Call, id: u64, route: &[&str]) -> Outcome {
    match (call.method.as_str(), route) {
        ("GET", [pull, kind]) => {
            let (_, pull) = find(&world.repositories[&id], number(pull)?)?;
            let items = if *kind == "reviews" {
                &pull.reviews
            } else {
                &pull.review_comments
            };
            call.page(world, id, None, items, Value::clone)
        }
        ("POST", [pull, "reviews"]) => create(world, call, id, number(pull)?),
        ("PATCH", ["comments", comment]) => {
            let (comment, body) = (number(comment)?, text(&call.body, "body", BODY_CHARACTERS)?);
            let issues = world.repository(id).issues.values_mut();
            let mut comments = issues
                .flat_map(|issue| &mut issue.pull)
                .flat_map(|pull| &mut pull.review_comments);
            let comment = comments
                .find(|found| found["id"] == comment)
                .ok_or_else(Reply::not_found)?;
            comment["body"] = json!(body);
            Reply::json(200, comment.clone()).wrote(Write::Review)
        }
        _ => super::unknown(world, call),
    }
}

fn create(world: &mut World, call: &Call, id: u64, number: u64) -> Outcome {
    let (repository, asked) = (&world.repositories[&id], &call.body);
    let (_, pull) = find(repository, number)?;
    let git = repository.git();
    let commit = asked["commit_id"]
        .as_str()
        .unwrap_or(&pull.head_sha)
        .to_owned();
    require(
        git.commit(&commit).is_some(),
        "commit_id is not part of the pull request",
    )?;
    let body = optional_text(asked, "body", BODY_CHARACTERS)?.unwrap_or_default();
    let comments = list(&asked["comments"]);
    require(!body.is_empty() || !comments.is_empty(), "body is missing")?;
    let files = git.changed_files(&pull.base_sha, &commit);
    for comment in comments {
        text(comment, "body", BODY_CHARACTERS)?;
        if !is_in_one_hunk(comment, &files) {
            // Unlike other refusals, this one lists plain strings.
            let errors = ["Line could not be resolved"];
            return Err(Reply::json(
                422,
                json!({"message": "Unprocessable Entity", "errors": errors}),
            ));
        }
    }
    let review_id = world.next_id();
    let common = json!({"user": user(call.login()), "commit_id": commit});
    let state = if asked["event"].is_null() {
        "PENDING"
    } else {
        "COMMENTED"
    };
    let review = json!({"id": review_id, "body": body, "state": state, "submitted_at": now()});
    let review = with(review, common.clone());
    for comment in comments {
        let stored = json!({
            "id": world.next_id(), "pull_request_review_id": review_id, "original_line": comment["line"],
        });
        let stored = with(with(comment.clone(), stored), common.clone());
        world
            .repository(id)
            .pull(number)
            .review_comments
            .push(stored);
    }
    world
        .repository(id)
        .pull(number)
        .reviews
        .push(review.clone());
    Reply::json(200, review).wrote(Write::Review)
}

fn is_in_one_hunk(comment: &Value, files: &[Value]) -> bool {
    let file = files
        .iter()
        .find(|file| file["filename"] == comment["path"]);
    let patch = file
        .and_then(|file| file["patch"].as_str())
        .unwrap_or_default();
    let last = comment["line"].as_u64().unwrap_or(0);
    let first = comment["start_line"].as_u64();
    if first.is_some_and(|first| first >= last) {
        return false;
    }
    let side = if comment["side"] == "LEFT" { 1 } else { 2 };
    patch
        .lines()
        .filter(|line| line.starts_with("@@"))
        .any(|header| {
            let range = &header.split(' ').nth(side).unwrap()[1..];
            let (start, count) = range.split_once(',').unwrap_or((range, "1"));
            let (start, count): (u64, u64) = (start.parse().unwrap(), count.parse().unwrap());
            start <= first.unwrap_or(last) && last < start + count
        })
}
