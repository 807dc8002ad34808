//! The ways to finish a finding on a pull request, each with all that the App writes.

use super::transcript::Transcript;
use super::*;
use crate::snapshot;
use crate::support::driver::Backend;
use crate::support::shop::source;
use crate::support::showcase::BRANCH;

#[test]
fn fix_new_commits_only_this_change_and_says_what_is_left() {
    let mut talk = Transcript::showcase(None);
    talk.say("/acs fix new");
    talk.show_commit();
    talk.show_comment();
    talk.show_review();
    let guide = talk.repo.read(BRANCH, "CLAUDE.md");
    assert_has(&guide, &["src/basket.ts", "lint:src", "src/tax.ts"]);
    talk.say("/acs fix new");
    talk.say("/acs fix");
    assert_has(&talk.repo.read(BRANCH, "CLAUDE.md"), &["src/vat.ts"]);
    snapshot!("reply_fix", talk.whole());
}

#[test]
fn one_comment_makes_one_commit_that_turns_the_check_green() {
    let mut talk = Transcript::showcase(None);
    let before = talk.head();
    talk.say(
        "Thanks.\n/acs fix\n/acs ignore CLAUDE.md:8 the warehouse still has a fax\n\
         /acs ignore `./CLAUDE.md:30:25`\n/acs accept CLAUDE.md:29",
    );
    assert_eq!(talk.repo.commit(BRANCH)["parents"][0]["sha"], before);
    assert_eq!(talk.conclusion(), "success");
    talk.show_commit();
    talk.show("the config", &talk.repo.read(BRANCH, ".github/acs.yml"));
    talk.show_check();
    talk.show_comment();
    talk.show_review();
    snapshot!("reply_several", talk.whole());
}

#[test]
fn a_forks_author_gets_the_patch_and_no_command_of_their_own() {
    let mut talk = Transcript::showcase(Some("contributor"));
    talk.show_comment();
    talk.show_review();
    talk.show_check();
    let check = transcript::last_check(&talk.repo, &talk.head());
    assert!(check["actions"].as_array().is_none_or(Vec::is_empty));
    let all = talk.whole() + &check["annotations"].to_string();
    for command in ["/acs fix", "/acs accept", "/acs dry-run", "/acs sync"] {
        assert!(!all.contains(command), "{command} is in:\n{all}");
    }
    talk.say("/acs ignore CLAUDE.md:8 CLAUDE.md:30 kept on purpose\n/acs fix new");
    snapshot!("fork", talk.whole());
}

#[test]
fn the_patch_for_a_fork_applies_and_turns_the_check_green() {
    let mut scene = Scene::new(Backend::Sqlite);
    let repo = drifted(&scene, "acme/shop");
    let fork = repo.fork("contributor");
    fork.push_changes("tax", RENAME_TAX);
    let pull = fork.open_pull("tax");
    scene.settle(CHECK_AND_COMMENT);
    let comment = only_comment(&repo, pull);
    let patch = comment.split_once("```diff\n").unwrap().1;
    let local = crate::support::repo::TestRepo::with(&[("CLAUDE.md", CONTEXT)]);
    local.write("fix.patch", patch.split_once("```").unwrap().0);
    local.git(&["apply", "fix.patch"]);
    let mended = std::fs::read_to_string(local.path().join("CLAUDE.md")).unwrap();
    assert_eq!(mended, CONTEXT.replace("tax.py", "vat.py"));
    let head = fork.push("tax", &[("CLAUDE.md", &mended)]);
    scene.settle(CHECK_AND_COMMENT);
    assert_eq!(
        transcript::last_check(&repo, &head)["conclusion"],
        "success"
    );
}

#[test]
fn explain_says_why_a_line_is_or_is_not_reported() {
    let mut talk = Transcript::showcase(None);
    let head = talk.head();
    talk.say("/acs explain CLAUDE.md:29 CLAUDE.md:15\n/acs explain CLAUDE.md:11");
    talk.say("/acs explain CLAUDE.md:7 CLAUDE.md:28 CLAUDE.md:3 CLAUDE.md:2");
    talk.say("/acs explain claude.md:29 CLAUDE.md:900 CLAUDE.md:0\n/acs explain");
    assert_eq!(talk.head(), head);
    talk.say("/acs ignore CLAUDE.md:8 it comes back next week");
    talk.say("/acs explain CLAUDE.md:8");
    snapshot!("reply_explain", talk.whole());
}

