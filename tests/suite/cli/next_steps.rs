//! The commands that a report prints do what it says when they are pasted into a shell.

use std::path::Path;

use crate::snapshot;
use crate::support::repo::{Run, TestRepo, isolated};
use crate::support::shop::{assert_has, doubtful, project, source};
use crate::support::showcase::commit_on;

pub(super) fn shell(folder: &Path, command: &str) -> Run {
    let script = format!("acs() {{ \"$0\" \"$@\"; }}; {command}");
    let mut shell = isolated("sh", folder);
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_acs")]);
    shell.output().unwrap().into()
}

/// Runs the command on each line of the report that has this label.
#[track_caller]
fn paste(folder: &Path, report: &str, label: &str) {
    assert_has(report, label);
    for line in report.lines().filter(|line| line.contains(label)) {
        let run = shell(folder, &line[line.find("acs ").unwrap()..]);
        assert_eq!(run.code, 0, "{line}\n{run:#?}");
    }
}

#[test]
fn each_cause_is_one_block() {
    let text = "Totals are in `src/shop/cart.py`.\nTaxes are in `src/shop/tax.py`.\n\n\
        Always read [the plan](plan.md).\nFollow [the plan](plan.md) closely.\n";
    let repo = TestRepo::empty();
    for name in ["cart", "tax"] {
        repo.write(&format!("src/shop/{name}.py"), source(name));
    }
    repo.write("CLAUDE.md", text);
    commit_on(&repo, "2026-01-05", "Open the shop");
    repo.git(&["mv", "src/shop", "src/store"]);
    commit_on(&repo, "2026-01-12", "Call it a store");
    snapshot!("causes", repo.acs(&["check"]).stdout);
}

#[test]
fn every_finding_is_finished_by_what_is_printed() {
    let repo = doubtful();
    let report = repo.acs(&["check"]).stdout;
    paste(repo.path(), &report, "help: to take");
    assert_eq!(repo.false_claims(), ["docs/plan.md"]);
    repo.git(&["restore", "."]);
    paste(repo.path(), &report, "if the text is right");
    assert_eq!(repo.false_claims(), [""; 0]);
}

#[test]
fn a_command_still_finds_its_claim_after_fix_has_removed_a_line_above() {
    let text = "- `src/fax.py` - sends orders\n- `src/cart.py` - adds up\n\n\
        Read [the plan](docs/plan.md).\nRead [the map](docs/map.md).\n";
    let repo = project(text, &["src/fax.py", "src/cart.py"]);
    repo.commit_removal("src/fax.py");
    let report = repo.acs(&["check"]).stdout;
    paste(repo.path(), &report, "Apply 1 proven edit");
    paste(repo.path(), &report, "acs ignore CLAUDE.md:4");
    assert_eq!(repo.false_claims(), ["docs/map.md"]);
}

#[test]
fn commands_carry_the_folder_the_options_and_quotes() {
    let repo = project("Be brief.\n", &["web/app.py"]);
    let file = "it's $HOME/notes.md";
    repo.commit_files(&[(file, "Read [the plan](#plan).\n")]);
    let elsewhere = repo.path().parent().unwrap();
    for (folder, words) in [
        (&*repo.path().join("web"), "check"),
        (elsewhere, "-C shop check"),
    ] {
        let check = format!(
            "acs {words} --base HEAD~ --files {}",
            shlex::try_quote(file).unwrap()
        );
        let report = shell(folder, &check);
        assert_eq!(report.code, 1, "{report:?}");
        paste(folder, &report.stdout, "if the text is right");
        assert_eq!(shell(folder, &check).code, 0);
        repo.git(&["clean", "-fdq"]);
    }
}

fn with_more_events(list: &str) -> TestRepo {
    let events = |more: &str| {
        format!("export type EventType = 'text' | 'tool_call' | 'failure' | 'done'{more};\n")
    };
    let text = format!("The values of `EventType` in `src/events.ts`:\n\n{list}");
    let repo = TestRepo::with(&[("CLAUDE.md", &text), ("src/events.ts", &events(""))]);
    repo.commit_files(&[("src/events.ts", &events(" | 'sources' | 'ping'"))]);
    repo
}

