//! A second thread, for the properties that resume and drop coroutines away from home.

use corobench_continuation::{home, lock};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

type Errand = Box<dyn FnOnce() + Send>;

pub(super) struct Courier {
    /// `None` once it is dismissed.
    thread: Mutex<Option<(Sender<Errand>, JoinHandle<()>)>>,
    sent: AtomicUsize,
    turns: AtomicUsize,
}

impl Courier {
    pub fn start() -> Courier {
        let (errands, inbox) = mpsc::channel::<Errand>();
        let thread = thread::spawn(|| inbox.into_iter().for_each(|errand| errand()));
        Courier {
            thread: Mutex::new(Some((errands, thread))),
            sent: AtomicUsize::new(0),
            turns: AtomicUsize::new(0),
        }
    }

    /// Has the second thread do it, and returns at once.
    pub fn send(&self, errand: impl FnOnce() + Send + 'static) {
        self.sent.fetch_add(1, SeqCst);
        let errands = lock(&self.thread).as_ref().expect("the run is not over").0.clone();
        errands.send(Box::new(errand)).expect("the second thread has not panicked");
    }

    /// Does it on the second thread and the first in turns, and returns when everything that follows from it is done.
    pub fn take_turn(&self, errand: impl FnOnce() + Send + 'static) {
        if self.turns.fetch_add(1, SeqCst) % 3 == 2 {
            errand()
        } else {
            self.send(errand)
        }
        while self.serve_both_mailboxes() {}
    }

    /// Says whether anything happened meanwhile.
    fn serve_both_mailboxes(&self) -> bool {
        let sent_before = self.sent.load(SeqCst);
        let (reply, served_there) = mpsc::channel();
        self.send(move || _ = reply.send(home::run_pending()));
        let served =
            served_there.recv().expect("the second thread has not panicked") + home::run_pending();
        served > 0 || self.sent.load(SeqCst) > sent_before + 1
    }

    pub fn dismiss(&self) {
        let taken = lock(&self.thread).take();
        if let Some((errands, thread)) = taken {
            drop(errands);
            thread.join().expect("the second thread has not panicked");
        }
    }
}
