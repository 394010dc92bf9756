//! The page's view model: the cluster as plain data, and the commands that its controls stand for.
//! In its sentences, names and labels are in `backticks`.
//!
//! Internal to Setpoint, with no promise of stability.
//!
//! ```
//! use setpoint_viewmodel::commands;
//! use setpoint_viewmodel::view::View;
//!
//! let mut run = setpoint::Run::new(1);
//! run.execute(setpoint::OPENING_SCENE);
//! run.execute(&commands::scale(&View::of(&run).workloads[0], 5));
//!
//! let ladder = View::of(&run).workloads[0].summary.ladder;
//! assert_eq!((ladder.desired.value, ladder.ready.value), (Some(5), Some(3)));
//! ```

pub mod commands;
pub mod control_plane;
pub mod fault_presets;
pub mod files;
pub mod first_screen;
pub mod inspect;
pub mod loops;
pub mod map;
pub mod nodes;
pub mod objects;
pub mod terminals;
#[cfg(test)]
mod tests;
pub mod timeline;
pub mod view;
