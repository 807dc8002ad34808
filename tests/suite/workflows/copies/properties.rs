//! Random edits, renames, deletions, syncs and merges of branches. They are seeded, so that a failure
//! can be repeated. `PROPTEST_CASES` sets how many histories are tried.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;

use super::*;
use crate::engine::properties::for_all;
use crate::support::repo::isolated;

const ROOTS: [&str; 3] = [".agents/skills", ".claude/skills", ".cursor/skills"];
/// Every line that steps write or remove starts so, and is written only once.
const MARK: &str = "- Fact";
const OWN: &str = "\n## Subagents\n\nSearch with the scout.\n";

/// The numbers choose a file and a line, among those that there are.
#[derive(Clone, Debug)]
enum Step {
    Insert(usize, usize),
    Reword(usize, usize),
    Remove(usize, usize),
    Grant(usize),
    AddSkill(usize),
    RenameSkill(usize),
    DeleteSkill(usize),
    AddFile(usize),
    DeleteFile(usize),
    Commit,
    Sync,
    Branches(Vec<Step>, Vec<Step>),
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    // Few numbers, so that steps often meet in one file and at one line.
    let (file, line) = (|| 0..12_usize, || 0..10_usize);
    let plain = prop_oneof![
        6 => (file(), line()).prop_map(|(file, line)| Step::Insert(file, line)),
        6 => (file(), line()).prop_map(|(file, line)| Step::Reword(file, line)),
        4 => (file(), line()).prop_map(|(file, line)| Step::Remove(file, line)),
        1 => file().prop_map(Step::Grant),
        1 => file().prop_map(Step::AddSkill),
        1 => file().prop_map(Step::RenameSkill),
        1 => file().prop_map(Step::DeleteSkill),
        1 => file().prop_map(Step::AddFile),
        1 => file().prop_map(Step::DeleteFile),
        5 => Just(Step::Commit),
        2 => Just(Step::Sync),
    ];
    let some = || prop::collection::vec(plain.clone(), 1..4);
    let branches = (some(), some()).prop_map(|(one, other)| Step::Branches(one, other));
    prop::collection::vec(prop_oneof![10 => plain.clone(), 1 => branches], 2..16)
}

struct World {
    repo: TestRepo,
    written: usize,
    /// The lines that somebody removed, alone or with their file.
    removed: BTreeSet<String>,
}

type Files = BTreeMap<String, String>;

fn facts(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.lines().filter(|line| line.starts_with(MARK))
}

fn grants(text: &str) -> BTreeSet<&str> {
    let lists = text
        .lines()
        .filter_map(|line| line.strip_prefix("allowed-tools: "));
    lists.flat_map(|list| list.split(' ')).collect()
}

/// The same for all copies of one file.
fn family(path: &str) -> &str {
    path.split_once("/skills/").map_or("", |(_, inner)| inner)
}

impl World {
    fn new(copies: usize) -> Self {
        let mut world = Self {
            repo: TestRepo::empty(),
            written: 0,
            removed: BTreeSet::new(),
        };
        let (rules, skill, notes) = (world.lines(10), world.skill("trim"), world.lines(4));
        for (file, root) in [AGENTS, CLAUDE, GEMINI].into_iter().zip(ROOTS).take(copies) {
            let own = if file == CLAUDE { OWN } else { "" };
            world.repo.write(file, format!("# {file}\n\n{rules}{own}"));
            world.repo.write(&format!("{root}/trim/SKILL.md"), &skill);
            world.repo.write(&format!("{root}/trim/notes.md"), &notes);
        }
        world.repo.commit("Start");
        // Only folders that gained a skill together get the next one unasked.
        let skill = world.skill("caption");
        for root in &ROOTS[..copies] {
            world
                .repo
                .write(&format!("{root}/caption/SKILL.md"), &skill);
        }
        world.repo.commit("Mirror a skill");
        world
    }

