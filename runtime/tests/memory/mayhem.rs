//! Random trees of coroutines that cancel, fail and panic, and a ledger of what became of each.
//!
//! The seed decides what each coroutine tries to do, and the threads decide how far it gets.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::{fmt, mem};

use corobench_continuation::{AnyBody, Context, Element, Exception, Result, Scope, erase_body};
use corobench_runtime::dispatch::{BlockingPool, Pool};
use corobench_runtime::*;
use fastrand::Rng;

use crate::support::*;

const PERMITS: usize = 3;
const MAX_DEPTH: u8 = 5;

/// How many times each thing happened to one coroutine.
#[derive(Default)]
struct Entry {
    entered: AtomicU8,
    returned: AtomicU8,
    failed: AtomicU8,
    dropped: AtomicU8,
    /// By [`Ending`].
    completed: [AtomicU8; 3],
}

enum Ending {
    Value,
    Cancellation,
    Failure,
}

/// How many jobs had each [`Ending`].
pub type Tally = [usize; 3];

/// Every body, handler, message and result of a round holds this, so it is dropped only if none leaks.
struct Ledger {
    entries: Vec<Entry>,
    issued: AtomicUsize,
    auditor: mpsc::Sender<Vec<Entry>>,
}

impl Drop for Ledger {
    fn drop(&mut self) {
        let _ = self.auditor.send(mem::take(&mut self.entries));
    }
}

#[derive(Clone)]
struct World {
    ledger: Arc<Ledger>,
    channels: [Channel<Arc<Ledger>>; 2],
    semaphore: Semaphore,
    io: Context,
}

impl Element for World {}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("World")
    }
}

/// What one coroutine owns.
struct Actor {
    world: World,
    id: usize,
    depth: u8,
    rng: Rng,
}

impl Drop for Actor {
    fn drop(&mut self) {
        self.entry().dropped.fetch_add(1, Relaxed);
    }
}

type Prize = Arc<Ledger>;

impl World {
    /// Starts a coroutine, unless the round has had its number.
    fn spawn(&self, scope: &Context, depth: u8, rng: &mut Rng) -> Option<Deferred<Prize>> {
        let ledger = self.ledger.clone();
        let id =
            Some(ledger.issued.fetch_add(1, Relaxed)).filter(|&id| id < ledger.entries.len())?;
        let body = Actor { world: self.clone(), id, depth, rng: rng.fork() }.into_body();
        let job = match rng.u8(..12) {
            0 => scope.async_with(Context::empty(), Start::Lazy, body),
            1 => scope.async_with(Context::empty(), Start::Atomic, body),
            // The job owns this element, and so holds the ledger until its memory is freed.
            2 => scope.async_with(self.clone(), Start::Default, body),
            3 if depth > 0 => scope.async_with(Context::empty(), Start::Undispatched, body),
            _ => scope.async_(body),
        };
        job.invoke_on_completion(move |exception| {
            let ending = match exception {
                None => Ending::Value,
                Some(exception) if exception.is_cancellation() => Ending::Cancellation,
                Some(_) => Ending::Failure,
            };
            ledger.entries[id].completed[ending as usize].fetch_add(1, Relaxed);
        });
        job.start();
        Some(job)
    }
}

impl Actor {
    fn entry(&self) -> &Entry {
        &self.world.ledger.entries[self.id]
    }

    fn child(&mut self, scope: &Context) -> Option<Deferred<Prize>> {
        (self.depth < MAX_DEPTH).then(|| self.world.spawn(scope, self.depth + 1, &mut self.rng))?
    }

