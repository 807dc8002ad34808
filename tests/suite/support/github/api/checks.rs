//! Check runs and their annotations.

use serde_json::{Value, json};

use super::call::{Call, Outcome, Reply, list, number, optional_text, require, text};
use super::repos::resolve;
use crate::support::github::world::{CheckRun, World, now};
use crate::support::github::{APP_ID, BOT, Write};

const CONCLUSIONS: [&str; 7] = [
    "action_required",
    "cancelled",
    "failure",
    "neutral",
    "success",
    "skipped",
    "timed_out",
];

pub fn route(world: &mut World, call: &Call, id: u64, route: &[&str]) -> Outcome {
    let repository = &world.repositories[&id];
    let position = |run: &str| {
        let run = number(run)?;
        let position = repository
            .check_runs
            .iter()
            .position(|found| found.json["id"] == run);
        position.ok_or_else(Reply::not_found)
    };
    match (call.method.as_str(), route) {
        ("POST", ["check-runs"]) => create(world, call, id),
        ("PATCH", ["check-runs", run]) => {
            let position = position(run)?;
            validate(&call.body)?;
            let run = &mut world.repository(id).check_runs[position];
            Reply::json(200, apply(run, &call.body)).wrote(Write::CheckRun)
        }
        ("GET", ["check-runs", run]) => Ok(Reply::json(
            200,
            repository.check_runs[position(run)?].json.clone(),
        )),
        ("GET", ["check-runs", run, "annotations"]) => {
            let annotations = &repository.check_runs[position(run)?].annotations;
            call.page(world, id, None, annotations, Value::clone)
        }
        ("GET", ["commits", revision @ .., "check-runs"]) => {
            let sha = resolve(&repository.git(), &revision.join("/"))?;
            let asks = |parameter, value: &str| {
                call.parameter(parameter).is_none_or(|asked| asked == value)
            };
            let mut runs: Vec<_> = (repository.check_runs.iter().rev().map(|run| &run.json))
                .filter(|run| run["head_sha"] == sha && asks("app_id", &APP_ID.to_string()))
                .filter(|run| asks("check_name", run["name"].as_str().unwrap()))
                .collect();
            if asks("filter", "latest") {
                let mut names = std::collections::HashSet::new();
                runs.retain(|run| names.insert(run["name"].as_str()));
            }
            runs.retain(|run| asks("status", run["status"].as_str().unwrap()));
            call.page(world, id, Some("check_runs"), runs, Value::clone)
        }
        _ => super::unknown(world, call),
    }
}

fn create(world: &mut World, call: &Call, id: u64) -> Outcome {
    if call.login() != BOT {
        return Err(Reply::error(403, "You must authenticate via a GitHub App."));
    }
    text(&call.body, "name", 255)?;
    let sha = text(&call.body, "head_sha", 40)?;
    let run_id = world.next_id();
    let repository = &world.repositories[&id];
    require(
        repository.git().commit(sha).is_some(),
        "No commit found for SHA",
    )?;
    validate(&call.body)?;
    // GitHub leaves out pull requests from forks.
    let pulls: Vec<_> = (repository.pulls())
        .filter(|(issue, pull)| {
            issue.closed_by.is_none() && pull.head_repository == id && pull.head_sha == sha
        })
        .collect();
    let head_branch = pulls.first().map(|(_, pull)| &pull.head_ref);
    let pulls = pulls.iter().map(|(issue, pull)| {
        json!({
            "id": issue.id, "number": issue.number,
            "head": {"ref": pull.head_ref, "sha": pull.head_sha, "repo": {"id": id}},
            "base": {"ref": pull.base_ref, "sha": pull.base_sha, "repo": {"id": id}},
        })
    });
    let pulls: Value = pulls.collect();
    let suite = json!({
        "id": u32::from_str_radix(&sha[..7], 16).unwrap(), "head_sha": sha,
        "head_branch": head_branch, "pull_requests": pulls, "app": world.app_json(),
    });
    let mut run = CheckRun {
        json: json!({
            "id": run_id, "head_sha": sha, "external_id": "", "status": "queued", "conclusion": null,
            "started_at": now(), "completed_at": null, "app": world.app_json(),
            "html_url": format!("{}/{}/runs/{run_id}", world.url, repository.full_name()),
            "output": {"title": null, "summary": null, "text": null, "annotations_count": 0},
            "check_suite": suite, "pull_requests": pulls,
        }),
        annotations: Vec::new(),
    };
    let json = apply(&mut run, &call.body);
    world.repository(id).check_runs.push(run);
    world.emit(
        id,
        "check_run",
        BOT,
        json!({"action": "created", "check_run": json}),
    );
    Reply::json(201, json).wrote(Write::CheckRun)
}

fn validate(asked: &Value) -> Result<(), Reply> {
    let conclusion = asked["conclusion"].as_str();
    require(
        conclusion.is_none_or(|given| CONCLUSIONS.contains(&given)),
        "conclusion is not valid",
    )?;
    require(
        asked["status"] != "completed" || conclusion.is_some(),
        "conclusion is missing",
    )?;
    require(
        list(&asked["actions"]).len() <= 3,
        "at most 3 actions are allowed",
    )?;
    for action in list(&asked["actions"]) {
        text(action, "label", 20)?;
        text(action, "description", 40)?;
        text(action, "identifier", 20)?;
    }
    let Some(output) = asked.get("output") else {
        return Ok(());
    };
    text(output, "title", 1024)?;
    require(output["summary"].is_string(), "summary is missing")?;
    for field in ["summary", "text"] {
        let bytes = output[field].as_str().map_or(0, str::len);
        require(
            bytes <= 65_535,
            &format!("{field} exceeds a maximum bytesize of 65535"),
        )?;
    }
    let annotations = list(&output["annotations"]);
    require(
        annotations.len() <= 50,
        "No more than 50 annotations are allowed",
    )?;
    for annotation in annotations {
        text(annotation, "path", 4096)?;
        optional_text(annotation, "title", 255)?;
        require(
            text(annotation, "message", usize::MAX)?.len() <= 65_536,
            "message is too long",
        )?;
        let level = text(annotation, "annotation_level", 7)?;
        require(
            ["notice", "warning", "failure"].contains(&level),
            "annotation_level is not valid",
        )?;
        let [start, end] =
            ["start_line", "end_line"].map(|field| annotation[field].as_u64().unwrap_or(0));
        require(
            1 <= start && start <= end,
            "start_line and end_line are not valid",
        )?;
        let has_columns = !annotation["start_column"].is_null();
        require(
            !has_columns || start == end,
            "columns need start_line and end_line to be equal",
        )?;
    }
    Ok(())
}

fn apply(run: &mut CheckRun, asked: &Value) -> Value {
    for field in [
        "name",
        "external_id",
        "details_url",
        "status",
        "conclusion",
        "actions",
    ] {
        if let Some(value) = asked.get(field) {
            run.json[field] = value.clone();
        }
    }
    if asked["conclusion"].is_string() {
        run.json["status"] = json!("completed");
        run.json["completed_at"] = json!(now());
    }
    if let Some(output) = asked.get("output") {
        run.annotations
            .extend_from_slice(list(&output["annotations"]));
        run.json["output"] = json!({
            "title": output["title"], "summary": output["summary"], "text": output["text"],
            "annotations_count": run.annotations.len(),
        });
    }
    run.json.clone()
}