    fn lines(&mut self, count: usize) -> String {
        self.written += count;
        let numbers = self.written - count..self.written;
        numbers
            .map(|number| format!("{MARK} {number} holds.\n"))
            .collect()
    }

    fn skill(&mut self, name: &str) -> String {
        format!(
            "---\nname: {name}\ndescription: Does {name}\n---\n{}",
            self.lines(10)
        )
    }

    fn files(&self) -> Files {
        let walk = ignore::WalkBuilder::new(self.repo.path())
            .hidden(false)
            .filter_entry(|it| it.file_name() != ".git")
            .build();
        let files = walk.map(Result::unwrap).filter(|it| it.path().is_file());
        let paths = files.map(|it| {
            it.path()
                .strip_prefix(self.repo.path())
                .unwrap()
                .display()
                .to_string()
        });
        paths
            .map(|path| (path.clone(), self.repo.read(&path)))
            .collect()
    }

    fn pick(&self, number: usize, is_wanted: fn(&str) -> bool) -> Option<(String, String)> {
        let files = self.files().into_iter().filter(|(path, _)| is_wanted(path));
        let mut files: Vec<_> = files.collect();
        (!files.is_empty()).then(|| files.swap_remove(number % files.len()))
    }

    fn edit(&mut self, file: usize, line: usize, keeps: bool, adds: bool) -> Option<()> {
        let (path, text) = self.pick(file, |_| true)?;
        let old = facts(&text).cycle().nth(line)?;
        let mut new = self.lines(usize::from(adds));
        if keeps {
            new += &format!("{old}\n");
        } else {
            self.removed.insert(old.to_owned());
        }
        self.repo
            .write(&path, text.replacen(&format!("{old}\n"), &new, 1));
        Some(())
    }

    fn delete(&mut self, place: &str) {
        for (path, text) in self
            .files()
            .iter()
            .filter(|(path, _)| path.starts_with(place))
        {
            self.removed.extend(facts(text).map(str::to_owned));
            std::fs::remove_file(self.repo.path().join(path)).unwrap();
        }
    }

    /// `None` if there is nothing to do it to.
    fn take(&mut self, step: &Step) -> Option<()> {
        let manifest = |number| self.pick(number, |path| path.ends_with("/SKILL.md"));
        let folder = |number| Some(manifest(number)?.0.strip_suffix("/SKILL.md")?.to_owned());
        let name = format!("new{}x", self.written);
        match *step {
            Step::Insert(file, line) => self.edit(file, line, true, true)?,
            Step::Reword(file, line) => self.edit(file, line, false, true)?,
            Step::Remove(file, line) => self.edit(file, line, false, false)?,
            Step::Grant(number) => {
                let (path, text) = manifest(number).filter(|(_, text)| grants(text).is_empty())?;
                let tool = ["Bash", "Write"][number % 2];
                self.repo.write(
                    &path,
                    text.replacen("\n---\n", &format!("\nallowed-tools: {tool}\n---\n"), 1),
                );
            }
            Step::AddSkill(number) => {
                let (root, text) = (
                    folder(number)?.rsplit_once('/')?.0.to_owned(),
                    self.skill(&name),
                );
                self.repo.write(&format!("{root}/{name}/SKILL.md"), text);
            }
            Step::RenameSkill(number) => {
                let old = self.repo.path().join(folder(number)?);
                std::fs::rename(&old, old.with_file_name(name)).unwrap();
                self.written += 1;
            }
            Step::DeleteSkill(number) => self.delete(&format!("{}/", folder(number)?)),
            Step::AddFile(number) => {
                let (folder, text) = (folder(number)?, self.lines(3));
                self.repo.write(&format!("{folder}/{name}.md"), text);
                if number % 4 > 0 {
                    let link = format!("- See {name}.md.\n");
                    append(&self.repo, &format!("{folder}/SKILL.md"), &link);
                }
            }
            Step::DeleteFile(number) => {
                let is_bundled =
                    |path: &str| path.contains("/skills/") && !path.ends_with("/SKILL.md");
                self.delete(&self.pick(number, is_bundled)?.0);
            }
            Step::Commit => drop(self.repo.commit("Edit")),
            Step::Sync => self.sync(),
            Step::Branches(ref theirs, ref ours) => self.branch(theirs, ours),
        }
        Some(())
    }

