//! Our three backends, each in its [style](crate::style), on the same terms as anyone else's.

mod r#async;
mod stackful;
mod stackless;

pub use r#async::Async;
pub use stackful::Stackful;
pub use stackless::Stackless;
