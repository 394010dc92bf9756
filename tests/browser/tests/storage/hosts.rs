//! The five hosts in which a learner can use Setpoint.

use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;
use std::{env, process};

use setpoint_browser_tests::{Page, Site, in_checkout};
use zip::ZipArchive;

use crate::LESSON;

const FRAME: &str = r#"<iframe width="1350" height="800" src="SOURCE"></iframe>"#;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HostKind {
    Page,
    Element,
    Iframe,
    SingleFile,
    Scorm,
}

impl HostKind {
    pub fn site(self) -> Site {
        let site = Site::default().setpoint("setpoint/").file("elsewhere.html", "<!doctype html>");
        let with_page =
            |site: Site, body: &str| site.file("index.html", format!("<!doctype html>{body}"));
        match self {
            HostKind::Page | HostKind::SingleFile => site,
            HostKind::Element => with_page(site, &element("<setpoint-lab course></setpoint-lab>")),
            HostKind::Iframe => {
                with_page(site, &FRAME.replace("SOURCE", "setpoint/embed.html?course"))
            }
            HostKind::Scorm => {
                let runtime = in_checkout("node_modules/scorm-again/dist/scorm12.min.js");
                let site = site.file("scorm12.js", fs::read(runtime).unwrap());
                let site = with_scorm_zip(site.file("platform.js", include_str!("platform.js")));
                let scripts =
                    r#"<script src="scorm12.js"></script><script src="platform.js"></script>"#;
                let frame = FRAME.replace("SOURCE", &format!("course/lesson-{LESSON}.html"));
                with_page(site, &(scripts.to_owned() + &frame))
            }
        }
    }

    /// Opens this host in a new browser.
    pub fn open(self) -> Page {
        let page = Page::blank(vec![self.site().serve()]);
        self.visit(&page);
        page
    }

    pub fn visit(self, page: &Page) {
        page.visit(&match self {
            HostKind::Page => "setpoint/#sandbox".into(),
            HostKind::SingleFile => {
                let file = in_checkout("target/package/setpoint.html").canonicalize().unwrap();
                format!("file://{}#sandbox", file.display())
            }
            HostKind::Element | HostKind::Iframe | HostKind::Scorm => String::new(),
        });
        self.enter(page);
    }

    /// Enters the host's frame, if it has one. Call this after each page load.
    pub fn enter(self, page: &Page) {
        if matches!(self, HostKind::Iframe | HostKind::Scorm) {
            page.enter_frame();
        }
    }

    /// A SCORM item is one lesson, with no sandbox and no editor of lessons.
    pub fn has_course(self) -> bool {
        self != HostKind::Scorm
    }
}

/// The body of a course page that holds these labs.
pub fn element(labs: &str) -> String {
    format!(r#"<script src="setpoint/setpoint.js"></script>{labs}"#)
}

fn with_scorm_zip(mut site: Site) -> Site {
    let zip = File::open(in_checkout("target/package/setpoint-scorm.zip")).unwrap();
    let mut zip = ZipArchive::new(zip).unwrap();
    for index in 0..zip.len() {
        let mut entry = zip.by_index(index).unwrap();
        let mut bytes = Vec::new();
        entry.read_to_end(&mut bytes).unwrap();
        site = site.file(&format!("course/{}", entry.name().unwrap()), bytes);
    }
    site
}

/// A browser profile folder, which is removed on drop.
pub struct BrowserProfile(pub PathBuf);

impl BrowserProfile {
    pub fn of(host: HostKind) -> BrowserProfile {
        BrowserProfile(env::temp_dir().join(format!("setpoint-profile-{host:?}-{}", process::id())))
    }
}

impl Drop for BrowserProfile {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.0).ok();
    }
}
