//! Two callback APIs as sequential code: a login asks a server, and then stores the user locally.
//!
//! ```text
//! stackless
//! remote: who is user 7?
//! local: storing Ada
//! Ada is in row 1
//! remote: who is user 8?
//! failed: there is no user 8
//! stackful
//! remote: who is user 7?
//! local: storing Ada
//! Ada is in row 1
//! remote: who is user 8?
//! failed: there is no user 8
//! ```

use std::thread;

use corobench_continuation::{Body, Continuation, Operation, Result, block_on, suspend_coroutine};
use corobench_stackless::{Co, Frame, Step};

#[derive(thiserror::Error, Debug)]
#[error("there is no user {0}")]
struct NoSuchUser(u32);

struct Row {
    number: u32,
    name: String,
}

fn remote_api(id: u32, callback: impl FnOnce(Result<String, NoSuchUser>) + Send + 'static) {
    println!("remote: who is user {id}?");
    thread::spawn(move || callback(if id == 7 { Ok("Ada".into()) } else { Err(NoSuchUser(id)) }));
}

fn local_api(name: String, callback: impl FnOnce(Row) + Send + 'static) {
    println!("local: storing {name}");
    thread::spawn(|| callback(Row { number: 1, name }));
}

// Each API is wrapped once, for every backend.

fn look_up(id: u32) -> impl Operation<Output = String> {
    suspend_coroutine(move |k| {
        remote_api(id, |answer| k.resume_with(answer.map_err(Into::into)));
        Ok(())
    })
}

fn store(name: String) -> impl Operation<Output = Row> {
    suspend_coroutine(|k| {
        local_api(name, |row| k.resume(row));
        Ok(())
    })
}

fn login(co: &mut corobench_stackful::Co<'_>, id: u32) -> Result<Row> {
    let name = co.suspend(look_up(id))?;
    co.suspend(store(name))
}

/// [`login`] as a state machine.
struct Login {
    id: u32,
}

enum Label {
    Start,
    LookedUp(Result<String>),
    Stored(Result<Row>),
}

impl Frame for Login {
    type Label = Label;
    type Output = Row;
    const START: Label = Label::Start;

    fn step<'c>(&mut self, co: Co<'c, Self>, label: Label) -> Step<'c, Self> {
        match label {
            Label::Start => co.suspend(look_up(self.id), Label::LookedUp),
            Label::LookedUp(name) => co.suspend(store(name?), Label::Stored),
            Label::Stored(row) => co.finish(row?),
        }
    }
}

fn show<B: Body<Output = Row>>(style: &str, login: impl Fn(u32) -> B) {
    println!("{style}");
    for id in [7, 8] {
        match block_on(login(id)) {
            Ok(Row { number, name }) => println!("{name} is in row {number}"),
            Err(exception) => println!("failed: {exception}"),
        }
    }
}

pub(crate) fn main() -> Result<()> {
    show("stackless", |id| corobench_stackless::body(Login { id }));
    show("stackful", |id| corobench_stackful::body(move |co| login(co, id)));
    Ok(())
}
