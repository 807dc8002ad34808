//! When a folder of skills is said to lack one.

use super::*;

const PLAN: &str = ".agents/skills/plan";

/// A bare name goes to both folders.
fn add(repo: &TestRepo, places: &str) {
    for place in places.split(' ') {
        let (roots, name) = match place.split_once('/') {
            Some((root, name)) => (vec![root], name),
            None => (vec![".agents", ".claude"], place),
        };
        for root in roots {
            repo.write(&format!("{root}/skills/{name}/SKILL.md"), skill(name));
        }
    }
    repo.commit("Add skills");
}

fn history(commits: &[&str]) -> TestRepo {
    let repo = TestRepo::empty();
    commits.iter().for_each(|places| add(&repo, places));
    repo
}

#[test]
fn a_skill_is_missed_only_where_the_folders_were_kept_whole_together() {
    for (commits, state) in [
        (&["trim cut", "mix"][..], "behind"),
        (&["trim cut", ".claude/mix", ".agents/mix"], "behind"),
        (&["trim cut mix dub"], "unsure"),
        (&["trim cut mix dub .claude/scout", "grade"], "unsure"),
        (&["trim cut mix dub .agents/scout", "grade"], "unsure"),
        (&["trim cut .claude/mix .claude/dub"], "unsure"),
    ] {
        let repo = history(commits);
        copies(&repo, "status", 0);
        add(&repo, ".claude/plan");
        assert_eq!(
            differences(&repo),
            [format!("{state} {PLAN}")],
            "{commits:?}"
        );
        if state == "unsure" {
            assert_has(
                &copies(&repo, "sync", 1).stdout,
                &["every skill goes to both"],
            );
            assert_untouched(&repo);
            paste(&repo, "--take");
        }
        copies(&repo, "sync", 0);
        assert_eq!(repo.read(&format!("{PLAN}/SKILL.md")), skill("plan"));
    }
}

#[test]
fn a_mirror_that_is_kept_up_without_a_skill_may_be_meant_as_a_subset() {
    for commits in [
        &[".claude/plan", "grade"][..],
        &[".claude/plan grade"],
        &[".claude/plan .claude/grade", ".agents/grade"],
    ] {
        let repo = mirror();
        commits.iter().for_each(|places| add(&repo, places));
        assert_eq!(
            differences(&repo),
            [format!("unsure {PLAN}")],
            "{commits:?}"
        );
        add(&repo, ".claude/dub");
        assert_has(&copies(&repo, "sync", 1).stdout, &["2 in all", "only some"]);
        assert_untouched(&repo);
    }
    let repo = mirror();
    add(&repo, ".claude/plan");
    for (line, state) in [("Save it.\n", "behind"), ("Close it.\n", "unsure")] {
        append(&repo, TRIM, line);
        append(&repo, MIRRORED, line);
        repo.commit("Edit both");
        assert_eq!(differences(&repo), [format!("{state} {PLAN}")]);
    }
}

#[test]
fn skills_that_were_forgotten_in_a_row_can_be_synced_one_by_one() {
    let repo = mirror();
    add(&repo, ".claude/dub");
    add(&repo, ".claude/plan");
    copies(&repo, "sync .claude/skills/dub", 0);
    assert_eq!(differences(&repo), [format!("behind {PLAN}")]);
}

#[test]
fn folders_that_gain_many_skills_of_their_own_miss_none() {
    for places in [
        ".claude/plan .claude/grade .claude/mix",
        ".claude/plan .claude/grade .agents/mix .agents/dub",
    ] {
        let repo = mirror();
        add(&repo, places);
        let shown = copies(&repo, "sync", 1).stdout;
        assert_has(&shown, &["every skill goes to both"]);
        assert_untouched(&repo);
        for (_, words) in shown.lines().filter_map(|it| it.split_once("all: acs ")) {
            repo.acs(&Vec::from_iter(words.split(' ')));
        }
        copies(&repo, "sync", 0);
    }
}
