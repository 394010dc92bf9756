//! Sorts the cluster into lanes, so that what is connected is drawn together.

use serde::Serialize;

use super::sample::excerpt;
use super::survey::{FenceSet, PodFacts, Survey, has};
use super::{Fence, Ghost, Seat};

const MOST_CARDS: usize = 8;
const MOST_TILES: usize = 32;
const MOST_GROUPS: usize = 80;
const MOST_PODS: usize = 320;
const MOST_PODS_IN_A_GROUP: usize = 120;

/// Workloads, pods and Services that selectors or ownership tie together. All are given by id.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Lane {
    /// The namespace that it is in. Empty for the custom objects that are in none.
    pub namespace: String,
    /// Its left column, from the top.
    pub workloads: Vec<String>,
    /// Its right column, from the top.
    pub services: Vec<String>,
    /// Every selector that they hold.
    pub fences: Vec<Fence>,
    /// In an order that keeps the groups of each fence together, where there is one.
    pub groups: Vec<Group>,
    /// It follows from how many pods there are.
    pub density: Density,
}

/// The pods that are inside exactly these fences.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// Unique in the view, and the same for as long as the thing exists.
    pub id: String,
    /// The ids of the fences around it.
    pub fences: Vec<String>,
    /// Oldest first.
    pub pods: Vec<String>,
    /// Its pods again, with gaps, if each has a fixed place. If not, empty.
    pub seats: Vec<Seat>,
    /// The first few of those that are about to be created.
    pub ghosts: Vec<Ghost>,
    /// Names a group that no fence does.
    pub heading: Option<String>,
    /// Says that there are no pods, or more than are listed.
    pub footnote: Option<String>,
}

/// How much room each of a lane's pods can have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Density {
    /// A few, each with its buttons.
    #[default]
    Cards,
    /// A few dozen, with name and state.
    Tiles,
    /// More, with state alone.
    Dots,
}

pub(super) struct Arrangement<'s> {
    pub lanes: Vec<Lane>,
    pub pods: Vec<&'s PodFacts<'s>>,
    /// Those that no group so much as mentions.
    pub pods_left_out: usize,
}

/// A lane in the making. One with no fences holds a namespace's loose pods, or a lone card.
struct Draft<'s> {
    namespace: &'s str,
    fences: FenceSet,
    groups: Vec<(FenceSet, Vec<&'s PodFacts<'s>>)>,
}

pub(super) fn arrange<'s>(survey: &'s Survey<'s>) -> Arrangement<'s> {
    let mut drafts = drafts(survey);
    let mut pods_left_out = 0;
    let mut groups = 0;
    for pod in &survey.pods {
        let (namespace, ties) = (pod.object.namespace(), ties_of(survey, pod));
        let lane = drafts.iter().position(|draft| draft.is_for(namespace, ties));
        let group = lane
            .and_then(|lane| drafts[lane].groups.iter().position(|(set, _)| *set == pod.fences));
        match (lane, group) {
            (Some(lane), Some(group)) => drafts[lane].groups[group].1.push(pod),
            _ if groups == MOST_GROUPS => pods_left_out += 1,
            _ => {
                groups += 1;
                let new = (pod.fences, vec![pod]);
                match lane {
                    Some(lane) => drafts[lane].groups.push(new),
                    None => drafts.push(Draft { namespace, fences: 0, groups: vec![new] }),
                }
            }
        }
    }
    drafts.sort_by_key(|draft| {
        (draft.namespace != "default", draft.namespace, draft.fences.trailing_zeros())
    });

    let room = (MOST_PODS / groups.max(1)).min(MOST_PODS_IN_A_GROUP);
    let mut pods = Vec::new();
    let lanes = drafts.into_iter().map(|draft| draft.finish(survey, room, &mut pods)).collect();
    Arrangement { lanes, pods, pods_left_out }
}

/// Starts with a lane for each fence, and merges those that anything ties together.
fn drafts<'s>(survey: &'s Survey<'s>) -> Vec<Draft<'s>> {
    let draft = |namespace, fences| Draft { namespace, fences, groups: Vec::new() };
    let fences = survey.fences.iter().enumerate();
    let mut drafts: Vec<Draft> =
        fences.map(|(at, fence)| draft(&fence.namespace, 1 << at)).collect();

    let by_service = survey.workloads.iter().map(|workload| {
        let services = survey.services_of(workload);
        services.iter().fold(bit(workload.fence), |ties, service| ties | bit(service.fence))
    });
    let mut all_ties =
        Vec::from_iter(by_service.chain(survey.pods.iter().map(|pod| ties_of(survey, pod))));
    all_ties.dedup();
    for ties in all_ties {
        let Some(first) = drafts.iter().position(|draft| draft.fences & ties != 0) else {
            continue;
        };
        let tied = drafts.iter().filter(|draft| draft.fences & ties != 0);
        let merged = tied.fold(0, |all, draft| all | draft.fences);
        drafts[first].fences = merged;
        drafts.retain(|draft| draft.fences == merged || draft.fences & merged == 0);
    }
    let services = survey.services.iter().filter(|it| it.home.is_none()).map(|it| &it.object);
    let workloads = survey.workloads.iter().filter(|it| it.fence.is_none()).map(|it| it.object);
    for namespace in services.chain(workloads).map(|object| object.namespace()) {
        if !drafts.iter().any(|draft| draft.is_for(namespace, 0)) {
            drafts.push(draft(namespace, 0));
        }
    }
    drafts
}

