//! YAML as kubectl reads and writes it, which is go-yaml's dialect of YAML 1.1.

mod build;
mod locate;
mod mistakes;
mod print;
mod scalar;
#[cfg(test)]
mod tests;

pub use locate::line_of;
pub use mistakes::lookalikes;
pub use print::print;

use crate::{Value, json};

/// The most text that one input may hold: what the API server takes in one request.
const MAX_BYTES: usize = 3 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Document {
    pub value: Value,
    /// Where its content starts in the input, counting from 1.
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// kubectl's words, which follow `error parsing STDIN: `. They count lines in one document.
    pub message: String,
    /// Where the fault is in the whole input, counting from 1.
    pub line: u32,
    /// Our own advice, where kubectl's words hide the cause.
    pub hint: Option<String>,
}

/// The documents of a YAML or JSON stream, up to its first error. Empty ones are skipped.
pub fn parse(text: &str) -> Vec<Result<Document, Error>> {
    if let Err(error) = check_size(text) {
        return vec![Err(error)];
    }
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut stream = Stream { documents: Vec::new(), line: 1, budget: build::Budget::new() };
    let is_json = text.trim_start().starts_with('{');
    let outcome = if is_json { stream.read_json(text) } else { stream.read_yaml(text) };
    stream.documents.into_iter().map(Ok).chain(outcome.err().map(Err)).collect()
}

/// One value of any type, as `kubectl patch -p` takes it. No text at all is `Null`.
pub fn parse_value(text: &str) -> Result<Value, Error> {
    check_size(text)?;
    if text.trim_start().starts_with('{')
        && let Ok(value) = json::parse(text)
    {
        return Ok(value);
    }
    Ok(build::document(text, &mut build::Budget::new())?.value)
}

fn check_size(text: &str) -> Result<(), Error> {
    if text.len() <= MAX_BYTES {
        return Ok(());
    }
    let message = format!("the input is {} bytes, and the limit is {MAX_BYTES}", text.len());
    let hint = format!("One file may have {} MiB. Split it into several.", MAX_BYTES >> 20);
    Err(Error { message, line: 1, hint: Some(hint) })
}

fn count_breaks(bytes: &[u8]) -> u32 {
    bytes.iter().filter(|byte| **byte == b'\n').count() as u32
}

/// Models apimachinery's `YAMLOrJSONDecoder`.
struct Stream {
    documents: Vec<Document>,
    /// The line on which the unread text starts.
    line: u32,
    budget: build::Budget,
}

impl Stream {
    fn read_json(&mut self, mut text: &str) -> Result<(), Error> {
        let length = text.len();
        loop {
            let mut reader = json::Reader::new(text);
            if reader.skip_space().is_none() {
                return Ok(());
            }
            let line = self.line + count_breaks(&text.as_bytes()[..reader.at]);
            let outcome = reader.value(0);
            let end_line = self.line + count_breaks(&text.as_bytes()[..reader.at]);
            let message = match outcome {
                Ok(value) => {
                    self.documents.push(Document { value, line });
                    (text, self.line) = (&text[reader.at..], end_line);
                    continue;
                }
                Err(_) if reader.at == text.len() => "unexpected EOF".into(),
                Err(why) if self.documents.len() > 1 => why,
                Err(why) => format!("json: offset {}: {why}", length - text.len() + reader.at + 1),
            };
            let error = Error {
                message,
                line: end_line,
                hint: mistakes::hint(text, end_line - self.line + 1),
            };
            return self.fall_back_to_yaml(text, error);
        }
    }

    /// A brace may also open YAML. The JSON error stands if the next document is not that either.
    fn fall_back_to_yaml(&mut self, text: &str, json_error: Error) -> Result<(), Error> {
        let count = self.documents.len();
        if count > 1 {
            return Err(json_error);
        }
        let outcome = self.read_yaml(text);
        outcome.map_err(|error| if self.documents.len() == count { json_error } else { error })
    }

    /// kubectl cuts the stream at each `---` before YAML sees it, even inside quotes.
    fn read_yaml(&mut self, text: &str) -> Result<(), Error> {
        let mut document = String::new();
        for line in text.lines() {
            if let Some(rest) = line.strip_prefix("---").map(str::trim) {
                if !rest.is_empty() && !rest.starts_with('#') {
                    let message = format!("invalid Yaml document separator: {rest}");
                    let line = self.line + count_breaks(document.as_bytes());
                    return Err(Error { message, line, hint: None });
                }
                if !document.is_empty() {
                    self.read_document(&document)?;
                    self.line += count_breaks(document.as_bytes()) + 1;
                    document.clear();
                    continue;
                }
            }
            document.extend([line, "\n"]);
        }
        self.read_document(&document)
    }

    fn read_document(&mut self, text: &str) -> Result<(), Error> {
        let lines_before = self.line - 1;
        let document = build::document(text, &mut self.budget).map_err(|error| Error {
            message: format!("error converting YAML to JSON: {}", error.message),
            line: lines_before + error.line,
            hint: error.hint,
        })?;
        if !document.value.is_null() {
            self.documents.push(Document { line: lines_before + document.line, ..document });
        }
        Ok(())
    }
}
