//! The five ways in which a learner meets Setpoint.

use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;
use std::{env, process};

use setpoint_browser_tests::{Page, Site, in_checkout};
use zip::ZipArchive;

use crate::LESSON;

const FRAME: &str = r#"<iframe width="1350" height="800" src="SOURCE"></iframe>"#;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Host {
    Page,
    Element,
    Iframe,
    SingleFile,
    Scorm,
}

impl Host {
    pub fn site(self) -> Site {
        let site = Site::default().setpoint("setpoint/").file("elsewhere.html", "<!doctype html>");
        let with_page =
            |site: Site, body: &str| site.file("index.html", format!("<!doctype html>{body}"));
        match self {
            Host::Page | Host::SingleFile => site,
            Host::Element => with_page(site, &element("<setpoint-lab course></setpoint-lab>")),
            Host::Iframe => with_page(site, &FRAME.replace("SOURCE", "setpoint/embed.html?course")),
            Host::Scorm => {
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

    /// A browser that has it open.
    pub fn open(self) -> Page {
        let page = Page::blank(vec![self.site().serve()]);
        self.visit(&page);
        page
    }

    pub fn visit(self, page: &Page) {
        page.visit(&match self {
            Host::Page => "setpoint/#sandbox".into(),
            Host::SingleFile => {
                let file = in_checkout("target/package/setpoint.html").canonicalize().unwrap();
                format!("file://{}#sandbox", file.display())
            }
            Host::Element | Host::Iframe | Host::Scorm => String::new(),
        });
        self.enter(page);
    }

    /// For after each load of the page.
    pub fn enter(self, page: &Page) {
        if matches!(self, Host::Iframe | Host::Scorm) {
            page.enter_frame();
        }
    }

    /// A SCORM item is one lesson, with no sandbox and no editor of lessons.
    pub fn has_course(self) -> bool {
        self != Host::Scorm
    }
}

/// The body of a course page that holds these labs.
pub fn element(labs: &str) -> String {
    format!(r#"<script src="setpoint/setpoint.js"></script>{labs}"#)
}

fn with_scorm_zip(mut site: Site) -> Site {
    let zip = File::open(in_checkout("target/package/setpoint-scorm.zip")).unwrap();
    let mut zip = ZipArchive::new(zip).unwrap();
    for at in 0..zip.len() {
        let mut entry = zip.by_index(at).unwrap();
        let mut bytes = Vec::new();
        entry.read_to_end(&mut bytes).unwrap();
        site = site.file(&format!("course/{}", entry.name().unwrap()), bytes);
    }
    site
}

/// A browser's folder, for as long as this lives.
pub struct Profile(pub PathBuf);

impl Profile {
    pub fn of(host: Host) -> Profile {
        Profile(env::temp_dir().join(format!("setpoint-profile-{host:?}-{}", process::id())))
    }
}

impl Drop for Profile {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.0).ok();
    }
}
