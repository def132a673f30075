//! Progress on standard error: a bar on a terminal, or an occasional line in a log.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const LOG_INTERVAL: Duration = Duration::from_secs(20);

pub(super) enum Progress {
    Hidden,
    /// It is drawn only between rounds, so that it never disturbs a sample.
    Bar(ProgressBar),
    Log {
        last_print: Instant,
    },
}

impl Progress {
    pub fn new(is_shown: bool) -> Self {
        if !is_shown {
            return Self::Hidden;
        }
        if !io::stderr().is_terminal() {
            return Self::Log { last_print: Instant::now() };
        }
        let style =
            ProgressStyle::with_template("{bar:24} {wide_msg}").expect("the template is valid");
        Self::Bar(ProgressBar::new(1).with_style(style).with_finish(ProgressFinish::AndClear))
    }

    pub fn show_message(&self, message: &str) {
        match self {
            Self::Hidden => {}
            Self::Bar(bar) => bar.set_message(message.to_owned()),
            Self::Log { .. } => _ = writeln!(io::stderr(), "{message}"),
        }
    }

    pub fn update(&mut self, label: &str, elapsed: Duration, remaining: Duration) {
        match self {
            Self::Hidden => return,
            Self::Log { last_print } if last_print.elapsed() < LOG_INTERVAL => return,
            Self::Log { last_print } => *last_print = Instant::now(),
            Self::Bar(bar) => {
                bar.set_length((elapsed + remaining).as_millis() as u64 + 1);
                bar.set_position(elapsed.as_millis() as u64);
            }
        }
        let (minutes, seconds) = (remaining.as_secs() / 60, remaining.as_secs() % 60);
        self.show_message(&format!("about {minutes}:{seconds:02} left, {label}"));
    }
}