#[test]
fn a_dry_run_marks_what_fails_the_check() {
    let mut talk = Transcript::showcase(None);
    talk.say("/acs dry-run");
    snapshot!("reply_dry_run", talk.whole());
}

#[test]
fn a_near_miss_changes_nothing_and_gets_a_guess() {
    let mut talk = Transcript::showcase(None);
    let head = talk.head();
    for mistake in [
        "/acs ignroe CLAUDE.md:8 for now",
        "/acs fix nwe",
        "/acs fix CLAUDE.md:29",
        "/acs ignore",
        "/acs ignore CLAUDE.md line 8",
        "/acs ignore CLAUDE.md:9",
        "/acs ignore claude.md:8",
        "/acs ignore src/stock.ts:1",
        "/acs ignore CLAUDE.md:99999999999999999999999 é",
        "/acs accept CLAUDE.md:30",
        "/acs accept CLAUDE.md:29 2",
        "/acs accept CLAUDE.md:29 0",
    ] {
        talk.say(mistake);
    }
    assert_eq!((talk.head(), &*talk.conclusion()), (head, "failure"));
    snapshot!("reply_near_misses", talk.whole());
    assert_has(
        &talk.say("/acs dismiss CLAUDE.md:8"),
        &["`/acs ignore CLAUDE.md:8`?"],
    );
    let replies = talk.say("/acs help\n/acs a\n/acs b\n/acs c\n/acs d");
    assert_has(&replies, &["I left out 2 commands"]);
}

#[test]
fn accept_commits_the_suggestion_of_a_warning() {
    let mut scene = Scene::new(Backend::Sqlite);
    let repo = healthy(&scene, "acme/shop");
    let typo = format!("{CONTEXT}\nRefunds are in `src/invoices.py`.\n");
    repo.push("typo", &[("CLAUDE.md", &typo)]);
    let pull = repo.open_pull("typo");
    scene.settle(CHECK);
    let mut talk = Transcript::new(scene, repo, pull);
    talk.show_check();
    talk.say("/acs accept CLAUDE.md:11 1");
    assert_eq!(
        talk.repo.read("typo", "CLAUDE.md"),
        typo.replace("invoices.py", "invoice.py")
    );
    assert_eq!(talk.conclusion(), "success");
    snapshot!("reply_accept", talk.whole());
}

#[test]
fn accept_takes_one_proven_removal_and_no_other_edit() {
    let mut talk = Transcript::showcase(None);
    let before = talk.repo.read(BRANCH, "CLAUDE.md");
    assert_has(
        &talk.say("/acs accept CLAUDE.md:8"),
        &["the entry for `src/fax.ts` is removed"],
    );
    let entry = "- `src/fax.ts` - sends orders to the warehouse\n";
    assert_eq!(
        talk.repo.read(BRANCH, "CLAUDE.md"),
        before.replace(entry, "")
    );
}

#[test]
fn a_folders_rename_is_one_cause_and_names_its_commit() {
    let mut scene = Scene::new(Backend::Sqlite);
    let names = ["card", "cash", "cheque", "coupon", "refund", "voucher"];
    let path = |folder: &str, name: &str| format!("src/{folder}/{name}.py");
    let line = |name: &&str| format!("Payment by {name} is in `{}`.\n", path("billing", name));
    let guide = format!("# Shop\n\n{}", names.iter().map(line).collect::<String>());
    let files = names.map(|name| (path("billing", name), path("pay", name), source(name)));
    let mut tree: Vec<(&str, &str)> = files.iter().map(|it| (&*it.0, &*it.2)).collect();
    tree.push(("CLAUDE.md", &guide));
    let repo = scene.github.repo("acme/shop", &tree);
    repo.push("pay", &[("notes.txt", "before")]);
    let moves: Vec<Change> = files
        .iter()
        .map(|it| Change::Rename(&it.0, &it.1))
        .collect();
    let culprit = repo.push_changes("pay", &moves);
    repo.push("pay", &[("notes.txt", "after")]);
    let pull = repo.open_pull("pay");
    scene.settle(CHECK_AND_COMMENT);
    let comment = only_comment(&repo, pull);
    assert_has(&comment, &[&format!("/commit/{culprit}")]);
    let mut talk = Transcript::new(scene, repo, pull);
    talk.show_comment();
    let command = comment.lines().find(|line| line.starts_with("/acs ignore"));
    talk.say(command.unwrap());
    assert_eq!(talk.conclusion(), "success");
    snapshot!("one_cause", talk.whole());
}

