//! Signs that an edit, or a new skill, was meant for one copy alone. History cannot show that.

use std::fmt;

use rustc_hash::FxHashSet;

use super::home;
use super::likeness::is_adapted;
use super::own_lines::TELLING_LENGTH;
use super::past::Past;
use super::replay::{Hunk, Replay};
use super::upkeep::IDLE_COMMITS;
use crate::engine::known::files::is_code;
use crate::engine::lints::subject::words;
use crate::engine::path;
use crate::engine::repo::Repo;
use crate::engine::text::{Text, is_one_of, span_of};

struct Signs {
    id: &'static str,
    /// Its name and its files. A skill for any tool may mention them.
    names: &'static [&'static str],
    /// What only that tool has.
    features: &'static [&'static str],
}

#[rustfmt::skip]
const SIGNS: [Signs; 8] = [
    Signs { id: "claude", names: &["Claude Code", "Claude", "CLAUDE.md", ".claude"], features: &[
        "Haiku", "Sonnet", "Opus", "Task tool", "subagent_type", "AskUserQuestion", "TodoWrite",
        "Agent tool", "Skill tool", "WebFetch", "WebSearch", "PreToolUse", "PostToolUse", "ExitPlanMode",
        ".claude/agents", ".claude/commands", ".claude/hooks", ".claude/settings",
    ] },
    Signs { id: "codex", names: &["Codex", ".codex", ".agents/skills"],
        features: &["spawn_agent", "apply_patch", ".codex/agents", ".codex/config"] },
    Signs { id: "gemini", names: &["Gemini CLI", "Gemini", "GEMINI.md", ".gemini"],
        features: &[".gemini/agents", ".gemini/commands", ".gemini/settings"] },
    Signs { id: "copilot", names: &["Copilot", "copilot-instructions", ".github/skills"],
        features: &[".github/agents", ".github/prompts"] },
    Signs { id: "cursor", names: &["Cursor", ".cursor", ".cursorrules"],
        features: &[".cursor/agents", ".cursor/commands"] },
    Signs { id: "windsurf", names: &["Windsurf", ".windsurf"], features: &[] },
    Signs { id: "kiro", names: &["Kiro", ".kiro"], features: &[] },
    Signs { id: "opencode", names: &["OpenCode", ".opencode"], features: &[] },
];
/// These also name what a project may build on.
const PRODUCTS: &str = "Claude Gemini Haiku Opus Sonnet";
/// A line with one of these speaks of that product, and not of the agent that reads it.
const OF_PRODUCTS: &str = "api apis bedrock deepseek embedding embeddings endpoint gpt llm llms ollama \
    openai openrouter provider providers sdk url vertex";
/// What any tool may have, but only if it was set up for that one. With its spellings in lower case.
const SET_UP: [(&str, &[&str]); 2] = [
    ("MCP servers", &["mcp"]),
    ("subagents", &["subagent", "sub-agent"]),
];
/// Words beside "MCP" that are no server's name.
const BESIDE_SERVERS: &str = "a all an and any as by called each for from in is its mcp named new no of on or \
    our over server servers the these this through to tool tools use uses using via with your";
const OF_READING: &str = "consult follow read reading refer see";

