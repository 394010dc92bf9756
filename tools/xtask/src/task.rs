//! Parses xtask's command line.

use anyhow::{Context, Result, bail};

use crate::bench::Benchmark;
use crate::checks::TestStage;
use crate::fuzz::FuzzOptions;
use crate::package::PackageOptions;
use crate::site::{BuildProfile, ServeOptions};

pub const USAGE: &str = "\
Usage: cargo xtask TASK

  serve [--port N] [--open] [--release]
                 Build the playground, serve it on 127.0.0.1 and rebuild on every change
  dist [--debug] Write the static site to dist/
  package [--debug] [LESSON...]
                 Also write the one-file page, the SCORM zip and the npm tarball to target/package/
                 The zip holds each LESSON, which is a name or a .md file, or else the whole course
  test [STAGE...] [-- ARGS...]
                 Run the stages named, or all: format clippy docs javascript native wasm browser
                 ARGS go to the test programs, for example a part of a test's name
  lint           Run the stages format, clippy, docs and javascript
  fuzz [--seconds N] [TARGET...]
                 Fuzz the targets named, or all in fuzz/targets, for N seconds each (60)
  record [--verify] [--jobs N] PATH...
                 Run these scenarios, or folders of them, on a real control plane, and write
                 what it prints into them. --verify only compares
  bench [PART...]
                 Print the figures named, or all: size peer frames scale soak seek
  screenshot     Retake the pictures in docs/images from the release build
  assemble       Build the site for `serve`, which runs this itself on every change

Missing tools are installed into a cache outside the checkout; SETPOINT_CACHE moves it.";

#[derive(Debug, PartialEq)]
pub enum Subcommand {
    Help,
    Serve(ServeOptions),
    Dist(BuildProfile),
    Package(PackageOptions),
    Assemble,
    Bench(Vec<Benchmark>),
    Screenshot,
    Record(Vec<String>),
    Fuzz(FuzzOptions),
    Check { stages: Vec<TestStage>, filter: Vec<String> },
}

impl Subcommand {
    pub fn parse(args: &[String]) -> Result<Subcommand> {
        let args: Vec<&str> = args.iter().map(String::as_str).collect();
        Ok(match args.as_slice() {
            [] | ["help" | "--help" | "-h", ..] | [_, "--help" | "-h"] => Subcommand::Help,
            ["serve", rest @ ..] => Subcommand::Serve(serve_options(rest)?),
            ["package", rest @ ..] => Subcommand::Package(package_options(rest)?),
            ["test", rest @ ..] => test(rest)?,
            ["fuzz", rest @ ..] => Subcommand::Fuzz(fuzz_options(rest)?),
            ["record", rest @ ..] => {
                Subcommand::Record(rest.iter().map(|&arg| arg.into()).collect())
            }
            ["lint"] => Subcommand::Check { stages: TestStage::LINT.to_vec(), filter: Vec::new() },
            ["dist"] => Subcommand::Dist(BuildProfile::Release),
            ["dist", "--debug"] => Subcommand::Dist(BuildProfile::Debug),
            ["dist", unknown, ..] => bail!("`dist` has no option `{unknown}`"),
            ["assemble"] => Subcommand::Assemble,
            ["bench"] => Subcommand::Bench(Benchmark::ALL.to_vec()),
            ["bench", rest @ ..] => Subcommand::Bench(
                rest.iter().map(|name| Benchmark::from_name(name)).collect::<Result<_>>()?,
            ),
            ["screenshot"] => Subcommand::Screenshot,
            [task @ ("lint" | "assemble" | "screenshot"), extra, ..] => {
                bail!("`{task}` takes no arguments, but was given `{extra}`")
            }
            [unknown, ..] => bail!("there is no task `{unknown}`"),
        })
    }
}

fn serve_options(args: &[&str]) -> Result<ServeOptions> {
    let mut options = ServeOptions::default();
    let mut words = args.iter().flat_map(|arg| arg.splitn(2, '='));
    while let Some(word) = words.next() {
        match word {
            "--open" => options.open = true,
            "--release" => options.release = true,
            "--port" => {
                let port = words.next().and_then(|port| port.parse().ok());
                options.port = Some(port.context("--port needs a number from 1 to 65535")?);
            }
            unknown => bail!("`serve` has no option `{unknown}`"),
        }
    }
    Ok(options)
}

