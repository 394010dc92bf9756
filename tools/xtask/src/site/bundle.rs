//! Joins JavaScript modules into one file, so that building the site needs no Node.
//!
//! It knows only the forms that web/js uses, each at the start of a line, and refuses any other:
//! `import { a } from "./b.js";`, `export { a } from "./b.js";`, and `export` before a declaration.

use anyhow::{Context, Result, bail, ensure};

const DECLARATIONS: [&str; 4] = ["async function ", "class ", "const ", "function "];

/// Gives a module's text by its path, such as `element/lab.js`.
pub type Source<'a> = &'a dyn Fn(&str) -> Result<String>;

/// A classic script, which defines no global.
pub fn script(entry: &str, source: Source) -> Result<String> {
    let (modules, _) = join(entry, source)?;
    Ok(format!("(() => {{\n\"use strict\";\n{modules}}})();\n"))
}

/// An ES module, with the entry's exports.
pub fn module(entry: &str, source: Source) -> Result<String> {
    let (modules, exports) = join(entry, source)?;
    Ok(format!("{modules}export const {{ {exports} }} = {};\n", variable(entry)))
}

fn join(entry: &str, source: Source) -> Result<(String, String)> {
    let mut bundle = Bundle { source, begun: Vec::new(), ended: Vec::new(), text: String::new() };
    let exports = bundle.add(entry)?;
    Ok((bundle.text, exports))
}

struct Bundle<'a> {
    source: Source<'a>,
    begun: Vec<String>,
    ended: Vec<String>,
    text: String,
}

impl Bundle<'_> {
    /// Adds the module after those that it imports, and gives the list of its exports.
    fn add(&mut self, path: &str) -> Result<String> {
        self.begun.push(path.to_owned());
        let (mut body, mut exports) = (String::new(), Vec::new());
        let text = (self.source)(path)?;
        for line in code_lines(&text) {
            let code = if let Some(import) = line.strip_prefix("import ") {
                self.import(path, import)?.1
            } else if let Some(import) =
                line.strip_prefix("export ").filter(|it| it.starts_with('{'))
            {
                let (names, code) = self.import(path, import)?;
                exports.push(names);
                code
            } else if let Some(declaration) = line.strip_prefix("export ") {
                exports.push(declared(declaration).with_context(|| unknown(path, line))?);
                declaration.to_owned()
            } else {
                line.trim().to_owned()
            };
            body.extend([&code, "\n"]);
        }
        let (name, exports) = (variable(path), exports.join(", "));
        self.text += &format!("const {name} = (() => {{\n{body}return {{ {exports} }};\n}})();\n");
        self.ended.push(path.to_owned());
        Ok(exports)
    }

    /// Gives the names in `{ a, b } from "./c.js";`, and the code that binds them.
    fn import<'a>(&mut self, importer: &str, clause: &'a str) -> Result<(&'a str, String)> {
        let parts = || clause.strip_prefix("{ ")?.strip_suffix("\";")?.split_once(" } from \"");
        let Some((names, relative)) = parts().filter(|(names, _)| !names.contains(" as ")) else {
            bail!(unknown(importer, clause));
        };
        let path = resolve(importer, relative);
        if !self.ended.contains(&path) {
            ensure!(!self.begun.contains(&path), "{importer} and {path} import each other");
            self.add(&path)?;
        }
        Ok((names, format!("const {{ {names} }} = {};", variable(&path))))
    }
}

/// Leaves out blank lines, and those that hold only a comment.
fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut is_in_comment = false;
    text.lines().filter(move |line| {
        let line = line.trim();
        if is_in_comment || line.starts_with("/*") && !line.contains("*/") {
            is_in_comment = !line.ends_with("*/");
            return false;
        }
        let is_comment = line.starts_with("/*") && line.find("*/") == Some(line.len() - 2);
        !(line.is_empty() || line.starts_with("//") || is_comment)
    })
}

fn declared(declaration: &str) -> Option<&str> {
    let rest = DECLARATIONS.iter().find_map(|keyword| declaration.strip_prefix(keyword))?;
    rest.split([' ', '(']).next().filter(|name| name.starts_with(char::is_alphabetic))
}

fn resolve(importer: &str, relative: &str) -> String {
    let mut parts: Vec<&str> = importer.split('/').collect();
    parts.pop();
    for part in relative.split('/') {
        match part {
            "." => {}
            ".." => _ = parts.pop(),
            name => parts.push(name),
        }
    }
    parts.join("/")
}

fn variable(path: &str) -> String {
    format!("${}", path.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"))
}

fn unknown(path: &str, line: &str) -> String {
    format!("{path}: this form of import or export cannot be bundled: {line}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bundled(entry: &str) -> Result<String, String> {
        let source = |path: &str| match path {
            "in/main.js" => Ok(entry.to_owned()),
            "one.js" => Ok("/**\n * Why.\n */\n// So.\nexport const ONE = 1;".to_owned()),
            _ => bail!("no {path}"),
        };
        module("in/main.js", &source).map_err(|error| error.to_string())
    }

    #[test]
    fn a_module_comes_once_before_its_importers_and_without_its_comments() {
        let entry = "export { ONE } from \"../one.js\";\nexport function two() {\n  return 2;\n}";
        assert_eq!(
            bundled(entry).unwrap(),
            "const $one_js = (() => {\nconst ONE = 1;\nreturn { ONE };\n})();\n\
             const $in_main_js = (() => {\nconst { ONE } = $one_js;\nfunction two() {\nreturn 2;\n}\n\
             return { ONE, two };\n})();\nexport const { ONE, two } = $in_main_js;\n"
        );
    }

    #[test]
    fn what_would_be_joined_wrongly_is_refused() {
        for entry in ["import one from \"../one.js\";", "export default 1;", "export let a = 1;"] {
            assert!(bundled(entry).unwrap_err().contains("cannot be bundled"), "{entry}");
        }
        assert!(bundled("import { a } from \"./main.js\";").unwrap_err().contains("each other"));
    }
}