/// Shorter lines are alike by chance, in bytes.
const SHORTEST_RETOLD: usize = 50;
const LEAST_LIKENESS: f64 = 0.75;
/// More pairs of lines than this are not searched for a likeness.
const MOST_PAIRS: usize = 10_000;
/// Fewer lines may stand in another file by chance.
const FEWEST_MOVED: usize = 2;
/// Of a tool's folder, that are searched for them.
const MOST_FILES: usize = 300;
/// A longer passage may hold shared text too.
const MOST_LINES_OF_A_RULE: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    Names(&'static str),
    /// It speaks of something that each tool is given by itself.
    SetUp(&'static str),
    Retold,
    /// The other copy would have these lines once more.
    Repeated,
    /// A new skill has this file and names it, though a build or a run may have written it.
    HasBuilt(String),
    /// The edited line differed only in the tool that it names.
    Adapted,
    /// This line of the other copy may send its reader to the edited one. They were copies at that commit.
    Referred(usize, String),
    /// It is of a file that a build or a run may have written.
    Built,
    /// A new skill has the path of its own folder.
    Placed,
    /// The copy that deleted a file has gained one that stays behind.
    Renamed,
    /// Nothing in the other copy of the skill leads to a new file.
    Unneeded,
    /// It is part of a paragraph that would still differ at this place.
    InParagraph(String),
    /// The habits of the folders lie before the change that is checked.
    Unread,
    /// The edit holds a line that is addressed to a program.
    Marked,
    /// It came with a program's edit of its block, or may replace what the block does.
    WithGenerated,
    /// The copies were far from equal at this commit, and have shared no edit since.
    NeverKept(String),
    /// The other copy took later edits, and not this.
    LeftOut,
    /// The folders were not kept whole together, or no longer are.
    Selective,
    /// They were whole at this commit, and the mirror has since been kept up without all skills.
    PassedBy(String),
    /// A new item of a shared list stands between items that only that copy has.
    AmidOwn,
    /// It would replace a line that the edited copy never had.
    Contested,
    /// It has a relative path that leads nowhere from the other copy.
    Linked,
    /// The copies differed in just this way at that commit, where only this file had the quoted line.
    Reverted {
        at: String,
        file: String,
        line: String,
    },
    /// The instructions say that the other copy is no longer used.
    Retired,
    /// The instructions say that a new skill is for one tool.
    Reserved,
    /// The edited folder is the newer one, and the other has not changed since it came, after this commit.
    Succeeded(String),
    /// The other copy has been left alone for many commits.
    Idle,
    /// It names a file that the other folder of skills has never had.
    Depends,
    /// It is such a file.
    Needed,
    /// What it cuts now stands in a file of that copy's tool.
    Moved,
    /// The copies conflict in many places.
    Parted,
    Cut,
    Doubled,
    /// It shares lines or a commit with an edit that has a sign.
    Attached,
    /// The same, with the place of the first such edit of its file.
    InFile(String),
    /// The edit at this place of its skill has that sign.
    InSkill(String, Box<Sign>),
    /// The same change is in doubt between that copy and a third.
    Elsewhere,
    /// Only part of the edit could be carried, so none of it is.
    Entangled,
}

impl fmt::Display for Sign {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Names(word) => {
                return write!(formatter, "it names \"{word}\", which is of one tool");
            }
            Self::SetUp(word) => {
                return write!(formatter, "it speaks of {word}, which each tool sets up apart");
            }
            Self::Retired => "the instructions call the other copy legacy, or the like",
            Self::Reserved => "the instructions say that it is for one tool",
            Self::Succeeded(at) => {
                return write!(formatter, "the other folder has not changed since this one was made after {at}, so this may have replaced it");
            }
            Self::Idle => {
                return write!(formatter, "{IDLE_COMMITS} or more commits in a row went to this side alone, so the other may be given up");
            }
            Self::Moved => "the text that it cuts is now in a file that only this copy's tool reads",
            Self::Parted => "the two are edited in their own ways in several places",
            Self::Depends => "it names a file that the other folder lacks, or a folder of such files",
            Self::Needed => "only this folder has had the file, though an edit now names it",
            Self::Retold => "the other copy says some of it in its own words",
            Self::Repeated => "it repeats lines that the other copy has already",
            Self::HasBuilt(file) => {
                return write!(formatter, "it names and holds {file}, which a build or a run may have written");
            }
            Self::Adapted => "each copy words this line for its own tool",
            Self::Referred(line, at) => {
                return write!(formatter, "line {line} of the other copy names this one beside or under a word such as \"read\", and no new line went to both between {at} and this edit");
            }
            Self::Placed => "it names its own folder, so a copy would lead back there",
            Self::Renamed => "the file may live on there under another name",
            Self::Unneeded => "neither the other copy's SKILL.md nor a file that it leads to names it",
            Self::InParagraph(place) => {
                return write!(formatter, "it is part of a paragraph that also differs at {place}");
            }
            Self::Unread => "the check of one change does not read whether every skill goes to both folders",
            Self::Marked => "it holds a comment, a tag, a marker or an import, which may be for one program",
            Self::WithGenerated => "it came with a change of generated text",
            Self::NeverKept(at) => {
                return write!(formatter, "the two were far from equal at {at}, and no new line went to both between that and this edit");
            }
            Self::LeftOut => "twice or more, other changes went to both without it",
            Self::Selective => "history does not show that every skill goes to both folders",
            Self::PassedBy(at) => {
                return write!(formatter, "the other folder has been updated after {at} without getting every skill, so it may be meant to have only some");
            }
            Self::AmidOwn => "it stands between lines that only this copy has",
            Self::Contested => "the other copy has its own version of a line",
            Self::Linked => "a path in it leads nowhere from the other copy",
            Self::Reverted { at, file, line } => {
                return write!(formatter, "a part of the edit brings back a difference that the two had at {at}, where only {file} had {line}");
            }
            Self::Cut => "it cuts much text, which one tool may get elsewhere",
            Self::Doubled => "it adds more text than the file had",
            Self::Attached => "it cannot be parted from another edit that may be meant",
            Self::InFile(place) => {
                return write!(formatter, "it cannot be parted from other edits that may be meant, which begin at {place}");
            }
            Self::InSkill(place, cause) => {
                return write!(formatter, "a skill is carried whole, and the edit at {place} is held: {cause}");
            }
            Self::Built => "a build or a run may have written the file",
            Self::Elsewhere => "the same change in a third copy may be meant",
            Self::Entangled => "the edit reaches into text that only one copy has",
        })
    }
}

