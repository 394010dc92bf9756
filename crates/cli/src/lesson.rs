//! `setpoint lesson`: creates, tests and lists lessons.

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

/// How thoroughly each lesson is tested.
#[derive(Clone, Copy)]
struct TestOptions {
    first_seed: u32,
    seeds: u32,
    histories: u32,
    wanderers: u32,
}

pub fn run(command: Command, seed: u32) -> io::Result<u8> {
    match command {
        Command::New { name } => scaffold(&name),
        Command::Test { seeds, histories, wanderers, paths } => {
            test(&paths, TestOptions { first_seed: seed, seeds, histories, wanderers })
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
        .map_err(|error| disk::with_path(&path, &error))?;
    let path = path.display().to_string();
    writeln!(
        io::stdout(),
        "Wrote {path}. Prove it with: setpoint lesson test {}",
        setpoint::quote(&path)
    )?;
    Ok(0)
}

fn test(paths: &[PathBuf], options: TestOptions) -> io::Result<u8> {
    let mut files = Vec::new();
    for path in paths {
        files.extend(if path.is_dir() { markdown_files(path)? } else { vec![path.clone()] });
    }
    let mut failures = 0;
    for file in &files {
        let messages = match disk::read_text(file) {
            Err(error) => vec![error.to_string()],
            Ok(text) if is_glossary(file) => format_errors(file, Glossary::parse(&text).err(), ""),
            Ok(text) => test_lesson(file, &text, options),
        };
        messages.iter().try_for_each(|message| writeln!(io::stderr(), "{message}"))?;
        let verdict = if messages.is_empty() { "ok" } else { "FAILED" };
        writeln!(io::stdout(), "{verdict:6} {}", file.display())?;
        failures += usize::from(!messages.is_empty());
    }
    writeln!(io::stdout(), "{} passed, {failures} failed", files.len() - failures)?;
    Ok(u8::from(failures > 0))
}

fn test_lesson(file: &Path, text: &str, options: TestOptions) -> Vec<String> {
    let lesson = match parse(file, text) {
        Ok(lesson) => lesson,
        Err(errors) => return format_errors(file, Some(errors), ""),
    };
    let seeds = |count: u32| (0..count).map(|offset| options.first_seed.wrapping_add(offset));
    // Stop at the first seed that fails, since later seeds would mostly repeat its errors.
    let failure = seeds(options.seeds).find_map(|seed| {
        let errors = Some(lesson::test(&lesson, seed)).filter(|errors| !errors.is_empty())?;
        let pace = if seed.is_multiple_of(2) { ", slow learner" } else { "" };
        Some(format_errors(file, Some(errors), &format!("(seed {seed}{pace}) ")))
    });
    let wanderers = || {
        seeds(options.wanderers).find_map(|seed| {
            let error = lesson::wander(&lesson, seed)?;
            Some(format_errors(file, Some(vec![error]), &format!("(seed {seed}, wanderer) ")))
        })
    };
    let trials =
        || format_errors(file, Some(lesson.test_trials(options.first_seed, options.histories)), "");
    let messages = failure.or_else(wanderers).unwrap_or_else(trials);
    [format_errors(file, broken_links(file, &lesson), ""), messages].concat()
}

/// Checks the lesson's links. Returns `None` if there is no glossary beside the file, which means
/// that the lesson is not part of a course.
fn broken_links(file: &Path, lesson: &Lesson) -> Option<Vec<Error>> {
    let glossary = Glossary::parse(&disk::read_text(&file.with_file_name(GLOSSARY)).ok()?).ok()?;
    let neighbours = markdown_files(&file.with_file_name(".")).ok()?;
    let lessons =
        neighbours.iter().filter_map(|path| parse(path, &disk::read_text(path).ok()?).ok());
    Some(lesson.broken_links(&glossary, &Catalogue::of(&Vec::from_iter(lessons))))
}

fn catalogue(folder: &Path) -> io::Result<u8> {
    let mut lessons = Vec::new();
    let mut messages = Vec::new();
    for file in markdown_files(folder)?.iter().filter(|file| !is_glossary(file)) {
        match parse(file, &disk::read_text(file)?) {
            Ok(lesson) => lessons.push(lesson),
            Err(errors) => messages.extend(format_errors(file, Some(errors), "")),
        }
    }
    match messages.is_empty() {
        true => writeln!(io::stdout(), "{}", Catalogue::of(&lessons).to_json().trim_end())?,
        false => writeln!(io::stderr(), "{}", messages.join("\n"))?,
    }
    Ok(u8::from(!messages.is_empty()))
}

fn parse(file: &Path, text: &str) -> Result<Lesson, Vec<Error>> {
    Lesson::parse(&file.file_stem().unwrap_or_default().to_string_lossy(), text)
}

fn is_glossary(file: &Path) -> bool {
    file.ends_with(GLOSSARY)
}

/// Lists the folder's Markdown files, sorted by name and without `README.md`.
fn markdown_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).map_err(|error| disk::with_path(folder, &error))?;
    let mut files = Vec::from_iter(entries.flatten().map(|entry| entry.path()));
    files.retain(|path| {
        path.extension().is_some_and(|extension| extension == "md") && !path.ends_with("README.md")
    });
    files.sort();
    match files.is_empty() {
        true => Err(io::Error::other(format!("{}: it holds no .md file", folder.display()))),
        false => Ok(files),
    }
}

/// Formats errors as `file:line: message`, as compilers do, so that an editor can jump to them.
fn format_errors(file: &Path, errors: Option<Vec<Error>>, prefix: &str) -> Vec<String> {
    let format_error =
        |error: Error| format!("{}:{}: {prefix}{}", file.display(), error.line, error.message);
    errors.into_iter().flatten().map(format_error).collect()
}
