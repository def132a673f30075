//! A screen owns a scope, so closing it cancels the work that it started. The program's own loop
//! pumps the coroutines once a frame.
//!
//! ```text
//! stackless
//! showing "sunny"
//! showing "rain"
//! the screen closes
//! stopped: the coroutine was cancelled
//! nobody received "snow"
//! stackful
//! showing "sunny"
//! showing "rain"
//! the screen closes
//! stopped: the coroutine was cancelled
//! nobody received "snow"
//! ```

use corobench_continuation::{Body, Exception, Result};
use corobench_runtime::dispatch::MainLoop;
use corobench_runtime::{Capacity, Channel, CoroutineScope, OwnedScope};
use corobench_stackless::{Co, Frame, Step};

type Forecasts = Channel<&'static str>;

struct Screen {
    scope: OwnedScope,
}

fn stopped(exception: Exception) -> Exception {
    println!("stopped: {exception}");
    exception
}

fn watch(co: &mut corobench_stackful::Co<'_>, forecasts: &Forecasts) -> Result<()> {
    loop {
        let forecast = co.suspend(forecasts.receive()).map_err(stopped)?;
        println!("showing {forecast:?}");
    }
}

/// [`watch`] as a state machine.
struct Watch(Forecasts);

enum Label {
    Loop,
    Received(Result<&'static str>),
}

impl Frame for Watch {
    type Label = Label;
    type Output = ();
    const START: Label = Label::Loop;

    fn step<'c>(&mut self, co: Co<'c, Self>, label: Label) -> Step<'c, Self> {
        match label {
            Label::Loop => co.suspend(self.0.receive(), Label::Received),
            Label::Received(forecast) => {
                println!("showing {:?}", forecast.map_err(stopped)?);
                co.goto(Label::Loop)
            }
        }
    }
}

fn show<B: Body<Output = ()>>(style: &str, watch: impl FnOnce(Forecasts) -> B) -> Result<()> {
    println!("{style}");
    let main_loop = MainLoop::new();
    let forecasts = Channel::new(Capacity::Unlimited);
    let frame = |forecast| {
        forecasts.try_send(forecast).expect("the channel is open and has no limit");
        main_loop.pump();
    };

    let screen = Screen { scope: OwnedScope::supervisor(main_loop.dispatcher()) };
    screen.scope.launch(watch(forecasts.clone()));
    frame("sunny");
    frame("rain");
    println!("the screen closes");
    drop(screen);
    frame("snow");

    while let Some(forecast) = forecasts.try_receive() {
        println!("nobody received {:?}", forecast?);
    }
    Ok(())
}

pub(crate) fn main() -> Result<()> {
    show("stackless", |forecasts| corobench_stackless::body(Watch(forecasts)))?;
    show("stackful", |forecasts| corobench_stackful::body(move |co| watch(co, &forecasts)))
}
