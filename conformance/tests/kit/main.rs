//! Tests of the kit itself.

mod backends;
mod generate;
mod input;
mod model;
mod rules;
