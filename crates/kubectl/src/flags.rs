//! Flag tables, and the parser that they drive. The syntax and the errors are those of pflag.

use std::slice::Iter;
use std::time::Duration;

use setpoint_api::duration;

use crate::error::{Error, Result};

/// What follows a flag's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    /// Nothing, or `=true` or `=false`.
    Switch,
    Text,
    Integer,
    Duration,
    /// Nothing, which stands for this value, or `=VALUE`.
    Optional(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub struct Flag {
    pub name: &'static str,
    pub short: Option<char>,
    pub takes: Takes,
    pub help: &'static str,
    /// Real flags that come with this one, and are not simulated.
    pub companions: &'static str,
    /// A flag that every command with this one has too.
    pub partner: Option<&'static Flag>,
}

impl Flag {
    pub const fn new(name: &'static str, takes: Takes, help: &'static str) -> Flag {
        Flag { name, short: None, takes, help, companions: "", partner: None }
    }

    pub const fn switch(name: &'static str, help: &'static str) -> Flag {
        Flag::new(name, Takes::Switch, help)
    }

    pub const fn text(name: &'static str, help: &'static str) -> Flag {
        Flag::new(name, Takes::Text, help)
    }

    pub const fn integer(name: &'static str, help: &'static str) -> Flag {
        Flag::new(name, Takes::Integer, help)
    }

    pub const fn short(self, letter: char) -> Flag {
        Flag { short: Some(letter), ..self }
    }

    pub const fn comes_with(self, companions: &'static str) -> Flag {
        Flag { companions, ..self }
    }

    /// `-o, --output`
    pub fn spelling(&self) -> String {
        let short = self.short.map(|letter| format!("-{letter}, ")).unwrap_or_default();
        format!("{short}--{}", self.name)
    }

    /// The value of the flag when it stands alone.
    pub fn implied(&self) -> Option<&'static str> {
        match self.takes {
            Takes::Switch => Some("true"),
            Takes::Optional(value) => Some(value),
            Takes::Text | Takes::Integer | Takes::Duration => None,
        }
    }

    fn check(&self, value: &str) -> std::result::Result<(), String> {
        let complaint = |parser, why| Err(format!("strconv.{parser}: parsing {value:?}: {why}"));
        let digits = value.strip_prefix(['-', '+']).unwrap_or(value);
        match self.takes {
            Takes::Switch if parse_bool(value).is_none() => {
                complaint("ParseBool", "invalid syntax")
            }
            Takes::Integer if digits.is_empty() || !digits.bytes().all(|b| b.is_ascii_digit()) => {
                complaint("ParseInt", "invalid syntax")
            }
            // Every count that kubectl takes ends up in 32 bits.
            Takes::Integer if value.parse::<i32>().is_err() => {
                complaint("ParseInt", "value out of range")
            }
            Takes::Duration => duration::parse(value).map(drop),
            _ => Ok(()),
        }
    }
}

pub fn parse_bool(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "true" | "TRUE" | "True" => Some(true),
        "0" | "f" | "F" | "false" | "FALSE" | "False" => Some(false),
        _ => None,
    }
}

/// The flags of one command.
pub struct Table<'a> {
    /// `kubectl set image`
    pub path: &'a str,
    pub flags: Vec<Flag>,
    /// The real command's other flags, as they are typed.
    pub not_simulated: Vec<&'static str>,
}

/// A parsed command line. Flags are asked for by their long names.
#[derive(Clone, Debug, Default)]
pub struct CommandLine {
    /// `kubectl set image`
    pub path: String,
    /// All that is neither the command's name nor a flag.
    pub words: Vec<String>,
    /// How many words came before a `--`.
    pub dash_at: Option<usize>,
    given: Vec<(&'static str, String)>,
}

impl CommandLine {
    /// The value of each use of the flag.
    pub fn each(&self, name: &str) -> Vec<&str> {
        self.given.iter().filter(|(flag, _)| *flag == name).map(|(_, value)| &**value).collect()
    }

    /// The comma-separated items of each use of the flag.
    pub fn list(&self, name: &str) -> Vec<&str> {
        let items = self.each(name).into_iter().flat_map(|value| value.split(','));
        items.filter(|item| !item.is_empty()).collect()
    }

    /// The last value given, unless it is empty.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.each(name).pop().filter(|value| !value.is_empty())
    }

    pub fn required(&self, name: &str) -> Result<&str> {
        self.text(name).ok_or_else(|| format!("required flag(s) {name:?} not set").into())
    }

    pub fn switch(&self, name: &str) -> Option<bool> {
        self.text(name).and_then(parse_bool)
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.switch(name) == Some(true)
    }

    pub fn integer(&self, name: &str) -> Option<i64> {
        self.text(name)?.parse().ok()
    }

    pub fn millis(&self, name: &str) -> Option<i64> {
        duration::parse(self.text(name)?).ok()
    }

    /// The duration, if it is more than zero.
    pub fn span(&self, name: &str) -> Option<Duration> {
        let millis = u64::try_from(self.millis(name)?).ok()?;
        (millis > 0).then(|| Duration::from_millis(millis))
    }

    pub fn usage_error(&self, message: &str) -> Error {
        Error::usage(&self.path, message)
    }

