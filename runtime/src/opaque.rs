//! `Debug` for the public handles whose insides would tell a reader nothing.

use std::fmt::{Debug, Formatter, Result};

use crate::dispatch::{BlockingPool, MainLoop, Pool, SingleThread, TestScheduler};
use crate::{CancellableContinuation, Channel, Mutex, Permit, Semaphore};

macro_rules! debug_by_name {
    ($($name:ident $(<$item:ident>)?),*) => {$(
        impl $(<$item: Send + 'static>)? Debug for $name $(<$item>)? {
            fn fmt(&self, f: &mut Formatter<'_>) -> Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}

debug_by_name!(BlockingPool, MainLoop, Pool, SingleThread, TestScheduler);
debug_by_name!(CancellableContinuation<T>, Channel<T>, Mutex<T>, Permit, Semaphore);
