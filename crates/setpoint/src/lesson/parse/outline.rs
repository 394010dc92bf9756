//! The coarse shape of a file: front matter, headings, fenced blocks and other lines.

use crate::lesson::Error;

const VERSION: &str = "1";
const MOST_KIB: usize = 256;

pub struct Outline {
    /// All but the version.
    pub settings: Vec<Setting>,
    /// What stands before the first `##`.
    pub preface: Vec<Piece>,
    pub sections: Vec<Section>,
}

pub struct Setting {
    pub line: u32,
    pub key: String,
    pub value: String,
}

/// A heading, and what is under it.
pub struct Section {
    pub line: u32,
    pub title: String,
    pub pieces: Vec<Piece>,
    /// Those under `###`.
    pub parts: Vec<Section>,
}

pub enum Piece {
    Line(u32, String),
    Fence(Fence),
}

pub struct Fence {
    /// Of its opening marks.
    pub line: u32,
    /// The first word after those.
    pub name: String,
    /// The rest of that line.
    pub argument: String,
    pub text: String,
}

type Lines<'a> = dyn Iterator<Item = (u32, &'a str)> + 'a;

impl Outline {
    pub fn of(text: &str) -> Result<Outline, Error> {
        if text.len() > MOST_KIB << 10 {
            return Err(Error::new(
                1,
                format!("the file is larger than the limit of {MOST_KIB} KiB"),
            ));
        }
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let lines = &mut (1..).zip(text.lines());
        let settings = front_matter(lines)?;
        let mut outline = Outline { settings, preface: Vec::new(), sections: Vec::new() };
        while let Some((line, text)) = lines.next() {
            let heading = |marks: &str| {
                let title = text.strip_prefix(marks)?.trim().into();
                Some(Section { line, title, pieces: Vec::new(), parts: Vec::new() })
            };
            if let Some(section) = heading("## ") {
                outline.sections.push(section);
            } else if let Some(part) = heading("### ") {
                let orphan = || Error::new(line, "a `###` belongs under a `## heading`");
                outline.sections.last_mut().ok_or_else(orphan)?.parts.push(part);
            } else {
                let piece = fence(line, text, lines)?;
                outline.latest().push(piece.map_or(Piece::Line(line, text.into()), Piece::Fence));
            }
        }
        Ok(outline)
    }

    fn latest(&mut self) -> &mut Vec<Piece> {
        let Some(Section { pieces, parts, .. }) = self.sections.last_mut() else {
            return &mut self.preface;
        };
        parts.last_mut().map_or(pieces, |part| &mut part.pieces)
    }
}

impl Setting {
    pub fn parse(line: u32, text: &str) -> Result<Setting, Error> {
        let (key, value) = text
            .split_once(':')
            .ok_or(Error::new(line, "expected a setting, as in `name: value`"))?;
        let value = value.trim();
        let unquoted = ['"', '\''].iter().find_map(|mark| {
            value.strip_prefix(*mark)?.strip_suffix(*mark).filter(|inner| !inner.contains(*mark))
        });
        Ok(Setting { line, key: key.trim().into(), value: unquoted.unwrap_or(value).into() })
    }
}

impl Fence {
    /// Those that are not blank, each with its number in the file.
    pub fn lines(&self) -> impl Iterator<Item = (u32, &str)> {
        (self.line + 1..).zip(self.text.lines()).filter(|(_, text)| !text.trim().is_empty())
    }
}

fn front_matter(lines: &mut Lines) -> Result<Vec<Setting>, Error> {
    let missing = || {
        Error::new(1, format!("the file must begin with the lines `---` and `setpoint: {VERSION}`"))
    };
    let mut lines = lines.map(|(line, text)| (line, text.trim())).filter(|it| !it.1.is_empty());
    let (opening, _) = lines.next().filter(|(_, text)| *text == "---").ok_or_else(missing)?;
    let mut settings: Vec<Setting> = Vec::new();
    loop {
        let unclosed = || Error::new(opening, "the front matter is never closed by another `---`");
        let setting = match lines.next().ok_or_else(unclosed)? {
            (_, "---") => break,
            (_, text) if text.starts_with('#') => continue,
            (line, text) => Setting::parse(line, text)?,
        };
        let Setting { line, key, value } = &setting;
        if key == "setpoint" && value != VERSION {
            let reason =
                format!("this Setpoint reads version {VERSION} of the format, not `{value}`");
            return Err(Error::new(*line, reason));
        }
        if settings.iter().any(|earlier| earlier.key == *key) {
            return Err(Error::new(*line, format!("`{key}` is set twice")));
        }
        settings.push(setting);
    }
    settings.remove(settings.iter().position(|it| it.key == "setpoint").ok_or_else(missing)?);
    Ok(settings)
}

/// Reads a fenced block to its end, if this line opens one.
fn fence(line: u32, opening: &str, lines: &mut Lines) -> Result<Option<Fence>, Error> {
    let marked = opening.trim_start_matches(' ');
    let Some(mark) = marked.chars().next().filter(|c| matches!(c, '`' | '~')) else {
        return Ok(None);
    };
    let info = marked.trim_start_matches(mark);
    let (indent, length) = (opening.len() - marked.len(), marked.len() - info.len());
    if length < 3 || info.contains('`') {
        return Ok(None);
    }
    let (name, argument) = info.trim().split_once(' ').unwrap_or((info.trim(), ""));
    let mut fence =
        Fence { line, name: name.into(), argument: argument.trim().into(), text: String::new() };
    for (_, text) in lines {
        if text.trim().len() >= length && text.trim().chars().all(|c| c == mark) {
            return Ok(Some(fence));
        }
        let spaces = text.len() - text.trim_start_matches(' ').len();
        fence.text.extend([&text[spaces.min(indent)..], "\n"]);
    }
    Err(Error::new(line, "this block is never closed"))
}
