//! What the containers of a pod share: an address, ports and files.

use setpoint_api::{Object, Text, Time, Value};
use setpoint_script::Output;

use super::app::{App, Health, Page};
use super::disk::Disk;
use super::log::Log;
use super::storage::Attachment;
use crate::draw::Draw;
use crate::network::Failure;

#[derive(Clone)]
pub struct Site {
    /// The pod as the kubelet last heard of it.
    pub pod: Object,
    pub ip: Text,
    pub host_ip: Text,
    pub draw: Draw,
    pub disk: Disk,
    pub attachments: Vec<Attachment>,
    /// By container, init containers first.
    apps: Vec<Option<App>>,
    logs: Vec<Log>,
    app_changes: u64,
    /// Whether anything was printed since the kubelet last looked.
    pub has_printed: bool,
}

impl Site {
    pub fn new(pod: &Object, ip: Text, host_ip: Text, draw: Draw) -> Site {
        let count = specs(pod).count();
        let (apps, logs) = (vec![None; count], vec![Log::default(); count]);
        let (disk, attachments, app_changes, has_printed) = Default::default();
        Site {
            pod: pod.clone(),
            ip,
            host_ip,
            draw,
            disk,
            attachments,
            apps,
            logs,
            app_changes,
            has_printed,
        }
    }

    /// While this stays the same, so does all that a process in the pod can see of the pod.
    pub fn revision(&self) -> u64 {
        self.app_changes + self.disk.revision
    }

    pub fn hostname(&self) -> &str {
        self.pod["spec"]["hostname"].as_str().unwrap_or(self.pod.name())
    }

    pub fn apps(&self) -> impl Iterator<Item = &App> {
        self.apps.iter().flatten()
    }

    pub fn app(&self, index: usize) -> Option<&App> {
        self.apps[index].as_ref()
    }

    pub fn app_mut(&mut self, index: usize) -> &mut Option<App> {
        self.app_changes += 1;
        &mut self.apps[index]
    }

    pub fn log(&self, index: usize) -> &Log {
        &self.logs[index]
    }

    pub fn log_mut(&mut self, index: usize) -> &mut Log {
        self.has_printed = true;
        &mut self.logs[index]
    }

    pub fn record(&mut self, index: usize, output: &Output, now: Time) {
        if *output != Output::default() {
            self.log_mut(index).record(output, now);
        }
    }

    pub fn greet(&mut self, index: usize, now: Time) {
        for line in
            self.app(index).filter(|app| app.is_open()).map(App::greeting).into_iter().flatten()
        {
            self.log_mut(index).print(line, now);
        }
    }

    /// The container that takes a connection to this port, and its application.
    pub fn accept(&self, port: i64) -> Result<(usize, &App), Failure> {
        let all = || self.apps.iter().enumerate().filter_map(|(at, app)| Some((at, app.as_ref()?)));
        let declaring = all().find(|(_, app)| app.ports.contains(&port));
        match declaring.or_else(|| all().find(|(_, app)| app.has_port(port))) {
            Some((index, app)) if app.is_open() => Ok((index, app)),
            Some((_, app)) if app.is_starting_up() => Err(Failure::AppStarting),
            Some(_) => Err(Failure::ContainerStopped),
            None => Err(Failure::PortClosed(port)),
        }
    }

    /// Whether a request in the application's own protocol succeeds.
    pub fn call(&self, port: i64) -> Result<(), Failure> {
        match self.accept(port)?.1.health {
            Health::Healthy => Ok(()),
            Health::Broken => Err(Failure::AppBroken),
            Health::Hung => Err(Failure::AppHung),
        }
    }

    pub fn get(&self, port: i64, path: &str) -> Result<Page, Failure> {
        self.accept(port)?.1.get(path, self.hostname(), &self.disk)
    }
}

/// A pod's containers, in the order in which they start.
pub fn specs(pod: &Value) -> impl Iterator<Item = &Value> {
    pod["spec"]["initContainers"].items().iter().chain(pod["spec"]["containers"].items())
}
