//! Branches that each change agents, and what git's merge leaves of them.

use super::*;

const BASELINE: &str = ".agentteams/canonical/sync-baselines/scout.baseline";

type Work<'a> = &'a dyn Fn(&TestRepo);

/// Does each piece of work on a branch of its own, and returns the files that conflict in their merge.
fn merged(repo: &TestRepo, one: Work, other: Work) -> Vec<String> {
    for (branch, work) in [("one", one), ("other", other)] {
        repo.git(&["switch", "-qc", branch, "main"]);
        work(repo);
        repo.commit(branch);
    }
    merge(repo, "one")
}

fn edit(old: &'static str, new: &'static str) -> impl Fn(&TestRepo) {
    move |repo| {
        replace(repo, CLAUDE, old, new);
        agents(repo, "sync", 0);
    }
}

fn run(words: &'static str) -> impl Fn(&TestRepo) {
    move |repo| drop(agents(repo, words, 0))
}

fn add(slug: &'static str) -> impl Fn(&TestRepo) {
    move |repo| {
        repo.write(&format!(".claude/agents/{slug}.md"), long(slug, ""));
        agents(
            repo,
            &format!("accept {slug} --take claude --everywhere"),
            0,
        );
    }
}

fn start() -> TestRepo {
    team(
        &[(CLAUDE, &long("scout", "tools: Read\n"))],
        "copilot,codex,goose",
    )
}

#[test]
fn baselines_merge_whenever_the_agents_do() {
    let widen = |repo: &TestRepo| {
        replace(repo, CLAUDE, "tools: Read", "tools: Read, Edit");
        agents(repo, "accept scout --take claude --everywhere", 0);
    };
    let pairs: [(Work, Work); 6] = [
        (&edit("wheel 2.", "kiln 2."), &edit("wheel 3.", "kiln 3.")),
        (&add("a"), &add("b")),
        (&widen, &edit("wheel 9.", "kiln 9.")),
        (&run("rename scout ranger"), &edit("wheel 9.", "kiln 9.")),
        (&run("exclude scout goose"), &add("a")),
        (&edit("Helps", "Finds"), &edit("wheel 9.", "kiln 9.")),
    ];
    for (one, other) in pairs {
        let repo = start();
        assert_eq!(merged(&repo, one, other), [""; 0]);
        assert_has(
            &agents(&repo, "sync", 0).stdout,
            &["Nothing to write", "In step"],
        );
    }
}

#[test]
fn a_tool_that_joined_on_another_branch_gets_the_edit_and_does_not_undo_it() {
    let repo = start();
    let join = run("init --from claude --to gemini");
    assert_eq!(merged(&repo, &edit("wheel 2.", "kiln 2."), &join), [""; 0]);
    assert_eq!(
        differences(&repo),
        ["scout gemini body_markdown canonical-moved proposal"]
    );
    agents(&repo, "sync", 0);
    assert_has(&repo.read(".gemini/agents/scout.md"), &["kiln 2."]);
    assert_in_step(&repo);
}

#[test]
fn a_copy_that_caught_up_on_another_branch_gets_the_edit_and_does_not_undo_it() {
    let repo = start();
    repo.git(&["rm", "-q", CODEX]);
    edit("wheel 20.", "kiln 20.")(&repo);
    repo.commit("Go on without one copy");
    let restore = run("accept scout --take canonical");
    assert_eq!(
        merged(&repo, &edit("wheel 2.", "kiln 2."), &restore),
        [""; 0]
    );
    agents(&repo, "sync", 0);
    assert_has(&repo.read(CODEX), &["kiln 2.", "kiln 20."]);
    assert_in_step(&repo);
}