#[test]
fn a_line_that_was_never_true_names_the_commit_that_wrote_it() {
    let mut scene = Scene::new(Backend::Sqlite);
    let repo = healthy(&scene, "acme/shop");
    let fork = repo.fork("contributor");
    fork.push("docs", &[("notes.txt", "before")]);
    let guide = "# Notes\n\nSee [the guide](#guide).\n";
    let culprit = fork.push("docs", &[("my docs/AGENTS.md", guide)]);
    fork.push(
        "docs",
        &[("my docs/AGENTS.md", &format!("{guide}\nBe brief.\n"))],
    );
    let pull = fork.open_pull("docs");
    scene.settle(Write::ANY);
    let comment = only_comment(&repo, pull);
    let command = "/acs ignore \"my docs/AGENTS.md:3\"";
    assert_has(
        &comment,
        &[
            &format!("/commit/{culprit}"),
            "/my%20docs/AGENTS.md?plain=1#L3",
            command,
        ],
    );
    let mut talk = Transcript::new(scene, repo, pull);
    talk.say(&format!("{command} 10:30 is when CI writes it"));
    assert_eq!(talk.conclusion(), "success");
}

#[test]
fn what_a_reader_may_paste_has_no_invisible_character() {
    let mut scene = Scene::new(Backend::Sqlite);
    let guide = "# Shop\n\nRead [the rules](docs/@team/rules.md) first.\n\n@docs/style.md\n";
    let (rules, style) = ("docs/@team/rules.md", "docs/style.md");
    let files = [("CLAUDE.md", guide), (rules, INVOICE), (style, TAX)];
    let repo = scene.github.repo("acme/shop", &files);
    repo.push_changes(
        "drop",
        &[Change::Remove(rules), Change::Rename(style, "docs/@a.md")],
    );
    let pull = repo.open_pull("drop");
    scene.settle(CHECK_AND_COMMENT);
    let comment = only_comment(&repo, pull);
    assert_has(
        &comment,
        &[
            "but `docs/@team/rules.md` was deleted",
            "to `docs/@a.md` in",
        ],
    );
    assert!(!comment.contains('\u{200b}'), "{comment}");
}

#[test]
fn in_the_tracking_issue_the_same_commands_fill_the_refresh_pull_request() {
    let mut scene = Scene::new(Backend::Sqlite);
    let repo = healthy(&scene, "acme/shop");
    let stale = format!(
        "{CONTEXT}\nRefunds are in `src/invoices.py`.\n\nSee [the guide](docs/guide.md).\n\nAnd [the plan](docs/plan.md).\n"
    );
    repo.quietly(|| repo.push("main", &[("CLAUDE.md", &stale)]));
    scene.sweep(Write::ANY);
    let (issue, _) = tracking_issue::open_issue(&repo);
    let mut talk = Transcript::new(scene, repo.clone(), issue);
    talk.say("/acs explain CLAUDE.md:11");
    talk.say("/acs ignore CLAUDE.md:12\n/acs fix\n/acs accept");
    talk.say("/acs accept CLAUDE.md:11\n/acs ignore CLAUDE.md:13 it is built by CI");
    let (pull, branch) = open_refresh(&repo);

    talk.number = pull;
    talk.say("/acs ignore CLAUDE.md:15 REASON");
    talk.show("the config", &repo.read(&branch, ".github/acs.yml"));
    assert_eq!(
        repo.read(&branch, "CLAUDE.md"),
        stale.replace("invoices.py", "invoice.py")
    );
    assert_eq!(repo.read("main", "CLAUDE.md"), stale);
    let merged = repo.merge(pull);
    talk.scene.settle(Write::ANY);
    assert_eq!(
        transcript::last_check(&repo, &merged)["conclusion"],
        "success"
    );
    snapshot!("reply_on_issue", talk.whole());
}
