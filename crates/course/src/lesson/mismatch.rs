//! The ways in which a cluster can differ from the one that a step describes.

/// Why a step cannot be asked, marked or explained as things stand. Restarting the step fixes it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mismatch {
    /// What has gone wrong.
    pub kind: MismatchKind,
    /// A sentence for each difference that is known. Names are in `backticks`.
    pub details: Vec<String>,
}

/// What has gone wrong with a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MismatchKind {
    /// The cluster already differed when the step began, so the step is not shown.
    Opening,
    /// The step's experiment was cut short.
    Interrupted,
    /// The step has ended, but not as its text says.
    Outcome,
    /// Something that a goal forbids has happened.
    GoalLost,
    /// On copies, neither waiting nor a solution meets the goals. The learner may still find a way.
    GoalOutOfReach,
    /// On copies the goals are met, but not as the step's text says.
    OutcomeInDoubt,
}

impl Mismatch {
    const MAX_DETAILS: usize = 3;

    pub(super) fn new(kind: MismatchKind, mut details: Vec<String>) -> Mismatch {
        details.truncate(Mismatch::MAX_DETAILS);
        Mismatch { kind, details }
    }
}

impl MismatchKind {
    /// The first sentence to show to the learner.
    pub fn headline(self) -> &'static str {
        match self {
            MismatchKind::Opening => "The cluster is not the one that this step describes.",
            MismatchKind::Interrupted => "The experiment was interrupted.",
            MismatchKind::Outcome => "This did not go as the step describes.",
            MismatchKind::GoalLost => "A goal can no longer be met.",
            MismatchKind::GoalOutOfReach => "A goal is out of reach.",
            MismatchKind::OutcomeInDoubt => "The cluster has left the path of this step.",
        }
    }

    /// A sentence on what the mismatch means for the learner.
    pub fn consequence(self) -> &'static str {
        match self {
            MismatchKind::Opening => "It had changed before the step began.",
            MismatchKind::Interrupted => "It did not run to its end, so it shows nothing.",
            MismatchKind::Outcome => "Something else happened in the cluster, so it shows nothing.",
            MismatchKind::GoalLost => "What it forbids has happened.",
            MismatchKind::GoalOutOfReach => {
                "From here, neither waiting nor the step's solution meets it. You can still look for another way."
            }
            MismatchKind::OutcomeInDoubt => "From here, it would not end as its text says.",
        }
    }
}
