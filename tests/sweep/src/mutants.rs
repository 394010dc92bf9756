//! Reads `mutants.txt`: bugs to seed into a copy of the source, to show that the sweep can fail.

use std::path::{Path, PathBuf};

pub struct Mutant {
    pub title: &'static str,
    /// The path from the root of the repository.
    pub file: &'static str,
    original: &'static str,
    mutated: &'static str,
}

pub fn all() -> Vec<Mutant> {
    let mutant = |paragraph: &'static str| match Vec::from_iter(paragraph.lines())[..] {
        [title, file, original, mutated] => Some(Mutant {
            title,
            file,
            original: original.strip_prefix("- ")?,
            mutated: mutated.strip_prefix("+ ")?,
        }),
        _ => None,
    };
    include_str!("../mutants.txt").split("\n\n").filter_map(mutant).collect()
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

impl Mutant {
    /// Returns the source with the bug inserted.
    pub fn apply(&self, source: &str) -> Result<String, String> {
        match source.matches(self.original).count() {
            1 => Ok(source.replace(self.original, self.mutated)),
            count => Err(format!(
                "{} has `{}` {count} times. Update tests/sweep/mutants.txt",
                self.file, self.original
            )),
        }
    }
}
