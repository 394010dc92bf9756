//! What a learner has done, as one short line: `setpoint-1 thermostat:3:-rw services:0*:r-r`.
//!
//! Each lesson has its name, the furthest step, a star once it has been completed, and a mark
//! for each step: `r` or `w` if its question was first answered rightly or wrongly. A SCORM 1.2
//! course may keep 4,096 characters, which is enough for about a hundred lessons.

use std::collections::BTreeMap;
use std::fmt;

use super::Player;

const FORMAT: &str = "setpoint-";
const VERSION: u32 = 1;
const RIGHT: u8 = b'r';
const WRONG: u8 = b'w';
const UNANSWERED: u8 = b'-';

/// A learner's progress in all lessons. `to_string` gives the text to store.
///
/// ```
/// use setpoint_course::lesson::CourseProgress;
///
/// let progress = CourseProgress::parse("setpoint-1 thermostat:0*:-rw").unwrap();
/// assert_eq!(progress.of("thermostat").unwrap().score, Some(50));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CourseProgress(BTreeMap<String, LessonRecord>);

#[derive(Clone, Debug, Default, PartialEq)]
struct LessonRecord {
    step: usize,
    is_complete: bool,
    marks: Vec<u8>,
}

/// Progress in one lesson.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LessonProgress {
    /// The index of the furthest step reached, which is the one to resume at. Completing the lesson
    /// resets it to 0.
    pub step: usize,
    /// Whether the lesson has ever been completed.
    pub is_complete: bool,
    /// The percentage of first answers that were right, if there have been any.
    pub score: Option<u32>,
}

impl CourseProgress {
    /// Parses the output of `to_string`. A blank text means no progress.
    ///
    /// # Errors
    /// If the text is something else, is damaged, or comes from a later Setpoint.
    pub fn parse(text: &str) -> Result<CourseProgress, String> {
        let mut words = text.trim_start_matches('\u{feff}').split_whitespace();
        let Some(header) = words.next() else { return Ok(CourseProgress::default()) };
        match header.strip_prefix(FORMAT).and_then(|version| version.parse::<u32>().ok()) {
            Some(VERSION) => {}
            Some(version) => {
                return Err(format!(
                    "this progress is in version {version} of the format, and this Setpoint reads version {VERSION}"
                ));
            }
            None => return Err("this is not saved progress from Setpoint".into()),
        }
        let entry = |(index, word)| {
            read_entry(word)
                .ok_or(format!("the saved progress is damaged at its entry {}", index + 1))
        };
        words.enumerate().map(entry).collect::<Result<_, _>>().map(CourseProgress)
    }

    /// Records the player's status, and returns whether anything changed. Only first answers count.
    pub fn record(&mut self, player: &Player) -> bool {
        let standing = player.standing();
        let name = &player.lesson().name;
        let mut record = self.0.get(name).cloned().unwrap_or_default();
        record.is_complete |= standing.is_complete;
        record.step = if standing.is_complete { 0 } else { record.step.max(standing.step) };
        if let Some(is_right) = standing.is_right {
            record.mark(standing.step, if is_right { RIGHT } else { WRONG });
        }
        self.0.insert(name.clone(), record.clone()) != Some(record)
    }

    /// The progress in one lesson, or `None` if it has never been recorded.
    pub fn of(&self, lesson: &str) -> Option<LessonProgress> {
        let LessonRecord { step, is_complete, marks } = self.0.get(lesson)?;
        let count = |wanted: u8| marks.iter().filter(|mark| **mark == wanted).count() as u64;
        let score = (100 * count(RIGHT)).checked_div(count(RIGHT) + count(WRONG));
        Some(LessonProgress {
            step: *step,
            is_complete: *is_complete,
            score: score.map(|percent| percent as u32),
        })
    }

    /// Merges in progress from elsewhere. Where both have a mark for a step, this one's is kept.
    pub fn merge(&mut self, other: &CourseProgress) {
        for (name, theirs) in &other.0 {
            let record = self.0.entry(name.clone()).or_default();
            record.step = record.step.max(theirs.step);
            record.is_complete |= theirs.is_complete;
            theirs.marks.iter().enumerate().for_each(|(step, mark)| record.mark(step, *mark));
        }
    }

    /// Files all progress under this name, unless the name is already there. It is for progress
    /// that belongs to a single lesson, which has been renamed.
    pub fn rename_to(&mut self, lesson: &str) {
        if !self.0.contains_key(lesson) {
            for (_, record) in std::mem::take(&mut self.0) {
                self.merge(&CourseProgress(BTreeMap::from([(lesson.into(), record)])));
            }
        }
    }

    /// Removes the lesson's progress, as if it had never been opened.
    pub fn forget(&mut self, lesson: &str) {
        self.0.remove(lesson);
    }
}

impl LessonRecord {
    fn mark(&mut self, step: usize, mark: u8) {
        self.marks.resize(self.marks.len().max(step + 1), UNANSWERED);
        if self.marks[step] == UNANSWERED {
            self.marks[step] = mark;
        }
    }
}

fn read_entry(word: &str) -> Option<(String, LessonRecord)> {
    // A lesson without a file is named after its title, so a name may be of any length.
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    let is_name = |name: &str| !name.is_empty() && name.bytes().all(is_plain);
    let (name, rest) = word.split_once(':').filter(|(name, _)| is_name(name))?;
    let (step, marks) = rest.split_once(':')?;
    let record = LessonRecord {
        step: step.strip_suffix('*').unwrap_or(step).parse::<u16>().ok()?.into(),
        is_complete: step.ends_with('*'),
        marks: marks.into(),
    };
    let is_valid = record.marks.iter().all(|mark| [RIGHT, WRONG, UNANSWERED].contains(mark));
    is_valid.then(|| (name.into(), record))
}

impl fmt::Display for CourseProgress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{FORMAT}{VERSION}")?;
        for (name, LessonRecord { step, is_complete, marks }) in &self.0 {
            let star = if *is_complete { "*" } else { "" };
            write!(f, " {name}:{step}{star}:{}", String::from_utf8_lossy(marks))?;
        }
        Ok(())
    }
}
