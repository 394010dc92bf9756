//! `cargo xtask package`: every form in which Setpoint is handed out, from one build of the site.

mod npm;
mod one_file;
mod scorm;

use std::io::{Cursor, Write};
use std::path::Path;

use anyhow::Result;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::files::{self, list, names_under, remove_folder, write};
use crate::site::{self, Profile};
use crate::workspace::{Workspace, announce};

/// Names and contents.
type Contents = Vec<(String, Vec<u8>)>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PackageOptions {
    pub profile: Profile,
    /// For the SCORM zip, each by its name or its path. If there are none, the whole course.
    pub lessons: Vec<String>,
}

pub fn package(workspace: &Workspace, options: &PackageOptions) -> Result<()> {
    // A mistaken name should not cost a build.
    let lessons = scorm::choose(&workspace.root.join("lessons"), &options.lessons)?;
    site::dist(workspace, options.profile)?;

    announce("Packaging the site");
    let (site, out) = (workspace.root.join("dist"), workspace.root.join("target").join("package"));
    remove_folder(&out)?;
    write(&out.join("setpoint-site.zip"), zipped(&read(&site, names_under(&site)?)?)?)?;
    write(&out.join("setpoint.html"), one_file::page(&site)?)?;
    write(&out.join("setpoint-scorm.zip"), zipped(&scorm::contents(workspace, &site, &lessons)?)?)?;
    npm::pack(workspace, &site, &out)?;

    announce("The packages are in target/package/");
    list(&out)
}

fn read(folder: &Path, names: Vec<String>) -> Result<Contents> {
    names.into_iter().map(|name| Ok((name.clone(), files::read(&folder.join(name))?))).collect()
}

fn zipped(contents: &Contents) -> Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in contents {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

/// As text or a quoted attribute, in HTML or XML.
fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
