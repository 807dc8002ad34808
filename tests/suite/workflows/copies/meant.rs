//! What is no lag, what may be meant, and what cannot be carried whole.

use proptest::prelude::*;

use super::*;
use crate::engine::properties::for_all;

/// Copies that end in this text, each with its own tool in place of `TOOL`.
fn named_twins(text: &str) -> TestRepo {
    let [agents, claude] = ["Codex", "Claude"].map(|it| rules() + &text.replace("TOOL", it));
    TestRepo::with(&[(AGENTS, &agents), (CLAUDE, &claude)])
}

#[test]
fn an_edit_that_moves_text_to_or_from_an_own_line_is_not_carried_at_all() {
    for [old, new] in [
        [
            "Commit it, with TOOL as the author.\nNever push unasked.\n",
            "Commit it. Never push unasked.\n",
        ],
        [
            "Commit it on the main branch,\nwith TOOL as the author. Never push unasked.\n",
            "Commit it on the main branch.\nNever push unasked.\n",
        ],
        [
            "Sign as TOOL. Never push unasked.\n",
            "Sign as TOOL.\nNever push unasked.\n",
        ],
        [
            "Sign each commit as TOOL.\n\nRest.\n\nNever push unasked.\n",
            "Sign each commit as TOOL. Never push unasked.\n\nRest.\n",
        ],
    ] {
        let repo = named_twins(old);
        let edited = rules().replace("zone 2 cool", "zone 2 warm") + &new.replace("TOOL", "Codex");
        repo.commit_files(&[(AGENTS, &edited)]);
        assert_eq!(differences(&repo), ["unsure CLAUDE.md"], "{new}");
        let shown = copies(&repo, "sync", 1).stdout;
        assert!(
            shown.contains("by hand") && shown.contains("--take AGENTS.md --overwrite"),
            "{shown}"
        );
        copies(&repo, "sync --take AGENTS.md", 2);
        assert_untouched(&repo);
        repo.write(CLAUDE, edited.replace("Codex", "Claude"));
        copies(&repo, "status", 0);
        repo.write(
            CLAUDE,
            "Ask first.\n".to_owned() + &rules() + &old.replace("TOOL", "Claude"),
        );
        let refusal = copies(&repo, "sync --take AGENTS.md --overwrite", 2).stderr;
        assert_has(&refusal, &["commit them first"]);
        repo.git(&["checkout", CLAUDE]);
        copies(&repo, "sync --take AGENTS.md --overwrite", 0);
        assert_eq!(repo.read(CLAUDE), edited);
    }
}

#[test]
fn no_words_that_both_had_and_the_edited_copy_still_has_go_missing() {
    // A phrase goes to a line, or is deleted, and that may be committed.
    let step = (0..24_usize, 0..10_usize, prop::bool::weighted(0.3));
    let inputs = (prop::collection::vec(step, 1..4), 0..8_usize, 0..8_usize);
    for_all(40, inputs, |(steps, one, other)| {
        let phrase = |number: usize| format!("do{number} it{number} now{number}.");
        let mut lines: Vec<Vec<usize>> = (0..8)
            .map(|at| Vec::from_iter(at * 3..at * 3 + 3))
            .collect();
        let text = |lines: &[Vec<usize>]| -> String {
            let line = |(at, numbers): (usize, &Vec<usize>)| {
                let name = if [one, other].contains(&at) {
                    "TOOL: "
                } else {
                    ""
                };
                let phrases = Vec::from_iter(numbers.iter().map(|it| phrase(*it)));
                format!("{name}{}\n", phrases.join(" "))
            };
            lines.iter().enumerate().map(line).collect()
        };
        let repo = named_twins(&text(&lines));
        for &(number, to, is_committed) in &steps {
            lines
                .iter_mut()
                .for_each(|it| it.retain(|own| *own != number));
            if let Some(line) = lines.get_mut(to) {
                line.push(number);
            }
            repo.write(AGENTS, rules() + &text(&lines).replace("TOOL", "Codex"));
            if is_committed {
                repo.commit("Edit");
            }
        }
        let edited = repo.read(AGENTS);
        for words in [
            &["copies", "sync"][..],
            &["copies", "sync", "--take", AGENTS],
        ] {
            repo.acs(words);
            let copy = repo.read(CLAUDE);
            prop_assert_eq!(&repo.read(AGENTS), &edited);
            for &number in lines.iter().flatten() {
                let times = copy.matches(&phrase(number)).count();
                let is_kept = times == 1 || (times > 1 && steps.iter().any(|it| it.2));
                prop_assert!(
                    is_kept,
                    "{} stands {} times in\n{}",
                    phrase(number),
                    times,
                    copy
                );
            }
        }
        Ok(())
    });
}