/// For each hunk, what in its text suggests that it is meant.
pub(super) fn signs<'t>(
    replay: &Replay<'t>,
    paths: [&str; 2],
    today: [&'t Text; 2],
) -> Vec<Option<Sign>> {
    let mut signs = vec![None; replay.hunks.len()];
    if is_code(paths[0]) {
        return signs;
    }
    // A folder that both copies already name alike is a part of the project like any other.
    let shared = replay.base.iter().filter(|it| {
        today
            .iter()
            .all(|text| it.contains('.') && text.as_str().contains(**it))
    });
    let is_folder = |sign: &&str| sign.starts_with('.') && !sign.contains('/');
    let usual = Vec::from_iter(shared.flat_map(|it| in_line(it)).filter(is_folder));
    let lines = |hunk: &Hunk| [0, 1].map(|side| replay.lines(hunk, side));
    for side in 0..2 {
        let led = (replay.hunks.iter().enumerate()).filter(|(_, it)| it.leader == Some(side));
        let led: Vec<_> = led.map(|(index, hunk)| (index, lines(hunk))).collect();
        // Shared lines, those that the edit replaces, and the other copy's own.
        let mut known: FxHashSet<&str> = today[side].as_str().lines().collect();
        known.extend(led.iter().flat_map(|(_, both)| &both[1 - side]));
        let theirs = today[1 - side].as_str().lines();
        let long = theirs.filter(|line| line.len() >= SHORTEST_RETOLD);
        let (common, mut own): (Vec<&str>, Vec<&str>) = long.partition(|it| known.contains(it));
        let written: usize = led.iter().map(|(_, both)| both[side].len()).sum();
        if written * own.len() > MOST_PAIRS {
            own.clear();
        }
        let sign = |both: &[Vec<&'t str>; 2]| {
            if replay.is_entangled(side, both) {
                return Some(Sign::Entangled);
            }
            let named = in_edit(both, &usual);
            let named = named.filter(|_| !is_adapted(paths[side], &both[1 - side], &both[side]));
            let is_retold = || both[side].iter().any(|it| is_retold(it, &own, &common));
            (named.map(Sign::Names))
                .or_else(|| set_up(both, &replay.base).map(Sign::SetUp))
                .or_else(|| is_retold().then_some(Sign::Retold))
        };
        for (index, both) in &led {
            signs[*index] = sign(both);
        }
    }
    signs
}

