//! Turns a timeline into paths and labels.

use std::fmt::Write;

use setpoint_run::history::TimelinePoint;
use setpoint_viewmodel::timeline::{Timeline, TimelineMark};

use crate::text::format_time;

/// The chart's series. Each is drawn over those before it.
pub const LINES: [&str; 4] = ["desired", "counted", "ready", "failed"];
pub const VIEW_BOX: &str = "0 0 1000 100";
const WIDTH: u64 = 1000;
const HEIGHT: u64 = 100;
/// Failures are a band along the bottom, wide enough to see however brief they were.
const BAND_HEIGHT: u64 = 22;
const MIN_BAND_WIDTH: u64 = 8;
/// The room that a command's word needs on a wide and on a narrow screen.
const WORD_WIDTH: u64 = 70;
const NARROW_WORD_WIDTH: u64 = 180;

#[derive(PartialEq)]
pub struct Plot {
    /// The path of each series, in the order of [`LINES`].
    pub lines: [String; 4],
    /// The value of each series at the present moment.
    pub figures: [u64; 4],
    /// The path of the area under the line of ready pods.
    pub area: String,
    pub labels: Vec<PlotLabel>,
    /// How far along the present is, as a percentage.
    pub now: String,
    pub commands_ahead: usize,
}

#[derive(PartialEq)]
pub struct PlotLabel {
    pub at_ms: u64,
    pub left: String,
    pub title: String,
    /// The command's verb, or empty if it would overlap the next label.
    pub word: String,
    /// Whether it would overlap the next label on a narrow screen.
    pub is_crowded: bool,
    /// Whether it is near the end, so that its word goes on its left.
    pub is_late: bool,
}

impl Plot {
    pub fn of(timeline: &Timeline, now_ms: u64, end_ms: u64) -> Plot {
        let points = &timeline.points;
        let x = |ms: u64| ms * WIDTH / end_ms.max(1);
        let top = points.iter().map(|point| point.desired.max(point.counted)).max().unwrap_or(0);
        let steps = |figure: fn(&TimelinePoint) -> u64| {
            let mut path = format!("M0 {HEIGHT}");
            for point in points {
                let y = HEIGHT - figure(point) * HEIGHT / top.max(1);
                _ = write!(path, "H{}V{y}", x(point.at_ms));
            }
            format!("{path}H{WIDTH}")
        };
        let mut band = String::new();
        for pair in points.windows(2).filter(|pair| pair[1].failed > 0) {
            let to = x(pair[1].at_ms);
            let from = x(pair[0].at_ms).min(to.saturating_sub(MIN_BAND_WIDTH));
            _ = write!(band, "M{from} {HEIGHT}v-{BAND_HEIGHT}H{to}V{HEIGHT}z");
        }
        let so_far = &points[..points.partition_point(|point| point.at_ms <= now_ms)];
        let present = so_far.last().copied().unwrap_or_default();
        let failed = so_far.iter().map(|point| point.failed).sum();
        let ready = steps(|point| point.ready);
        Plot {
            area: format!("{ready}V{HEIGHT}z"),
            lines: [steps(|point| point.desired), steps(|point| point.counted), ready, band],
            figures: [present.desired, present.counted, present.ready, failed],
            labels: labels(&timeline.marks, &x),
            now: percent(x(now_ms)),
            commands_ahead: timeline.commands_ahead,
        }
    }
}

fn labels(marks: &[TimelineMark], x: &dyn Fn(u64) -> u64) -> Vec<PlotLabel> {
    // A `sleep` says nothing that the chart does not, and would crowd out the command before it.
    let is_pause =
        |mark: &&TimelineMark| mark.verb == "sleep" && !mark.command.contains([';', '&']);
    let marks = Vec::from_iter(marks.iter().filter(|mark| !is_pause(mark)));
    let label = |(index, mark): (usize, &&TimelineMark)| {
        let position = x(mark.at_ms);
        let is_late = position + NARROW_WORD_WIDTH > WIDTH;
        let room = if is_late {
            // The word before may reach towards this one.
            index.checked_sub(1).map_or(position, |before| (position - x(marks[before].at_ms)) / 2)
        } else {
            marks.get(index + 1).map_or(WIDTH, |next| x(next.at_ms)) - position
        };
        PlotLabel {
            at_ms: mark.at_ms,
            left: percent(position),
            title: format!("{}  {}", format_time(mark.at_ms), mark.command),
            word: if room < WORD_WIDTH { String::new() } else { mark.verb.clone() },
            is_crowded: room < NARROW_WORD_WIDTH,
            is_late,
        }
    };
    marks.iter().enumerate().map(label).collect()
}

fn percent(x: u64) -> String {
    format!("{}.{}%", x / 10, x % 10)
}

#[cfg(test)]
mod tests {
    use setpoint::{OPENING_SCENE, Origin, Run};

    use super::*;

    #[test]
    fn the_figures_are_those_of_the_present_and_crowded_words_give_way() {
        let mut run = Run::new(1);
        run.submit(OPENING_SCENE, Origin::Scene);
        run.execute("sleep 6");
        run.execute("kubectl get pods");
        run.execute("kubectl scale rs web --replicas=0; sleep 10");
        let plot = |now_ms| Plot::of(&Timeline::of(&run, None), now_ms, run.end_ms());
        assert_eq!((plot(5000).figures, &*plot(5000).now), ([3, 3, 3, 0], "25.0%"));
        assert!(matches!(plot(20_000).figures, [0, 0, 0, 45..=50]));
        let words = Vec::from_iter(plot(0).labels.into_iter().map(|label| label.word));
        assert_eq!(words, ["", "scale"]);
    }
}
