//! Parses the recorder's command line, and finds the scenario files that it names.

use std::ffi::OsString;
use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

#[derive(Debug, PartialEq)]
pub struct RecordOptions {
    pub is_verifying: bool,
    /// How many control planes run at once.
    pub jobs: NonZeroUsize,
    paths: Vec<PathBuf>,
}

impl RecordOptions {
    pub fn parse(args: &[OsString]) -> Result<RecordOptions> {
        let mut options =
            RecordOptions { is_verifying: false, jobs: NonZeroUsize::MIN, paths: vec![] };
        let count = |text: Option<&str>| {
            text.and_then(|text| text.parse().ok()).context("--jobs needs a number from 1 up")
        };
        let mut args = args.iter();
        while let Some(arg) = args.next() {
            match arg.to_str().unwrap_or_default() {
                "--verify" => options.is_verifying = true,
                "--jobs" => options.jobs = count(args.next().and_then(|value| value.to_str()))?,
                word if word.starts_with("--jobs=") => {
                    options.jobs = count(word.strip_prefix("--jobs="))?;
                }
                word if word.starts_with('-') => bail!("`record` has no option `{word}`"),
                _ => options.paths.push(arg.into()),
            }
        }
        ensure!(
            !options.paths.is_empty(),
            "name a scenario, or a folder such as tests/conformance"
        );
        Ok(options)
    }

    /// Returns the scenario files, sorted and without duplicates.
    pub fn scenarios(&self) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for path in &self.paths {
            let found = scenarios_at(path).with_context(|| path.display().to_string())?;
            ensure!(!found.is_empty(), "{}: a scenario's name ends in .t", path.display());
            files.extend(found);
        }
        files.sort();
        files.dedup();
        Ok(files)
    }
}

fn scenarios_at(path: &Path) -> Result<Vec<PathBuf>> {
    if !fs::metadata(path)?.is_dir() {
        let is_scenario = path.extension().is_some_and(|extension| extension == "t");
        return Ok(Vec::from_iter(is_scenario.then(|| path.to_owned())));
    }
    let inner = fs::read_dir(path)?.map(|entry| scenarios_at(&entry?.path()));
    Ok(inner.collect::<Result<Vec<_>>>()?.concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<RecordOptions> {
        RecordOptions::parse(&Vec::from_iter(line.split_whitespace().map(OsString::from)))
    }

    #[test]
    fn flags_may_stand_anywhere() {
        let options = parse("a.t --jobs 3 --verify").unwrap();
        assert_eq!((options.is_verifying, options.jobs.get()), (true, 3));
        assert_eq!(parse("--verify --jobs=3 a.t").unwrap(), options);
    }

    #[test]
    fn mistakes_are_named_before_anything_starts() {
        for (line, expected) in [
            ("--verify", "name a scenario, or a folder such as tests/conformance"),
            ("--jobs 0 a.t", "--jobs needs a number from 1 up"),
            ("--server=x a.t", "`record` has no option `--server=x`"),
            ("Cargo.toml", "Cargo.toml: a scenario's name ends in .t"),
            ("nowhere.t", "nowhere.t"),
        ] {
            let error = parse(line).and_then(|options| options.scenarios()).unwrap_err();
            assert_eq!(error.to_string(), expected);
        }
    }
}