fn package_options(args: &[&str]) -> Result<PackageOptions> {
    let mut options = PackageOptions::default();
    for word in args {
        match *word {
            "--debug" => options.profile = BuildProfile::Debug,
            unknown if unknown.starts_with('-') => bail!("`package` has no option `{unknown}`"),
            lesson => options.lessons.push(lesson.to_owned()),
        }
    }
    Ok(options)
}

fn fuzz_options(args: &[&str]) -> Result<FuzzOptions> {
    let mut options = FuzzOptions { seconds: 60, targets: Vec::new() };
    let mut words = args.iter().flat_map(|arg| arg.splitn(2, '='));
    while let Some(word) = words.next() {
        match word {
            "--seconds" => {
                let seconds =
                    words.next().and_then(|word| word.parse().ok()).filter(|count| *count > 0);
                options.seconds = seconds.context("--seconds needs a number above 0")?;
            }
            unknown if unknown.starts_with('-') => bail!("`fuzz` has no option `{unknown}`"),
            target => options.targets.push(target.to_owned()),
        }
    }
    Ok(options)
}

fn test(args: &[&str]) -> Result<Subcommand> {
    let mut words = args.iter().copied();
    let names = words.by_ref().take_while(|word| *word != "--");
    let mut stages = names.map(stage).collect::<Result<Vec<_>>>()?;
    if stages.is_empty() {
        stages = TestStage::ALL.to_vec();
    }
    Ok(Subcommand::Check { stages, filter: words.map(str::to_owned).collect() })
}

fn stage(name: &str) -> Result<TestStage> {
    let found = TestStage::ALL.into_iter().find(|stage| stage.name() == name);
    found.with_context(|| format!("there is no stage `{name}`"))
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroU16;

    use super::*;

    fn parse(line: &str) -> Result<Subcommand, String> {
        let args: Vec<String> = line.split_whitespace().map(str::to_owned).collect();
        Subcommand::parse(&args).map_err(|error| error.to_string())
    }

    #[test]
    fn test_runs_every_stage_unless_some_are_named() {
        assert_eq!(
            parse("test"),
            Ok(Subcommand::Check { stages: TestStage::ALL.to_vec(), filter: vec![] })
        );
        assert_eq!(
            parse("test wasm browser -- kill"),
            Ok(Subcommand::Check {
                stages: vec![TestStage::Wasm, TestStage::Browser],
                filter: vec!["kill".to_owned()]
            })
        );
    }

    #[test]
    fn a_port_may_follow_a_space_or_an_equals_sign() {
        let options = ServeOptions { port: NonZeroU16::new(9000), open: true, release: false };
        assert_eq!(parse("serve --port 9000 --open"), Ok(Subcommand::Serve(options)));
        assert_eq!(parse("serve --open --port=9000"), Ok(Subcommand::Serve(options)));
    }

    #[test]
    fn mistakes_are_named() {
        for (line, expected) in [
            ("deploy", "there is no task `deploy`"),
            ("test nativ", "there is no stage `nativ`"),
            ("bench speed", "there is no benchmark `speed`"),
            ("dist now", "`dist` has no option `now`"),
            ("serve --port 70000", "--port needs a number from 1 to 65535"),
            ("serve --port", "--port needs a number from 1 to 65535"),
            ("fuzz --seconds 0", "--seconds needs a number above 0"),
            ("package --all", "`package` has no option `--all`"),
            ("serve --address", "`serve` has no option `--address`"),
        ] {
            assert_eq!(parse(line), Err(expected.to_owned()));
        }
    }

    #[test]
    fn the_usage_lists_every_stage_and_benchmark() {
        assert!(USAGE.contains(&Benchmark::ALL.map(Benchmark::name).join(" ")));
        assert!(USAGE.contains(&TestStage::ALL.map(TestStage::name).join(" ")));
    }
}
