//! What keeps the count from following the load at once: stabilisation, rates and bounds.
//!
//! Models `normalizeDesiredReplicas`, and its twin for an autoscaler that has a `behavior`.

use std::time::Duration;

use setpoint_api::{Time, Value};

use super::PERIOD;

const USUAL_WINDOW_SECONDS: i64 = 300;
/// No window or period may be longer.
const MEMORY: Duration = Duration::from_secs(3600);

/// Held only in memory, so a restarted controller waits out a whole window before it shrinks.
#[derive(Clone, Default)]
pub struct History {
    /// Each count that the metrics called for, and the last time that they did.
    recommendations: Vec<(Time, i64)>,
    /// The pods that it added, or took away.
    changes: Vec<(Time, i64)>,
    /// The last pass made a recommendation, and so would each one skipped since.
    is_repeating: bool,
}

pub struct Pace {
    pub replicas: i64,
    pub steadying: Restraint,
    pub limit: Restraint,
    pub is_limited: bool,
    /// What holds the count back passes with time.
    pub may_ease: bool,
}

/// A condition's reason and message, and the same for a learner.
#[derive(Clone, Copy)]
pub struct Restraint {
    pub reason: &'static str,
    pub message: &'static str,
    pub plainly: &'static str,
}

const READY: Restraint = Restraint {
    reason: "ReadyForNewScale",
    message: "recommended size matches current size",
    plainly: "",
};
const HELD_UP: Restraint = Restraint {
    reason: "ScaleDownStabilized",
    message: "recent recommendations were higher than current one, applying the highest recent recommendation",
    plainly: "More pods were needed a short while ago. It keeps them until its stabilisation window has passed, in case the load comes back",
};
const HELD_DOWN: Restraint = Restraint {
    reason: "ScaleUpStabilized",
    message: "recent recommendations were lower than current one, applying the lowest recent recommendation",
    plainly: "Fewer pods were needed a short while ago. It adds none until the load has lasted for its stabilisation window",
};
const IN_RANGE: Restraint = Restraint {
    reason: "DesiredWithinRange",
    message: "the desired count is within the acceptable range",
    plainly: "",
};
const TOO_MANY: Restraint = Restraint {
    reason: "TooManyReplicas",
    message: "the desired replica count is more than the maximum replica count",
    plainly: "That is more than `maxReplicas` allows",
};
const TOO_FEW: Restraint = Restraint {
    reason: "TooFewReplicas",
    message: "the desired replica count is less than the minimum replica count",
    plainly: "That is fewer than `minReplicas` allows",
};
const TOO_FAST_UP: Restraint = Restraint {
    reason: "ScaleUpLimit",
    message: "the desired replica count is increasing faster than the maximum scale rate",
    plainly: "It may not add that many in one go",
};
const TOO_FAST_DOWN: Restraint = Restraint {
    reason: "ScaleDownLimit",
    message: "the desired replica count is decreasing faster than the maximum scale rate",
    plainly: "It may not take that many away in one go",
};

impl History {
    /// Accounts for the passes that it skipped, and drops what no window reaches.
    pub fn catch_up(&mut self, now: Time) {
        let last_pass = Time::from_millis(now.millis() - PERIOD.as_millis() as i64);
        if let Some((at, _)) = self.recommendations.last_mut().filter(|_| self.is_repeating) {
            *at = last_pass.max(*at);
        }
        self.is_repeating = false;
        self.changes.retain(|(at, _)| now - *at < MEMORY);
    }

    /// The count that it finds stands as the first recommendation.
    pub fn begin_with(&mut self, current: i64, now: Time) {
        if self.recommendations.is_empty() {
            self.recommendations.push((now, current));
        }
    }

    pub fn note_change(&mut self, change: i64, now: Time) {
        self.changes.push((now, change));
    }