/// The fences that a pod is drawn with. One that has left them all stays near where it came from.
fn ties_of(survey: &Survey, pod: &PodFacts) -> FenceSet {
    let ties = pod.fences | bit(pod.workload.and_then(|at| survey.workloads[at].fence));
    if ties != 0 {
        return ties;
    }
    let maker = pod.object["metadata"]["generateName"].str().strip_suffix('-');
    let mut neighbours =
        survey.workloads.iter().filter(|it| it.object.namespace() == pod.object.namespace());
    let origin =
        neighbours.find(|workload| workload.sets.iter().any(|set| Some(set.name()) == maker));
    // With a single workload there is one fence to drag it into, so it waits beside that.
    let only = survey.workloads.first().filter(|only| {
        survey.workloads.len() == 1 && only.object.namespace() == pod.object.namespace()
    });
    bit(origin.or(only).and_then(|workload| workload.fence))
}

fn bit(fence: Option<usize>) -> FenceSet {
    fence.map_or(0, |fence| 1 << fence)
}

impl<'s> Draft<'s> {
    fn is_for(&self, namespace: &str, ties: FenceSet) -> bool {
        self.namespace == namespace && (self.fences & ties != 0 || self.fences | ties == 0)
    }

    fn finish(mut self, survey: &Survey, room: usize, drawn: &mut Vec<&'s PodFacts<'s>>) -> Lane {
        let fences = || (0..survey.fences.len()).filter(|at| has(self.fences, *at));
        let density = density(self.groups.iter().flat_map(|(_, pods)| pods.iter().copied()));
        // A Service's empty fence goes on top, where it will be seen. A workload's stays where its
        // pods will come, so that its card does not jump.
        let has_workload = |at: usize| survey.workloads.iter().any(|it| it.fence == Some(at));
        let first_in_use = fences().find(|at| !survey.is_vacant(*at));
        let (below, above): (Vec<_>, Vec<_>) = fences()
            .filter(|at| survey.is_vacant(*at))
            .partition(|at| first_in_use.is_some_and(|it| it < *at) && has_workload(*at));
        let empty = |fences: Vec<usize>| fences.into_iter().map(|at| (1 << at, Vec::new()));
        let filled = in_order(std::mem::take(&mut self.groups));
        let groups: Vec<_> = empty(above).chain(filled).chain(empty(below)).collect();

        // Cards are in the order of their fences, so that wires seldom cross.
        let rank = |fence| groups.iter().position(|(set, _)| set & bit(fence) != 0);
        let members = |all: Vec<(&str, Option<usize>, &String)>| {
            let mut here: Vec<_> = all
                .iter()
                .filter(|(namespace, fence, _)| self.is_for(namespace, bit(*fence)))
                .collect();
            here.sort_by_key(|(_, fence, _)| rank(*fence));
            here.iter().map(|(_, _, id)| (*id).clone()).collect()
        };
        let describe = |(set, pods): &(FenceSet, Vec<&'s PodFacts<'s>>)| {
            let (shown, footnote) = excerpt(pods, room);
            drawn.extend(&shown);
            let fences = survey.fence_ids(*set);
            // Loose pods are known by their lane.
            let home = survey.fence_ids(self.fences).into_iter().next().unwrap_or_default();
            Group {
                id: if *set == 0 {
                    format!("{} outside {home}", self.namespace)
                } else {
                    fences.join(" & ")
                },
                heading: (*set == 0).then(|| "Outside every fence".into()),
                pods: shown.iter().map(|pod| pod.object.uid().to_string()).collect(),
                seats: Vec::new(),
                ghosts: Vec::new(),
                fences,
                footnote,
            }
        };
        Lane {
            namespace: self.namespace.into(),
            workloads: members(
                survey
                    .workloads
                    .iter()
                    .map(|it| (it.object.namespace(), it.fence, &it.id))
                    .collect(),
            ),
            services: members(
                survey.services.iter().map(|it| (it.object.namespace(), it.home, &it.id)).collect(),
            ),
            fences: fences().map(|at| survey.fences[at].clone()).collect(),
            groups: groups.iter().map(describe).collect(),
            density,
        }
    }
}

/// Puts each group where it cuts the fewest fences in two. Loose pods come last.
fn in_order<T>(mut groups: Vec<(FenceSet, T)>) -> Vec<(FenceSet, T)> {
    groups.sort_by_key(|(set, _)| (set.trailing_zeros(), *set));
    let mut ordered: Vec<(FenceSet, T)> = Vec::new();
    for (set, pods) in groups {
        let openings = |above: FenceSet, below: FenceSet| (below & !above).count_ones();
        let added_openings = |at: &usize| {
            let above = at.checked_sub(1).map_or(0, |above| ordered[above].0);
            let below = ordered.get(*at).map_or(0, |(below, _)| *below);
            openings(above, set) + openings(set, below) - openings(above, below)
        };
        let best = (0..=ordered.len()).rev().min_by_key(added_openings);
        ordered.insert(best.unwrap_or(0), (set, pods));
    }
    ordered
}

/// Terminating pods weigh half, so that killing one does not change the look of the rest.
fn density<'s>(pods: impl Iterator<Item = &'s PodFacts<'s>>) -> Density {
    let (all, staying) = pods.fold((0usize, 0), |(all, staying), pod| {
        (all + 1, staying + usize::from(!pod.vitals.is_deleting))
    });
    match all.div_ceil(2).max(staying) {
        weight if weight <= MOST_CARDS => Density::Cards,
        weight if weight <= MOST_TILES => Density::Tiles,
        _ => Density::Dots,
    }
}
