//! Limits a recommended replica count by stabilisation windows, scaling policies and the HPA's
//! minimum and maximum.
//!
//! Models `normalizeDesiredReplicas`, and `normalizeDesiredReplicasWithBehaviors` for an HPA that
//! has a `behavior`.

use std::time::Duration;

use setpoint_api::Time;
use setpoint_api::typed::{
    HPAScalingPolicyType, HPAScalingRules, HorizontalPodAutoscalerSpec, ScalingPolicySelect,
};

use super::SYNC_PERIOD;

const DEFAULT_WINDOW_SECONDS: i64 = 300;
/// No stabilisation window or policy period may be longer than this.
const HISTORY_RETENTION: Duration = Duration::from_secs(3600);

/// One HPA's recent recommendations and scale events. They are kept only in memory, so a restarted
/// controller waits for a whole window before it scales down.
#[derive(Clone, Default)]
pub struct ScaleHistory {
    /// Each recommended count, with the last time that it was recommended.
    recommendations: Vec<(Time, i64)>,
    /// Each scale event, as the number of pods added (positive) or removed (negative).
    changes: Vec<(Time, i64)>,
    /// Whether the last sync made a recommendation, which each skipped sync would have repeated.
    is_repeating: bool,
}

pub struct NormalizedReplicas {
    pub replicas: i64,
    pub stabilization: ScaleCondition,
    pub limit: ScaleCondition,
    pub is_limited: bool,
    /// Whether the count is held back by a window or a rate limit that will expire.
    pub may_change_with_time: bool,
}

/// A condition's reason and message, with an explanation for the learner.
#[derive(Clone, Copy)]
pub struct ScaleCondition {
    pub reason: &'static str,
    pub message: &'static str,
    pub explanation: &'static str,
}

const READY_FOR_NEW_SCALE: ScaleCondition = ScaleCondition {
    reason: "ReadyForNewScale",
    message: "recommended size matches current size",
    explanation: "",
};
const SCALE_DOWN_STABILIZED: ScaleCondition = ScaleCondition {
    reason: "ScaleDownStabilized",
    message: "recent recommendations were higher than current one, applying the highest recent recommendation",
    explanation: "More pods were needed a short while ago. It keeps them until its stabilisation window has passed, in case the load comes back",
};
const SCALE_UP_STABILIZED: ScaleCondition = ScaleCondition {
    reason: "ScaleUpStabilized",
    message: "recent recommendations were lower than current one, applying the lowest recent recommendation",
    explanation: "Fewer pods were needed a short while ago. It adds none until the load has lasted for its stabilisation window",
};
const DESIRED_WITHIN_RANGE: ScaleCondition = ScaleCondition {
    reason: "DesiredWithinRange",
    message: "the desired count is within the acceptable range",
    explanation: "",
};
const TOO_MANY_REPLICAS: ScaleCondition = ScaleCondition {
    reason: "TooManyReplicas",
    message: "the desired replica count is more than the maximum replica count",
    explanation: "That is more than `maxReplicas` allows",
};
const TOO_FEW_REPLICAS: ScaleCondition = ScaleCondition {
    reason: "TooFewReplicas",
    message: "the desired replica count is less than the minimum replica count",
    explanation: "That is fewer than `minReplicas` allows",
};
const SCALE_UP_LIMIT: ScaleCondition = ScaleCondition {
    reason: "ScaleUpLimit",
    message: "the desired replica count is increasing faster than the maximum scale rate",
    explanation: "It may not add that many in one go",
};
const SCALE_DOWN_LIMIT: ScaleCondition = ScaleCondition {
    reason: "ScaleDownLimit",
    message: "the desired replica count is decreasing faster than the maximum scale rate",
    explanation: "It may not take that many away in one go",
};

impl ScaleHistory {
    /// Accounts for the syncs that were skipped, and drops expired scale events.
    pub fn catch_up(&mut self, now: Time) {
        let last_pass = Time::from_millis(now.millis() - SYNC_PERIOD.as_millis() as i64);
        if let Some((at, _)) = self.recommendations.last_mut().filter(|_| self.is_repeating) {
            *at = last_pass.max(*at);
        }
        self.is_repeating = false;
        self.changes.retain(|(at, _)| now - *at < HISTORY_RETENTION);
    }

    /// Records the current count as the first recommendation, unless there is one already.
    pub fn record_initial_recommendation(&mut self, current: i64, now: Time) {
        if self.recommendations.is_empty() {
            self.recommendations.push((now, current));
        }
    }

    pub fn record_scale(&mut self, change: i64, now: Time) {
        self.changes.push((now, change));
    }