    pub fn restrain(&mut self, spec: &Value, current: i64, wanted: i64, now: Time) -> Pace {
        let (behavior, least, most) =
            (&spec["behavior"], spec["minReplicas"].int(), spec["maxReplicas"].int());
        let (up, down) = (&behavior["scaleUp"], &behavior["scaleDown"]);
        let within = |seconds: i64| recent(&self.recommendations, seconds, now);
        let lowest = within(up["stabilizationWindowSeconds"].int()).fold(wanted, i64::min);
        let highest =
            within(down["stabilizationWindowSeconds"].as_int().unwrap_or(USUAL_WINDOW_SECONDS))
                .fold(wanted, i64::max);
        self.recommendations.retain(|(at, count)| *count != wanted && now - *at < MEMORY);
        self.recommendations.push((now, wanted));
        self.is_repeating = true;

        let (steady, floor, ceiling) = match behavior {
            Value::Null => (highest, 0, (current * 2).max(4)),
            _ => (
                current.clamp(lowest, highest),
                self.reach(down, -1, current, now),
                self.reach(up, 1, current, now),
            ),
        };
        let (replicas, limit) = match () {
            () if steady > ceiling && ceiling < most => (ceiling, TOO_FAST_UP),
            () if steady > most => (most, TOO_MANY),
            () if steady < floor && floor > least => (floor, TOO_FAST_DOWN),
            () if steady < least => (least, TOO_FEW),
            () => (steady, IN_RANGE),
        };
        let steadying = match () {
            () if steady > wanted => HELD_UP,
            () if steady < wanted => HELD_DOWN,
            () => READY,
        };
        let is_rate_bound = replicas != steady.clamp(least, most.max(least));
        let may_ease = steady != wanted || (is_rate_bound && !self.changes.is_empty());
        Pace { replicas, steadying, limit, is_limited: replicas != steady, may_ease }
    }

    /// The furthest that the policies let the count go, upwards for a `sign` of 1 and down for -1.
    fn reach(&self, rules: &Value, sign: i64, current: i64, now: Time) -> i64 {
        let steps = rules["policies"].items().iter().map(|policy| {
            let start =
                current - recent(&self.changes, policy["periodSeconds"].int(), now).sum::<i64>();
            let change = sign * policy["value"].int();
            let scaled = start as f64 * (1.0 + change as f64 / 100.0);
            let furthest = match policy["type"].str() {
                "Pods" => start + change,
                _ if sign > 0 => scaled.ceil() as i64,
                _ => scaled as i64,
            };
            (furthest - current) * sign
        });
        let step = match rules["selectPolicy"].str() {
            "Disabled" => None,
            "Min" => steps.min(),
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

    /// Each new count and its second, while the load calls for `wanted`.
    fn course(behavior: &str, mut current: i64, wanted: i64) -> Vec<(i64, i64)> {
        let spec = yaml::parse_value(&format!(
            "{{minReplicas: 1, maxReplicas: 100, behavior: {behavior}}}"
        ))
        .unwrap();
        let (mut history, mut course) = (History::default(), Vec::new());
        history.begin_with(current, Time::ZERO);
        for second in (0..1200).step_by(15) {
            let now = Time::from_millis(second * 1000);
            let replicas = history.restrain(&spec, current, wanted, now).replicas;
            if replicas != current {
                history.note_change(replicas - current, now);
                course.push((second, replicas));
                current = replicas;
            }
        }
        course
    }

    #[test]
    fn by_default_it_doubles_at_most_and_shrinks_after_five_minutes() {
        assert_eq!(course("null", 1, 20), [(0, 4), (15, 8), (30, 16), (45, 20)]);
        assert_eq!(course("null", 20, 0), [(300, 1)]);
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
        assert_eq!(course(&rules("Max"), 80, 10), Vec::from_iter((0..).step_by(60).zip(counts)));
        assert_eq!(course(&rules("Min"), 80, 10)[..2], [(0, 76), (60, 72)]);
        assert_eq!(course(&rules("Disabled"), 80, 10), []);
    }

    #[test]
    fn a_window_for_growing_waits_for_the_load_to_last() {
        let rules = "{scaleUp: {stabilizationWindowSeconds: 60, policies: [{type: Pods, value: 4, periodSeconds: 15}]}}";
        assert_eq!(course(rules, 2, 9), [(60, 6), (75, 9)]);
    }
}
