//! `setpoint lesson`: writing and proving lessons.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Subcommand;
use setpoint::lesson::{self, Catalogue, Error, Glossary, Lesson};

use crate::disk;

const GLOSSARY: &str = "glossary.md";

#[derive(Subcommand)]
pub enum Command {
    /// Write a small working lesson to start from
    New {
        /// A name such as my-lesson, or a path such as lessons/my-lesson.md
        name: PathBuf,
    },
    /// Prove that solutions meet their goals, that cheats and doing nothing do not, and that predictions come true
    Test {
        /// How many seeds to play each lesson with, counting up from --seed
        #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u32).range(1..))]
        seeds: u32,

        /// How many histories the solution of each trial must survive
        #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
        histories: u32,

        /// How many learners who press whatever is offered play each lesson, counting up from --seed
        #[arg(long, value_name = "N", default_value_t = 4)]
        wanderers: u32,

        /// Lesson files, or folders of them
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// Print the catalogue.json that lists a folder's lessons for the page
    Catalogue {
        /// A folder of lesson files
        folder: PathBuf,
    },
}

/// How hard each lesson is tested.
#[derive(Clone, Copy)]
struct Effort {
    first_seed: u32,
    seeds: u32,
    histories: u32,
    wanderers: u32,
}

pub fn run(command: Command, seed: u32) -> io::Result<u8> {
    match command {
        Command::New { name } => scaffold(&name),
        Command::Test { seeds, histories, wanderers, paths } => {
            test(&paths, Effort { first_seed: seed, seeds, histories, wanderers })
        }
        Command::Catalogue { folder } => catalogue(&folder),
    }
}

fn scaffold(path: &Path) -> io::Result<u8> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = name.strip_suffix(".md").unwrap_or(&name);
    lesson::check_name(name).map_err(io::Error::other)?;
    let path = path.with_extension("md");
    fs::File::create_new(&path)
        .and_then(|mut file| file.write_all(lesson::template(name).as_bytes()))
        .map_err(|error| disk::error_at(&path, &error))?;
    let path = path.display().to_string();
    writeln!(
        io::stdout(),
        "Wrote {path}. Prove it with: setpoint lesson test {}",
        setpoint::quote(&path)
    )?;
    Ok(0)
}

fn test(paths: &[PathBuf], effort: Effort) -> io::Result<u8> {
    let mut files = Vec::new();
    for path in paths {
        files.extend(if path.is_dir() { markdown_in(path)? } else { vec![path.clone()] });
    }
    let mut failures = 0;
    for file in &files {
        let complaints = match disk::read_text(file) {
            Err(error) => vec![error.to_string()],
            Ok(text) if is_glossary(file) => placed(file, Glossary::parse(&text).err(), ""),
            Ok(text) => prove(file, &text, effort),
        };
        complaints.iter().try_for_each(|complaint| writeln!(io::stderr(), "{complaint}"))?;
        let verdict = if complaints.is_empty() { "ok" } else { "FAILED" };
        writeln!(io::stdout(), "{verdict:6} {}", file.display())?;
        failures += usize::from(!complaints.is_empty());
    }
    writeln!(io::stdout(), "{} passed, {failures} failed", files.len() - failures)?;
    Ok(u8::from(failures > 0))
}

fn prove(file: &Path, text: &str, effort: Effort) -> Vec<String> {
    let lesson = match parse(file, text) {
        Ok(lesson) => lesson,
        Err(errors) => return placed(file, Some(errors), ""),
    };
    let seeds = |count: u32| (0..count).map(|offset| effort.first_seed.wrapping_add(offset));
    // One seed's complaints are enough: the next would mostly repeat them.
    let failure = seeds(effort.seeds).find_map(|seed| {
        let errors = Some(lesson::test(&lesson, seed)).filter(|errors| !errors.is_empty())?;
        let pace = if seed.is_multiple_of(2) { ", slow learner" } else { "" };
        Some(placed(file, Some(errors), &format!("(seed {seed}{pace}) ")))
    });
    let wanderers = || {
        seeds(effort.wanderers).find_map(|seed| {
            let error = lesson::wander(&lesson, seed)?;
            Some(placed(file, Some(vec![error]), &format!("(seed {seed}, wanderer) ")))
        })
    };
    let trials = || placed(file, Some(lesson.test_trials(effort.first_seed, effort.histories)), "");
    let complaints = failure.or_else(wanderers).unwrap_or_else(trials);
    [placed(file, broken_links(file, &lesson), ""), complaints].concat()
}

/// `None` unless the lesson is part of a course, which a glossary beside it shows.
fn broken_links(file: &Path, lesson: &Lesson) -> Option<Vec<Error>> {
    let glossary = Glossary::parse(&disk::read_text(&file.with_file_name(GLOSSARY)).ok()?).ok()?;
    let neighbours = markdown_in(&file.with_file_name(".")).ok()?;
    let lessons = neighbours.iter().filter_map(|it| parse(it, &disk::read_text(it).ok()?).ok());
    Some(lesson.broken_links(&glossary, &Catalogue::of(&Vec::from_iter(lessons))))
}

fn catalogue(folder: &Path) -> io::Result<u8> {
    let (mut lessons, mut complaints) = (Vec::new(), Vec::new());
    for file in markdown_in(folder)?.iter().filter(|file| !is_glossary(file)) {
        match parse(file, &disk::read_text(file)?) {
            Ok(lesson) => lessons.push(lesson),
            Err(errors) => complaints.extend(placed(file, Some(errors), "")),
        }
    }
    match complaints.is_empty() {
        true => writeln!(io::stdout(), "{}", Catalogue::of(&lessons).to_json().trim_end())?,
        false => writeln!(io::stderr(), "{}", complaints.join("\n"))?,
    }
    Ok(u8::from(!complaints.is_empty()))
}

fn parse(file: &Path, text: &str) -> Result<Lesson, Vec<Error>> {
    Lesson::parse(&file.file_stem().unwrap_or_default().to_string_lossy(), text)
}

fn is_glossary(file: &Path) -> bool {
    file.ends_with(GLOSSARY)
}

/// In order of name, and without a README.
fn markdown_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).map_err(|error| disk::error_at(folder, &error))?;
    let mut files = Vec::from_iter(entries.flatten().map(|entry| entry.path()));
    files.retain(|it| it.extension().is_some_and(|end| end == "md") && !it.ends_with("README.md"));
    files.sort();
    match files.is_empty() {
        true => Err(io::Error::other(format!("{}: it holds no .md file", folder.display()))),
        false => Ok(files),
    }
}

/// As compilers print them, so that an editor can jump to the place.
fn placed(file: &Path, errors: Option<Vec<Error>>, lead: &str) -> Vec<String> {
    let place =
        |error: Error| format!("{}:{}: {lead}{}", file.display(), error.line, error.message);
    errors.into_iter().flatten().map(place).collect()
}
