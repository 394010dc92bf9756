//! Turns Trunk's output into the site: its WebAssembly, and a script for each way to use that.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;

use super::bundle;
use super::modules::{self, WHOLE};
use super::rehearsal::{self, FIRST_HALF, SECOND_HALF};
use crate::files::{names_under, read, read_text, write};
use crate::workspace::{Workspace, setting};

/// Each is made from the file of the same name in web/js/entries.
const SCRIPTS: [&str; 4] = ["embed.js", "page.js", "scorm.js", "setpoint.js"];
const MODULE: &str = "module.js";
const COPIED: [(&str, &str); 2] =
    [("web/site/embed.css", "embed.css"), ("web/styles/page.css", "page.css")];

pub fn assemble(workspace: &Workspace) -> Result<()> {
    let folder = &setting("TRUNK_STAGING_DIR").context("only Trunk runs this: try `dist`")?;
    let from_trunk = ["setpoint-web_bg.wasm", "setpoint-web.js"].map(|name| folder.join(name));
    let (bound, glue) = (read(&from_trunk[0])?, read_text(&from_trunk[1])?);
    from_trunk.iter().try_for_each(fs::remove_file)?;

    modules::publish_whole(workspace, &bound, folder)?;
    modules::publish_interpreter(workspace, folder)?;
    crate::lessons::publish(workspace, folder)?;
    disguise_markdown(folder)?;
    for (from, to) in COPIED {
        write(&folder.join(to), read_text(&workspace.root.join(from))?)?;
    }
    let index = read_text(&folder.join("index.html"))?;
    write_loaders(workspace, folder, &glue, &index)?;
    if setting(rehearsal::WANTED).is_some() {
        rehearsal::publish_halves(workspace, &bound, folder)?;
        write_loaders(workspace, folder, &glue, &index)?;
    }
    Ok(())
}

/// The pages and scripts, which name the other files and the build that those belong to.
fn write_loaders(workspace: &Workspace, folder: &Path, glue: &str, index: &str) -> Result<()> {
    let (shipped, build) = (shipped(folder)?, fingerprint(folder)?);
    let halves = folder.join(FIRST_HALF).exists().then_some([FIRST_HALF, SECOND_HALF]);
    let first_lesson = crate::lessons::first(workspace)?;
    let source = |path: &str| match path {
        "generated/bindings.js" => Ok(bindings(glue)),
        "generated/page.js" => Ok(format!(
            "export const HALVES = {};\nexport const FIRST_LESSON = {};",
            json!(halves),
            json!(first_lesson)
        )),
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

    let embed = read_text(&workspace.root.join("web/site/embed.html"))?;
    let index = index.replace("MODULE?", &format!("{}?", halves.map_or(WHOLE, |it| it[0])));
    for (name, page) in [("embed.html", embed), ("index.html", index)] {
        write(&folder.join(name), page.replace("?v=BUILD", &format!("?v={build}")))?;
    }
    Ok(())
}

/// The files of a site that are loaded on demand, as opposed to its pages and what only they use.
pub fn shipped(site: &Path) -> Result<Vec<String>> {
    let is_half = |name: &str| [FIRST_HALF, SECOND_HALF].contains(&name);
    Ok(loaded(site)?.into_iter().filter(|name| !is_half(name)).collect())
}

fn loaded(site: &Path) -> Result<Vec<String>> {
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

fn fingerprint(folder: &Path) -> Result<String> {
    let mut hasher = DefaultHasher::new();
    for name in loaded(folder)? {
        (read(&folder.join(&name))?, name).hash(&mut hasher);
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
