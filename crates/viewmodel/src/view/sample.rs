//! Chooses which pods stand for a group that is too large to draw.

use setpoint_cluster::words::counted;
use setpoint_insight::index::PodInfo;

/// At least this many pods of each bucket are drawn, so that a single unready pod is not missed.
const MIN_PER_BUCKET: usize = 4;

/// Pods that have the same owner and the same state.
struct PodBucket {
    key: (Option<usize>, usize, [bool; 3]),
    count: usize,
    drawn: usize,
}

/// Returns the pods that fit, and a footnote on the rest. Each bucket gets a proportional share,
/// and shows its oldest pods.
pub(super) fn sample_pods<'s>(
    pods: &[&'s PodInfo<'s>],
    room: usize,
) -> (Vec<&'s PodInfo<'s>>, Option<String>) {
    if pods.len() <= room {
        return (pods.to_vec(), pods.is_empty().then(|| "No pod has these labels".into()));
    }
    let mut buckets: Vec<PodBucket> = Vec::new();
    let indexes = Vec::from_iter(pods.iter().map(|pod| {
        let summary = &pod.summary;
        let key =
            (pod.workload, pod.set, [summary.is_active, summary.is_ready, summary.is_failing]);
        let index = buckets.iter().position(|bucket| bucket.key == key).unwrap_or_else(|| {
            buckets.push(PodBucket { key, count: 0, drawn: 0 });
            buckets.len() - 1
        });
        buckets[index].count += 1;
        index
    }));
    for _ in 0..room {
        let open = buckets.iter_mut().filter(|bucket| bucket.drawn < bucket.count);
        let neediest = open.min_by_key(|bucket| {
            (bucket.drawn.min(MIN_PER_BUCKET), (bucket.drawn << 20) / bucket.count)
        });
        neediest.into_iter().for_each(|bucket| bucket.drawn += 1);
    }

    let mut shown = Vec::new();
    let mut ready = 0;
    for (pod, index) in pods.iter().zip(indexes) {
        if buckets[index].drawn > 0 {
            buckets[index].drawn -= 1;
            shown.push(*pod);
        } else {
            ready += usize::from(pod.summary.is_ready && !pod.summary.is_deleting);
        }
    }
    let hidden = counted(pods.len() - shown.len(), "more pod");
    (shown, Some(format!("A sample. {hidden}, {ready} of them ready")))
}
