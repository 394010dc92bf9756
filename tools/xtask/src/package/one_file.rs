//! Builds the stand-alone page. Everything is inlined, since a page opened from disk may not load
//! other files.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;

use super::{escape_markup, read_files};
use crate::files::read_text;
use crate::site::shipped_files;

pub fn page(site: &Path) -> Result<String> {
    let script = read_text(&site.join("page.js"))?;
    let ends_early = ["</script", "<!--"].iter().any(|mark| script.contains(mark));
    ensure!(!ends_early, "page.js holds `</script` or `<!--`, and so cannot be put in a page");

    let mut scripts = String::new();
    for (name, bytes) in read_files(site, shipped_files(site)?)? {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
        gzip.write_all(&bytes)?;
        let name = escape_markup(&name);
        let packed = STANDARD.encode(gzip.finish()?);
        scripts += &format!("<script type=\"text/plain\" data-file=\"{name}\">{packed}</script>\n");
    }
    scripts += &format!("<script>\n{script}</script>");
    let style = format!("<style>\n{}</style>", read_text(&site.join("page.css"))?);

    let page = read_text(&site.join("index.html"))?;
    let page = replace_tag(&page, "<link rel=\"preload\"", ">", "")?;
    let page = replace_tag(&page, "<link rel=\"stylesheet\"", ">", &style)?;
    replace_tag(&page, "<script src=\"page.js", "</script>", &scripts)
}

fn replace_tag(page: &str, start: &str, end: &str, replacement: &str) -> Result<String> {
    let parts =
        page.split_once(start).and_then(|(before, rest)| Some((before, rest.split_once(end)?)));
    let (before, (_, after)) = parts.with_context(|| format!("index.html has no `{start}`"))?;
    Ok([before, replacement, after].concat())
}
