//! Any page and any task give a document, and each quote's line is in its file.

use proptest::prelude::*;
use proptest::sample::select;

use super::for_all;
use crate::support::repo::TestRepo;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "Never retry an invoice mail", "Größe", "发票：", ":", "::", ".", " ", "  ", "\t", "\u{a0}", "\n", "\n", "\n\n", "\r\n",
    "\n- ", "\n  - ", "\n# ", "\n===\n", "\n~~~\n", "\n```\n", "\n> ", "\n>>> ", "\n.. note:: ", "\n.. code::\n\n  ",
    "\n.. option:: é\n\n  ", "\n| a | é |\n|---|---|\n| ", "|", "**", "`", "\n<bad>\n", "\n</bad>\n", "<!--", "-->",
    "\n  File \"é/mail.py\", line 1", "\n at f (mail.py:1:2)", "mail.py", "send_é(",
    "\"", "'", "\\", "\"\"\"", "r#\"", "/*", "<<~END", " /é/a/b/mail.py ",
];

#[test]
fn collecting_survives_any_markup() {
    let text = || prop::collection::vec(select(PIECES), 1..120).prop_map(|pieces| pieces.concat());
    let repo = TestRepo::with(&[("mail.py", "def send_invoice(): pass\n")]);
    for_all(12, (text(), text()), |(page, description)| {
        for file in [
            "AGENTS.md",
            "docs/a.rst",
            "docs/b.adoc",
            "é.py",
            "é.rs",
            "é.rb",
            "é.ts",
        ] {
            repo.write(file, &page);
        }
        let task = format!("Retry an invoice mail\n{description}");
        let run = repo.acs(&[
            "collect",
            "--offline",
            "--dry-run",
            "--format",
            "json",
            &task,
        ]);
        prop_assert_eq!(run.code, 0, "{:#?}", run);
        let found = run.json();
        for quote in ["docs", "rules"]
            .iter()
            .flat_map(|key| found[key].as_array().unwrap())
        {
            prop_assert!(quote["place"]["line"].as_u64().unwrap() <= page.lines().count() as u64);
        }
        Ok(())
    });
}
