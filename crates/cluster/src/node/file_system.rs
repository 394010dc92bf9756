//! A pod's file system: a writable layer for each container, and the volumes that they share.
//!
//! All files are in one map. A key starts with its layer or volume, and a directory's key ends in
//! `/`.

use std::rc::Rc;

use setpoint_api::OrdMap;
use setpoint_api::typed::{Container, VolumeMount};
use setpoint_shell::IS_A_DIRECTORY;

pub const CAPACITY: usize = 4 << 20;
/// The bytes that each file uses in addition to its name and contents.
const FILE_OVERHEAD: usize = 256;
const STANDARD_DIRECTORIES: [&str; 5] = ["/etc", "/home", "/root", "/tmp", "/var"];

/// The path within a volume and the contents of each file.
pub type VolumeContents = Vec<(String, Rc<String>)>;

#[derive(Clone, Default)]
pub struct PodFileSystem {
    files: OrdMap<String, Rc<String>>,
    /// The volumes that the kubelet fills, and no container may write.
    projected: Vec<String>,
    bytes: usize,
    /// A counter that increases with each change.
    pub revision: u64,
}

/// Why a path cannot be read as a file.
#[derive(Clone, Copy)]
pub enum ReadError {
    NoSuchFile,
    IsADirectory,
}

impl From<ReadError> for String {
    fn from(error: ReadError) -> String {
        match error {
            ReadError::NoSuchFile => "No such file or directory".into(),
            ReadError::IsADirectory => IS_A_DIRECTORY.into(),
        }
    }
}

/// A container's path, resolved through its volume mounts.
struct ResolvedPath {
    key: String,
    is_read_only: bool,
}

impl PodFileSystem {
    pub fn peek(&self, container: &Container, path: &str) -> Option<&str> {
        self.files.get(&self.resolve(container, path).key).map(|text| text.as_str())
    }

    pub fn read(&self, container: &Container, path: &str) -> Result<String, ReadError> {
        match self.peek(container, path) {
            Some(text) => Ok(text.to_string()),
            None if self.list(container, path).is_some() => Err(ReadError::IsADirectory),
            None => Err(ReadError::NoSuchFile),
        }
    }

    /// Returns the names in a directory, or `None` if the path is not a directory.
    pub fn list(&self, container: &Container, path: &str) -> Option<Vec<String>> {
        let prefix = self.resolve(container, path).key + "/";
        let directory = absolute(container, path) + "/";
        let mounts = mounts(container).map(|(point, _)| point);
        let known: Vec<String> = mounts
            .chain(STANDARD_DIRECTORIES.map(String::from))
            .map(|known_path| known_path + "/")
            .collect();
        let stored = self.keys_under(&prefix).filter_map(|key| key.strip_prefix(&prefix));
        let inside = stored.chain(known.iter().filter_map(|known| known.strip_prefix(&directory)));
        let mut names: Vec<String> =
            inside.filter_map(|rest| rest.split('/').next()).map(String::from).collect();
        let exists = !names.is_empty();
        names.sort();
        names.dedup();
        names.retain(|name| !name.is_empty());
        exists.then_some(names)
    }

