//! Channels.

use std::collections::VecDeque;
use std::sync::Arc;

use corobench_continuation::{Begin, Caller, Exception, Operation, Result, suspend_or_return};

use crate::wait::{Monitor, State};
use crate::{CoroutineScope, job};

/// How many values a [`Channel`] holds before `send` suspends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capacity {
    /// None: a sender waits for a receiver.
    Rendezvous,
    /// This many.
    Buffered(usize),
    /// Any number.
    Unlimited,
}

/// A send or a receive found its channel closed.
#[derive(thiserror::Error, Debug, Clone, Copy, PartialEq, Eq)]
#[error("the channel is closed")]
pub struct ChannelClosed;

/// Kotlin's `Channel`: a queue between any number of senders and receivers, fair to both. A clone is
/// another handle to the same channel.
///
/// Only [`close`](Self::close) ends it. Unlike in Kotlin, an operation that has taken effect returns its
/// result even if its job is cancelled before it runs again, so a [timeout](crate::with_timeout) around it
/// neither loses nor duplicates a value. Values that are left when the last handle is dropped are dropped with it.
pub struct Channel<T: Send + 'static>(Arc<Monitor<Buffer<T>>>);

struct Buffer<T> {
    values: VecDeque<T>,
    capacity: usize,
    closed: Option<Closed>,
}

/// With the cause, if one was given.
#[derive(Clone)]
struct Closed(Option<Exception>);

impl Closed {
    fn into_exception(self, kind: ReceiveKind) -> Exception {
        self.0.unwrap_or_else(|| match kind {
            ReceiveKind::Required => ChannelClosed.into(),
            ReceiveKind::Optional => EndOfChannel.into(),
        })
    }
}

/// What a receiver gets from a channel that was closed without a cause.
#[derive(Clone, Copy, Default)]
enum ReceiveKind {
    /// [`ChannelClosed`], as senders do.
    #[default]
    Required,
    /// [`EndOfChannel`].
    Optional,
}

/// [`Channel::next`] turns this into `None`. Being private, it cannot be a close cause, as `ChannelClosed` can.
#[derive(thiserror::Error, Debug)]
#[error("the channel has ended")]
struct EndOfChannel;

impl<T> Default for Buffer<T> {
    fn default() -> Self {
        Self { values: VecDeque::new(), capacity: 0, closed: None }
    }
}

impl<T: Send + 'static> State for Buffer<T> {
    type Item = T;
    type Request = ReceiveKind;

    #[inline(always)]
    fn can_take(&self) -> bool {
        !self.values.is_empty() | self.closed.is_some()
    }

    #[inline(always)]
    fn can_give(&self) -> bool {
        (self.values.len() < self.capacity) | self.closed.is_some()
    }

    fn gone(kind: ReceiveKind) -> Exception {
        Closed(None).into_exception(kind)
    }
}

type Attempt<'a, T, Payload, Output> = crate::wait::Attempt<'a, Buffer<T>, Payload, Output>;
type Locked<'a, T> = crate::wait::Locked<'a, Buffer<T>>;

