//! Ctrl-C and requests to terminate.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::error::Error;

/// From now on, Ctrl-C and a request to terminate set `flag` instead of ending the process.
pub(super) fn stop_on_signals(flag: &Arc<AtomicBool>) -> Result<(), Error> {
    signal_hook::consts::TERM_SIGNALS
        .iter()
        .try_for_each(|&signal| signal_hook::flag::register(signal, flag.clone()).map(drop))
        .map_err(Error::system("handle Ctrl-C"))
}
