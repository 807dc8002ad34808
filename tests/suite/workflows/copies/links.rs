//! `acs copies link`.

use super::*;

fn target(repo: &TestRepo, link: &str) -> String {
    std::fs::read_link(repo.path().join(link))
        .unwrap()
        .display()
        .to_string()
}

#[test]
fn a_copy_becomes_an_import_where_its_tool_follows_one_and_else_a_symlink() {
    let repo = TestRepo::with(&[
        (AGENTS, &format!("# AGENTS.md\n\n{}", rules())),
        (
            CLAUDE,
            &format!("# CLAUDE.md\n\n{}\nSearch with the scout.\n", rules()),
        ),
        (GEMINI, &format!("# AGENTS.md\n\n{}", rules())),
        (".cursorrules", &rules()),
    ]);
    assert_has(
        &copies(&repo, "link --dry-run", 0).stdout,
        &["CLAUDE.md would import AGENTS.md"],
    );
    assert_untouched(&repo);
    assert_has(
        &copies(&repo, "link", 0).stdout,
        &["same text as before", "13 lines from CLAUDE.md, AGENTS.md"],
    );
    assert_eq!(
        repo.read(CLAUDE),
        "# CLAUDE.md\n\n@AGENTS.md\n\nSearch with the scout.\n"
    );
    assert_eq!(repo.read(GEMINI), "@AGENTS.md\n");
    assert_eq!(target(&repo, ".cursorrules"), AGENTS);
    assert_has(
        &repo.acs(&["loads", "--tool", "claude"]).stdout,
        &["imported at CLAUDE.md:3"],
    );
    repo.commit("Link");
    copies(&repo, "sync", 0);
    assert_untouched(&repo);
}

#[test]
fn another_file_can_be_the_original() {
    let repo = twins();
    copies(&repo, "link --to CLAUDE.md", 0);
    assert_eq!(target(&repo, AGENTS), CLAUDE);
}

#[test]
fn nothing_is_linked_that_would_change_what_a_tool_gets() {
    let imports = rules() + "@notes.md\n";
    let cases: [(&[(&str, &str)], &str); 2] = [
        (
            &[(AGENTS, &(rules() + "Stay offline.\n")), (CLAUDE, &rules())],
            "only AGENTS.md says \"Stay offline.\"",
        ),
        (
            &[
                (AGENTS, &imports),
                (".claude/CLAUDE.md", &imports),
                ("notes.md", "Stay offline.\n"),
            ],
            "Claude Code would also get \"Stay offline.\"",
        ),
    ];
    for (files, cause) in cases {
        let repo = TestRepo::with(files);
        assert_has(&copies(&repo, "link", 1).stdout, &[cause]);
        assert_untouched(&repo);
    }
    let repo = twins();
    repo.commit_files(&[(CLAUDE, &(rules() + "Stay offline.\n"))]);
    assert_has(&copies(&repo, "link", 1).stdout, &["out of step"]);
    assert_untouched(&repo);
}

#[test]
fn a_skill_is_linked_as_a_folder_unless_a_file_would_be_lost() {
    let repo = mirror();
    repo.commit_files(&[
        (".gitignore", ".env\n"),
        (".claude/skills/caption/.env", "KEY=1\n"),
    ]);
    assert_has(
        &copies(&repo, "link", 1).stdout,
        &["git ignores .claude/skills/caption/.env"],
    );
    assert_eq!(
        target(&repo, ".claude/skills/trim"),
        "../../.agents/skills/trim"
    );
    assert_eq!(repo.read(".claude/skills/trim/notes.md"), rules());
    assert_eq!(repo.read(".claude/skills/caption/.env"), "KEY=1\n");
    repo.commit("Link");
    copies(&repo, "status", 0);
    repo.commit_files(&[(".agents/skills/grade/SKILL.md", &skill("grade"))]);
    assert_eq!(differences(&repo), ["behind .claude/skills/grade"]);
}

#[test]
fn a_first_line_that_names_its_tool_stays_beside_the_import() {
    let text = |tool: &str| format!("# Kiln\n\nThis guides {tool}.\n\n{}", rules());
    let titled = |file: &str, tool| text(tool).replace("Kiln", file);
    for [agents, claude] in [
        [titled(AGENTS, "Codex"), titled(CLAUDE, "Claude Code")],
        [text("Codex"), text("Claude Code")],
    ] {
        let repo = TestRepo::with(&[(AGENTS, &agents), (CLAUDE, &claude)]);
        assert_has(
            &copies(&repo, "link", 0).stdout,
            &[
                "gets \"This guides Codex.\" beside \"This guides Claude Code.\"",
                "those lines aside",
            ],
        );
        assert_eq!(repo.read(CLAUDE), claude.replace(&rules(), "@AGENTS.md\n"));
    }
}

#[test]
fn a_tool_loses_its_own_name_in_a_line_only_when_asked() {
    let named = |text: String, tool: &str| {
        text.replacen(
            ".\n",
            &format!(".\nSee `.{tool}/agents`.\n{tool} asks first.\n"),
            1,
        )
    };
    let repo = TestRepo::with(&[
        (AGENTS, &named(rules(), "codex")),
        (CLAUDE, &named(rules(), "claude")),
        (TRIM, &(skill("trim") + "Codex saves it.\n")),
        (MIRRORED, &(skill("trim") + "Claude saves it.\n")),
    ]);
    assert_has(
        &copies(&repo, "link", 1).stdout,
        &[
            "`.claude/agents`",
            "claude asks first",
            "Claude saves it",
            "link --reword",
        ],
    );
    assert_untouched(&repo);
    assert_has(
        &copies(&repo, "link --reword", 0).stdout,
        &["\"codex asks first.\" in place of \"claude asks first.\""],
    );
    assert_eq!(repo.read(CLAUDE), "@AGENTS.md\n");
    assert_eq!(repo.read(MIRRORED), repo.read(TRIM));
}
