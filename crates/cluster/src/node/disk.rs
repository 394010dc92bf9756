//! A pod's files: a layer for each container, and the volumes that they share.
//!
//! All are in one map. A key begins with the layer or volume, and that of a folder ends in `/`.

use std::rc::Rc;

use setpoint_api::{OrdMap, Value};
use setpoint_script::IS_A_DIRECTORY;

pub const NO_SUCH_FILE: &str = "No such file or directory";
pub const CAPACITY: usize = 4 << 20;
/// What a file takes beyond its name and text.
const FILE_OVERHEAD: usize = 256;
const USUAL_FOLDERS: [&str; 5] = ["/etc", "/home", "/root", "/tmp", "/var"];

/// Paths within a volume, and their texts.
pub type Files = Vec<(String, Rc<String>)>;

#[derive(Clone, Default)]
pub struct Disk {
    files: OrdMap<String, Rc<String>>,
    /// The volumes that the kubelet fills, and no container may write.
    projected: Vec<String>,
    bytes: usize,
    /// Rises with each change.
    pub revision: u64,
}

/// A place as one container sees it.
struct Place {
    key: String,
    is_read_only: bool,
}

impl Disk {
    pub fn peek(&self, container: &Value, path: &str) -> Option<&str> {
        self.files.get(&self.locate(container, path).key).map(|text| text.as_str())
    }

    pub fn read(&self, container: &Value, path: &str) -> Result<String, String> {
        match self.peek(container, path) {
            Some(text) => Ok(text.to_string()),
            None if self.list(container, path).is_some() => Err(IS_A_DIRECTORY.into()),
            None => Err(NO_SUCH_FILE.into()),
        }
    }

    /// The names in a folder, if it is one.
    pub fn list(&self, container: &Value, path: &str) -> Option<Vec<String>> {
        let prefix = self.locate(container, path).key + "/";
        let folder = absolute(container, path) + "/";
        let mounts = mounts(container).map(|(point, _)| point);
        let known: Vec<String> =
            mounts.chain(USUAL_FOLDERS.map(String::from)).map(|it| it + "/").collect();
        let stored = self.under(&prefix).filter_map(|key| key.strip_prefix(&prefix));
        let inside = stored.chain(known.iter().filter_map(|known| known.strip_prefix(&folder)));
        let mut names: Vec<String> =
            inside.filter_map(|rest| rest.split('/').next()).map(String::from).collect();
        let exists = !names.is_empty();
        names.sort();
        names.dedup();
        names.retain(|name| !name.is_empty());
        exists.then_some(names)
    }

    /// An image's own folders are unknown, so a file may go into any.
    pub fn write(
        &mut self,
        container: &Value,
        path: &str,
        text: &str,
        appends: bool,
    ) -> Result<(), String> {
        let key = self.writable(container, path)?;
        if !self.files.contains_key(&key) && self.list(container, path).is_some() {
            return Err(IS_A_DIRECTORY.into());
        }
        self.make_room(text.len())?;
        match self.files.get_mut(&key).filter(|_| appends) {
            Some(file) => {
                Rc::make_mut(file).push_str(text);
                self.bytes += text.len();
                self.revision += 1;
            }
            None => self.put(key, text),
        }
        Ok(())
    }

    pub fn make_folder(&mut self, container: &Value, path: &str) -> Result<(), String> {
        let key = self.writable(container, path)? + "/";
        self.make_room(0)?;
        self.put(key, "");
        Ok(())
    }

    /// Removes a file, or a folder with all in it.
    pub fn remove(&mut self, container: &Value, path: &str) -> Result<(), String> {
        let key = self.writable(container, path)?;
        self.clear(&key);
        Ok(())
    }

    /// Gives a container the files of its image, and nothing that an earlier run wrote.
    pub fn reset(&mut self, container: &Value, files: &[(String, String)]) {
        let layer = layer(container);
        self.clear(&layer);
        for (path, text) in files {
            self.put(format!("{layer}{path}"), text);
        }
        // A subPath is bound as the container starts, so later edits never reach it.
        for (point, mount) in
            mounts(container).filter(|(_, mount)| self.is_copied(mount)).collect::<Vec<_>>()
        {
            let source = volume_key(mount);
            let copies: Vec<(String, Rc<String>)> = (self.whole(&source).into_iter())
                .filter_map(|key| {
                    Some((key.strip_prefix(&source)?.to_owned(), self.files.get(&key)?.clone()))
                })
                .collect();
            for (rest, text) in copies {
                self.put(format!("{layer}{point}{rest}"), &text);
            }
        }
    }

