//! Puts the site together: its WebAssembly, its lessons, and a script for each way to use them.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::editor::{self, EDITOR_SCRIPT};
use super::modules::{self, PageModules};
use super::{BuildProfile, bundle};
use crate::files::{list_files, read, read_text, short_hash, write};
use crate::workspace::Workspace;

const COPIED_FILES: [(&str, &str); 2] =
    [("web/site/embed.css", "embed.css"), ("web/site/embed.html", "embed.html")];

/// The picture in index.html is drawn by the same style sheets as the simulator that replaces it.
const PAGE_STYLES: [&str; 12] = [
    "base",
    "app",
    "header",
    "ladder",
    "stage",
    "cards",
    "pod-glyph",
    "pod",
    "loops",
    "lesson",
    "course",
    "page",
];

/// Writes the site into a folder that holds only index.html.
pub fn assemble(workspace: &Workspace, folder: &Path, profile: BuildProfile) -> Result<()> {
    let page = modules::publish_page(workspace, folder, profile)?;
    modules::publish_interpreter(workspace, folder, profile)?;
    editor::publish(workspace, folder)?;
    crate::lessons::publish(workspace, folder)?;
    wrap_markdown_in_json(folder)?;
    for (from, to) in COPIED_FILES {
        write(&folder.join(to), read_text(&workspace.root.join(from))?)?;
    }
    let sheets =
        PAGE_STYLES.map(|name| read_text(&workspace.root.join(format!("web/styles/{name}.css"))));
    write(&folder.join("page.css"), sheets.into_iter().collect::<Result<String>>()?)?;
    write_loaders(workspace, folder, &page)
}

/// Writes the scripts, and completes the pages. They hold the names of the other files, and the
/// build's fingerprint.
fn write_loaders(workspace: &Workspace, folder: &Path, page: &PageModules) -> Result<()> {
    let shipped = shipped_files(folder)?;
    let build = fingerprint(workspace, folder)?;
    let styles = read_text(&workspace.root.join("web/styles/element.css"))?;
    let listing = [
        export("SHIPPED", json!(shipped)),
        export("FEATURES", json!(page.features)),
        export("BUILD", json!(build)),
    ];
    let generated = [
        ("bindings.js", bindings(&page.glue)),
        ("locations.js", locations(&shipped)),
        ("shipped.js", listing.concat()),
        ("styles.js", export("ELEMENT_STYLES", json!(styles))),
    ];
    bundle::write_all(workspace, folder, &generated)?;

    for page in ["embed.html", "index.html"].map(|name| folder.join(name)) {
        write(&page, read_text(&page)?.replace("?v=BUILD", &format!("?v={build}")))?;
    }
    Ok(())
}

/// Lists the site's files that are loaded on demand. It leaves out the pages and their scripts and
/// style sheets.
pub fn shipped_files(site: &Path) -> Result<Vec<String>> {
    let is_page_part = |name: &str| {
        name != EDITOR_SCRIPT
            && [".css", ".html", ".js"].iter().any(|extension| name.ends_with(extension))
    };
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

/// Returns a hash of the site's files, and of the sources of the scripts that will be added to it.
fn fingerprint(workspace: &Workspace, site: &Path) -> Result<String> {
    let mut contents = Vec::new();
    for folder in [site, &workspace.root.join("web/js"), &workspace.root.join("web/styles")] {
        for name in list_files(folder)? {
            contents.push((read(&folder.join(&name))?, name));
        }
    }
    Ok(short_hash(&contents))
}

fn export(name: &str, value: Value) -> String {
    format!("export const {name} = {value};\n")
}

/// Wraps wasm-bindgen's glue code in a function. The glue serves one instance, so each instance
/// calls the function for its own copy.
fn bindings(glue: &str) -> String {
    let start = "export function bindings({ WebAssembly, setInterval, require, lastLoadError }) {";
    format!("{start}\n{glue}\nreturn wasm_bindgen;\n}}")
}

fn locations(names: &[String]) -> String {
    let entry = |name| {
        format!("{0}: new URL({1}, import.meta.url),\n", json!(name), json!(format!("./{name}")))
    };
    format!("export const LOCATIONS = {{\n{}}};", names.iter().map(entry).collect::<String>())
}
