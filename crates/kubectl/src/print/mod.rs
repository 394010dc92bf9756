//! The output formats of `-o`.

mod align;
pub mod columns;
pub mod sort;
pub mod table;

use setpoint_api::jsonpath::Template;
use setpoint_api::{Key, Value, json, map, size, yaml};

use crate::call::Call;
use crate::error::{Error, Result, bail};
use crate::flags::Flag;

pub use align::{align, align_wider};

pub const OUTPUT: Flag =
    Flag::text("output", "Print the object: yaml, json, name or jsonpath=TEMPLATE")
        .short('o')
        .comes_with("--allow-missing-template-keys --show-managed-fields --template");

const FORMATS: &str = "go-template,go-template-file,json,jsonpath,jsonpath-as-json,jsonpath-file,\
    name,template,templatefile,yaml";

const MOST_PRINTED_MIB: u64 = 32;

enum Format {
    /// `pod/web created`
    Sentence,
    Name,
    Yaml,
    Json,
    JsonPath {
        text: String,
        template: Template,
    },
}

/// Prints whole objects, or what became of them.
pub struct Printer {
    format: Format,
    has_printed: bool,
}

impl Printer {
    /// Make it before writing anything, so that a mistake in `-o` changes nothing.
    pub fn new(call: &Call) -> Result<Printer> {
        Printer::among(call, FORMATS)
    }

    /// `formats` are all that the real command has.
    pub fn among(call: &Call, formats: &str) -> Result<Printer> {
        let line = call.line();
        let output = line.text("output").unwrap_or_default();
        let format = match output.split_once('=').unwrap_or((output, "")) {
            ("", "") => Format::Sentence,
            ("name", "") => Format::Name,
            (name, "") if name.eq_ignore_ascii_case("yaml") => Format::Yaml,
            (name, "") if name.eq_ignore_ascii_case("json") => Format::Json,
            ("jsonpath", "") => bail!("template format specified but no template given"),
            ("jsonpath", text) => match Template::parse(text) {
                Ok(template) => Format::JsonPath { text: text.into(), template },
                Err(why) => bail!("error parsing jsonpath {text}, {why}"),
            },
            (name, _) if formats.split(',').any(|real| real == name) => {
                return Err(Error::not_simulated(&format!("the output format {output:?}")));
            }
            _ => bail!(
                "unable to match a printer suitable for the output format {output:?}, allowed \
                 formats are: {formats}"
            ),
        };
        Ok(Printer { format, has_printed: false })
    }

    /// For output that an earlier printer may have begun.
    pub fn continuing(self, has_printed: bool) -> Printer {
        Printer { has_printed, ..self }
    }

    /// Whether the format shows more of an object than its name.
    pub fn shows_content(&self) -> bool {
        !matches!(self.format, Format::Sentence | Format::Name)
    }

    /// Prints the object. Without `-o`, tells its `fate` instead, such as `created`.
    pub fn print(&mut self, call: &mut Call, object: &Value, fate: &str) -> Result {
        if matches!(self.format, Format::Yaml | Format::Json) {
            check_room(call, size::pretty(object))?;
        }
        let text = match &self.format {
            Format::Sentence => format!("{} {fate}{}\n", name(object), call.dry_run().suffix()),
            Format::Name => name(object) + "\n",
            Format::Yaml if self.has_printed => format!("---\n{}", yaml::print(object)),
            Format::Yaml => yaml::print(object),
            Format::Json => json::pretty(object) + "\n",
            Format::JsonPath { text, template } => {
                template.render(object, true).map_err(|why| {
                    format!("error executing jsonpath {text:?}: Error executing template: {why}")
                })?
            }
        };
        self.has_printed = true;
        call.cx.out.stdout += &text;
        Ok(())
    }

    /// Prints the objects as one List.
    pub fn print_list(&mut self, call: &mut Call, items: Vec<Value>) -> Result {
        if !self.shows_content() {
            return items.iter().try_for_each(|item| self.print(call, item, ""));
        }
        let metadata = map! { "resourceVersion" => "" };
        let list = map! { "apiVersion" => "v1", "kind" => "List", "metadata" => metadata };
        self.print(call, &list.with("items", items), "")
    }
}

/// Objects share their text, so a list of them can be far larger in print than in memory.
pub fn check_room(call: &Call, bytes: u64) -> Result {
    if call.cx.out.stdout.len() as u64 + bytes > MOST_PRINTED_MIB << 20 {
        bail!(
            "that is more than the {MOST_PRINTED_MIB} MiB that Setpoint prints; ask for fewer objects"
        );
    }
    Ok(())
}

/// `deployment.apps/web`
pub fn name(object: &Value) -> String {
    let key = Key::of(object);
    let name = if key.name.is_empty() { "<unknown>" } else { &key.name };
    let kind = key.kind.to_ascii_lowercase();
    match object["apiVersion"].str().split_once('/') {
        Some((group, _)) => format!("{kind}.{group}/{name}"),
        None => format!("{kind}/{name}"),
    }
}