    /// Writes a file. The image's own directories are unknown, so the parent need not exist.
    pub fn write(
        &mut self,
        container: &Container,
        path: &str,
        text: &str,
        appends: bool,
    ) -> Result<(), String> {
        let key = self.writable_key(container, path)?;
        if !self.files.contains_key(&key) && self.list(container, path).is_some() {
            return Err(IS_A_DIRECTORY.into());
        }
        self.check_space(text.len())?;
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

    pub fn make_directory(&mut self, container: &Container, path: &str) -> Result<(), String> {
        let key = self.writable_key(container, path)? + "/";
        self.check_space(0)?;
        self.put(key, "");
        Ok(())
    }

    /// Removes a file, or a directory and its contents.
    pub fn remove(&mut self, container: &Container, path: &str) -> Result<(), String> {
        let key = self.writable_key(container, path)?;
        self.remove_subtree(&key);
        Ok(())
    }

    /// Resets a container's layer to the files of its image, discarding what an earlier run wrote.
    pub fn reset(&mut self, container: &Container, files: &[(String, String)]) {
        let layer = layer(container);
        self.remove_subtree(&layer);
        for (path, text) in files {
            self.put(format!("{layer}{path}"), text);
        }
        // A subPath is mounted when the container starts, so later updates never reach it.
        for (point, mount) in mounts(container)
            .filter(|(_, mount)| self.is_projected_sub_path(mount))
            .collect::<Vec<_>>()
        {
            let source = volume_key(mount);
            let copies: Vec<(String, Rc<String>)> = (self.subtree_keys(&source).into_iter())
                .filter_map(|key| {
                    Some((key.strip_prefix(&source)?.to_owned(), self.files.get(&key)?.clone()))
                })
                .collect();
            for (rest, text) in copies {
                self.put(format!("{layer}{point}{rest}"), &text);
            }
        }
    }

    /// Replaces the contents of a projected volume with these files.
    pub fn project(&mut self, volume: &str, files: &[(String, String)]) {
        self.remove_subtree(&format!("volume:{volume}"));
        for (path, text) in files {
            self.put(format!("volume:{volume}/{path}"), text);
        }
        if !self.projected.iter().any(|name| name == volume) {
            self.projected.push(volume.into());
        }
    }

    pub fn volume(&self, name: &str) -> VolumeContents {
        let root = format!("volume:{name}/");
        self.keys_under(&root)
            .filter_map(|key| Some((key[root.len()..].to_owned(), self.files.get(key)?.clone())))
            .collect()
    }

    pub fn replace_volume(&mut self, name: &str, files: &VolumeContents) {
        self.remove_subtree(&format!("volume:{name}"));
        for (path, text) in files {
            self.put(format!("volume:{name}/{path}"), text);
        }
    }

    fn is_projected(&self, mount: &VolumeMount) -> bool {
        self.projected.iter().any(|name| mount.name() == name.as_str())
    }

    fn is_projected_sub_path(&self, mount: &VolumeMount) -> bool {
        self.is_projected(mount) && !mount.sub_path().is_empty()
    }

    fn resolve(&self, container: &Container, path: &str) -> ResolvedPath {
        let path = absolute(container, path);
        let contains_path = |point: &str| {
            path.strip_prefix(point).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let nearest = mounts(container)
            .filter(|(point, _)| contains_path(point))
            .max_by_key(|(point, _)| point.len());
        match nearest {
            Some((point, mount)) if !self.is_projected_sub_path(mount) => ResolvedPath {
                key: volume_key(mount) + &path[point.len()..],
                is_read_only: mount.read_only() || self.is_projected(mount),
            },
            copied => ResolvedPath {
                key: layer(container) + &path,
                is_read_only: copied.is_some()
                    || container.security_context().read_only_root_filesystem() == Some(true),
            },
        }
    }

    fn writable_key(&self, container: &Container, path: &str) -> Result<String, String> {
        let resolved = self.resolve(container, path);
        if resolved.is_read_only { Err("Read-only file system".into()) } else { Ok(resolved.key) }
    }

    fn check_space(&self, bytes: usize) -> Result<(), String> {
        if self.bytes + bytes > CAPACITY {
            return Err("No space left on device (a simulated pod has 4 MiB)".into());
        }
        Ok(())
    }

    fn keys_under<'a>(&'a self, prefix: &'a String) -> impl Iterator<Item = &'a String> {
        let from = self.files.iter_from(prefix).map(|(key, _)| key);
        from.take_while(move |key| key.starts_with(prefix))
    }

    /// Returns the key and all keys below it.
    fn subtree_keys(&self, key: &str) -> Vec<String> {
        self.keys_under(&format!("{key}/")).cloned().chain([key.to_owned()]).collect()
    }

    fn put(&mut self, key: String, text: &str) {
        self.remove_key(&key);
        self.bytes += FILE_OVERHEAD + key.len() + text.len();
        self.files.insert(key, Rc::new(text.into()));
    }

    fn remove_subtree(&mut self, key: &str) {
        self.subtree_keys(key).iter().for_each(|key| self.remove_key(key));
    }

    fn remove_key(&mut self, key: &str) {
        if let Some(text) = self.files.get(key) {
            self.bytes -= FILE_OVERHEAD + key.len() + text.len();
            self.files.remove(key);
        }
        self.revision += 1;
    }
}

fn layer(container: &Container) -> String {
    format!("container:{}", container.name())
}

fn volume_key(mount: &VolumeMount) -> String {
    format!("volume:{}{}", mount.name(), normalize(mount.sub_path()))
}

fn mounts(container: &Container) -> impl Iterator<Item = (String, &VolumeMount)> {
    container.volume_mounts().iter().map(|mount| (normalize(mount.mount_path()), mount))
}

fn absolute(container: &Container, path: &str) -> String {
    let base = if path.starts_with('/') { "" } else { container.working_dir() };
    normalize(&format!("{base}/{path}"))
}

/// Normalises a path to have a slash before each part and none at the end. The root becomes the
/// empty string.
fn normalize(path: &str) -> String {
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
