//! Probes and the dump. They see the whole process, so each test has its own.

use corobench_continuation::{Callback, Probe, ProbeEvent, create_coroutine_unintercepted};

use crate::prelude::*;

/// The dump without its addresses.
fn anonymous(probes: &DebugProbes) -> String {
    let dump = probes.dump();
    dump.split('@')
        .enumerate()
        .map(|(n, part)| {
            let rest = part.trim_start_matches(|c: char| n > 0 && c.is_ascii_hexdigit());
            assert!(n == 0 || rest.len() < part.len(), "an id is missing: {dump}");
            rest
        })
        .collect()
}

#[test]
fn the_dump_shows_the_live_tree() {
    isolated(|| {
        let (probes, (held, context)) = (Arc::new(DebugProbes::install()), Held::new());
        let scope = OwnedScope::new(context + CoroutineName::new("app"));
        let launch = |scope: &Context, name, start, body| {
            scope.launch_with(CoroutineName::new(name), start, body)
        };
        let waiting = |style| body!(style, { wait!(await_cancellation::<()>()) });
        let server = body!(Style::Async, {
            launch(&here!(), "first", Start::Default, waiting(Style::Stackful));
            launch(&here!(), "second", Start::Lazy, waiting(Style::Async));
            Ok(())
        });
        launch(scope.as_ref(), "server", Start::Default, server);
        let jobless = create_coroutine_unintercepted(from_function(yield_now), Callback(drop));
        let dump = scope.async_(body!(Style::Async, [probes], {
            wait!(yield_now()).map(|()| anonymous(&probes))
        }));
        held.run_all();
        let expected = [
            "job \"app\" Active",
            "  job \"server\" Completing",
            "    job \"first\" Active, coroutine suspended",
            "    job \"second\" New, coroutine created",
            "  job \"app\" Active, coroutine running",
            "coroutine created",
        ];
        assert_eq!(Vec::from_iter(result(dump).unwrap().lines()), expected);
        drop((scope, jobless));
        held.run_all();
        assert_eq!(probes.dump(), "");
    });
}

#[test]
fn a_deep_tree_is_numbered_instead_of_indented() {
    isolated(|| {
        let probes = DebugProbes::install();
        let mut scopes = vec![OwnedScope::new(unconfined())];
        (0..32).for_each(|parent| scopes.push(OwnedScope::new(scopes[parent].as_ref())));
        scopes[32].launch(from_function(await_cancellation));
        let indent = " ".repeat(64);
        let end = format!("\n{indent}job Active\n{indent}[33] job Active, coroutine suspended\n");
        assert!(anonymous(&probes).ends_with(&end));
    });
}

#[test]
fn a_probe_sees_a_job_that_is_whole_and_may_start_or_cancel_it() {
    isolated(|| {
        let scope = OwnedScope::new(unconfined());
        let acts: [(fn(&Job), _); 2] =
            [(|job| _ = job.start(), JobState::Completed), (Job::cancel, JobState::Cancelled)];
        for (act, state) in acts {
            let (sender, parents) = mpsc::channel();
            let _probe = Probe::install(move |event, _, context| {
                if let (ProbeEvent::Created, Some(job)) = (event, context.job()) {
                    sender.send(job.parent()).unwrap();
                    act(job);
                }
            });
            let job = scope.launch_with(Context::empty(), Start::Lazy, from_function(yield_now));
            assert_eq!((job.state(), parents.try_recv()), (state, Ok(Some(scope.job().clone()))));
        }
    });
}
