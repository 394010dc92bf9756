//! Facts about a cluster at one instant: who leads, which faults are in force, who owns what.

pub mod controllers;
pub mod faults;
pub mod leadership;
pub mod objects;
pub mod owners;
pub mod pods;
pub(crate) mod rejected_create;
pub mod relations;
pub mod scripts;
pub mod services;
pub mod workloads;
