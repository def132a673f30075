//! What an interceptor is given, and what it may do with it.

use corobench_continuation::errors::ForeignThread;
use corobench_continuation::home::Home;
use corobench_continuation::{
    Context, Continuation, CoroutineId, Interception, Interceptor, ResumeKind, Runnable, adapter,
    block_on_with, create_coroutine_unintercepted, create_local_coroutine,
};
use corobench_testkit::{Adapted, Backend, Log, Name, OnDrop, Queue};

use crate::waiting;

/// Has every resume run in place.
struct Inline(Log);

impl Interceptor for Inline {
    fn resume(&self, runnable: Runnable, kind: ResumeKind) -> Option<Runnable> {
        self.0.push(format!("{kind:?}"));
        Some(runnable)
    }

    fn intercept(&self, coroutine: CoroutineId, context: &Context) {
        self.0.push(format!("intercept {coroutine:?} {}", Name::of(context)));
    }

    fn release(&self, coroutine: CoroutineId, context: &Context) {
        self.0.push(format!("release {coroutine:?} {}", Name::of(context)));
        panic!("a panic here must not reach the completion");
    }
}

#[test]
fn it_is_given_the_coroutine_the_context_and_the_kind() {
    let log = Log::new();
    let k = waiting(&log, Context::from(Name("root")) + Interception::new(Inline(log.clone())));
    let id = k.id();
    let runnable = k.prepare(Ok(1)).dispatch(ResumeKind::Yield).unwrap();
    log.expect(&[&format!("intercept {id:?} root"), "Yield"]);
    runnable.run();
    log.expect(&[&format!("release {id:?} root"), "done 1"]);
}

#[test]
fn with_none_an_intercepted_resume_runs_in_place() {
    let log = Log::new();
    let k = waiting(&log, Name("root")).intercepted();
    assert_eq!(Name::of(k.context()), "root");
    k.resume(1);
    log.expect(&["done 1"]);
}

#[test]
fn a_shortcut_takes_the_place_of_resume() {
    struct Shortcut;
    impl Interceptor for Shortcut {
        fn resume(&self, _: Runnable, _: ResumeKind) -> Option<Runnable> {
            unreachable!()
        }

        fn shortcut(&self) -> Option<fn(Runnable, ResumeKind)> {
            Some(|runnable, kind| {
                assert_eq!(kind, ResumeKind::Start);
                runnable.run();
            })
        }
    }
    let log = Log::new();
    let k = waiting(&log, Interception::new(Shortcut));
    assert!(k.prepare(Ok(1)).dispatch(ResumeKind::Start).is_none());
    log.expect(&["done 1"]);
}

#[test]
fn it_outlives_a_coroutine_that_held_its_last_reference() {
    struct Discards(Log, #[expect(dead_code)] std::sync::Mutex<OnDrop>);
    impl Interceptor for Discards {
        fn resume(&self, runnable: Runnable, _: ResumeKind) -> Option<Runnable> {
            drop(runnable);
            self.0.push("still here");
            None
        }
    }
    let log = Log::new();
    let discards = Discards(log.clone(), log.local("interceptor").into());
    waiting(&log, Interception::new(discards)).intercepted().resume(1);
    log.expect(&["drop completion", "still here", "drop interceptor"]);
}

#[test]
fn it_owns_every_thread_unless_it_says_otherwise() {
    let log = Log::new();
    let script = log.script("a").run(|| {
        assert_eq!(adapter::with_current(|current| current.pin()), Some(Ok(())));
    });
    let context = Interception::new(Inline(Log::new()));
    assert_eq!(block_on_with(context, Adapted::body(script)), Ok(0));
}

#[test]
fn pinning_fails_on_a_foreign_thread_unless_it_is_pinned_there_already() {
    let log = Log::new();
    let foreign = Queue::foreign(&log);
    let pin = || adapter::with_current(|current| current.pin()).unwrap();
    let unpinned = log.script("a").run(move || assert!(pin().unwrap_err().is::<ForeignThread>()));
    let pinned = log.script("b").run(move || pin().unwrap());
    create_coroutine_unintercepted(Adapted::body(unpinned), log.completion(foreign.clone()))
        .resume(());
    let start = create_local_coroutine(Adapted::body(pinned), log.completion(foreign));
    assert_eq!(start.home(), Some(Home::current()));
    start.resume(());
    log.expect(&["drop a", "done 0", "drop b", "done 0"]);
}

#[test]
fn an_interception_has_identity_and_downcasts() {
    let log = Log::new();
    let (queue, other) = (Queue::new(&log), Queue::new(&log));
    let interception = queue.interception();
    assert_eq!(interception, queue.interception());
    assert_ne!(interception, other.interception());
    assert!(std::ptr::eq(interception.downcast_ref::<Queue>().unwrap(), &*queue));
    assert!(interception.downcast_ref::<Inline>().is_none());
    assert_eq!(format!("{interception:?}"), format!("Interception({queue:p})"));
}
