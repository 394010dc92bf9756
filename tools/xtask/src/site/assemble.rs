//! Turns Trunk's output into the site: its WebAssembly, and a script for each way to use that.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::bundle;
use super::modules::{self, MAIN_MODULE};
use super::rehearsal::{self, FIRST_HALF, SECOND_HALF};
use crate::files::{list_files, read, read_text, write};
use crate::workspace::{Workspace, env_path};

const COPIED_FILES: [(&str, &str); 2] =
    [("web/site/embed.css", "embed.css"), ("web/styles/page.css", "page.css")];

pub fn assemble(workspace: &Workspace) -> Result<()> {
    let folder = &env_path("TRUNK_STAGING_DIR").context("only Trunk runs this: try `dist`")?;
    let from_trunk = ["setpoint-web_bg.wasm", "setpoint-web.js"].map(|name| folder.join(name));
    let bindgen_wasm = read(&from_trunk[0])?;
    let glue = read_text(&from_trunk[1])?;
    from_trunk.iter().try_for_each(fs::remove_file)?;

    modules::publish_whole(workspace, &bindgen_wasm, folder)?;
    modules::publish_interpreter(workspace, folder)?;
    crate::lessons::publish(workspace, folder)?;
    wrap_markdown_in_json(folder)?;
    for (from, to) in COPIED_FILES {
        write(&folder.join(to), read_text(&workspace.root.join(from))?)?;
    }
    let index = read_text(&folder.join("index.html"))?;
    write_loaders(workspace, folder, &glue, &index)?;
    if env_path(rehearsal::SPLIT_VARIABLE).is_some() {
        rehearsal::publish_halves(workspace, &bindgen_wasm, folder)?;
        write_loaders(workspace, folder, &glue, &index)?;
    }
    Ok(())
}

/// Writes the pages and scripts. They hold the names of the other files, and the build's
/// fingerprint.
fn write_loaders(workspace: &Workspace, folder: &Path, glue: &str, index: &str) -> Result<()> {
    let shipped = shipped_files(folder)?;
    let build = fingerprint(folder)?;
    let halves = folder.join(FIRST_HALF).exists().then_some([FIRST_HALF, SECOND_HALF]);
    let first_lesson = crate::lessons::first(workspace)?;
    let styles = read_text(&workspace.root.join("web/styles/element.css"))?;
    let generated = [
        ("bindings.js", bindings(glue)),
        ("locations.js", locations(&shipped)),
        ("page.js", export("HALVES", json!(halves)) + &export("FIRST_LESSON", first_lesson)),
        ("shipped.js", export("SHIPPED", json!(shipped)) + &export("BUILD", json!(build))),
        ("styles.js", export("ELEMENT_STYLES", json!(styles))),
    ];
    bundle::write_all(workspace, folder, &generated)?;

    let embed = read_text(&workspace.root.join("web/site/embed.html"))?;
    let index =
        index.replace("MODULE?", &format!("{}?", halves.map_or(MAIN_MODULE, |names| names[0])));
    for (name, page) in [("embed.html", embed), ("index.html", index)] {
        write(&folder.join(name), page.replace("?v=BUILD", &format!("?v={build}")))?;
    }
    Ok(())
}

/// Lists the site's files that are loaded on demand. It leaves out the pages and the files that
/// only they use.
pub fn shipped_files(site: &Path) -> Result<Vec<String>> {
    let is_half = |name: &str| [FIRST_HALF, SECOND_HALF].contains(&name);
    Ok(asset_files(site)?.into_iter().filter(|name| !is_half(name)).collect())
}

fn asset_files(site: &Path) -> Result<Vec<String>> {
    let is_page_part =
        |name: &str| [".css", ".html", ".js"].iter().any(|extension| name.ends_with(extension));
    Ok(list_files(site)?.into_iter().filter(|name| !is_page_part(name)).collect())
}

/// Replaces each `.md` file by a `.md.json` file. mdBook, MkDocs and GitHub Pages would render
/// Markdown files as pages, or drop them.
fn wrap_markdown_in_json(folder: &Path) -> Result<()> {
    for name in list_files(folder)?.iter().filter(|name| name.ends_with(".md")) {
        let text = read_text(&folder.join(name))?;
        write(&folder.join(format!("{name}.json")), json!(text).to_string())?;
        fs::remove_file(folder.join(name))?;
    }
    Ok(())
}

fn fingerprint(folder: &Path) -> Result<String> {
    let mut hasher = DefaultHasher::new();
    for name in asset_files(folder)? {
        (read(&folder.join(&name))?, name).hash(&mut hasher);
    }
    Ok(format!("{:08x}", hasher.finish() as u32))
}

fn export(name: &str, value: Value) -> String {
    format!("export const {name} = {value};\n")
}

/// Wraps wasm-bindgen's glue code in a function. The glue serves one instance, so each instance
/// calls the function for its own copy.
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