#[test]
fn text_for_one_tool_is_unsure_in_both_directions_and_a_vendors_product_is_not() {
    let known = rules() + "Codex and Claude read this, and `.codex` too.\n";
    let repo = TestRepo::with(&[(AGENTS, &known), (CLAUDE, &known)]);
    for (line, state) in [
        ("Codex plans first.", "unsure"),
        ("Claude Code calls the API for you.", "unsure"),
        ("Wrappers are in `.codex/commands`.", "unsure"),
        ("The chat calls the Gemini API.", "behind"),
        ("The default provider is Claude Sonnet.", "behind"),
        ("Set `model: haiku` in the workflow.", "behind"),
    ] {
        for (edited, other) in [(AGENTS, CLAUDE), (CLAUDE, AGENTS)] {
            repo.write(edited, format!("{known}{line}\n"));
            assert_eq!(differences(&repo), [format!("{state} {other}")], "{line}");
            repo.write(edited, &known);
        }
    }
}

#[test]
fn a_copy_keeps_the_text_for_its_tool_that_the_other_dropped() {
    let both = rules() + "Claude searches with the scout.\n";
    let repo = TestRepo::with(&[(AGENTS, &both), (CLAUDE, &both)]);
    repo.commit_files(&[(AGENTS, &rules())]);
    assert_eq!(differences(&repo), ["unsure CLAUDE.md"]);
}

#[test]
fn spacing_is_no_lag_outside_code() {
    let text = rules() + "\n|a|b|\n|-|-|\n|1|2|\n\nShut the\ndoor.\n\n```yaml\na:\nb: 1\n```\n";
    let repo = TestRepo::with(&[(AGENTS, &text), (CLAUDE, &text)]);
    replace(&repo, AGENTS, "|a|b|\n|-|-|", "| a | b |\n| --- | :-: |");
    replace(&repo, AGENTS, "the\ndoor.", "the door.");
    copies(&repo, "status", 0);
    replace(&repo, AGENTS, "b: 1", "  b: 1");
    assert_eq!(differences(&repo), ["behind CLAUDE.md"]);
}

#[test]
fn one_tools_keys_are_no_lag() {
    let repo = mirror();
    let keys = "step.\neffort: high\nagents:\n  - scout\n";
    replace(&repo, MIRRORED, "step.\n", keys);
    repo.write(".agents/skills/trim/agents/openai.yaml", "interface: {}\n");
    repo.commit("Tune it");
    copies(&repo, "status", 0);
    replace(&repo, MIRRORED, "step.\neffort: high", "cut.\neffort: low");
    copies(&repo, "sync", 0);
    assert_eq!(repo.read(TRIM), skill("trim").replace("step.", "cut."));
}

#[test]
fn a_skill_is_carried_whole_or_not_at_all() {
    for [ours, theirs] in [
        ["30 frames", "60 frames"],
        ["24 frames for Codex", "24 frames"],
    ] {
        let repo = mirror();
        replace(&repo, TRIM, "24 frames", ours);
        replace(&repo, MIRRORED, "24 frames", theirs);
        repo.write(".agents/skills/trim/rates.md", "Film has its own rate.\n");
        append(&repo, ".agents/skills/trim/notes.md", "- Shut the door.\n");
        repo.commit("Change the rate");
        copies(&repo, "sync", 1);
        assert_untouched(&repo);
        copies(&repo, "sync --take .agents/skills/trim", 0);
        assert_has(&repo.read(".claude/skills/trim/rates.md"), &["Film"]);
        assert_has(&repo.read(MIRRORED), &[ours]);
    }
}
