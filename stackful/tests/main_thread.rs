//! An overflow on the main thread, where the standard harness never runs a test.

#[cfg(unix)]
#[path = "stackful/overflowing.rs"]
mod overflowing;

fn main() {
    #[cfg(unix)]
    overflowing::expect_report(&[], 256, overflowing::default_stack);
}
