//! Orders source files by how likely a task is to change them.
//!
//! A score is a weighted sum of signals. Most are scaled so that the best file has 1.

use rayon::prelude::*;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::clues::Name;
use super::files::{self, Role};
use super::imports::plain_name;
use super::index::{Counted, bm25, half_way, mean_words, rarity, term_weights, weigh};
use super::query::Terms;
use super::signals::{Reading, imported_words};
use super::{Search, best};
use crate::engine::{path, source};

/// For a task of one line, and for one with a full description. Others get a blend.
type Weight = [f64; 2];

const TEXT: Weight = [2.8, 0.7];
/// The same, where the tenth use of a word still counts.
const REPEATS: Weight = [0.0, 1.2];
const PATH: Weight = [2.3, 0.9];
const CLUSTER: Weight = [1.9, 0.9];
const HEADLINE_PAIRS: Weight = [1.5, 1.2];
const DETAIL_PAIRS: Weight = [0.0, 1.1];
const IDENTIFIERS: Weight = [1.0, 1.6];
const PRECEDENT: Weight = [2.0, 1.0];
const SIZE: Weight = [0.08, 0.0];
const NAMED: Weight = [4.0, 2.7];
const MODULE: Weight = [0.0, 0.6];
const FRAME: Weight = [2.2, 2.0];
/// One of the tests that are most like the task is named after it.
const TESTED: Weight = [0.0, 0.3];
const COMPANION: Weight = [0.7, 0.0];
/// A habit is a reason by itself, so it counts more where the words give none.
const ONLY_COMPANION: Weight = [5.1, 2.0];
/// Tests, settings and generated files usually follow a change, and are seldom where it starts.
const FOLLOWER: Weight = [-3.0, -3.0];
const SAMPLE: Weight = [0.0, -0.6];
const DEFINED_WORDS: Weight = [0.9, 0.0];
const BEST_NAME: Weight = [0.0, 1.3];
const BEST_BODY: Weight = [0.0, 1.6];
const DEFINES_HEADLINE: Weight = [0.0, 0.2];
const DEFINES_PROSE: Weight = [0.0, 0.6];
const QUOTED: Weight = [0.5, 1.2];
const NEIGHBOUR: Weight = [0.0, 1.5];
const IMPORTED: Weight = [0.0, 0.2];
/// The likely files use what it defines.
const USED: Weight = [0.0, 0.8];
/// It has been fixed before.
const FIXES: Weight = [0.0, 0.8];
/// A file of many definitions is logic, and one of few is data or prose.
const DENSITY: Weight = [0.0, 1.2];
/// One of its main definitions is anywhere in the task, even only in a sample.
const DEFINES_ANY: Weight = [0.0, 1.2];
/// It stands for its folder, and mostly passes names on.
const INDEX: Weight = [0.0, -1.1];

/// Only so many of the best are read again.
const SHORTLIST: usize = 40;
const LEADERS: usize = 3;
const USERS: usize = 8;
/// A file with so much less of a score is e times less likely.
const SPREAD: f64 = 1.5;
const LEADING_TESTS: usize = 5;
/// What a plain word that is also defined counts for, beside a name that is written as code.
const PLAIN_NAME: f64 = 0.4;

pub(crate) struct Ranked<'a> {
    pub file: &'a Counted<'a>,
    pub score: f64,
    /// By its path, or in a traceback.
    pub is_named: bool,
    pub reading: Reading,
    /// The leading file that it changed with most, and in how many commits.
    pub companion: Option<(&'a str, usize)>,
}

struct Ranking<'a> {
    search: &'a Search<'a>,
    files: Vec<Ranked<'a>>,
    /// From 0 for a task of one line to 1 for one with a full description.
    detail: f64,
    /// Of each term, and of each name.
    weights: Vec<f64>,
    name_weights: Vec<f64>,
}

/// The best first. Ties keep the order of their paths.
pub(crate) fn rank<'a>(search: &'a Search<'a>) -> Vec<Ranked<'a>> {
    let clues = &search.clues;
    let files = search.files.iter().filter(|file| file.role != Role::Doc);
    let files = files.map(|file| Ranked {
        file,
        score: 0.0,
        is_named: clues.naming(file.path).is_some() || clues.depth(file.path).is_some(),
        reading: Reading::default(),
        companion: None,
    });
    let mut ranking = Ranking {
        search,
        files: files
            .filter(|it| it.is_named || !files::is_migration(it.file.path))
            .collect(),
        detail: search.query.detail(),
        weights: Vec::new(),
        name_weights: Vec::new(),
    };
    ranking.by_words();
    ranking.by_places();
    ranking.by_history();
    ranking.shortlist();
    ranking.by_content();
    // These count for nothing in a task of one line.
    if ranking.detail > 0.0 {
        ranking.by_leaders();
        ranking.by_uses();
    }
    ranking.sort();
    ranking.files
}