/// What an edit brings in or takes out of [`SET_UP`], if no other line that both have speaks of it.
/// Each MCP server is set up by itself, so such a line must name that very server.
fn set_up(lines: &[Vec<&str>; 2], base: &[&str]) -> Option<&'static str> {
    let is_elsewhere = |line: &&str| lines.iter().all(|it| !it.contains(line));
    let has_a_new_server = |side: usize| {
        let named = FxHashSet::from_iter(lines[side].iter().flat_map(|it| servers(it)));
        named.iter().any(|server| {
            let has = |line: &&str| {
                let line = line.to_lowercase();
                line.contains("mcp") && names(&line, server)
            };
            !lines[1 - side].iter().any(has) && !base.iter().any(|it| has(it) && is_elsewhere(it))
        })
    };
    if (0..2).any(has_a_new_server) {
        return Some(SET_UP[0].0);
    }
    let is_new = |spellings: &[&str]| {
        let speaks = |line: &&str| {
            let line = line.to_lowercase();
            spellings.iter().any(|it| line.contains(it))
        };
        lines[0].iter().any(speaks) != lines[1].iter().any(speaks)
            && !base.iter().any(|it| speaks(it) && is_elsewhere(it))
    };
    SET_UP.iter().find(|it| is_new(it.1)).map(|it| it.0)
}

/// In lower case, as from "the Linear MCP", "an MCP server for Linear" and `mcp__linear__search`.
fn servers(line: &str) -> Vec<String> {
    let is_name = |word: &&str| !is_one_of(&word.to_lowercase(), BESIDE_SERVERS);
    let mut found = Vec::new();
    for word in words(line).filter(|it| it.eq_ignore_ascii_case("mcp")) {
        let span = span_of(line, word);
        let [before, after] = [&line[..span.start], &line[span.end..]];
        let is_joined = after.starts_with(['-', '_']);
        let next = words(after).find(is_name).filter(|it| {
            let lead = &after[..span_of(after, it).start];
            let is_set_off = it.starts_with(char::is_uppercase) || lead.ends_with('`');
            !lead.contains(['.', ',']) && (is_set_off || (is_joined && !lead.contains(' ')))
        });
        let is_prefix = after.starts_with("__") || (is_joined && !before.ends_with(['-', '_']));
        let last = words(before).last().filter(|it| !is_prefix && is_name(it));
        found.extend(last.or(next).map(str::to_lowercase));
    }
    found
}

/// Whether a new line is like one of `own`, and like none of `common`, as the entries of a list would be.
fn is_retold(line: &str, own: &[&str], common: &[&str]) -> bool {
    let is_like = |other: &&str| strsim::sorensen_dice(line, other) >= LEAST_LIKENESS;
    line.len() >= SHORTEST_RETOLD && own.iter().any(is_like) && !common.iter().any(is_like)
}

/// Whether the line has a path out of its folder that finds something from the first file only.
pub(super) fn leads_astray(repo: &dyn Repo, files: [&str; 2], line: &str) -> bool {
    let tokens = line.split(|c: char| c.is_whitespace() || "()[]<>`\"'#".contains(c));
    tokens.filter(|it| it.starts_with("../")).any(|target| {
        let [from, to] = files.map(|file| {
            path::join(path::parent(file), target).is_some_and(|it| repo.tree().contains(&it))
        });
        from && !to
    })
}

/// Whether it speaks of reading.
pub(super) fn sends(line: &str) -> bool {
    words(line).any(|it| is_one_of(&it.to_lowercase(), OF_READING))
}

/// The number of the first line that names that file, and that speaks of reading or has a heading which does.
pub(super) fn referral(file: &str, text: &Text) -> Option<usize> {
    let mut heading = "";
    let index = text.as_str().lines().position(|line| {
        if line.starts_with('#') {
            heading = line;
        }
        names(line, path::file_name(file)) && (sends(line) || sends(heading))
    })?;
    Some(index + 1)
}

/// The tool that a copy is for. `AGENTS.md` and `.agents/skills` are for many.
fn owner(place: &str) -> Option<&'static str> {
    let inner = path::below(home(place), place).unwrap_or(place);
    let own = inner.split("/skills/").next()?.to_lowercase();
    SIGNS.iter().map(|it| it.id).find(|id| own.contains(id))
}