    fn take_all(&mut self, steps: &[Step]) {
        for step in steps {
            self.take(step);
        }
    }

    /// A branch that git cannot merge is given up, with what it removed.
    fn branch(&mut self, theirs: &[Step], ours: &[Step]) {
        self.repo.commit("Fork");
        let before = self.removed.clone();
        self.repo.git(&["checkout", "-qB", "other"]);
        self.take_all(theirs);
        self.repo.commit("Theirs");
        self.repo.git(&["checkout", "-q", "main"]);
        let removed = std::mem::replace(&mut self.removed, before);
        self.take_all(ours);
        self.repo.commit("Ours");
        let mut merge = isolated("git", self.repo.path());
        if merge
            .args(["merge", "--no-edit", "other"])
            .output()
            .unwrap()
            .status
            .success()
        {
            self.removed.extend(removed);
        } else {
            self.repo.git(&["merge", "--abort"]);
        }
    }

    fn sync(&mut self) {
        let before = self.files();
        let run = self.repo.acs(&["copies", "sync"]);
        let after = self.files();
        let story = format!("{}{}\n{before:#?}\n{after:#?}", run.stdout, run.stderr);
        assert!(run.code < 2, "{story}");
        for (path, text) in &before {
            for fact in facts(text).filter(|fact| !self.removed.contains(*fact)) {
                // A renamed skill holds its lines under another path.
                let root = path.split('/').next().unwrap();
                let mut heirs = after.iter().filter(|(new, _)| {
                    *new == path || (!after.contains_key(path) && new.starts_with(root))
                });
                assert!(
                    heirs.any(|(_, text)| text.contains(fact)),
                    "{path} lost {fact}\n{story}"
                );
            }
        }
        for (path, text) in &after {
            let old = before.get(path).map_or("", String::as_str);
            assert!(
                grants(text).is_subset(&grants(old)),
                "{path} gained a tool\n{story}"
            );
            assert_eq!(
                facts(text).count(),
                BTreeSet::from_iter(facts(text)).len(),
                "{path} has a line twice\n{story}"
            );
            assert_eq!(text.contains(OWN), path == CLAUDE, "{story}");
            assert!(
                !family(path).is_empty() || text.starts_with(&format!("# {path}\n")),
                "{story}"
            );
        }
        if run.code == 0 {
            self.assert_carried(&after, &story);
        }
        for is_committed in [false, true] {
            if is_committed {
                self.repo.commit("Sync");
            }
            let again = self.repo.acs(&["copies", "sync"]);
            assert_eq!(
                self.files(),
                after,
                "a second sync wrote\n{}\n{story}",
                again.stdout
            );
            assert_eq!(again.code, run.code, "{}\n{story}", again.stdout);
        }
    }

    /// A sync that leaves nothing open has given every copy every edit.
    fn assert_carried(&self, files: &Files, story: &str) {
        for (path, text) in files {
            for (other, theirs) in files
                .iter()
                .filter(|(other, _)| family(other) == family(path))
            {
                assert!(
                    facts(text).eq(facts(theirs)),
                    "{path} differs from {other}\n{story}"
                );
            }
        }
        let back = facts(&files[AGENTS]).find(|fact| self.removed.contains(*fact));
        assert_eq!(back, None, "{story}");
    }
}

#[test]
fn no_edit_is_lost_no_grant_widens_and_a_second_sync_changes_nothing() {
    for_all(40, (2..4_usize, steps()), |(copies, steps)| {
        let mut world = World::new(copies);
        world.take_all(&steps);
        world.sync();
        Ok(())
    });
}
