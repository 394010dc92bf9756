//! The files that commands read and write. They live in memory, in front of an optional disk.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use setpoint_api::encoding;
use setpoint_shell::limits::{MIB, TEXT_BYTES};

/// The files that `kubectl -f FOLDER` reads.
pub const MANIFEST_EXTENSIONS: [&str; 3] = [".json", ".yaml", ".yml"];

/// A file system outside a run, which its commands may read but never write. See
/// [`Run::mount`](crate::Run::mount).
pub trait Disk {
    /// A file's bytes, or `None` if there is no such path.
    ///
    /// # Errors
    /// If the file exists but cannot be read. The message should not include the path.
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>, String>;

    /// The names of a folder's entries, or `None` if the path is not a folder. The name of a
    /// subfolder ends with `/`.
    fn list(&self, path: &str) -> Option<Vec<String>>;
}

/// A [`Disk`] whose files are decoded. A program that mounts no disk then links no decoder.
pub trait TextDisk: Disk {
    fn read_text(&self, path: &str) -> Result<Option<String>, String>;
}

impl<D: Disk> TextDisk for D {
    fn read_text(&self, path: &str) -> Result<Option<String>, String> {
        self.read(path)?.map(|bytes| encoding::decode(&bytes)).transpose()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Files {
    texts: Rc<BTreeMap<String, Rc<String>>>,
    bytes: usize,
}

impl Files {
    pub fn contains(&self, path: &str) -> bool {
        self.texts.contains_key(&normalize_path(path))
    }

    /// The total size of the files that `later` no longer shares with this copy.
    pub fn bytes_missing_from(&self, later: &Files) -> usize {
        let is_kept = |name, text| later.texts.get(name).is_some_and(|now| Rc::ptr_eq(now, text));
        let replaced = self.texts.iter().filter(|(name, text)| !is_kept(*name, *text));
        replaced.map(|(_, text)| text.len()).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.texts.iter().map(|(name, text)| (name.as_str(), text.as_str()))
    }

    pub fn read(&self, path: &str, disk: Option<&dyn TextDisk>) -> Result<Option<String>, String> {
        match (self.texts.get(&normalize_path(path)), disk) {
            (Some(text), _) => Ok(Some(text.to_string())),
            (None, Some(disk)) => disk.read_text(path),
            (None, None) => Ok(None),
        }
    }

    /// The paths and texts that `kubectl -f PATH` reads: one file, or a folder's manifests. The
    /// list is empty if the path does not exist.
    pub fn manifests(
        &self,
        path: &str,
        is_recursive: bool,
        disk: Option<&dyn TextDisk>,
    ) -> Result<Vec<(String, String)>, String> {
        let mut paths = vec![path.to_owned()];
        if let Some(names) = self.list(path, disk) {
            paths.clear();
            let inside = |folder: &str, names: BTreeSet<String>| {
                Vec::from_iter(names.iter().rev().map(|name| format!("{folder}/{name}")))
            };
            let mut unvisited = inside(path, names);
            while let Some(entry) = unvisited.pop() {
                if MANIFEST_EXTENSIONS.iter().any(|extension| entry.ends_with(extension)) {
                    paths.push(normalize_path(&entry));
                } else if is_recursive && entry.ends_with('/') {
                    unvisited.extend(inside(&entry, self.list(&entry, disk).unwrap_or_default()));
                }
            }
            if paths.is_empty() {
                let extensions = MANIFEST_EXTENSIONS.join(" ");
                return Err(format!(
                    "error reading [{path}]: recognized file extensions are [{extensions}]"
                ));
            }
        }
        let mut manifests = Vec::new();
        for path in paths {
            let text = self.read(&path, disk).map_err(|reason| format!("{path}: {reason}"))?;
            manifests.extend(text.map(|text| (path, text)));
        }
        Ok(manifests)
    }

    /// Lists a folder. In memory, a folder exists for as long as some file's path begins with it.
    pub fn list(&self, folder: &str, disk: Option<&dyn TextDisk>) -> Option<BTreeSet<String>> {
        let prefix = normalize_path(&format!("{folder}/_"));
        let prefix = prefix.strip_suffix('_').filter(|_| !folder.is_empty())?;
        let below: Vec<&str> =
            self.texts.keys().filter_map(|path| path.strip_prefix(prefix)).collect();
        let on_disk = disk.and_then(|disk| disk.list(folder));
        if below.is_empty() && on_disk.is_none() {
            return None;
        }
        let in_memory = below
            .iter()
            .filter_map(|path| path.split_inclusive('/').next())
            .filter(|name| *name != "/")
            .map(String::from);
        Some(in_memory.chain(on_disk.into_iter().flatten()).collect())
    }

    pub fn write(&mut self, path: &str, text: String) -> Result<(), String> {
        let name = normalize_path(path);
        if name.is_empty() || path.ends_with('/') {
            return Err("Is a directory".into());
        }
        let old_bytes = self.texts.get(&name).map_or(0, |old| name.len() + old.len());
        self.resize(self.bytes - old_bytes + name.len() + text.len())?;
        Rc::make_mut(&mut self.texts).insert(name, Rc::new(text));
        Ok(())
    }

    /// Removes a file, and returns its text.
    pub fn remove(&mut self, path: &str) -> Option<String> {
        let name = normalize_path(path);
        let text = Rc::make_mut(&mut self.texts).remove(&name)?;
        self.bytes -= name.len() + text.len();
        Some(Rc::unwrap_or_clone(text))
    }

    pub fn append(
        &mut self,
        path: &str,
        more: &str,
        disk: Option<&dyn TextDisk>,
    ) -> Result<(), String> {
        if !self.contains(path) {
            let text = self.read(path, disk)?.unwrap_or_default();
            return self.write(path, text + more);
        }
        self.resize(self.bytes + more.len())?;
        let text = Rc::make_mut(&mut self.texts).entry(normalize_path(path)).or_default();
        Rc::make_mut(text).push_str(more);
        Ok(())
    }

    fn resize(&mut self, bytes: usize) -> Result<(), String> {
        if bytes > TEXT_BYTES {
            return Err(format!("No space left: files may hold {} MiB in all", TEXT_BYTES / MIB));
        }
        self.bytes = bytes;
        Ok(())
    }
}

/// Normalises a path, so that `./a//b` and `a/b` name the same file.
fn normalize_path(path: &str) -> String {
    let parts: Vec<&str> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    format!("{}{}", if path.starts_with('/') { "/" } else { "" }, parts.join("/"))
}
