//! A SCORM 1.2 course: one page for each lesson, and the manifest that lists them.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::{PackageFiles, escape_markup, read_files};
use crate::files::{list_files, read_text};
use crate::lessons;
use crate::site::shipped_files;
use crate::workspace::Workspace;

#[derive(Debug)]
pub struct ScormLesson {
    name: String,
    title: String,
    text: String,
    /// Whether it comes from a path, and so is not among the site's files.
    is_custom: bool,
}

/// Returns the lessons with these names or paths, in that order. If `wanted` is empty, returns all
/// those in `folder`.
pub fn select_lessons(folder: &Path, wanted: &[String]) -> Result<Vec<ScormLesson>> {
    let files = list_files(folder)?;
    let names = files.iter().filter_map(|file| file.strip_suffix(".md"));
    let known: Vec<&str> = names.filter(|name| lessons::is_lesson(name)).collect();
    let built_in = |name: &str| read_lesson(&folder.join(format!("{name}.md")), false);
    if wanted.is_empty() {
        let mut all = known.into_iter().map(built_in).collect::<Result<Vec<_>>>()?;
        all.sort_by_key(|lesson| lessons::course_order(&lesson.text));
        return Ok(all);
    }

    let mut chosen: Vec<ScormLesson> = Vec::new();
    for word in wanted {
        let lesson = match word.as_str() {
            name if known.contains(&name) => built_in(name)?,
            path if path.ends_with(".md") => read_lesson(Path::new(path), true)?,
            _ => bail!("`{word}` is neither a .md file nor one of: {}", known.join(", ")),
        };
        let is_new = chosen.iter().all(|other| other.name != lesson.name);
        ensure!(is_new, "two of the lessons are called {}", lesson.name);
        chosen.push(lesson);
    }
    Ok(chosen)
}

fn read_lesson(path: &Path, is_custom: bool) -> Result<ScormLesson> {
    let text = read_text(path)?;
    let title =
        lessons::title(&text).with_context(|| format!("{} has no title", path.display()))?;
    // The name is used in a URL and in an XML identifier, so it must be plain ASCII.
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    Ok(ScormLesson {
        name: stem.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-"),
        title: title.to_owned(),
        text,
        is_custom,
    })
}

pub fn contents(
    workspace: &Workspace,
    site: &Path,
    lessons: &[ScormLesson],
) -> Result<PackageFiles> {
    let mut names = shipped_files(site)?;
    names.extend(["embed.css".into(), "scorm.js".into()]);
    let mut contents = read_files(site, names)?;

    let template = read_text(&workspace.root.join("web/site/scorm.html"))?;
    let (before, after) = template.split_once("{source}").context("scorm.html has no {source}")?;
    let mut pages = Vec::new();
    for ScormLesson { name, title, text, is_custom } in lessons {
        let source = if *is_custom {
            contents.push((format!("own/{name}.txt"), text.clone().into()));
            format!("src=\"own/{name}.txt\"")
        } else {
            format!("lesson=\"{name}\"")
        };
        let page =
            [before.replace("{title}", &escape_markup(title)), source, after.to_owned()].concat();
        pages.push((format!("lesson-{name}.html"), page.into()));
    }
    let manifest = manifest(lessons, &contents);
    Ok([vec![("imsmanifest.xml".into(), manifest.into())], pages, contents].concat())
}

fn manifest(lessons: &[ScormLesson], shared: &PackageFiles) -> String {
    let mut items = String::new();
    let mut resources = String::new();
    let mut files = String::new();
    for ScormLesson { name, title, .. } in lessons {
        let title = escape_markup(title);
        let page = format!("lesson-{name}.html");
        items += &format!(
            r#"
      <item identifier="item-{name}" identifierref="lesson-{name}"><title>{title}</title></item>"#
        );
        resources += &format!(
            r#"
    <resource identifier="lesson-{name}" type="webcontent" adlcp:scormtype="sco" href="{page}">
      <file href="{page}"/>
      <dependency identifierref="shared"/>
    </resource>"#
        );
    }
    for (name, _) in shared {
        files += &format!("\n      <file href=\"{}\"/>", escape_markup(name));
    }
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<manifest identifier="setpoint" version="1"
    xmlns="http://www.imsproject.org/xsd/imscp_rootv1p1p2"
    xmlns:adlcp="http://www.adlnet.org/xsd/adlcp_rootv1p2">
  <metadata><schema>ADL SCORM</schema><schemaversion>1.2</schemaversion></metadata>
  <organizations default="course">
    <organization identifier="course">
      <title>Setpoint: how Kubernetes reconciles</title>{items}
    </organization>
  </organizations>
  <resources>{resources}
    <resource identifier="shared" type="webcontent" adlcp:scormtype="asset">{files}
    </resource>
  </resources>
</manifest>
"#
    )
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::files::write;

    #[test]
    fn lessons_come_in_the_order_asked_for_or_else_in_that_of_the_course() {
        let folder = std::env::temp_dir().join(format!("setpoint-scorm-{}", std::process::id()));
        for (name, track) in [("a", "10 Late"), ("b", "2 Early"), ("glossary", "")] {
            let text = format!("---\r\ntitle: {name}!\r\ntrack: {track}\r\n---\r\n");
            write(&folder.join(format!("{name}.md")), text).unwrap();
        }
        let titles = |words: &[&str]| {
            let words: Vec<String> = words.iter().map(|word| word.to_string()).collect();
            let lessons = select_lessons(&folder, &words).map_err(|error| error.to_string())?;
            Ok::<String, String>(lessons.into_iter().map(|lesson| lesson.title).collect())
        };
        let own = folder.join("a.md").display().to_string();
        assert_eq!(titles(&[]).unwrap(), "b!a!");
        assert_eq!(titles(&[&own, "b"]).unwrap(), "a!b!");
        assert_eq!(titles(&["a", &own]).unwrap_err(), "two of the lessons are called a");
        assert_eq!(titles(&["c"]).unwrap_err(), "`c` is neither a .md file nor one of: a, b");
        fs::remove_dir_all(folder).unwrap();
    }

    #[test]
    fn front_matter_is_read_as_for_the_catalogue() {
        let folder = std::env::temp_dir().join(format!("setpoint-titles-{}", std::process::id()));
        write(&folder.join("a.md"), "---\ntitle: \"Pods: why\"\n---\ntrack: 1 Prose\n").unwrap();
        write(&folder.join("b.md"), "---\ntitle: Nodes\ntrack: 2 Early\n---\n").unwrap();
        let lessons = select_lessons(&folder, &[]).unwrap();
        let titles = Vec::from_iter(lessons.iter().map(|lesson| lesson.title.as_str()));
        assert_eq!(titles, ["Nodes", "Pods: why"]);
        fs::remove_dir_all(folder).unwrap();
    }

    #[test]
    fn a_title_stays_text() {
        let lesson = ScormLesson {
            name: "a".into(),
            title: "<b> & co".into(),
            text: String::new(),
            is_custom: false,
        };
        assert!(manifest(&[lesson], &Vec::new()).contains("<title>&lt;b&gt; &amp; co</title>"));
    }
}
