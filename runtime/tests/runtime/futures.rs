//! The two bridges to other executors, with tokio on loopback.

use std::future::{pending, poll_fn};
use std::pin::Pin;
use std::task::{self, Poll, Wake, Waker};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::prelude::*;

/// Runs `test` in tokio, with both ends of a connection.
fn connected(test: impl AsyncFnOnce(TcpStream, TcpStream)) {
    let tokio = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    tokio.block_on(async {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        let server = listener.accept().await.unwrap().0;
        tokio::time::timeout(PATIENCE, test(client, server)).await.unwrap();
    });
}

#[test]
fn a_coroutine_awaits_a_socket_and_a_tokio_task_awaits_the_coroutine() {
    for style in STYLES {
        connected(async |mut client, mut server| {
            let answer = GlobalScope.async_(body!(style, {
                let exchange = async move {
                    let mut number = 1;
                    for _ in 0..20 {
                        client.write_u32(number).await?;
                        number = client.read_u32().await?;
                    }
                    std::io::Result::Ok((number, thread_name()))
                };
                Ok(wait!(await_future(exchange))??)
            }));
            let answer = tokio::spawn(answer);
            while let Ok(number) = server.read_u32().await {
                server.write_u32(number * 2).await.unwrap();
            }
            let (number, polled_on) = answer.await.unwrap().unwrap();
            assert_eq!(number, 1 << 20);
            assert!(polled_on.starts_with("corobench-pool-"));
        });
    }
}

#[test]
fn cancelling_drops_the_future_and_so_closes_its_socket() {
    for style in STYLES {
        connected(async |mut client, mut server| {
            let reader = GlobalScope.async_(body!(style, {
                wait!(await_future(
                    async move { client.write_u8(1).await.and(client.read_u8().await) }
                ))
            }));
            assert_eq!(server.read_u8().await.unwrap(), 1);
            reader.cancel();
            assert_eq!(server.read(&mut [0]).await.unwrap(), 0);
            assert!(is_cancellation(reader.await));
        });
    }
}

#[test]
fn a_future_is_polled_once_for_each_wake() {
    let ((held, context), (sender, wakers)) = (Held::new(), mpsc::channel());
    let future = poll_fn(move |cx| {
        sender.send(cx.waker().clone()).unwrap();
        Poll::<()>::Pending
    });
    let job = context.launch(from_function(|| await_future(future)));
    assert_eq!(held.run_all(), 1);
    wakers.try_recv().unwrap().wake();
    assert_eq!(held.run_all(), 1);
    let outlives_the_future = wakers.try_recv().unwrap();
    job.cancel();
    held.run_all();
    outlives_the_future.wake();
    assert_eq!((held.run_all(), job.state(), wakers.iter().count()), (0, JobState::Cancelled, 0));
}

#[test]
fn a_future_that_wakes_itself_lets_others_run_and_can_be_cancelled() {
    let log = Log::default();
    let polls = log.clone();
    let restless = poll_fn(move |cx| {
        polls.push("poll");
        cx.waker().wake_by_ref();
        Poll::<()>::Pending
    });
    let outcome = run_blocking(body!(Style::Stackful, [log], {
        let jobs = [
            here!().launch(from_function(|| await_future(restless))),
            here!().launch(from_function(|| await_future(pending()))),
        ];
        for _ in 0..2 {
            wait!(yield_now()).map(|()| log.push("other"))?;
        }
        jobs.iter().for_each(Job::cancel);
        Ok(())
    }));
    assert_eq!((outcome, log.take()), (Ok(()), "poll, other, poll, other".into()));
}

#[test]
fn polling_starts_a_deferred_which_wakes_only_its_latest_waker() {
    struct Named(Log, &'static str);
    impl Wake for Named {
        fn wake(self: Arc<Self>) {
            self.0.push(self.1);
        }
    }
    let (log, (held, context)) = (Log::default(), Held::new());
    let mut deferred =
        context.async_with(Context::empty(), Start::Lazy, body!(Style::Async, { Ok(7) }));
    let mut poll = |name| {
        let waker = Waker::from(Arc::new(Named(log.clone(), name)));
        Pin::new(&mut deferred).poll(&mut task::Context::from_waker(&waker))
    };
    assert_eq!([poll("earlier"), poll("latest")], [Poll::Pending, Poll::Pending]);
    assert_eq!((held.run_all(), log.take()), (1, "latest".into()));
    assert_eq!(poll("after"), Poll::Ready(Ok(7)));
}
