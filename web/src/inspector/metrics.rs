//! One controller's work queue, as small live charts.

use leptos::prelude::*;
use setpoint_run::RunInternals;
use setpoint_viewmodel::control_plane::MetricChart;

use crate::session::Session;
use crate::signals::follow;

/// A chart's height in SVG units. Each point is one unit wide.
const HEIGHT: u64 = 40;

pub fn panel(session: Session) -> AnyView {
    let charts = Memo::new(move |_| {
        session.engine.watch_run(|run| MetricChart::of_queue(run.cluster(), &session.controller()))
    });
    let indexes = move || 0..charts.read().len();
    let act = move |verb: &str, rest: &str| {
        session.click_or_report(&format!(
            "sim {verb} {}{rest}",
            setpoint::quote(&session.controller())
        ));
    };
    view! {
        <div class="charts" data-part="metrics">
            <For each=indexes key=|index| *index children=move |index| chart(follow(move || charts.read().get(index).cloned())) />
        </div>
        <small>"The last 2 minutes, with a bar for every 2 s. Of durations, a bar shows the longest."</small>
        <div class="chips">
            <button class="small" data-control="faults" on:click=move |_| act("slow", " 5s")>"Slow it by 5 s"</button>
            <button class="small" data-part="terminal" on:click=move |_| act("metrics", "")>"Print as Prometheus text"</button>
        </div>
    }
    .into_any()
}

fn chart(chart: Memo<MetricChart>) -> AnyView {
    view! {
        <div class="box series" role="group" aria-label=move || chart.read().title>
            <div class="row"><h3 class="grow">{move || chart.read().title}</h3> <b>{move || chart.read().reading.clone()}</b></div>
            <svg viewBox=move || format!("0 0 {} {HEIGHT}", chart.read().points.len()) preserveAspectRatio="none" aria-hidden="true">
                <path d=move || bars(&chart.read().points) />
            </svg>
            <small>{move || format!("peak {}", chart.read().peak)}</small>
            <code title=move || chart.read().series.clone()>
                {move || chart.read().series.split('{').next().map(String::from)}
            </code>
        </div>
    }
    .into_any()
}

/// Returns the path of the bars. The highest fills the chart, and every value above zero is at
/// least one unit high.
fn bars(points: &[u32]) -> String {
    let peak = points.iter().copied().max().unwrap_or(0);
    let bar = |(index, point): (usize, &u32)| {
        let height = (u64::from(*point) * HEIGHT).div_ceil(peak.into());
        format!("M{index} {HEIGHT}v-{height}h.8v{height}z")
    };
    points.iter().enumerate().filter(|(_, point)| **point > 0).map(bar).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn bars_are_scaled_to_the_peak_and_zero_has_none() {
        assert_eq!(super::bars(&[1, 0, 1000]), "M0 40v-1h.8v1zM2 40v-40h.8v40z");
        assert_eq!(super::bars(&[0, 0]), "");
    }
}
