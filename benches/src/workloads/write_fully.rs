//! `write_fully`: the call chain of a network write, from "Stackful Coroutine Made Fast" by Li, Du,
//! Lin and Hsu (<https://github.com/alibaba/PhotonLibOS>).

use super::prelude::*;

/// Ten coroutines take turns. Each sends `bytes` through three calls that are not inlined: a loop
/// until all is sent, a partial write of 800 bytes, and a wait that only suspends. The checksum is
/// the bytes sent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct WriteFully {
    /// Bytes that each coroutine sends.
    pub bytes: u64,
}

impl Workload for WriteFully {
    const GROUP: Group = Group::Programs;
    const OPERATION: &str = "One partial write, with its wait.";

    fn list_instances(scale: Scale) -> Vec<Self> {
        vec![Self { bytes: scale.pick(8000, 4_000_000, 100_000_000) }]
    }

    fn name(&self) -> String {
        "write_fully".into()
    }

    fn expected(&self) -> Checksum {
        Checksum { sum: self.bytes, count: self.bytes.div_ceil(CHUNK) }.times(WRITERS)
    }
}

const WRITERS: u64 = 10;
const CHUNK: u64 = 800;

impl WriteFully {
    fn drive<C: Coroutine>(self, bencher: &Bencher, create: impl Fn() -> C) -> MeasureResult {
        bencher.iter(|| take_turns(WRITERS as usize, (0..WRITERS).map(|_| create())))
    }
}

impl Forms for WriteFully {
    fn direct<D: Direct>(self, bencher: &Bencher) -> MeasureResult {
        #[inline(never)]
        fn wait<D: Direct>(co: &mut D::Co<'_>) -> Returned<D> {
            D::ask(co, 0)
        }
        #[inline(never)]
        fn write_some<D: Direct>(co: &mut D::Co<'_>, bytes: u64) -> Returned<D> {
            wait::<D>(co)?;
            Ok(bytes.min(CHUNK))
        }
        #[inline(never)]
        fn write_fully<D: Direct>(co: &mut D::Co<'_>, bytes: u64) -> Returned<D> {
            let mut sent = 0;
            while sent < bytes {
                sent += write_some::<D>(co, bytes - sent)?;
            }
            Ok(sent)
        }
        self.drive(bencher, || D::create(move |co| write_fully::<D>(co, self.bytes)))
    }

    fn steps<S: Steps>(self, bencher: &Bencher) -> MeasureResult {
        struct Wait;
        impl Routine for Wait {
            type Label = Label;
            type Output = u64;
            const START: Self::Label = Label::Start;

            #[inline(never)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                match label {
                    Label::Start => co.suspend(ask(0), Label::Resumed),
                    Label::Resumed(reply) => co.finish(reply?),
                }
            }
        }
        struct WriteSome {
            bytes: u64,
        }
        impl Routine for WriteSome {
            type Label = Label;
            type Output = u64;
            const START: Self::Label = Label::Start;

            #[inline(never)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                match label {
                    Label::Start => co.call(Wait, Label::Resumed),
                    Label::Resumed(waited) => waited.and_then(|_| co.finish(self.bytes.min(CHUNK))),
                }
            }
        }
        struct WriteAll {
            bytes: u64,
            sent: u64,
        }
        impl Routine for WriteAll {
            type Label = Label;
            type Output = u64;
            const START: Self::Label = Label::Start;

            #[inline(never)]
            fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next> {
                if let Label::Resumed(written) = label {
                    self.sent += written?;
                }
                match self.bytes - self.sent {
                    0 => co.finish(self.sent),
                    bytes => co.call(WriteSome { bytes }, Label::Resumed),
                }
            }
        }
        self.drive(bencher, || create::<S>(WriteAll { bytes: self.bytes, sent: 0 }))
    }

    fn futures<F: Futures>(self, bencher: &Bencher) -> MeasureResult {
        async fn wait<F: Futures>(co: &F::Co) -> Returned<F> {
            F::ask(co, 0).await
        }
        async fn write_some<F: Futures>(co: &F::Co, bytes: u64) -> Returned<F> {
            not_inlined(wait::<F>(co)).await?;
            Ok(bytes.min(CHUNK))
        }
        async fn write_fully<F: Futures>(co: &F::Co, bytes: u64) -> Returned<F> {
            let mut sent = 0;
            while sent < bytes {
                sent += not_inlined(write_some::<F>(co, bytes - sent)).await?;
            }
            Ok(sent)
        }
        self.drive(bencher, || {
            F::create(move |co| async move { write_fully::<F>(&co, self.bytes).await })
        })
    }
}
