//! Opens a thread's mailbox at its first use, and closes it when the thread exits.
//!
//! Thread-local destructors run in the reverse order of first use, and nothing announces the first of
//! them. So the exit is detected by the destructors of two guards: one from when the thread became a
//! home, and one from when it started its first stack. After either, the thread is no longer the home
//! of its coroutines, whose frames could borrow thread-locals that are already destroyed.

use std::cell::Cell;
use std::mem::{DropGuard, ManuallyDrop};
use std::rc::Rc;

use super::Home;
use super::mailbox::MailboxOwner;
use crate::raw::census;

struct ExitGuard;

thread_local! {
    /// This thread's [`Home`], or 0 if it has none.
    static CURRENT_ID: Cell<u32> = const { Cell::new(0) };
    /// Has no destructor, so that it can be set again during the thread's exit.
    static OWNER: Cell<ManuallyDrop<Option<Rc<MailboxOwner>>>> =
        const { Cell::new(ManuallyDrop::new(None)) };
    static IS_EXITING: Cell<bool> = const { Cell::new(false) };
    static HOME_GUARD: ExitGuard = const { ExitGuard };
    static STACK_GUARD: ExitGuard = const { ExitGuard };
}

#[inline(always)]
pub(crate) fn get_current_id() -> u32 {
    CURRENT_ID.get()
}

pub(crate) fn is_thread_exiting() -> bool {
    IS_EXITING.get()
}

/// A thread that is already exiting gets a home with no mailbox.
#[cold]
pub(super) fn register_thread() -> Home {
    let home = Home::allocate();
    CURRENT_ID.set(home.0.get());
    if !IS_EXITING.get() && HOME_GUARD.try_with(|_| ()).is_ok() {
        replace_owner(Some(Rc::new(MailboxOwner::open(home))));
    }
    home
}

/// Detects this thread's exit before the destructor of any thread-local that it has used so far.
/// A backend calls this before the thread starts its first stack. Later calls do nothing.
pub fn guard_thread_exit() {
    _ = STACK_GUARD.try_with(|_| ());
}

/// The receiving side of this thread's mailbox, unless the thread is exiting.
pub(super) fn get_owner() -> Option<Rc<MailboxOwner>> {
    Home::current();
    let owner = replace_owner(None);
    replace_owner(owner.clone());
    owner
}

fn replace_owner(owner: Option<Rc<MailboxOwner>>) -> Option<Rc<MailboxOwner>> {
    ManuallyDrop::into_inner(OWNER.replace(ManuallyDrop::new(owner)))
}

/// Runs `code` with a mailbox that other threads can post to, even in a thread-local's destructor.
pub(crate) fn with_open_mailbox<R>(code: impl FnOnce() -> R) -> R {
    let _temporary = IS_EXITING.get().then(open_temporary_mailbox);
    code()
}

#[cold]
fn open_temporary_mailbox() -> Option<impl Sized> {
    let previous_id = get_current_id();
    if get_owner().is_some() {
        return None;
    }
    replace_owner(Some(Rc::new(MailboxOwner::open(Home::current()))));
    Some(DropGuard::new(previous_id, close_mailbox))
}

fn close_mailbox(next_id: u32) {
    CURRENT_ID.set(next_id);
    replace_owner(None).inspect(|owner| owner.close());
}

impl Drop for ExitGuard {
    fn drop(&mut self) {
        IS_EXITING.set(true);
        // Before any coroutine is reported as lost, which lets its parent free the context that it borrows.
        census::discard();
        close_mailbox(0);
    }
}