/// Whether most of these lines, which left the first file, stand in the folder of its tool.
pub(super) fn is_moved(past: &Past, files: [&str; 2], cut: &[&str]) -> bool {
    let lines = cut.iter().map(|it| it.trim());
    let lines = Vec::from_iter(lines.filter(|it| it.len() >= TELLING_LENGTH));
    let tool = owner(files[0]).map(|id| if id == "copilot" { "github" } else { id });
    let folder = tool.and_then(|it| path::join(home(files[0]), &format!(".{it}")));
    let Some(folder) = folder.filter(|_| lines.len() >= FEWEST_MOVED) else {
        return false;
    };
    let others = (past.repo.tree().under(&folder).iter())
        .filter(|it| it.path.contains(".md") && !files.contains(&it.path.as_str()));
    let mut texts = (others.take(MOST_FILES)).filter_map(|it| past.text(0, &it.path));
    texts.any(|text| {
        lines
            .iter()
            .filter(|it| text.as_str().contains(**it))
            .count()
            * 2
            > lines.len()
    })
}

/// Whether two short passages each name another tool, as two rules on how to sign do.
pub(super) fn is_for_each_tool(lines: &[Vec<&str>; 2]) -> bool {
    let named = [0, 1].map(|side| {
        let signs = Vec::from_iter(lines[side].iter().flat_map(|it| in_line(it)));
        let is_named = |tool: &&Signs| tool.names.iter().any(|it| signs.contains(it));
        Vec::from_iter(SIGNS.iter().filter(is_named).map(|tool| tool.id))
    });
    lines.iter().all(|it| it.len() <= MOST_LINES_OF_A_RULE)
        && matches!((&named[0][..], &named[1][..]), ([one], [other]) if one != other)
}

pub(super) fn names(text: &str, sign: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphanumeric();
    text.match_indices(sign).any(|(at, _)| {
        !text[..at].ends_with(is_letter) && !text[at + sign.len()..].starts_with(is_letter)
    })
}

/// What a line names of one tool. A line that names two is about both.
pub(super) fn in_line(line: &str) -> Vec<&'static str> {
    let is_of_product = || words(line).any(|it| is_one_of(&it.to_lowercase(), OF_PRODUCTS));
    let is_named =
        |sign: &&str| names(line, sign) && !(is_one_of(sign, PRODUCTS) && is_of_product());
    let mut tools = SIGNS.iter().filter_map(|tool| {
        let signs = tool.features.iter().chain(tool.names).copied();
        let found: Vec<&'static str> = signs.filter(is_named).collect();
        (!found.is_empty()).then_some((tool.id, found))
    });
    match (tools.next(), tools.next()) {
        (Some((id, found)), None) if id == "codex" || !line.contains("AGENTS.md") => found,
        _ => Vec::new(),
    }
}

/// What an edit brings in or takes out of one tool, whichever copy that tool reads.
fn in_edit(lines: &[Vec<&str>; 2], usual: &[&str]) -> Option<&'static str> {
    let found = [0, 1].map(|side| Vec::from_iter(lines[side].iter().flat_map(|it| in_line(it))));
    let times = |side: usize, sign: &str| found[side].iter().filter(|it| **it == sign).count();
    let mut signs = found.iter().flatten().copied();
    signs.find(|sign| !usual.contains(sign) && times(0, sign) != times(1, sign))
}

/// The same for a skill, or a file of one, that only `from` has. Skills for any tool often call their reader by its name.
pub(super) fn in_skill([from, to]: [&str; 2], text: &Text) -> Option<&'static str> {
    let mut owners = [from, to].into_iter().filter_map(owner);
    owners
        .find(|id| names(path::file_name(from), id))
        .or_else(|| {
            let others = SIGNS.iter().filter(|it| Some(it.id) != owner(to));
            let mut features = others.flat_map(|it| it.features).copied();
            features.find(|sign| {
                let mut lines = text.as_str().lines();
                names(text.as_str(), sign)
                    && lines.any(|line| line.contains(sign) && in_line(line).contains(sign))
            })
        })
}
