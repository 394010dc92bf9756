//! `cargo xtask package`: builds the site once, and makes every distribution package from it.

mod npm;
mod one_file;
mod scorm;

use std::io::{Cursor, Write};
use std::path::Path;

use anyhow::Result;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::files::{self, list_files, print_sizes, remove_folder, write};
use crate::site::{self, BuildProfile};
use crate::workspace::{Workspace, announce};

/// The name and contents of each file in a package.
type PackageFiles = Vec<(String, Vec<u8>)>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PackageOptions {
    pub profile: BuildProfile,
    /// The lessons for the SCORM zip, each by name or path. Empty means the whole course.
    pub lessons: Vec<String>,
}

pub fn package(workspace: &Workspace, options: &PackageOptions) -> Result<()> {
    // Check the lesson names first, so that a typo fails before the slow build.
    let lessons = scorm::select_lessons(&workspace.root.join("lessons"), &options.lessons)?;
    site::dist(workspace, options.profile)?;

    announce("Packaging the site");
    let site = workspace.root.join("dist");
    let out = workspace.root.join("target").join("package");
    remove_folder(&out)?;
    write(&out.join("setpoint-site.zip"), to_zip(&read_files(&site, list_files(&site)?)?)?)?;
    write(&out.join("setpoint.html"), one_file::page(&site)?)?;
    write(&out.join("setpoint-scorm.zip"), to_zip(&scorm::contents(workspace, &site, &lessons)?)?)?;
    npm::pack(workspace, &site, &out)?;

    announce("The packages are in target/package/");
    print_sizes(&out)
}

fn read_files(folder: &Path, names: Vec<String>) -> Result<PackageFiles> {
    names.into_iter().map(|name| Ok((name.clone(), files::read(&folder.join(name))?))).collect()
}

fn to_zip(contents: &PackageFiles) -> Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in contents {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

/// Escapes text for an element or a double-quoted attribute, in HTML or XML.
fn escape_markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
