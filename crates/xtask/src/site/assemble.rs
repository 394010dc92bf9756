//! Turns Trunk's output into the site: its WebAssembly, and a script for each way to use that.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;

use super::{bundle, interpreter};
use crate::files::{names_under, read_text, write};
use crate::workspace::{Workspace, setting};

/// Each is made from the file of the same name in web/js/entries.
const SCRIPTS: [&str; 3] = ["embed.js", "page.js", "setpoint.js"];
const MODULE: &str = "module.js";
const COPIED: [(&str, &str); 3] = [
    ("web/site/embed.css", "embed.css"),
    ("web/site/embed.html", "embed.html"),
    ("web/styles/page.css", "page.css"),
];

pub fn assemble(workspace: &Workspace) -> Result<()> {
    let folder = &setting("TRUNK_STAGING_DIR").context("only Trunk runs this: try `dist`")?;
    fs::rename(folder.join("setpoint-web_bg.wasm"), folder.join("setpoint.wasm"))?;
    let glue = read_text(&folder.join("setpoint-web.js"))?;
    fs::remove_file(folder.join("setpoint-web.js"))?;

    interpreter::publish(workspace, folder)?;
    crate::lessons::publish(workspace, folder)?;
    disguise_markdown(folder)?;
    let shipped = shipped(folder)?;
    let build = fingerprint(folder, &shipped)?;
    let source = |path: &str| match path {
        "generated/bindings.js" => Ok(bindings(&glue)),
        "generated/locations.js" => Ok(locations(&shipped)),
        "generated/shipped.js" => Ok(format!(
            "export const SHIPPED = {};\nexport const BUILD = {};",
            json!(shipped),
            json!(build)
        )),
        "generated/styles.js" => read_text(&workspace.root.join("web/styles/element.css"))
            .map(|styles| format!("export const ELEMENT_STYLES = {};", json!(styles))),
        _ => read_text(&workspace.root.join("web/js").join(path)),
    };
    for name in SCRIPTS {
        write(&folder.join(name), bundle::script(&format!("entries/{name}"), &source)?)?;
    }
    write(&folder.join(MODULE), bundle::module(&format!("entries/{MODULE}"), &source)?)?;
    for (from, to) in COPIED {
        write(&folder.join(to), read_text(&workspace.root.join(from))?)?;
    }
    for page in ["embed.html", "index.html"].map(|name| folder.join(name)) {
        write(&page, read_text(&page)?.replace("?v=BUILD", &format!("?v={build}")))?;
    }
    Ok(())
}

/// The files of a site that are loaded on demand, as opposed to its pages and their scripts.
pub fn shipped(site: &Path) -> Result<Vec<String>> {
    let is_page_part = |name: &str| [".css", ".html", ".js"].iter().any(|end| name.ends_with(end));
    Ok(names_under(site)?.into_iter().filter(|name| !is_page_part(name)).collect())
}

/// mdBook, MkDocs and GitHub Pages would make pages of these files, or drop them.
fn disguise_markdown(folder: &Path) -> Result<()> {
    for name in names_under(folder)?.iter().filter(|name| name.ends_with(".md")) {
        let text = read_text(&folder.join(name))?;
        write(&folder.join(format!("{name}.json")), json!(text).to_string())?;
        fs::remove_file(folder.join(name))?;
    }
    Ok(())
}

fn fingerprint(folder: &Path, names: &[String]) -> Result<String> {
    let mut hasher = DefaultHasher::new();
    for name in names {
        (name, fs::read(folder.join(name))?).hash(&mut hasher);
    }
    Ok(format!("{:08x}", hasher.finish() as u32))
}

/// wasm-bindgen's code serves one instance. Inside a function, it serves as many as are wanted.
fn bindings(glue: &str) -> String {
    let start = "export function bindings({ WebAssembly, setInterval }) {";
    format!("{start}\n{glue}\nreturn wasm_bindgen;\n}}")
}

fn locations(names: &[String]) -> String {
    let entry = |name| {
        format!("{0}: new URL({1}, import.meta.url),\n", json!(name), json!(format!("./{name}")))
    };
    format!("export const LOCATIONS = {{\n{}}};", names.iter().map(entry).collect::<String>())
}
