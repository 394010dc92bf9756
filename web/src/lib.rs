//! Setpoint's UI: Leptos components that draw a run's view and send it commands.
//!
//! Internal to Setpoint, with no promise of stability. It holds no Kubernetes rule.
//!
//! `session` owns the run and mirrors it into signals, and `player` moves its clock. Every other
//! module is one area of the screen, with a style sheet in `styles/` that `mount` lists. A new
//! area takes a line in `app` and a named cell in the grid of `styles/app.css`. `api` and
//! `embedding` are what the JavaScript in `js/` calls.

mod api;
mod app;
mod assets;
mod course;
mod dialogs;
mod editor;
mod embedding;
mod examples;
mod faults;
mod guide;
mod header;
mod icon;
mod interpreter;
mod ladder;
mod lesson;
mod menu;
mod mount;
mod narration;
mod options;
mod player;
mod reveal;
mod script_editor;
mod session;
mod share;
mod side;
mod signals;
mod stage;
mod storage;
mod terminal;
mod text;
mod timeline;

pub use api::Cluster;
pub use assets::{Assets, OnAssetLoaded};
pub use embedding::{Host, keep_panics};
pub use mount::{Simulator, mount};
pub use options::{Content, Options, Report};
