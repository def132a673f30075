//! Prints scenarios as Kotlin, statement for statement. `harness/` defines what Kotlin's libraries do not.

use crate::scenario::{
    Block, Builder, Callback, Capacity, Coroutine, Dispatcher, Element, Filter, Form, Key, Layer,
    Name, Query, Resume, Scenario, StartMode, Statement, Suspend, Try, WithContext, WithTimeout,
};
use std::fmt::{Display, Write};

/// The scenario as one Kotlin function, for reading. [`program`] adds what it needs to run.
pub fn source(scenario: &Scenario) -> String {
    let mut printer = Printer::default();
    printer.scenario("scenario", scenario);
    printer.text
}

/// A complete Kotlin file that prints the trace of each scenario, with an empty line after it.
pub fn program(scenarios: &[Scenario]) -> String {
    let mut printer = Printer { text: include_str!("harness/imports.kt").into(), ..<_>::default() };
    for (number, scenario) in (1..).zip(scenarios) {
        printer.line("");
        printer.scenario(&format!("scenario{number}"), scenario);
    }
    printer.line("");
    let count = scenarios.len();
    printer.open(format_args!("fun main(args: Array<String>) = printTraces(args, {count}) {{"));
    printer.open("when (it) {");
    (1..=count).for_each(|number| printer.line(format_args!("{number} -> scenario{number}()")));
    printer.close("}");
    printer.close("}");

    let uses = |layer| scenarios.iter().any(|scenario| scenario.layer == layer);
    let harness = [
        Some(include_str!("harness/common.kt")),
        uses(Layer::Core).then_some(include_str!("harness/core.kt")),
        uses(Layer::Structured).then_some(include_str!("harness/structured.kt")),
    ];
    harness.into_iter().flatten().fold(printer.text, |text, part| text + "\n" + part)
}

#[derive(Default)]
struct Printer {
    text: String,
    depth: usize,
    /// How many local functions the scenario has so far.
    functions: usize,
}

impl Printer {
    fn line(&mut self, line: impl Display) {
        writeln!(self.text, "{:1$}{line}", "", 4 * self.depth).expect("a string accepts any text");
    }

    fn open(&mut self, line: impl Display) {
        self.line(line);
        self.depth += 1;
    }

    fn close(&mut self, line: impl Display) {
        self.depth -= 1;
        self.line(line);
    }

    /// A line that closes one brace and opens the next.
    fn reopen(&mut self, line: impl Display) {
        self.close(line);
        self.depth += 1;
    }

    fn scenario(&mut self, function: &str, scenario: &Scenario) {
        self.functions = 0;
        // Escaped, so that no name can end the comment.
        self.line(format_args!("// {}", scenario.name.escape_debug()));
        if scenario.layer == Layer::Core {
            return self.frame(format_args!("fun {function}() = core"), &scenario.main, None, "}");
        }
        if scenario.scopes.is_empty() && scenario.channels.is_empty() {
            return self.lambda(format_args!("fun {function}() = structured"), &scenario.main);
        }
        self.open(format_args!("fun {function}() = structured(declare = {{"));
        for (name, scope) in &scenario.scopes {
            let job = if scope.supervisor { "SupervisorJob()" } else { "Job()" };
            let on = Some(scope.on.unwrap_or(Dispatcher::A));
            let context = context_fields(on, &scope.name, &scope.handler).join(" + ");
            self.line(format_args!("declareScope({name:?}, {job} + {context})"));
        }
        for (name, capacity) in &scenario.channels {
            let capacity = match capacity {
                Capacity::Rendezvous => "Channel.RENDEZVOUS".into(),
                // No scenario within the limits can fill a larger buffer than Kotlin allows.
                Capacity::Buffered(size) => size.get().min(i32::MAX as u64).to_string(),
                Capacity::Unlimited => "Channel.UNLIMITED".into(),
            };
            self.line(format_args!("declareChannel({name:?}, {capacity})"));
        }
        self.depth -= 1;
        self.lambda("})", &scenario.main);
    }

    /// `head { var acc = 0L; body; result` and then `end`.
    fn frame(&mut self, head: impl Display, body: &Block, result: Option<&str>, end: &str) {
        self.frame_from("0L", format_args!("{head} {{"), body, result, end);
    }