impl<'a> Ranking<'a> {
    fn add(&mut self, [brief, full]: Weight, signal: impl Fn(&Ranked<'a>) -> f64) {
        let weight = brief + self.detail * (full - brief);
        for it in &mut self.files {
            it.score += weight * signal(it);
        }
    }

    fn add_scaled(&mut self, weight: Weight, signal: impl Fn(&Ranked<'a>) -> f64) {
        let best = self.files.iter().map(&signal).fold(f64::EPSILON, f64::max);
        self.add(weight, |it| signal(it) / best);
    }

    fn sort(&mut self) {
        self.files.sort_by(|a, b| b.score.total_cmp(&a.score));
    }

    /// The rarity of each thing that files count.
    fn rarities(&self, things: usize, counts: fn(&'a Counted<'a>) -> &'a [(u16, u32)]) -> Vec<f64> {
        let mut holders = vec![0; things];
        let all = self.files.iter().flat_map(|it| counts(it.file));
        all.for_each(|(thing, _)| holders[usize::from(*thing)] += 1);
        let rarity = |holders| rarity(holders, self.files.len());
        holders.into_iter().map(rarity).collect()
    }

    fn by_words(&mut self) {
        let (query, names) = (&self.search.query, &self.search.clues.names);
        let files: Vec<&Counted> = self.files.iter().map(|it| it.file).collect();
        let sets = |of: fn(&Counted) -> Terms| files.iter().map(|it| of(it)).collect::<Vec<_>>();
        let weights = term_weights(query, &sets(|file| file.present), |term| term.weight);
        let path_weights = term_weights(query, &sets(|file| file.in_path), |term| term.emphasis);
        let pair_weights = self.rarities(query.pairs.len(), |file| &file.pairs);
        let name_weights = self.rarities(names.len(), |file| &file.names);
        let mean = mean_words(&files);
        let half = |it: &Ranked, damping| half_way(f64::from(it.file.words) / mean, damping);
        let sparse = |counts: &[(u16, u32)], half: f64, weight: &dyn Fn(usize) -> f64| {
            let each = |&(thing, count): &(u16, u32)| bm25(&[count], &[weight(thing.into())], half);
            counts.iter().map(each).sum::<f64>()
        };

        self.add_scaled(TEXT, |it| bm25(&it.file.terms, &weights, half(it, 0.75)));
        self.add_scaled(REPEATS, |it| {
            bm25(&it.file.terms, &weights, 3.3 * half(it, 0.75))
        });
        self.add_scaled(PATH, |it| weigh(it.file.in_path, &path_weights));
        self.add_scaled(CLUSTER, |it| {
            let clusters = it.file.clusters.iter();
            clusters
                .map(|set| weigh(*set, &weights))
                .fold(0.0, f64::max)
        });
        for (weight, is_of_headline) in [(HEADLINE_PAIRS, true), (DETAIL_PAIRS, false)] {
            let is_wanted = |pair| f64::from((pair < query.headline_pairs) == is_of_headline);
            self.add_scaled(weight, |it| {
                sparse(&it.file.pairs, half(it, 0.3), &|pair| {
                    is_wanted(pair) * pair_weights[pair]
                })
            });
        }
        self.add_scaled(IDENTIFIERS, |it| {
            let weight =
                |at: usize| f64::from(names[at].is_code) * names[at].weight() * name_weights[at];
            sparse(&it.file.names, half(it, 0.5), &weight)
        });
        self.add(SIZE, |it| f64::from(it.file.words).ln_1p());
        (self.weights, self.name_weights) = (weights, name_weights);
    }

    fn by_places(&mut self) {
        let clues = &self.search.clues;
        let tests = self.files.iter().filter(|it| it.file.role == Role::Test);
        let tests = best(
            tests.map(|it| (it.score, it.file.path)).collect(),
            LEADING_TESTS,
        );
        let tested: Vec<String> = tests
            .iter()
            .map(|test| plain_name(files::tested_name(test)))
            .collect();
        self.add(TESTED, |it| {
            let own = plain_name(files::module_name(it.file.path));
            let place = tested.iter().position(|name| *name == own);
            by_place(place.filter(|_| it.file.role == Role::Source))
        });
        self.add(NAMED, |it| {
            let naming = clues.naming(it.file.path);
            naming.map_or(0.0, |_| (clues.named.len() as f64).sqrt().recip())
        });
        self.add(FRAME, |it| by_place(clues.depth(it.file.path)));
        let code = clues
            .names
            .iter()
            .filter(|name| name.is_code || name.in_samples > 0);
        let code: FxHashSet<String> = code.map(|name| name.text.to_lowercase()).collect();
        self.add(MODULE, |it| {
            f64::from(code.contains(&files::module_name(it.file.path).to_lowercase()))
        });
        let headlines = &self.search.headlines;
        let wants_tests = super::query::lowercase_words(headlines)
            .iter()
            .any(|word| super::is_one_of(word, "test tests testing tested"));
        self.add(FOLLOWER, |it| match it.file.role {
            _ if it.is_named && headlines.contains(path::file_name(it.file.path)) => 0.0,
            Role::Test if wants_tests => 0.3,
            Role::Source if !it.file.is_generated => 0.0,
            _ => 1.0,
        });
        self.add(SAMPLE, |it| f64::from(files::is_sample(it.file.path)));
        self.add(INDEX, |it| {
            f64::from(files::module_name(it.file.path) != files::stem(it.file.path))
        });
    }

    fn by_history(&mut self) {
        let past = &self.search.past;
        let precedents = past.precedents();
        self.add_scaled(PRECEDENT, |it| {
            precedents.get(it.file.path).map_or(0.0, |sum| sum.sqrt())
        });
        let fixes = past.fixes();
        self.add_scaled(FIXES, |it| {
            fixes.get(it.file.path).map_or(0.0, |sum| sum.ln_1p())
        });
    }

    /// Keeps the best of the files that have the task's words, or usually change with one that leads.
    fn shortlist(&mut self) {
        let topical = match self.search.query.topical() {
            0 => Terms::MAX,
            terms => terms,
        };
        let matches =
            |it: &Ranked| it.is_named || (it.file.present | it.file.in_path) & topical != 0;
        self.sort();
        let leaders = self
            .files
            .iter()
            .filter(|it| it.file.role != Role::Test && matches(it));
        let leaders: Vec<_> = leaders
            .take(LEADERS)
            .map(|it| (it.file.path, self.search.past.companions(it.file.path)))
            .collect();
        let mut shares = FxHashMap::default();
        for it in &mut self.files {
            let links = leaders.iter().filter_map(|(leader, (commits, together))| {
                let times = *together.get(it.file.path)?;
                Some((times as f64 / (commits + 2) as f64, *leader, times))
            });
            if let Some((share, leader, times)) = links.max_by(|a, b| a.0.total_cmp(&b.0)) {
                shares.insert(it.file.path, share);
                it.companion = (times >= 2 && share >= 0.3).then_some((leader, times));
            }
        }
        self.files
            .retain(|it| matches(it) || it.companion.is_some());
        let share = |it: &Ranked| shares.get(it.file.path).copied().unwrap_or(0.0);
        self.add(COMPANION, |it| f64::from(matches(it)) * share(it));
        self.add(ONLY_COMPANION, |it| f64::from(!matches(it)) * share(it));
        self.sort();
        self.files.truncate(SHORTLIST);
    }

    fn by_content(&mut self) {
        let (search, clues) = (self.search, &self.search.clues);
        let terms = search.query.terms.iter().zip(&self.weights);
        let headline: Vec<f64> = terms
            .map(|(term, weight)| f64::from(term.in_headline()) * weight / term.weight)
            .collect();
        let escaped: Vec<String> = clues.quotes.iter().map(|it| regex::escape(it)).collect();
        let quotes = (!escaped.is_empty())
            .then(|| Regex::new(&escaped.join("|")).ok())
            .flatten();
        let weights = [self.weights.as_slice(), &headline];
        self.files.par_iter_mut().for_each(|it| {
            it.reading = Reading::of(search, it.file, weights, quotes.as_ref());
        });
        self.add_scaled(DEFINED_WORDS, |it| it.reading.defined_words);
        self.add_scaled(BEST_NAME, |it| it.reading.best_name);
        self.add_scaled(BEST_BODY, |it| it.reading.best_body);
        self.add(DENSITY, |it| {
            let definitions = (1 + it.reading.definitions.len()) as f64;
            let per_hundred = definitions / (1.0 + f64::from(it.file.words) / 100.0);
            f64::from(it.file.role == Role::Source) * per_hundred.ln().clamp(-2.0, 1.0)
        });
        self.add(DEFINES_ANY, |it| {
            let mut names = it.reading.outermost.iter();
            f64::from(names.any(|name| clues.index.contains_key(name)))
        });

        // What several files define or hold points at none of them.
        let mut definers = vec![0.0; clues.names.len()];
        let mut holders: FxHashMap<String, f64> = FxHashMap::default();
        for it in &self.files {
            it.reading
                .defined
                .iter()
                .for_each(|name| definers[*name] += 1.0);
            it.reading
                .quotes()
                .for_each(|quote| *holders.entry(quote.to_owned()).or_default() += 1.0);
        }
        let rarities = std::mem::take(&mut self.name_weights);
        let defines = |it: &Ranked, uses: fn(&Name) -> f64| {
            let each = |&at: &usize| {
                let name = &clues.names[at];
                let form = if name.is_code { 1.0 } else { PLAIN_NAME };
                form * uses(name) * rarities[at] / definers[at]
            };
            it.reading.defined.iter().map(each).sum::<f64>()
        };
        self.add_scaled(DEFINES_HEADLINE, |it| {
            defines(it, |name| f64::from(name.in_headline))
        });
        self.add_scaled(DEFINES_PROSE, |it| {
            defines(it, |name| {
                f64::from(name.in_prose) / f64::from(name.in_prose + 1)
            })
        });
        self.add(QUOTED, |it| {
            let shares = it.reading.quotes().map(|quote| holders[quote].powi(-2));
            shares.sum::<f64>().ln_1p()
        });
    }

    /// A fault is often beside or below the code where it shows.
    fn by_leaders(&mut self) {
        self.sort();
        let leaders = self.files.iter().filter(|it| it.file.role == Role::Source);
        let (mut beside, mut below) = (FxHashMap::default(), FxHashMap::default());
        for (place, leader) in leaders.take(LEADERS).enumerate() {
            let share = by_place(Some(place));
            *beside.entry(path::parent(leader.file.path)).or_insert(0.0) += share;
            let words = imported_words(&leader.reading.content);
            let others = self.files.iter().map(|it| it.file.path);
            for other in others.filter(|other| *other != leader.file.path) {
                let is_imported = words.contains(files::module_name(other));
                *below.entry(other).or_insert(0.0) += f64::from(is_imported) * share;
            }
        }
        self.add(NEIGHBOUR, |it| {
            beside
                .get(path::parent(it.file.path))
                .map_or(0.0, |sum| *sum)
        });
        self.add(IMPORTED, |it| {
            below.get(it.file.path).map_or(0.0, |sum| *sum)
        });
    }

    /// Each leading file passes some of its likelihood on to those whose definitions it uses.
    fn by_uses(&mut self) {
        self.sort();
        let mut homes: FxHashMap<&str, Option<&'a str>> = FxHashMap::default();
        for it in &self.files {
            for name in &it.reading.outermost {
                let home = homes.entry(name).or_insert(Some(it.file.path));
                *home = home.filter(|home| *home == it.file.path);
            }
        }
        let mut shares: FxHashMap<&'a str, f64> = FxHashMap::default();
        for user in self.files.iter().take(USERS) {
            let likelihood = ((user.score - self.files[0].score) / SPREAD).exp();
            let words = source::words(&user.reading.content);
            let used: FxHashSet<_> = words
                .filter_map(|it| Some((it, (*homes.get(it)?)?)))
                .collect();
            let mut counts: FxHashMap<&'a str, f64> = FxHashMap::default();
            for (_, home) in used.into_iter().filter(|it| it.1 != user.file.path) {
                *counts.entry(home).or_default() += 1.0;
            }
            for (home, count) in counts {
                *shares.entry(home).or_default() += likelihood * count.ln_1p();
            }
        }
        self.add_scaled(USED, |it| shares.get(it.file.path).map_or(0.0, |sum| *sum));
    }
}

/// 1 for the first place, a half for the second, and so on.
fn by_place(place: Option<usize>) -> f64 {
    place.map_or(0.0, |place| 1.0 / (place + 1) as f64)
}
