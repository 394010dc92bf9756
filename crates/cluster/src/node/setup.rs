//! What a pod needs before any container starts: its volumes, then its network.

use std::time::Duration;

use setpoint_api::Time;

use super::news::News;
use super::site::Site;
use super::storage::Attachment;
use super::volumes;
use crate::store::Store;

const NETWORK_TIME_MS: u64 = 300;
const NETWORK_JITTER_MS: u64 = 300;
const FIRST_MOUNT_RETRY: Duration = Duration::from_millis(500);
const LONGEST_MOUNT_RETRY: Duration = Duration::from_secs(122);

#[derive(Clone, Copy)]
pub enum Setup {
    Mounting {
        at: Time,
        failures: u32,
    },
    Networking {
        until: Time,
    },
    /// An edit reaches mounted files at the pod's next periodic sync.
    Done {
        refresh_at: Option<Time>,
    },
}

impl Setup {
    pub fn is_done(self) -> bool {
        matches!(self, Setup::Done { .. })
    }

    pub fn next_change_at(self) -> Option<Time> {
        match self {
            Setup::Mounting { at, .. } | Setup::Networking { until: at } => Some(at),
            Setup::Done { refresh_at } => refresh_at,
        }
    }

    /// Takes the next step, if it is due.
    pub fn advance(&mut self, site: &mut Site, cache: &Store, now: Time) -> Option<News> {
        self.next_change_at().filter(|at| *at <= now)?;
        let before = std::mem::replace(self, Setup::Done { refresh_at: None });
        if let Setup::Networking { .. } = before {
            return Some(News::NetworkUp);
        }
        let messages = volumes::mount(site, cache);
        match before {
            Setup::Mounting { .. } if messages.is_empty() => {
                site.attachments = Attachment::all_of(&site.pod, cache);
                let jitter = site.draw.word("network").key(site.pod.key()).below(NETWORK_JITTER_MS);
                *self = Setup::Networking {
                    until: now + Duration::from_millis(NETWORK_TIME_MS + jitter),
                };
                None
            }
            Setup::Mounting { failures, .. } => {
                let wait = FIRST_MOUNT_RETRY.saturating_mul(2_u32.saturating_pow(failures));
                *self = Setup::Mounting {
                    at: now + wait.min(LONGEST_MOUNT_RETRY),
                    failures: failures + 1,
                };
                Some(News::MountFailed { messages, is_repeat: failures > 0 })
            }
            _ if messages.is_empty() => Some(News::VolumesRefreshed),
            _ => Some(News::MountFailed { messages, is_repeat: false }),
        }
    }
}