    /// Makes these the only files of a volume.
    pub fn project(&mut self, volume: &str, files: &[(String, String)]) {
        self.clear(&format!("volume:{volume}"));
        for (path, text) in files {
            self.put(format!("volume:{volume}/{path}"), text);
        }
        if !self.projected.iter().any(|name| name == volume) {
            self.projected.push(volume.into());
        }
    }

    pub fn volume(&self, name: &str) -> Files {
        let root = format!("volume:{name}/");
        self.under(&root)
            .filter_map(|key| Some((key[root.len()..].to_owned(), self.files.get(key)?.clone())))
            .collect()
    }

    pub fn replace_volume(&mut self, name: &str, files: &Files) {
        self.clear(&format!("volume:{name}"));
        for (path, text) in files {
            self.put(format!("volume:{name}/{path}"), text);
        }
    }

    fn is_projected(&self, mount: &Value) -> bool {
        self.projected.iter().any(|name| mount["name"] == name.as_str())
    }

    fn is_copied(&self, mount: &Value) -> bool {
        self.is_projected(mount) && !mount["subPath"].is_null()
    }

    fn locate(&self, container: &Value, path: &str) -> Place {
        let path = absolute(container, path);
        let holds = |point: &str| {
            path.strip_prefix(point).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let nearest = mounts(container)
            .filter(|(point, _)| holds(point))
            .max_by_key(|(point, _)| point.len());
        match nearest {
            Some((point, mount)) if !self.is_copied(mount) => Place {
                key: volume_key(mount) + &path[point.len()..],
                is_read_only: mount["readOnly"].is_true() || self.is_projected(mount),
            },
            copied => Place {
                key: layer(container) + &path,
                is_read_only: copied.is_some()
                    || container["securityContext"]["readOnlyRootFilesystem"].is_true(),
            },
        }
    }

    fn writable(&self, container: &Value, path: &str) -> Result<String, String> {
        let place = self.locate(container, path);
        if place.is_read_only { Err("Read-only file system".into()) } else { Ok(place.key) }
    }

    fn make_room(&self, bytes: usize) -> Result<(), String> {
        if self.bytes + bytes > CAPACITY {
            return Err("No space left on device (a simulated pod has 4 MiB)".into());
        }
        Ok(())
    }

    fn under<'a>(&'a self, prefix: &'a String) -> impl Iterator<Item = &'a String> {
        let from = self.files.iter_from(prefix).map(|(key, _)| key);
        from.take_while(move |key| key.starts_with(prefix))
    }

    /// The key, and those below it.
    fn whole(&self, key: &str) -> Vec<String> {
        self.under(&format!("{key}/")).cloned().chain([key.to_owned()]).collect()
    }

    fn put(&mut self, key: String, text: &str) {
        self.take(&key);
        self.bytes += FILE_OVERHEAD + key.len() + text.len();
        self.files.insert(key, Rc::new(text.into()));
    }

    fn clear(&mut self, key: &str) {
        self.whole(key).iter().for_each(|key| self.take(key));
    }

    fn take(&mut self, key: &str) {
        if let Some(text) = self.files.get(key) {
            self.bytes -= FILE_OVERHEAD + key.len() + text.len();
            self.files.remove(key);
        }
        self.revision += 1;
    }
}

fn layer(container: &Value) -> String {
    format!("container:{}", container["name"].str())
}

fn volume_key(mount: &Value) -> String {
    format!("volume:{}{}", mount["name"].str(), tidy(mount["subPath"].str()))
}

fn mounts(container: &Value) -> impl Iterator<Item = (String, &Value)> {
    container["volumeMounts"].items().iter().map(|mount| (tidy(mount["mountPath"].str()), mount))
}

fn absolute(container: &Value, path: &str) -> String {
    let base = if path.starts_with('/') { "" } else { container["workingDir"].str() };
    tidy(&format!("{base}/{path}"))
}

/// With a slash before each part and none after, so that the root is empty.
fn tidy(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    parts.into_iter().flat_map(|part| ["/", part]).collect()
}
