//! The interface of [`super`], implemented for Linux.
//!
//! Each brain runs below its own `supervisor` process, which enforces the memory cap and the
//! process limit and applies the `sandbox`. `process_tree` is the worker's handle on that
//! supervisor.

mod cgroup;
pub(super) mod clocks;
pub(crate) mod files;
pub(super) mod machine;
mod poll;
pub(super) mod process_tree;
mod procfs;
pub(super) mod sandbox;
pub(super) mod signals;
pub(super) mod stream;
pub(super) mod supervisor;
pub(super) mod wine;