#[test]
fn a_list_gets_its_new_members_in_its_own_form() {
    let table = "| Event       | Says |\n| ----------- | ---- |\n| `text`      | Some |\n\
        | `tool_call` | Call |\n| `failure`   | Why  |\n| `done`      | End  |\n";
    for (list, added) in [
        (table, "| `sources`   | More |\n| `ping`      | More |\n"),
        (
            "* `text`\r\n* `tool_call`\r\n* `failure`\r\n* `done`: the end,\r\n  at last\r\n",
            "* `sources`\n* `ping`\n",
        ),
        (
            "1. `text`\n2. `tool_call`\n3. `failure`\n4. `done`",
            "\n5. `sources`\n6. `ping`",
        ),
    ] {
        let repo = with_more_events(list);
        let (before, report) = (repo.read("CLAUDE.md"), repo.acs(&["check"]).stdout);
        assert!(!report.contains("--delete-line"), "{report}");
        let refused = repo.acs(&["accept", "CLAUDE.md:1:`done`", "--delete-line"]);
        assert_has(&refused.stderr, "this entry is true");
        paste(
            repo.path(),
            &report.replace("| TEXT |", "| More |"),
            "to add to the list",
        );
        let after = repo.read("CLAUDE.md");
        assert_eq!(after.replace('\r', ""), (before + added).replace('\r', ""));
        assert_eq!(repo.false_claims(), [""; 0]);
    }
}

#[test]
fn a_name_is_dropped_from_a_series() {
    let text = "Always test the doors (`src/a.py`, `src/b.py`, `src/c.py`).\n";
    let repo = project(text, &["src/a.py", "src/b.py", "src/c.py"]);
    repo.commit_removal("src/b.py");
    paste(
        repo.path(),
        &repo.acs(&["check"]).stdout,
        "to drop the name",
    );
    assert_eq!(repo.read("CLAUDE.md"), text.replace("`src/b.py`, ", ""));
}

#[test]
fn deletions_hit_the_reported_lines_after_those_have_moved() {
    let text = "- Read [a](plan.md)\n- Read [b](rules.md)\n- Skim [b](rules.md)\n- Read [c](goals.md)\n- Be brief\n";
    let repo = project(text, &["src/a.py"]);
    let report = repo.acs(&["check"]).stdout;
    paste(repo.path(), &report, "help: to delete");
    assert_eq!(repo.read("CLAUDE.md"), "- Be brief\n");
    repo.write("CLAUDE.md", "- Read [c](goals.md)\n");
    let again = repo.acs(&["accept", "CLAUDE.md:1:plan.md", "--delete-line"]);
    assert_has(&again.stderr, "CLAUDE.md:1:plan.md is no longer reported");
}

#[test]
fn a_suggestion_mends_the_lines_that_repeat_the_claim() {
    let text = "In `src/limits.py`, `MAX_RETRIES` is 30.\n\nMind that `MAX_RETRIES` is 30.\n";
    let repo = TestRepo::with(&[("CLAUDE.md", text), ("src/limits.py", "MAX_RETRIES = 30\n")]);
    repo.commit_files(&[("src/limits.py", "MAX_RETRIES = 50\n")]);
    let report = repo.acs(&["check"]).stdout;
    assert_has(&report, "also on line 3");
    paste(repo.path(), &report, "help: to take");
    assert_eq!(repo.read("CLAUDE.md"), text.replace("30", "50"));
}

#[cfg(unix)]
#[test]
fn a_script_is_made_executable_from_any_folder() {
    let text = "```sh\n./bin/ship.sh\n```\n";
    let repo = TestRepo::with(&[("CLAUDE.md", text), ("bin/ship.sh", "#!/bin/sh\n")]);
    let folder = repo.path().join("bin");
    let report = shell(&folder, "acs check").stdout;
    let command = report.split("to make it executable: ").nth(1).unwrap();
    assert_eq!(shell(&folder, command.lines().next().unwrap()).code, 0);
    assert_eq!(repo.false_claims(), [""; 0]);
}