    fn into_body(mut self) -> AnyBody<Prize> {
        let Some(style) = STYLES.get(self.rng.usize(..3)) else {
            return erase_body(corobench_stackless::body(Yields {
                left: self.rng.usize(..3),
                then: move || {
                    self.entry().entered.fetch_add(1, Relaxed);
                    self.end()
                },
            }));
        };
        body!(style, {
            self.entry().entered.fetch_add(1, Relaxed);
            for _ in 0..self.rng.u8(..8) {
                let channel = self.world.channels[self.rng.usize(..2)].clone();
                let prize = self.world.ledger.clone();
                match self.rng.u8(..32) {
                    0..10 => drop(self.child(&here!())),
                    10..14 => {
                        if let Some(child) = self.child(&here!()) {
                            wait!(child.await_())?;
                        }
                    }
                    14..16 => {
                        let children = [self.child(&here!()), self.child(&here!())];
                        wait!(await_all(children.into_iter().flatten()))?;
                    }
                    16..18 => {
                        if let Some(child) = self.child(&here!()) {
                            wait!(yield_now())?;
                            wait!(child.cancel_and_join())?;
                        }
                    }
                    18 => {
                        let siblings =
                            here!().job().and_then(Job::parent).map(|parent| parent.children());
                        self.rng.choice(siblings.unwrap_or_default()).inspect(|job| job.cancel());
                    }
                    19..21 => {
                        let scope = OwnedScope::supervisor(here!());
                        if let Some(child) = self.child(scope.as_ref()) {
                            wait!(child.join())?;
                        }
                    }
                    21..23 => {
                        let send = body!(Style::Async, { wait!(channel.send(prize)) });
                        wait!(with_timeout_or_none(ms(1)).around(send))?;
                    }
                    23..25 => {
                        let receive = body!(Style::Async, { wait!(channel.receive()) });
                        wait!(with_timeout_or_none(ms(1)).around(receive))?;
                    }
                    25..27 => {
                        let _permit = wait!(self.world.semaphore.acquire())?;
                        wait!(yield_now())?;
                    }
                    27 => drop(wait!(with_context(
                        self.world.io.clone(),
                        body!(Style::Async, { Ok(prize) })
                    ))?),
                    28 => drop(wait!(suspend_cancellable(|k| {
                        rayon::spawn(move || k.try_resume_with(Ok(prize)).unwrap());
                        Ok(())
                    }))?),
                    29 => wait!(delay(ms(1)))?,
                    _ => wait!(yield_now())?,
                }
            }
            self.end()
        })
    }

    fn end(&mut self) -> Result<Prize> {
        let fate = self.rng.u8(..40);
        if fate < 2 { &self.entry().failed } else { &self.entry().returned }.fetch_add(1, Relaxed);
        match fate {
            0 => Err(Exception::message("planned")),
            // Unlike `panic!`, it prints nothing.
            1 => resume_unwind(Box::new("planned")),
            _ => Ok(self.world.ledger.clone()),
        }
    }
}

/// Runs exactly `coroutines` coroutines on `pool`, and checks what became of each.
pub fn round(pool: &Pool, io: &BlockingPool, coroutines: usize, rng: &mut Rng) -> Tally {
    let (auditor, books) = mpsc::channel();
    let entries = std::iter::repeat_with(Entry::default).take(coroutines).collect();
    let semaphore = Semaphore::new(PERMITS);
    let world = World {
        ledger: Arc::new(Ledger { entries, issued: AtomicUsize::new(0), auditor }),
        channels: [Capacity::Rendezvous, Capacity::Buffered(2)].map(Channel::new),
        semaphore: semaphore.clone(),
        io: io.dispatcher(),
    };
    let scope = OwnedScope::supervisor(pool.dispatcher());
    loop {
        let roots: Vec<_> = (0..64).map_while(|_| world.spawn(scope.as_ref(), 0, rng)).collect();
        let Some(victim) = rng.choice(&roots) else { break };
        victim.cancel();
        roots.iter().for_each(|root| _ = outcome(root));
    }
    drop(world);

    let entries = books.recv_timeout(PATIENCE).expect("nothing of the round is left");
    assert_eq!((scope.job().children(), semaphore.available_permits()), (vec![], PERMITS));
    let mut tally = Tally::default();
    for (id, entry) in entries.into_iter().enumerate() {
        let [entered, returned, failed, dropped] =
            [entry.entered, entry.returned, entry.failed, entry.dropped].map(AtomicU8::into_inner);
        let completed = entry.completed.map(AtomicU8::into_inner);
        assert!(entered <= 1 && returned + failed <= entered, "coroutine {id} ran twice");
        assert_eq!(
            (dropped, completed.iter().sum()),
            (1, 1u8),
            "coroutine {id}: drops and completions"
        );
        assert!(
            completed[Ending::Value as usize] <= returned,
            "coroutine {id} has a value from nowhere"
        );
        assert!(
            failed <= completed[Ending::Failure as usize],
            "coroutine {id}: its failure was lost"
        );
        tally.iter_mut().zip(completed).for_each(|(sum, count)| *sum += usize::from(count));
    }
    tally
}
