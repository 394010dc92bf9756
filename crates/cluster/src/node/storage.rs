//! The files on persistent volumes, which belong to no pod and no node.
//!
//! A pod works on a copy, which is refreshed before its processes run and written back after.

use std::rc::Rc;

use setpoint_api::kinds::PERSISTENT_VOLUME_CLAIM;
use setpoint_api::{Object, OrdMap, Text};

use super::disk::{Disk, Files};
use crate::journal::Cause;
use crate::store::Store;

#[derive(Clone, Default)]
pub struct Storage {
    /// By the name of the PersistentVolume.
    volumes: OrdMap<Text, Rc<Files>>,
    /// Why a volume was last written, until the other pods on it have been told.
    pub untold: Option<Cause>,
}

/// One pod's use of a persistent volume.
#[derive(Clone)]
pub struct Attachment {
    name_in_pod: Text,
    volume: Text,
    copied: Option<Rc<Files>>,
}

impl Attachment {
    /// One for each of the pod's claims that is bound.
    pub fn all_of(pod: &Object, cache: &Store) -> Vec<Attachment> {
        let volumes = pod["spec"]["volumes"].items().iter();
        volumes
            .filter_map(|volume| {
                let claim = volume["persistentVolumeClaim"]["claimName"].as_str()?;
                let claim = cache.get(&pod.key().sibling(PERSISTENT_VOLUME_CLAIM, claim))?;
                Some(Attachment {
                    name_in_pod: volume["name"].str().into(),
                    volume: claim["spec"]["volumeName"].as_str()?.into(),
                    copied: None,
                })
            })
            .collect()
    }

    pub fn is_stale(&self, storage: &Storage) -> bool {
        storage.volumes.get(&self.volume).map(Rc::as_ptr) != self.copied.as_ref().map(Rc::as_ptr)
    }

    pub fn read(&mut self, storage: &Storage, disk: &mut Disk) {
        if let Some(files) = storage.volumes.get(&self.volume).filter(|_| self.is_stale(storage)) {
            disk.replace_volume(&self.name_in_pod, files);
            self.copied = Some(files.clone());
        }
    }

    pub fn write_back(&mut self, storage: &mut Storage, disk: &Disk, cause: &Cause) {
        let files = disk.volume(&self.name_in_pod);
        if files != self.copied.as_deref().map_or(&[][..], Vec::as_slice) {
            let files = Rc::new(files);
            storage.volumes.insert(self.volume.clone(), files.clone());
            storage.untold = Some(cause.clone());
            self.copied = Some(files);
        }
    }
}
