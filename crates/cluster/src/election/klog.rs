//! Formats log lines as klog does in Kubernetes components.

use setpoint_api::Time;

/// Formats a line such as `I0101 00:00:12.345000       1 leaderelection.go:271] text`. The severity
/// is `I`, `W` or `E`.
pub fn klog(severity: char, now: Time, source: &str, text: &str) -> String {
    let (_, month, day) = now.date();
    let (hour, minute, second) = now.time_of_day();
    let millis = now.millis() % 1000;
    format!(
        "{severity}{month:02}{day:02} {hour:02}:{minute:02}:{second:02}.{millis:03}000       1 \
         {source}] {text}"
    )
}