    /// For commands that take flags alone.
    pub fn expect_no_words(&self) -> Result {
        if self.words.is_empty() {
            return Ok(());
        }
        Err(self.usage_error(&format!("Unexpected args: [{}]", self.words.join(" "))))
    }
}

impl Table<'_> {
    pub fn parse(&self, args: &[String]) -> Result<CommandLine> {
        let mut line = CommandLine { path: self.path.into(), ..CommandLine::default() };
        let mut rest = args.iter();
        while let Some(arg) = rest.next() {
            if arg == "--" {
                line.dash_at = Some(line.words.len());
                line.words.extend(rest.by_ref().cloned());
            } else if let Some(long) = arg.strip_prefix("--") {
                line.given.push(self.long(long, &mut rest)?);
            } else if let Some(mut letters) = arg.strip_prefix('-').filter(|s| !s.is_empty()) {
                while !letters.is_empty() {
                    line.given.push(self.short(&mut letters, &mut rest)?);
                }
            } else {
                line.words.push(arg.clone());
            }
        }
        Ok(line)
    }

    /// `--name`, `--name=value` or `--name value`.
    fn long(&self, text: &str, rest: &mut Iter<String>) -> Result<(&'static str, String)> {
        let (name, attached) = text.split_once('=').map_or((text, None), |(n, v)| (n, Some(v)));
        let Some(flag) = self.flags.iter().find(|flag| flag.name == name) else {
            return Err(self.unknown(&format!("--{name}"), &format!("unknown flag: --{name}")));
        };
        match attached.or(flag.implied()).or_else(|| rest.next().map(String::as_str)) {
            Some(value) => self.checked(flag, value),
            None => Err(self.mistake(&format!("flag needs an argument: --{name}"))),
        }
    }

    /// Takes the first flag off `-Ao=wide`, `-owide` or `-o wide`.
    fn short(&self, letters: &mut &str, rest: &mut Iter<String>) -> Result<(&'static str, String)> {
        let mut chars = letters.chars();
        let (letter, tail) = (chars.next().unwrap_or_default(), chars.as_str());
        let place = format!("{letter:?} in -{letters}");
        let Some(flag) = self.flags.iter().find(|flag| flag.short == Some(letter)) else {
            let complaint = format!("unknown shorthand flag: {place}");
            return Err(self.unknown(&format!("-{letter}"), &complaint));
        };
        let (value, unread) = match (tail.strip_prefix('='), flag.implied()) {
            (Some(attached), _) => (Some(attached), ""),
            (None, Some(implied)) => (Some(implied), tail),
            (None, None) if tail.is_empty() => (rest.next().map(String::as_str), ""),
            (None, None) => (Some(tail), ""),
        };
        *letters = unread;
        match value {
            Some(value) => self.checked(flag, value),
            None => Err(self.mistake(&format!("flag needs an argument: {place}"))),
        }
    }

    fn checked(&self, flag: &Flag, value: &str) -> Result<(&'static str, String)> {
        flag.check(value).map(|()| (flag.name, value.into())).map_err(|why| {
            self.mistake(&format!(
                "invalid argument {value:?} for {:?} flag: {why}",
                flag.spelling()
            ))
        })
    }

    fn unknown(&self, typed: &str, complaint: &str) -> Error {
        if self.not_simulated.contains(&typed) {
            return Error::not_simulated(&format!("\"{} {typed}\"", self.path));
        }
        self.mistake(complaint)
    }

    fn mistake(&self, message: &str) -> Error {
        format!("{message}\nSee '{} --help' for usage.", self.path).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<CommandLine> {
        let flags = vec![
            Flag::switch("all", "").short('A'),
            Flag::text("output", "").short('o'),
            Flag::integer("count", ""),
            Flag::new("cascade", Takes::Optional("background"), ""),
        ];
        let args: Vec<String> = line.split(' ').map(String::from).collect();
        Table { path: "kubectl try", flags, not_simulated: vec!["-w"] }.parse(&args)
    }

    fn complaint(line: &str) -> String {
        parse(line).unwrap_err().to_string().lines().next().unwrap().into()
    }

    #[test]
    fn a_value_may_be_attached_or_follow() {
        for line in ["-o wide", "-owide", "-o=wide", "--output wide", "--output=wide", "-Aowide"] {
            assert_eq!(parse(line).unwrap().text("output"), Some("wide"), "{line}");
        }
    }

    #[test]
    fn an_optional_value_must_be_attached() {
        let line = parse("--cascade orphan --all false").unwrap();
        assert_eq!((line.text("cascade"), line.is_on("all")), (Some("background"), true));
        assert_eq!(line.words, ["orphan", "false"]);
    }

    #[test]
    fn two_dashes_end_the_flags() {
        let line = parse("a -- -o b").unwrap();
        assert_eq!((line.dash_at, line.text("output")), (Some(1), None));
        assert_eq!(line.words, ["a", "-o", "b"]);
    }

    #[test]
    fn mistakes_name_the_flag() {
        assert_eq!(complaint("-Aé"), "unknown shorthand flag: 'é' in -é");
        assert_eq!(complaint("-o"), "flag needs an argument: 'o' in -o");
        assert_eq!(complaint("-Aw"), "\"kubectl try -w\" is not simulated by Setpoint");
        assert!(complaint("--count=4294967297").ends_with("value out of range"));
        assert!(complaint("-A=maybe").starts_with("invalid argument \"maybe\" for \"-A, --all\""));
    }
}