impl<T: Send + 'static> Channel<T> {
    /// An open, empty channel.
    pub fn new(capacity: Capacity) -> Self {
        let capacity = match capacity {
            Capacity::Rendezvous => 0,
            Capacity::Buffered(capacity) => capacity,
            Capacity::Unlimited => usize::MAX,
        };
        Self(Arc::new(Monitor::new(Buffer { capacity, ..Buffer::default() })))
    }

    /// Gives `value` to the receiver that has waited longest, or buffers it, or waits until it can.
    /// Throws if the channel is closed.
    #[inline]
    pub fn send(&self, value: T) -> impl Operation<Output = ()> + Send {
        suspend_or_return(
            #[inline(always)]
            |current| {
                job::record_channel_call(current);
                let value = match self.0.lock_to_give() {
                    None => value,
                    Some(channel) => match send_now(channel, value) {
                        Ok(Ok(())) => return Begin::Ready(Ok(())),
                        Ok(closed) => return Begin::Ready(current.ensure_active().and(closed)),
                        Err((_, value)) => value,
                    },
                };
                // As in Kotlin, it suspends even in a cancelled job, and is then posted its exception.
                let visit = self.0.visit(current);
                Begin::Wait(|caller: Caller<()>| visit.give(caller, value, send_now))
            },
        )
    }

    /// Takes the oldest value, or waits for one. Throws if there is none and the channel is closed.
    #[inline]
    pub fn receive(&self) -> impl Operation<Output = T> + Send {
        self.receive_as(ReceiveKind::Required)
    }

    #[inline(always)]
    fn receive_as(&self, kind: ReceiveKind) -> impl Operation<Output = T> + Send {
        suspend_or_return(
            #[inline(always)]
            move |current| {
                job::record_channel_call(current);
                if let Some(result) = self.try_receive_as(kind) {
                    return Begin::Ready(result);
                }
                let visit = self.0.visit(current);
                Begin::Wait(move |caller: Caller<T>| visit.take(caller, kind, take))
            },
        )
    }

    /// [`receive`](Self::receive), with `None` once the channel is empty and was closed without a cause.
    pub fn next(&self) -> impl Operation<Output = Option<T>> + Send {
        self.receive_as(ReceiveKind::Optional).map_result(|result| match result {
            Err(exception) if exception.is::<EndOfChannel>() => Ok(None),
            result => result.map(Some),
        })
    }

    /// [`send`](Self::send) from anywhere, without waiting.
    ///
    /// # Errors
    /// The value, if the channel is full or closed.
    pub fn try_send(&self, value: T) -> Result<(), T> {
        let channel = self.0.lock();
        if channel.closed.is_some() {
            Err(value)
        } else {
            put(channel, value).map_err(|(_, value)| value)
        }
    }

    /// [`receive`](Self::receive) from anywhere, or `None` where that would wait.
    #[inline]
    pub fn try_receive(&self) -> Option<Result<T>> {
        self.try_receive_as(ReceiveKind::Required)
    }

    #[inline(always)]
    fn try_receive_as(&self, kind: ReceiveKind) -> Option<Result<T>> {
        take(self.0.lock_to_take()?, kind).ok()
    }

    /// Refuses further sends, and fails the waiting receivers with [`ChannelClosed`]. Buffered values
    /// and waiting senders can still be received. Returns false if it was closed already.
    pub fn close(&self) -> bool {
        self.shut(Closed(None))
    }

    /// [`close`](Self::close), with `cause` thrown in place of [`ChannelClosed`].
    pub fn close_with(&self, cause: Exception) -> bool {
        self.shut(Closed(Some(cause)))
    }

    fn shut(&self, closed: Closed) -> bool {
        let mut channel = self.0.lock();
        if channel.closed.is_some() {
            return false;
        }
        channel.closed = Some(closed.clone());
        while let Some((kind, receiver)) = channel.next_taker() {
            drop(channel);
            receiver.complete(Err(closed.clone().into_exception(kind)));
            channel = self.0.lock();
        }
        true
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn send_now<T: Send + 'static>(channel: Locked<'_, T>, value: T) -> Attempt<'_, T, T, ()> {
    match channel.closed.clone() {
        None => put(channel, value).map(Ok),
        Some(closed) => {
            drop(channel);
            Ok(Err(closed.into_exception(ReceiveKind::Required)))
        }
    }
}

/// Sends without waiting, or hands back the lock and the value.
#[cfg_attr(not(debug_assertions), inline(always))]
fn put<T: Send + 'static>(mut channel: Locked<'_, T>, value: T) -> Result<(), (Locked<'_, T>, T)> {
    if let Some((_, receiver)) = channel.next_taker() {
        drop(channel);
        receiver.complete(Ok(value));
    } else if channel.values.len() < channel.capacity {
        channel.values.push_back(value);
    } else {
        return Err((channel, value));
    }
    Ok(())
}

/// Receives without waiting, or hands back the lock.
#[cfg_attr(not(debug_assertions), inline(always))]
fn take<T: Send + 'static>(
    mut channel: Locked<'_, T>,
    kind: ReceiveKind,
) -> Attempt<'_, T, ReceiveKind, T> {
    let oldest = channel.values.pop_front();
    let Some((offered, sender)) = channel.next_giver() else {
        return match oldest {
            Some(value) => Ok(Ok(value)),
            None => match channel.closed.clone() {
                Some(closed) => Ok(Err(closed.into_exception(kind))),
                None => Err((channel, kind)),
            },
        };
    };
    let value = match oldest {
        Some(value) => {
            channel.values.push_back(offered);
            value
        }
        None => offered,
    };
    drop(channel);
    sender.complete(Ok(()));
    Ok(Ok(value))
}

impl<T: Send + 'static> Clone for Channel<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
