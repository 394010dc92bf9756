//! One controller's work queue, as small live charts.

use leptos::prelude::*;
use setpoint::view::control_plane::Chart;

use super::scope::controller_choice;
use crate::session::Session;
use crate::signals::follow;

/// Of a chart's own units. Each point is one unit wide.
const HEIGHT: u64 = 40;

pub fn panel(session: Session) -> AnyView {
    let charts = Memo::new(move |_| session.look(|run| run.charts(&session.controller())));
    let places = move || 0..charts.read().len();
    let act = move |verb: &str, rest: &str| {
        session.act(&format!("sim {verb} {}{rest}", setpoint::quote(&session.controller())));
    };
    view! {
        <h2 class="controller">{controller_choice(session, "Controller")}</h2>
        <div class="charts" data-part="metrics">
            <For each=places key=|at| *at children=move |at| chart(follow(move || charts.read().get(at).cloned())) />
        </div>
        <small>"The last 2 minutes, with a bar for every 2 s. Of durations, a bar shows the longest."</small>
        <div class="chips">
            <button class="small" data-control="faults" on:click=move |_| act("slow", " 5s")>"Slow it by 5 s"</button>
            <button class="small" data-part="terminal" on:click=move |_| act("metrics", "")>"Print as Prometheus text"</button>
        </div>
    }
    .into_any()
}

fn chart(chart: Memo<Chart>) -> AnyView {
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

/// The highest fills the chart, and none that is above zero is too low to see.
fn bars(points: &[u32]) -> String {
    let peak = points.iter().copied().max().unwrap_or(0);
    let bar = |(at, point): (usize, &u32)| {
        let height = (u64::from(*point) * HEIGHT).div_ceil(peak.into());
        format!("M{at} {HEIGHT}v-{height}h.8v{height}z")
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