    pub fn normalize(
        &mut self,
        spec: &HorizontalPodAutoscalerSpec,
        current: i64,
        wanted: i64,
        now: Time,
    ) -> NormalizedReplicas {
        let behavior = spec.behavior();
        let min_replicas = spec.min_replicas();
        let max_replicas = spec.max_replicas();
        let up = behavior.scale_up();
        let down = behavior.scale_down();
        let within = |seconds: i64| recent(&self.recommendations, seconds, now);
        let lowest = within(up.stabilization_window_seconds().unwrap_or(0)).fold(wanted, i64::min);
        let highest = within(down.stabilization_window_seconds().unwrap_or(DEFAULT_WINDOW_SECONDS))
            .fold(wanted, i64::max);
        self.recommendations
            .retain(|(at, count)| *count != wanted && now - *at < HISTORY_RETENTION);
        self.recommendations.push((now, wanted));
        self.is_repeating = true;

        let (stabilized, floor, ceiling) = match behavior.if_set() {
            None => (highest, 0, (current * 2).max(4)),
            Some(_) => (
                current.clamp(lowest, highest),
                self.policy_limit(down, -1, current, now),
                self.policy_limit(up, 1, current, now),
            ),
        };
        let (replicas, limit) = match () {
            () if stabilized > ceiling && ceiling < max_replicas => (ceiling, SCALE_UP_LIMIT),
            () if stabilized > max_replicas => (max_replicas, TOO_MANY_REPLICAS),
            () if stabilized < floor && floor > min_replicas => (floor, SCALE_DOWN_LIMIT),
            () if stabilized < min_replicas => (min_replicas, TOO_FEW_REPLICAS),
            () => (stabilized, DESIRED_WITHIN_RANGE),
        };
        let stabilization = match () {
            () if stabilized > wanted => SCALE_DOWN_STABILIZED,
            () if stabilized < wanted => SCALE_UP_STABILIZED,
            () => READY_FOR_NEW_SCALE,
        };
        let is_rate_bound =
            replicas != stabilized.clamp(min_replicas, max_replicas.max(min_replicas));
        let may_change_with_time =
            stabilized != wanted || (is_rate_bound && !self.changes.is_empty());
        NormalizedReplicas {
            replicas,
            stabilization,
            limit,
            is_limited: replicas != stabilized,
            may_change_with_time,
        }
    }

    /// Returns the furthest count that the policies allow: upwards if `sign` is 1, downwards if it
    /// is -1.
    fn policy_limit(&self, rules: &HPAScalingRules, sign: i64, current: i64, now: Time) -> i64 {
        let steps = rules.policies().iter().map(|policy| {
            let start = current - recent(&self.changes, policy.period_seconds(), now).sum::<i64>();
            let change = sign * policy.value();
            let scaled = start as f64 * (1.0 + change as f64 / 100.0);
            let furthest = match policy.type_() {
                HPAScalingPolicyType::Pods => start + change,
                _ if sign > 0 => scaled.ceil() as i64,
                _ => scaled as i64,
            };
            (furthest - current) * sign
        });
        let step = match rules.select_policy() {
            ScalingPolicySelect::Disabled => None,
            ScalingPolicySelect::Min => steps.min(),
            _ => steps.max(),
        };
        current + sign * step.unwrap_or(0).max(0)
    }
}

fn recent(entries: &[(Time, i64)], seconds: i64, now: Time) -> impl Iterator<Item = i64> {
    entries
        .iter()
        .filter(move |(at, _)| ((now - *at).as_secs() as i64) < seconds)
        .map(|(_, count)| *count)
}

#[cfg(test)]
mod tests {
    use setpoint_api::yaml;

    use super::*;

    /// Returns the time in seconds and the new count of each scale event, while the metrics
    /// recommend `wanted`.
    fn scale_steps(behavior: &str, mut current: i64, wanted: i64) -> Vec<(i64, i64)> {
        let spec = yaml::parse_value(&format!(
            "{{minReplicas: 1, maxReplicas: 100, behavior: {behavior}}}"
        ))
        .unwrap();
        let mut history = ScaleHistory::default();
        let mut steps = Vec::new();
        history.record_initial_recommendation(current, Time::ZERO);
        for second in (0..1200).step_by(15) {
            let now = Time::from_millis(second * 1000);
            let replicas = history
                .normalize(HorizontalPodAutoscalerSpec::of(&spec), current, wanted, now)
                .replicas;
            if replicas != current {
                history.record_scale(replicas - current, now);
                steps.push((second, replicas));
                current = replicas;
            }
        }
        steps
    }

    #[test]
    fn by_default_it_doubles_at_most_and_shrinks_after_five_minutes() {
        assert_eq!(scale_steps("null", 1, 20), [(0, 4), (15, 8), (30, 16), (45, 20)]);
        assert_eq!(scale_steps("null", 20, 0), [(300, 1)]);
    }

    #[test]
    fn the_documented_policies_take_a_tenth_a_minute_down_to_forty_and_then_four() {
        let policies = "[{type: Pods, value: 4, periodSeconds: 60}, {type: Percent, value: 10, periodSeconds: 60}]";
        let rules = |select: &str| {
            format!(
                "{{scaleDown: {{stabilizationWindowSeconds: 0, selectPolicy: {select}, policies: {policies}}}}}"
            )
        };
        let counts = [72, 64, 57, 51, 45, 40, 36, 32, 28, 24, 20, 16, 12, 10];
        assert_eq!(
            scale_steps(&rules("Max"), 80, 10),
            Vec::from_iter((0..).step_by(60).zip(counts))
        );
        assert_eq!(scale_steps(&rules("Min"), 80, 10)[..2], [(0, 76), (60, 72)]);
        assert_eq!(scale_steps(&rules("Disabled"), 80, 10), []);
    }

    #[test]
    fn a_window_for_growing_waits_for_the_load_to_last() {
        let rules = "{scaleUp: {stabilizationWindowSeconds: 60, policies: [{type: Pods, value: 4, periodSeconds: 15}]}}";
        assert_eq!(scale_steps(rules, 2, 9), [(60, 6), (75, 9)]);
    }
}