#[test]
fn a_conflict_that_is_resolved_in_one_file_is_resolved_in_all() {
    for (file, style) in [(CLAUDE, "merge"), (CANONICAL, "diff3"), (COPILOT, "merge")] {
        let repo = start();
        repo.git(&["config", "merge.conflictStyle", style]);
        let one = |repo: &TestRepo| {
            edit("wheel 9.", "left")(repo);
            edit("wheel 20.", "kiln 20.")(repo);
        };
        assert_eq!(merged(&repo, &one, &edit("wheel 9.", "right")).len(), 4 + 2);
        let waiting = agents(&repo, "sync", 1).stdout;
        assert_has(
            &waiting,
            &["Nothing to write", "conflict markers", "in one of"],
        );

        let text = repo.read(file);
        let (start, end) = (text.find("<<<<<<<").unwrap(), text.find("> one\n").unwrap());
        repo.write(
            file,
            [&text[..start], "Both ways.", &text[end + 5..]].concat(),
        );
        let marked = if file == CLAUDE { COPILOT } else { CLAUDE };
        repo.write(marked, repo.read(marked) + "\nOne more step.\n");
        agents(&repo, "sync", 0);
        assert_in_step(&repo);
        assert_has(
            &repo.read(CODEX),
            &["\n\nBoth ways.\n\n", "kiln 20.", "One more step."],
        );
        assert!(!repo.read(BASELINE).contains("<<<"));
    }
}

#[test]
fn a_conflict_that_only_one_copy_has_is_neither_carried_nor_decided() {
    let repo = start();
    let unsynced = |word| move |repo: &TestRepo| replace(repo, CLAUDE, "wheel 9.", word);
    assert_eq!(
        merged(&repo, &unsynced("left"), &unsynced("right")),
        [CLAUDE]
    );
    assert_has(
        &agents(&repo, "sync", 1).stdout,
        &["Nothing to write", "conflict markers"],
    );
}

#[test]
fn an_agent_may_show_conflict_markers_itself() {
    let repo = start();
    let example = "see:\n\n```\n<<<<<<< HEAD\na\n=======\n\\b\n>>>>>>> topic\n```";
    edit("wheel 9.", example)(&repo);
    edit("wheel 2.", "kiln 2.")(&repo);
    assert_has(&repo.read(COPILOT), &[example, "kiln 2."]);
    assert_in_step(&repo);
}

#[test]
fn a_damaged_baseline_is_rebuilt_and_decides_nothing() {
    let repo = start();
    let whole = repo.read(BASELINE);
    let line = "Step 9 of scout is about wheel 9.\n";
    let conflict = format!("<<<<<<< ours\n{line}=======\nOther.\n>>>>>>> theirs\n");
    for damaged in [whole.replace(line, &conflict), "{".to_owned()] {
        repo.write(BASELINE, &damaged);
        assert_has(
            &agents(&repo, "status", 1).stdout,
            &["`acs agents sync` rebuilds it"],
        );
        agents(&repo, "sync", 0);
        assert_eq!(repo.read(BASELINE), whole);

        repo.write(BASELINE, &damaged);
        replace(&repo, COPILOT, line, "Other.\n");
        agents(&repo, "sync", 0);
        assert_eq!(
            differences(&repo),
            ["scout copilot body_markdown no-baseline keep"]
        );
        repo.git(&["checkout", "."]);
    }
    repo.write(BASELINE, whole.replace("baseline 1", "baseline 2"));
    assert_has(&agents(&repo, "sync", 2).stderr, &["newer version"]);
}

#[test]
fn an_ignored_copy_that_a_pull_left_behind_does_not_undo_the_pull() {
    let files = [(CLAUDE, &*long("scout", "")), (".gitignore", ".codex/\n")];
    let repo = team(&files, "codex");
    let before = repo.read(CODEX);
    edit("wheel 2.", "kiln 2.")(&repo);
    repo.commit("A teammate's edit");
    repo.write(CODEX, before.replace("wheel 20.", "kiln 20."));
    agents(&repo, "sync", 0);
    assert_has(&repo.read(CLAUDE), &["kiln 2.", "kiln 20."]);
    assert_in_step(&repo);
}
