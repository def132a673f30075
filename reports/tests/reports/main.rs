//! The crate through its public API, on invented figures.

mod advice;
mod browser;
mod compare;
mod gate;
mod migration;
mod output;
mod page;
mod pairing;
mod reading;
mod simulation;
mod synthetic;
mod targets;
mod verdicts;
