//! `login`: what one state machine saves over one closure per step.

use super::prelude::*;

/// For each `id` of `0..batch`, a login asks a remote service for the user, `id + 1`, then asks a
/// local one to store it and returns the row, `2 * user`. The rows are accumulated. The contender
/// `plain` writes it with callbacks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Login {
    /// Logins in an iteration.
    pub batch: u64,
}

impl Workload for Login {
    const GROUP: Group = Group::Core;
    const OPERATION: &str = "A login that waits for a remote service and then for a local one.";

    fn list_instances(_: Scale) -> Vec<Self> {
        vec![Self { batch: BATCH }]
    }

    fn name(&self) -> String {
        "login".into()
    }

    fn expected(&self) -> Checksum {
        Checksum { sum: self.batch * (self.batch + 1), count: self.batch }
    }
}

impl Login {
    /// The last step, which needs a local from the first.
    #[inline]
    pub(crate) fn checked(id: u64, row: u64) -> u64 {
        if row > id { row } else { 0 }
    }

    /// Plays both services.
    pub(crate) fn drive<C: Coroutine>(
        self,
        bencher: &Bencher,
        create: impl Fn(u64) -> C,
    ) -> MeasureResult {
        let serve = |id| {
            let (mut login, first) = black_box(create(id)).start();
            let user = first.asked().sum + 1;
            let row = login.resume(user).asked().sum * 2;
            login.resume(row).returned()
        };
        bencher.iter(|| (0..self.batch).map(&serve).sum())
    }
}

impl Forms for Login {
    fn direct<D: Direct>(self, bencher: &Bencher) -> MeasureResult {
        self.drive(bencher, |id| {
            D::create(move |co| {
                let user = D::ask(co, id)?;
                let row = D::ask(co, user)?;
                Ok(Self::checked(id, row))
            })
        })
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        struct LogIn {
            id: u64,
        }
        enum At {
            Start,
            LoggedIn(Result<u64>),
            Stored(Result<u64>),
        }
        impl Routine for LogIn {
            type Label = At;
            type Output = u64;
            const START: Self::Label = At::Start;

            #[inline(always)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                match label {
                    At::Start => co.suspend(ask(self.id), At::LoggedIn),
                    At::LoggedIn(user) => co.suspend(ask(user?), At::Stored),
                    At::Stored(row) => co.finish(Login::checked(self.id, row?)),
                }
            }
        }
        self.drive(bencher, |id| create::<S>(LogIn { id }))
    }

    fn futures<F: Futures>(self, bencher: &Bencher) -> MeasureResult {
        self.drive(bencher, |id| {
            F::create(move |co| async move {
                let user = F::ask(&co, id).await?;
                let row = F::ask(&co, user).await?;
                Ok(Self::checked(id, row))
            })
        })
    }
}
