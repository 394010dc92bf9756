//! A server, standing in for whatever an image really runs.

pub mod image;
mod manner;

use std::fmt;
use std::time::Duration;

use setpoint_api::{Time, Value};

use super::disk::Disk;
use super::news::News;
use crate::network::Failure;
pub use image::Image;
pub use manner::{Manner, Shutdown};

/// The application's own state, which the kubelet knows only through probes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Health {
    #[default]
    Healthy,
    /// It answers every request with an error.
    Broken,
    /// It accepts connections, and answers none.
    Hung,
}

impl fmt::Display for Health {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(["healthy", "broken", "hung"][*self as usize])
    }
}

/// The answer to an HTTP request.
#[derive(Clone, Debug, Default)]
pub struct Page {
    pub status: u16,
    pub body: String,
    pub delay: Duration,
}

#[derive(Clone)]
pub struct App {
    pub health: Health,
    pub ports: Vec<i64>,
    /// Those of its ports that are more than a guess, and so can clash.
    bound: Vec<i64>,
    spec: Value,
    image: Image,
    manner: Manner,
    /// It was given a configuration file, which is not read.
    is_configured: bool,
    opens_at: Option<Time>,
    breaks_at: Option<Time>,
    closes_at: Option<Time>,
    is_closed: bool,
}

impl App {
    pub fn new(spec: &Value, args: &[String], manner: Manner, disk: &Disk, now: Time) -> App {
        let image = Image::of(spec);
        let is_configured =
            image.value("config").is_some_and(|path| disk.list(spec, path).is_some());
        let mut ports: Vec<i64> = ports_in(args).collect();
        // A command line or a variable may have moved the port in a way that is not simulated.
        let may_differ = is_configured
            || (ports.is_empty() && !(spec["command"].is_null() && args.is_empty()))
            || spec["env"].items().iter().any(|it| it["name"].str().contains("PORT"));
        if ports.is_empty() {
            ports.extend(image.words("ports").filter_map(|port| port.parse::<i64>().ok()));
        }
        let bound = if image.is_known() && !may_differ { ports.clone() } else { Vec::new() };
        if is_configured || !args.is_empty() || image.value("ports").is_none() {
            ports.extend(spec["ports"].items().iter().map(|port| port["containerPort"].int()));
        }
        let breaks_after = image.value("breaks-after").and_then(manner::span);
        App {
            health: Health::Healthy,
            ports,
            bound,
            spec: spec.clone(),
            image,
            manner,
            is_configured,
            opens_at: (!manner.startup.is_zero()).then(|| now + manner.startup),
            breaks_at: breaks_after.map(|span| now + span),
            closes_at: None,
            is_closed: false,
        }
    }

    /// What it logs once it is up.
    pub fn greeting(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.image.values("log")
    }

    pub fn is_starting_up(&self) -> bool {
        self.opens_at.is_some()
    }

    pub fn is_open(&self) -> bool {
        !self.is_starting_up() && !self.is_closed
    }

    /// An unknown server that declares no port is trusted with any.
    pub fn has_port(&self, port: i64) -> bool {
        self.ports.contains(&port) || (self.ports.is_empty() && !self.image.is_known())
    }

    /// A port that it wants and `other` holds.
    pub fn clash_with(&self, other: &App) -> Option<i64> {
        self.bound.iter().copied().find(|port| !other.is_closed && other.bound.contains(port))
    }

    pub fn next_change_at(&self) -> Option<Time> {
        [self.opens_at, self.breaks_at, self.closes_at].into_iter().flatten().min()
    }

    pub fn advance(&mut self, now: Time) -> Option<News> {
        let is_due = |at: &mut Time| *at <= now;
        if self.opens_at.take_if(is_due).is_some() {
            return Some(News::OpenedPort);
        }
        if self.breaks_at.take_if(is_due).is_some() {
            self.health = Health::Broken;
            return Some(News::Became(Health::Broken));
        }
        self.closes_at.take_if(is_due)?;
        (self.is_closed, self.opens_at) = (true, None);
        Some(News::ClosedPort)
    }

    /// Takes SIGTERM, and gives the time at which it will close its port, if it will.
    pub fn terminate(&mut self, now: Time) -> Option<Time> {
        let Shutdown::ServesFor(span) = self.manner.shutdown else { return None };
        if self.health != Health::Hung && !self.is_closed {
            self.closes_at.get_or_insert(now + span);
        }
        self.closes_at
    }

    pub fn get(&self, path: &str, hostname: &str, disk: &Disk) -> Result<Page, Failure> {
        let (status, body) = match self.health {
            Health::Hung => return Err(Failure::AppHung),
            _ if self.image.is("not-http") => return Err(Failure::NotHttp),
            Health::Broken => (500, "Internal Server Error\n".into()),
            Health::Healthy => self.content(path, hostname, disk),
        };
        Ok(Page { status, body, delay: self.manner.response_time(&self.spec) })
    }

    fn content(&self, path: &str, hostname: &str, disk: &Disk) -> (u16, String) {
        let Some(root) = self.image.value("root") else { return (200, self.page(hostname)) };
        let path = path.split('?').next().unwrap_or_default();
        let index = if path.ends_with('/') { "index.html" } else { "" };
        match disk.read(&self.spec, &format!("{root}{path}{index}")) {
            Ok(text) => (200, text),
            Err(_) if self.is_configured => (200, self.page(hostname)),
            Err(_) if path == "/" => (403, "403 Forbidden\n".into()),
            Err(_) => (404, "404 Not Found\n".into()),
        }
    }

    fn page(&self, hostname: &str) -> String {
        let tag = image::name_and_tag(&self.spec).1;
        match front_page(self.image) {
            Some(page) => (page.replace("{hostname}", hostname).replace("{tag}", tag))
                .replace("{major}", tag.trim_start_matches('v')),
            None => format!("Hostname: {hostname}\nImage: {}\n", self.spec["image"].str()),
        }
    }
}

pub fn front_page(image: Image) -> Option<String> {
    image.value("page").map(|_| image.values("page").flat_map(|line| [line, "\n"]).collect())
}

/// The ports in `--port 8080`, `-listen=:5678`, `-lp 80` and `http.server 8000`.
fn ports_in(args: &[String]) -> impl Iterator<Item = i64> {
    let words = || args.iter().flat_map(|arg| arg.split('='));
    words().zip(words().skip(1)).filter_map(|(flag, value)| {
        let names_port = ["port", "listen", "addr", "bind", "http.server"]
            .iter()
            .any(|word| flag.contains(word))
            || (flag.starts_with('-') && !flag.starts_with("--") && flag.ends_with(['p', 'l']));
        value.rsplit(':').next()?.parse::<u16>().ok().filter(|_| names_port).map(i64::from)
    })
}
