//! Each example prints what its opening comment says.

use std::sync::Mutex;

/// Lines from any thread, each with the module that printed it.
static PRINTED: Mutex<Vec<(&str, String)>> = Mutex::new(Vec::new());

/// Takes the place of the standard macro in the modules below.
macro_rules! println {
    ($($format:tt)*) => {{
        let line = format!($($format)*);
        crate::PRINTED.lock().unwrap().push((module_path!(), line));
    }};
}

#[track_caller]
fn assert_printed_as_documented(example: &str, source: &str) {
    let comment = source.lines().filter_map(|line| line.strip_prefix("//! "));
    let documented: Vec<_> = comment
        .skip_while(|line| *line != "```text")
        .skip(1)
        .take_while(|line| *line != "```")
        .collect();
    let printed: Vec<_> = (PRINTED.lock().unwrap().iter())
        .filter(|(module, _)| module.split("::").nth(1) == Some(example))
        .map(|(_, line)| line.clone())
        .collect();
    assert_eq!(printed, documented);
    assert!(documented.contains(&"stackless") && documented.contains(&"stackful"));
}

macro_rules! examples {
    ($($name:ident: $path:literal,)*) => {$(
        #[path = $path]
        mod $name;

        #[test]
        fn $name() {
            $name::main().unwrap();
            assert_printed_as_documented(stringify!($name), include_str!($path));
        }
    )*};
}

examples! {
    fetch_then_parse: "../examples/fetch_then_parse.rs",
    interceptor: "../examples/interceptor.rs",
    login: "../examples/login.rs",
    receiver: "../examples/receiver.rs",
    screen: "../examples/screen.rs",
    single_thread: "../examples/single_thread.rs",
    three_requests: "../examples/three_requests.rs",
}