    fn frame_from(
        &mut self,
        acc: &str,
        first_line: impl Display,
        body: &[Statement],
        result: Option<&str>,
        end: &str,
    ) {
        self.open(first_line);
        self.line(format_args!("var acc = {acc}"));
        self.statements(body);
        result.into_iter().for_each(|result| self.line(result));
        self.close(end);
    }

    /// A frame whose value is its `acc`.
    fn lambda(&mut self, head: impl Display, body: &Block) {
        self.frame(head, body, Some("acc"), "}");
    }

    /// Declares a local suspending function, which so stays in the caller's scope, and returns its name.
    fn function(&mut self, body: &Block, has_receiver: bool) -> String {
        self.functions += 1;
        let name = format!("f{}", self.functions);
        let (parameter, acc) =
            if has_receiver { ("receiver: Long", "receiver") } else { ("", "0L") };
        let first_line = format!("suspend fun {name}({parameter}): Long {{");
        self.frame_from(acc, first_line, body, Some("return acc"), "}");
        name
    }

    fn statements(&mut self, statements: &[Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    // Names match `[a-z][a-z0-9_]*`, so `{name:?}` is a Kotlin string too.
    fn statement(&mut self, statement: &Statement) {
        use Statement::*;
        let line = match statement {
            Try(attempt) => return self.attempt(attempt),
            Repeat(repeat) => {
                self.open(format_args!("for (turn in 1..{}) {{", saturated(repeat.times)));
                self.statements(&repeat.body);
                return self.close("}");
            }
            SuspendCoroutine(callback) => return self.callback("suspendInto", callback),
            SuspendCancellable(callback) => {
                return self.callback("suspendCancellableInto", callback);
            }
            Create(coroutine) => return self.coroutine("create", coroutine),
            StartOrReturn(coroutine) => return self.coroutine("acc += startOrReturn", coroutine),
            Launch(builder) => return self.builder("launch", builder, None),
            Async(builder) => return self.builder("async", builder, Some("acc")),
            CoroutineScope(body) => return self.lambda("acc += coroutineScope", body),
            SupervisorScope(body) => return self.lambda("acc += supervisorScope", body),
            WithContext(scope) => return self.with_context(scope),
            WithTimeout(scope) => return self.with_timeout(scope),

            Log(label) => format!("log({label:?}, acc)"),
            Add(value) => format!("acc += {}", long(*value)),
            Throw(name) => format!("throw {}", exception(name)),
            Rethrow => "throw e".into(),
            Call(body) => format!("acc += {}()", self.function(body, false)),
            Resume(operand) => resume(operand),
            Context(query) => context_query(query),
            Suspend(self::Suspend::Park(slot)) => format!("acc += park({slot:?})"),
            Suspend(self::Suspend::Return(value)) => {
                format!("acc += returnAtOnce({})", long(*value))
            }
            Suspend(self::Suspend::Throw(name)) => {
                format!("acc += throwAtOnce({})", exception(name))
            }
            Drain => "drain()".into(),
            Join(job) => format!("job({job:?})?.join()"),
            Await(job) => format!("acc += deferred({job:?})?.await() ?: 0"),
            Start(job) => format!("start({job:?})"),
            Cancel(job) => format!("job({job:?})?.cancel()"),
            Probe(job) => format!("probe({job:?})"),
            OnCompletion(job) => format!("onCompletion({job:?})"),
            Yield => "yield()".into(),
            Delay(ms) => format!("delay({})", saturated(*ms)),
            EnsureActive => "ensureActive()".into(),
            Send(send) => {
                format!(
                    "channel({:?}).send({})",
                    send.channel,
                    send.value.map_or("acc".into(), long)
                )
            }
            Receive(channel) => format!("acc += channel({channel:?}).receive()"),
            Close(close) => match &close.error {
                Some(error) => format!("close({:?}, {})", close.channel, exception(error)),
                None => format!("close({:?})", close.channel),
            },
        };
        self.line(line);
    }

    fn attempt(&mut self, attempt: &Try) {
        self.open("try {");
        self.statements(&attempt.body);
        if let Some(catch) = &attempt.catch {
            let class = match attempt.only {
                None => "Throwable",
                Some(Filter::Error) => "Failure",
                Some(Filter::Cancellation) => "CancellationException",
                Some(Filter::Timeout) => "TimeoutCancellationException",
            };
            self.reopen(format_args!("}} catch (e: {class}) {{"));
            self.line("caught(e)");
            self.statements(catch);
        }
        if attempt.catch.is_none() || !attempt.finally.is_empty() {
            self.reopen("} finally {");
            self.statements(&attempt.finally);
        }
        self.close("}");
    }

    fn callback(&mut self, function: &str, Callback { slot, block }: &Callback) {
        let call = format!("acc += {function}({slot:?})");
        if block.is_empty() { self.line(call) } else { self.frame(call, block, None, "}") }
    }

    fn coroutine(&mut self, function: &str, coroutine: &Coroutine) {
        let Coroutine { id, form, receiver, context, lifecycle, safe, body } = coroutine;
        let (on, acc) = if receiver.is_some() { ("On", "this") } else { ("", "0L") };
        let interceptor = format!("{id:?}{}", if *lifecycle { ", lifecycle = true" } else { "" });
        let context: Vec<_> = context.iter().map(|part| element(*part, &interceptor)).collect();
        let arguments = [
            receiver.map(long),
            Some(format!("{id:?}")),
            sum(&context),
            safe.then(|| "safe = true".into()),
        ];
        let call = format!("{function}{on}({}", comma_separated(arguments));
        match form {
            Form::Lambda => {
                self.frame_from(acc, format_args!("{call}) {{"), body, Some("acc"), "}")
            }
            Form::Reference => {
                let function = self.function(body, receiver.is_some());
                self.line(format_args!("{call}, body = ::{function})"));
            }
            Form::Cps => {
                let (body, result) = match body.split_last() {
                    Some((Statement::Suspend(tail), rest)) => (rest, tail_call(tail)),
                    _ => (&**body, "acc".into()),
                };
                let first_line = format!("{call}, body = cps{on} {{ k ->");
                self.frame_from(acc, first_line, body, Some(&result), "})");
            }
        }
    }

    fn builder(&mut self, function: &str, builder: &Builder, result: Option<&str>) {
        let scope = match &builder.scope {
            None => String::new(),
            Some(name) if *name == Name::GLOBAL => "global.".into(),
            Some(name) => format!("scope({name:?})."),
        };
        let start = match builder.start {
            StartMode::Default => None,
            StartMode::Lazy => Some("LAZY"),
            StartMode::Atomic => Some("ATOMIC"),
            StartMode::Undispatched => Some("UNDISPATCHED"),
        };
        let arguments = comma_separated([
            sum(&context_fields(builder.on, &builder.name, &builder.handler)),
            start.map(|start| format!("start = CoroutineStart.{start}")),
        ]);
        let arguments = if arguments.is_empty() { arguments } else { format!("({arguments})") };
        let end = builder.id.as_ref().map_or("}.track()".into(), |id| format!("}}.track({id:?})"));
        self.frame(format_args!("{scope}{function}{arguments}"), &builder.body, result, &end);
    }

    fn with_context(&mut self, scope: &WithContext) {
        let mut context = context_fields(scope.on, &scope.name, &scope.handler);
        context.extend(scope.non_cancellable.then(|| "NonCancellable".into()));
        let context = sum(&context).unwrap_or("EmptyCoroutineContext".into());
        self.lambda(format_args!("acc += withContext({context})"), &scope.body);
    }

    fn with_timeout(&mut self, scope: &WithTimeout) {
        let (or_null, end) = if scope.or_null { ("OrNull", "} ?: timedOut()") } else { ("", "}") };
        let head = format!("acc += withTimeout{or_null}({})", saturated(scope.ms));
        self.frame(head, &scope.body, Some("acc"), end);
    }
}

fn long(value: i64) -> String {
    // Kotlin reads a negative literal as a negation, and this one's operand is out of range.
    if value == i64::MIN { "Long.MIN_VALUE".into() } else { value.to_string() }
}

/// A time or a count, as a `Long`.
fn saturated(value: u64) -> i64 {
    value.try_into().unwrap_or(i64::MAX)
}

fn exception(name: &Name) -> String {
    if *name == Name::CANCELLATION {
        "CancellationException()".into()
    } else {
        format!("Failure({name:?})")
    }
}

fn resume(Resume { slot, value, error, intercepted }: &Resume) -> String {
    let intercepted = if *intercepted { ", intercepted = true" } else { "" };
    match error {
        Some(error) => format!("resumeWithException({slot:?}, {}{intercepted})", exception(error)),
        None => format!("resume({slot:?}, {}{intercepted})", long(value.unwrap_or(0))),
    }
}

/// The last expression of a hand-written function of the continuation `k`.
fn tail_call(suspend: &Suspend) -> String {
    match suspend {
        Suspend::Park(slot) => format!("parkIn({slot:?}, k)"),
        Suspend::Return(value) => format!("returning({})", long(*value)),
        Suspend::Throw(name) => format!("throw {}", exception(name)),
    }
}

fn context_query(Query { plus, minus, get }: &Query) -> String {
    let mut context = "currentCoroutineContext()".to_owned();
    if !plus.is_empty() {
        let elements: Vec<_> = plus.iter().map(|part| element(*part, "")).collect();
        context = format!("({context} + {})", elements.join(" + "));
    }
    context.extend(minus.iter().map(|removed| format!(".minusKey({})", key(*removed))));
    context.extend(get.map(|shown| format!("[{}]", key(shown))));
    let structured = get.is_some_and(|key| key.layer() == Layer::Structured);
    format!("{}({context})", if structured { "traceElement" } else { "traceContext" })
}

fn key(key: Key) -> &'static str {
    match key {
        Key::X => "X",
        Key::Y => "Y",
        Key::Z => "Z",
        Key::Interceptor | Key::Dispatcher => "ContinuationInterceptor",
        Key::Name => "CoroutineName",
        Key::Handler => "CoroutineExceptionHandler",
    }
}

fn element(element: Element, interceptor_arguments: &str) -> String {
    match element {
        Element::X(value) | Element::Y(value) | Element::Z(value) => {
            format!("{}({})", key(element.key()), long(value))
        }
        Element::Inline => format!("Inline({interceptor_arguments})"),
        Element::Queue => format!("Queue({interceptor_arguments})"),
    }
}

fn context_fields(
    on: Option<Dispatcher>,
    name: &Option<Name>,
    handler: &Option<Name>,
) -> Vec<String> {
    let dispatcher = on.map(|on| match on {
        Dispatcher::A => "A",
        Dispatcher::B => "B",
        Dispatcher::Immediate => "Immediate",
        Dispatcher::Unconfined => "Unconfined",
    });
    let fields = [
        dispatcher.map(String::from),
        name.as_ref().map(|name| format!("CoroutineName({name:?})")),
        handler.as_ref().map(|label| format!("Handler({label:?})")),
    ];
    fields.into_iter().flatten().collect()
}

fn sum(elements: &[String]) -> Option<String> {
    (!elements.is_empty()).then(|| elements.join(" + "))
}

fn comma_separated(arguments: impl IntoIterator<Item = Option<String>>) -> String {
    arguments.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::{Layout, parse};

    fn scenario(json: &str) -> Scenario {
        parse(json, Layout::Single).unwrap().remove(0)
    }

    #[test]
    fn a_scenario_reads_as_the_kotlin_that_it_stands_for() {
        let scenario = scenario(
            r#"{"name": "example", "layer": "structured", "channels": {"c": {"buffered": 2}}, "main": [
                {"async": {"as": "d", "on": "b", "start": "lazy", "body": [{"call": [{"receive": "c"}]}]}},
                {"try": {"body": [{"await": "d"}], "only": "timeout", "catch": ["rethrow"]}}]}"#,
        );
        let expected = r#"// example
fun scenario() = structured(declare = {
    declareChannel("c", 2)
}) {
    var acc = 0L
    async(B, start = CoroutineStart.LAZY) {
        var acc = 0L
        suspend fun f1(): Long {
            var acc = 0L
            acc += channel("c").receive()
            return acc
        }
        acc += f1()
        acc
    }.track("d")
    try {
        acc += deferred("d")?.await() ?: 0
    } catch (e: TimeoutCancellationException) {
        caught(e)
        throw e
    }
    acc
}
"#;
        assert_eq!(source(&scenario), expected);
    }

    #[test]
    fn a_name_cannot_become_code() {
        let mut scenario = scenario(r#"{"name": "plain", "layer": "core", "main": []}"#);
        scenario.name = "a\nfun b() {}\r\u{2028}".into();
        assert!(source(&scenario).starts_with("// a\\nfun b() {}\\r\\u{2028}\nfun scenario()"));
    }
}
