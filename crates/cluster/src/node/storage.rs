//! The files on persistent volumes, which outlive any pod or node.
//!
//! A pod works on a copy, which is refreshed before its processes run and written back after.

use std::rc::Rc;

use setpoint_api::kinds::PERSISTENT_VOLUME_CLAIM;
use setpoint_api::store::Store;
use setpoint_api::typed::Pod;
use setpoint_api::{OrdMap, Text, storage};

use super::file_system::{PodFileSystem, VolumeContents};
use crate::journal::EntryRef;

#[derive(Clone, Default)]
pub struct VolumeStorage {
    /// Keyed by the name of the PersistentVolume.
    volumes: OrdMap<Text, Rc<VolumeContents>>,
    /// The cause of the last write to a volume, kept until the other pods that mount it have been
    /// notified.
    pub pending_write: Option<EntryRef>,
}

/// One pod's use of a persistent volume.
#[derive(Clone)]
pub struct AttachedVolume {
    name_in_pod: Text,
    volume: Text,
    last_synced: Option<Rc<VolumeContents>>,
}

impl AttachedVolume {
    /// Returns an entry for each of the pod's claims that is bound.
    pub fn all_of(pod: &Pod, cache: &Store) -> Vec<AttachedVolume> {
        let volumes = pod.spec().volumes().iter();
        volumes
            .filter_map(|volume| {
                let claim = volume.persistent_volume_claim().if_set()?.claim_name();
                let claim = cache.get(&pod.key().sibling(PERSISTENT_VOLUME_CLAIM, claim))?;
                Some(AttachedVolume {
                    name_in_pod: volume.name().into(),
                    volume: storage::volume_of(claim)?.name,
                    last_synced: None,
                })
            })
            .collect()
    }

    pub fn is_stale(&self, storage: &VolumeStorage) -> bool {
        storage.volumes.get(&self.volume).map(Rc::as_ptr)
            != self.last_synced.as_ref().map(Rc::as_ptr)
    }

    pub fn read(&mut self, storage: &VolumeStorage, file_system: &mut PodFileSystem) {
        if let Some(files) = storage.volumes.get(&self.volume).filter(|_| self.is_stale(storage)) {
            file_system.replace_volume(&self.name_in_pod, files);
            self.last_synced = Some(files.clone());
        }
    }

    pub fn write_back(
        &mut self,
        storage: &mut VolumeStorage,
        file_system: &PodFileSystem,
        cause: &EntryRef,
    ) {
        let files = file_system.volume(&self.name_in_pod);
        if files != self.last_synced.as_deref().map_or(&[][..], Vec::as_slice) {
            let files = Rc::new(files);
            storage.volumes.insert(self.volume.clone(), files.clone());
            storage.pending_write = Some(cause.clone());
            self.last_synced = Some(files);
        }
    }
}
