//! From a seed to a script: a few themes, their commands at random, and then calm.

use std::fmt;

use setpoint_cluster::Draw;

use crate::themes::{THEMES, Theme, is_of_word};

type Groups = &'static [(&'static str, &'static [usize])];

/// How many themes of each group a history draws. Few, since small histories are quick.
const GROUPS: Groups = &[
    ("always", &[1]),
    ("feature", &[0, 1, 1, 2, 2, 3]),
    ("workload", &[1, 1, 2]),
    ("fault", &[0, 1, 1, 2]),
];

/// The same for a history that tests verdicts.
const TROUBLED_GROUPS: Groups = &[
    ("always", &[1]),
    ("feature", &[0, 0, 1, 1, 2]),
    ("workload", &[0, 1, 1]),
    ("fault", &[0, 0, 1]),
    ("trouble", &[1, 1, 2]),
];

/// How long after its last command a troubled history asks for the verdicts.
const VERDICT_DELAYS: &[&str] = &["0", "0", "1", "20", "100", "700", "2000"];

/// A command may meet a cluster at rest, or in mid-reaction.
const PAUSES_MS: &[u64] = &[1, 20, 60, 100, 500, 1000, 1000, 3000, 3000, 6000, 12_000, 45_000];

/// Histories share this many freshly started clusters, which differ in all that looks random.
pub const WORLDS: u32 = 16;

#[derive(Clone)]
pub struct History {
    pub seed: u32,
    pub storm: Vec<Line>,
    /// Lifts every fault. It leaves the user's mistakes, such as a wrong image, as they are.
    pub calm: Vec<String>,
}

#[derive(Clone)]
pub struct Line {
    pub command: String,
    /// What follows it.
    pub pause_ms: u64,
}

impl History {
    pub fn new(seed: u32) -> History {
        History::drawn(seed, GROUPS)
    }

    /// One with troubles that take hours to show. In a third of them the faults stay in force.
    pub fn troubled(seed: u32) -> History {
        let mut history = History::drawn(seed, TROUBLED_GROUPS);
        let draw = Draw::seeded(seed).word("verdicts");
        if draw.number(0).below(3) == 0 {
            history.calm.retain(|command| command != "sim heal");
        }
        let delay = VERDICT_DELAYS[draw.number(1).below(VERDICT_DELAYS.len() as u64) as usize];
        history.calm.push(format!("sleep {delay}"));
        history
    }

    fn drawn(seed: u32, groups: Groups) -> History {
        let mut author = Author { draw: Draw::seeded(seed), draws: 0, themes: Vec::new() };
        groups.iter().for_each(|(group, counts)| author.choose_themes(group, counts));
        let is_drawn = |theme: &&Theme| author.themes.iter().any(|it| std::ptr::eq(*it, *theme));
        let themes = Vec::from_iter(THEMES.iter().filter(is_drawn));
        let all = |part: fn(&'static Theme) -> &'static [String]| {
            Vec::from_iter(themes.iter().copied().flat_map(part))
        };
        let mut patterns = all(|it| &it.opening);
        for _ in 0..4 + author.below(12) {
            // The theme that is always there gets a double share.
            let theme = themes[author.below(themes.len() + 1) % themes.len()];
            let is_again = author.below(5) == 0 && !theme.opening.is_empty();
            let lines = if is_again { &theme.opening } else { &theme.commands };
            patterns.push(&lines[author.below(lines.len())]);
        }
        let mut storm = Vec::new();
        for pattern in patterns {
            let pause_ms = author.pick(PAUSES_MS);
            storm.extend(author.expand(pattern).map(|command| Line { command, pause_ms }));
        }
        let calm = all(|it| &it.closing).into_iter().filter_map(|it| author.expand(it)).collect();
        History { seed, storm, calm }
    }

    /// What `setpoint run` takes as `--seed`.
    pub fn world(&self) -> u32 {
        self.seed % WORLDS
    }

    pub fn storm_script(&self) -> String {
        self.storm.iter().map(Line::to_string).collect()
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}\nsleep {}", self.command, self.pause_ms as f64 / 1000.0)
    }
}

struct Author {
    draw: Draw,
    draws: u64,
    themes: Vec<&'static Theme>,
}

impl Author {
    fn choose_themes(&mut self, group: &str, counts: &[usize]) {
        let mut left = Vec::from_iter(THEMES.iter().filter(|theme| theme.group == group));
        for _ in 0..self.pick(counts) {
            let theme = left.remove(self.below(left.len()));
            self.themes.push(theme);
        }
    }

    /// None, if it has a word to which none of the themes gives a meaning.
    fn expand(&mut self, pattern: &str) -> Option<String> {
        let Some(start) = pattern.find(['@', '«']) else { return Some(pattern.into()) };
        let (before, rest) = pattern.split_at(start);
        let (middle, after) = if let Some(rest) = rest.strip_prefix('@') {
            let (word, after) =
                rest.split_at(rest.find(|it| !is_of_word(it)).unwrap_or(rest.len()));
            (self.meaning(word)?, after)
        } else {
            let (choices, after) = split_choices(rest)?;
            (self.pick(&choices).to_owned(), after)
        };
        Some(format!("{before}{}{}", self.expand(&middle)?, self.expand(after)?))
    }

    fn meaning(&mut self, word: &str) -> Option<String> {
        if word == "SERIAL" {
            return Some(self.draws.to_string());
        }
        let words = self.themes.iter().copied().flat_map(|theme| &theme.words);
        let meanings = Vec::from_iter(words.filter(|(each, _)| each == word));
        (!meanings.is_empty()).then(|| self.pick(&meanings).1.clone())
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn below(&mut self, bound: usize) -> usize {
        self.draws += 1;
        self.draw.number(self.draws).below(bound as u64) as usize
    }
}

/// Takes `«a|b»` off the front of the text. A bar with a space after it is the shell's.
fn split_choices(text: &str) -> Option<(Vec<&str>, &str)> {
    let (mut choices, mut depth, mut start) = (Vec::new(), 0, '«'.len_utf8());
    for (at, character) in text.char_indices() {
        let is_bar = character == '|' && !text[at..].starts_with("| ");
        depth += i32::from(character == '«') - i32::from(character == '»');
        if depth == 0 || (depth == 1 && is_bar) {
            choices.push(&text[start..at]);
            start = at + character.len_utf8();
        }
        if depth == 0 {
            return Some((choices, &text[start..]));
        }
    }
    None
}
