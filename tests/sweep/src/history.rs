//! Generates a script from a seed: random commands from a few themes, then commands that lift every
//! fault.

use std::fmt;

use setpoint_cluster::KeyedRng;

use crate::themes::{THEMES, Theme, is_variable_char};

type Groups = &'static [(&'static str, &'static [usize])];

/// For each group of themes, the choices for how many a history draws. They are few, since small
/// histories are quick.
const GROUPS: Groups = &[
    ("always", &[1]),
    ("feature", &[0, 1, 1, 2, 2, 3]),
    ("workload", &[1, 1, 2]),
    ("fault", &[0, 1, 1, 2]),
];

/// Like [`GROUPS`], for histories that test verdicts.
const TROUBLED_GROUPS: Groups = &[
    ("always", &[1]),
    ("feature", &[0, 0, 1, 1, 2]),
    ("workload", &[0, 1, 1]),
    ("fault", &[0, 0, 1]),
    ("trouble", &[1, 1, 2]),
];

/// The choices for how many seconds such a history waits after its last command, before it asks for
/// verdicts.
const VERDICT_DELAYS: &[&str] = &["0", "0", "1", "20", "100", "700", "2000"];

/// The choices of pause after a command, so that the next may find the cluster idle or still
/// reacting.
const PAUSES_MS: &[u64] = &[1, 20, 60, 100, 500, 1000, 1000, 3000, 3000, 6000, 12_000, 45_000];

/// Histories share this many newly started clusters, each with its own seed.
pub const CLUSTER_SEEDS: u32 = 16;

#[derive(Clone)]
pub struct RandomHistory {
    pub seed: u32,
    pub commands: Vec<TimedCommand>,
    /// The closing commands, which lift every fault. They leave the user's mistakes, such as a
    /// wrong image, as they are.
    pub cleanup: Vec<String>,
}

#[derive(Clone)]
pub struct TimedCommand {
    pub command: String,
    /// The pause after the command.
    pub pause_ms: u64,
}

impl RandomHistory {
    pub fn new(seed: u32) -> RandomHistory {
        RandomHistory::generate(seed, GROUPS)
    }

    /// Generates a history with problems that take hours to show. In a third of these, the faults
    /// stay active.
    pub fn troubled(seed: u32) -> RandomHistory {
        let mut history = RandomHistory::generate(seed, TROUBLED_GROUPS);
        let rng = KeyedRng::seeded(seed).word("verdicts");
        if rng.number(0).below(3) == 0 {
            history.cleanup.retain(|command| command != "sim heal");
        }
        let delay = VERDICT_DELAYS[rng.number(1).below(VERDICT_DELAYS.len() as u64) as usize];
        history.cleanup.push(format!("sleep {delay}"));
        history
    }

    fn generate(seed: u32, groups: Groups) -> RandomHistory {
        let mut generator =
            HistoryGenerator { rng: KeyedRng::seeded(seed), draws: 0, themes: Vec::new() };
        groups.iter().for_each(|(group, counts)| generator.choose_themes(group, counts));
        let is_drawn =
            |theme: &&Theme| generator.themes.iter().any(|chosen| std::ptr::eq(*chosen, *theme));
        let themes = Vec::from_iter(THEMES.iter().filter(is_drawn));
        let all = |part: fn(&'static Theme) -> &'static [String]| {
            Vec::from_iter(themes.iter().copied().flat_map(part))
        };
        let mut patterns = all(|theme| &theme.opening);
        for _ in 0..4 + generator.below(12) {
            // The first theme, which every history has, is twice as likely as the others.
            let theme = themes[generator.below(themes.len() + 1) % themes.len()];
            let repeats_opening = generator.below(5) == 0 && !theme.opening.is_empty();
            let lines = if repeats_opening { &theme.opening } else { &theme.commands };
            patterns.push(&lines[generator.below(lines.len())]);
        }
        let mut commands = Vec::new();
        for pattern in patterns {
            let pause_ms = generator.pick(PAUSES_MS);
            commands.extend(
                generator.expand(pattern).map(|command| TimedCommand { command, pause_ms }),
            );
        }
        let cleanup = all(|theme| &theme.closing)
            .into_iter()
            .filter_map(|line| generator.expand(line))
            .collect();
        RandomHistory { seed, commands, cleanup }
    }

    /// Returns the cluster's seed, which `setpoint run` takes as `--seed`.
    pub fn cluster_seed(&self) -> u32 {
        self.seed % CLUSTER_SEEDS
    }

    pub fn main_script(&self) -> String {
        self.commands.iter().map(TimedCommand::to_string).collect()
    }
}

impl fmt::Display for TimedCommand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}\nsleep {}", self.command, self.pause_ms as f64 / 1000.0)
    }
}

struct HistoryGenerator {
    rng: KeyedRng,
    draws: u64,
    themes: Vec<&'static Theme>,
}

impl HistoryGenerator {
    fn choose_themes(&mut self, group: &str, counts: &[usize]) {
        let mut left = Vec::from_iter(THEMES.iter().filter(|theme| theme.group == group));
        for _ in 0..self.pick(counts) {
            let theme = left.remove(self.below(left.len()));
            self.themes.push(theme);
        }
    }

    /// Expands the `@WORD` variables and `«a|b»` choices in a pattern. Returns `None` if no chosen
    /// theme defines one of the variables.
    fn expand(&mut self, pattern: &str) -> Option<String> {
        let Some(start) = pattern.find(['@', '«']) else { return Some(pattern.into()) };
        let (before, rest) = pattern.split_at(start);
        let (middle, after) = if let Some(rest) = rest.strip_prefix('@') {
            let (word, after) = rest.split_at(
                rest.find(|character| !is_variable_char(character)).unwrap_or(rest.len()),
            );
            (self.pick_value(word)?, after)
        } else {
            let (choices, after) = split_choices(rest)?;
            (self.pick(&choices).to_owned(), after)
        };
        Some(format!("{before}{}{}", self.expand(&middle)?, self.expand(after)?))
    }

    fn pick_value(&mut self, word: &str) -> Option<String> {
        if word == "SERIAL" {
            return Some(self.draws.to_string());
        }
        let variables = self.themes.iter().copied().flat_map(|theme| &theme.variables);
        let definitions = Vec::from_iter(variables.filter(|(name, _)| name == word));
        (!definitions.is_empty()).then(|| self.pick(&definitions).1.clone())
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn below(&mut self, bound: usize) -> usize {
        self.draws += 1;
        self.rng.number(self.draws).below(bound as u64) as usize
    }
}

/// Splits `«a|b»` off the front of the text, and returns its choices and the rest. A `|` followed
/// by a space is a shell pipe, and does not separate choices.
fn split_choices(text: &str) -> Option<(Vec<&str>, &str)> {
    let mut choices = Vec::new();
    let mut depth = 0;
    let mut start = '«'.len_utf8();
    for (index, character) in text.char_indices() {
        let is_bar = character == '|' && !text[index..].starts_with("| ");
        depth += i32::from(character == '«') - i32::from(character == '»');
        if depth == 0 || (depth == 1 && is_bar) {
            choices.push(&text[start..index]);
            start = index + character.len_utf8();
        }
        if depth == 0 {
            return Some((choices, &text[start..]));
        }
    }
    None
}
