//! Dropping the continuation of a coroutine that holds a lock.

use std::sync::{Mutex, TryLockError};

use corobench_async::suspend;
use corobench_continuation::Body;

use crate::support::{AfterGate, Gate, start};

fn is_poisoned_by<B: Body<Output = u8>>(mutex: &Mutex<u8>, body: impl FnOnce(Gate) -> B) -> bool {
    let is_locked = || matches!(mutex.try_lock(), Err(TryLockError::WouldBlock));
    let coroutine = start(body);
    assert!(is_locked());
    drop(coroutine.continuation());
    assert!(!is_locked());
    mutex.is_poisoned()
}

#[test]
fn stackless() {
    static MUTEX: Mutex<u8> = Mutex::new(0);
    let guard = MUTEX.lock().unwrap();
    assert!(!is_poisoned_by(&MUTEX, |gate| {
        corobench_stackless::local(AfterGate(gate, move || *guard))
    }));
}

#[test]
fn stackful() {
    static MUTEX: Mutex<u8> = Mutex::new(0);
    assert!(is_poisoned_by(&MUTEX, |gate| corobench_stackful::body(move |co| {
        let guard = MUTEX.lock().unwrap();
        co.suspend(gate.wait())?;
        Ok(*guard)
    })));
}

#[test]
#[allow(clippy::await_holding_lock)]
fn r#async() {
    static MUTEX: Mutex<u8> = Mutex::new(0);
    assert!(!is_poisoned_by(&MUTEX, |gate| corobench_async::local(async move {
        let guard = MUTEX.lock().unwrap();
        suspend(gate.wait()).await?;
        Ok(*guard)
    })));
}
