//! Reads `mutants.txt`: bugs to seed into a copy of the source, to show that the sweep can fail.

use std::path::{Path, PathBuf};

pub struct Mutant {
    pub title: &'static str,
    /// From the root of the repository.
    pub file: &'static str,
    sound: &'static str,
    faulty: &'static str,
}

pub fn all() -> Vec<Mutant> {
    let mutant = |paragraph: &'static str| match Vec::from_iter(paragraph.lines())[..] {
        [title, file, sound, faulty] => Some(Mutant {
            title,
            file,
            sound: sound.strip_prefix("- ")?,
            faulty: faulty.strip_prefix("+ ")?,
        }),
        _ => None,
    };
    include_str!("../mutants.txt").split("\n\n").filter_map(mutant).collect()
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

impl Mutant {
    /// The file's source with the bug in it.
    pub fn apply(&self, source: &str) -> Result<String, String> {
        match source.matches(self.sound).count() {
            1 => Ok(source.replace(self.sound, self.faulty)),
            count => Err(format!(
                "{} has `{}` {count} times. Update tests/sweep/mutants.txt",
                self.file, self.sound
            )),
        }
    }
}
