//! Smart HTTP: checks the token, then runs `git http-backend` as a CGI program.

use std::io::Write;
use std::process::Stdio;

use super::api::{Call, Outcome, Reply, authorise};
use super::world::Caller;
use super::{BOT, Shared};
use crate::support::repo::isolated;

pub fn is_git_path(path: &str) -> bool {
    let services = ["/info/refs", "/git-upload-pack", "/git-receive-pack"];
    services.iter().any(|service| path.ends_with(service))
}

pub fn serve(shared: &Shared, call: &Call) -> Outcome {
    let [_, owner, name, action] = call.path.splitn(4, '/').collect::<Vec<_>>()[..] else {
        return Err(Reply::not_found());
    };
    let service = call.parameter("service").unwrap_or(action);
    let is_push = service == "git-receive-pack";
    let world = shared.lock();
    let found = world.find(owner, name.strip_suffix(".git").unwrap_or(name));
    let is_public = found.is_some_and(|(id, _)| world.repositories[&id].public);
    match call.caller {
        Some(Caller::Installation(_) | Caller::Person(_)) => {}
        Some(Caller::Anonymous) if is_public && !is_push => {}
        _ => return Err(Reply::error(401, "Bad credentials").header("www-authenticate", "Basic")),
    }
    let (id, moved) = found.ok_or_else(Reply::not_found)?;
    let repository = &world.repositories[&id];
    authorise(&world, call, repository, &["contents"], is_push)?;
    if moved {
        let name = repository.full_name();
        let location = format!("{}/{name}.git/{action}?service={service}", world.url);
        return Err(Reply::error(301, "Moved Permanently").header("location", location));
    }

    let mut command = isolated("git", &world.folder);
    let by_sha = !repository.refuses_fetch_by_sha;
    command
        .args(["-c", &format!("uploadpack.allowAnySHA1InWant={by_sha}")])
        .args(["-c", "receive.autogc=false", "http-backend"])
        .env("GIT_PROJECT_ROOT", &world.folder)
        .env("GIT_HTTP_EXPORT_ALL", "1")
        .env("REMOTE_USER", call.login())
        .env("REQUEST_METHOD", &call.method)
        .env("PATH_INFO", format!("/{id}/{action}"))
        .env("QUERY_STRING", format!("service={service}"))
        .env("CONTENT_LENGTH", call.bytes.len().to_string())
        .env("CONTENT_TYPE", call.header("content-type"))
        .env("HTTP_CONTENT_ENCODING", call.header("content-encoding"))
        .env("GIT_PROTOCOL", call.header("git-protocol"));
    let before = is_push.then(|| repository.git().branches());
    drop(world);
    let reply = run_cgi(command, &call.bytes);
    if let Some(before) = before {
        let mut world = shared.lock();
        if call.login() == BOT {
            world.surprises.push("the App pushed with git".to_owned());
        }
        let after = world.repositories[&id].git().branches();
        let deleted = before.keys().filter(|branch| !after.contains_key(*branch));
        for branch in after.keys().chain(deleted) {
            let [old, new] = [&before, &after].map(|tips| tips.get(branch).map(String::as_str));
            world.branch_moved(id, branch, old, new, call.login());
        }
    }
    Ok(reply)
}

fn run_cgi(mut command: std::process::Command, input: &[u8]) -> Reply {
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.stderr(Stdio::null()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap().stdout
    });
    let end = memchr::memmem::find(&output, b"\r\n\r\n").unwrap();
    let mut reply = Reply::bytes(200, output[end + 4..].to_vec());
    for line in String::from_utf8_lossy(&output[..end]).lines() {
        match line.split_once(": ").unwrap() {
            ("Status", status) => reply.status = status[..3].parse().unwrap(),
            (name, value) => reply = reply.header(name, value),
        }
    }
    reply
}
