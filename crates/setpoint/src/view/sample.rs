//! Chooses which pods stand for a group that is too large to draw.

use super::counted;
use super::survey::PodFacts;

/// So many of each sort are drawn however rare it is, so that one unready pod is not missed.
const LEAST_OF_A_SORT: usize = 4;

/// Pods of one owner that stand alike.
struct Sort {
    key: (Option<usize>, usize, [bool; 3]),
    count: usize,
    drawn: usize,
}

/// The pods that fit, and a footnote on the rest. Each sort gets its share, and shows its oldest.
pub(super) fn excerpt<'s>(
    pods: &[&'s PodFacts<'s>],
    room: usize,
) -> (Vec<&'s PodFacts<'s>>, Option<String>) {
    if pods.len() <= room {
        return (pods.to_vec(), pods.is_empty().then(|| "No pod has these labels".into()));
    }
    let mut sorts: Vec<Sort> = Vec::new();
    let places = Vec::from_iter(pods.iter().map(|pod| {
        let vitals = &pod.vitals;
        let key = (pod.workload, pod.set, [vitals.is_active, vitals.is_ready, vitals.is_failing]);
        let place = sorts.iter().position(|sort| sort.key == key).unwrap_or_else(|| {
            sorts.push(Sort { key, count: 0, drawn: 0 });
            sorts.len() - 1
        });
        sorts[place].count += 1;
        place
    }));
    for _ in 0..room {
        let open = sorts.iter_mut().filter(|sort| sort.drawn < sort.count);
        let neediest =
            open.min_by_key(|it| (it.drawn.min(LEAST_OF_A_SORT), (it.drawn << 20) / it.count));
        neediest.into_iter().for_each(|sort| sort.drawn += 1);
    }

    let (mut shown, mut ready) = (Vec::new(), 0);
    for (pod, place) in pods.iter().zip(places) {
        if sorts[place].drawn > 0 {
            sorts[place].drawn -= 1;
            shown.push(*pod);
        } else {
            ready += usize::from(pod.vitals.is_ready && !pod.vitals.is_deleting);
        }
    }
    let hidden = counted(pods.len() - shown.len(), "more pod");
    (shown, Some(format!("A sample. {hidden}, {ready} of them ready")))
}
