//! The rules of the format that its types cannot express.

use super::{Block, Builder, Coroutine, Form, Layer, Name, Query, Scenario, Statement, limits};
use std::collections::BTreeMap;
use std::fmt::{self, Display};

/// A rule of the format that a scenario breaks, and where.
#[derive(Debug)]
pub struct Violation {
    pub(super) path: Vec<Segment>,
    cause: String,
}

/// One step of a path into a scenario's JSON.
#[derive(Clone, Copy, Debug)]
pub(super) enum Segment {
    Field(&'static str),
    Index(usize),
}

impl Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (at ", self.cause)?;
        for (position, segment) in self.path.iter().enumerate() {
            match segment {
                Segment::Field(field) if position == 0 => f.write_str(field)?,
                Segment::Field(field) => write!(f, ".{field}")?,
                Segment::Index(index) => write!(f, "[{index}]")?,
            }
        }
        f.write_str(")")
    }
}

impl std::error::Error for Violation {}

type Checked = Result<(), Violation>;

macro_rules! require {
    ($condition:expr, $($cause:tt)+) => {
        if !$condition {
            return Err(Violation { path: Vec::new(), cause: format!($($cause)+) });
        }
    };
}

/// Puts `segment` before the path of a violation, as the error travels outwards.
fn inside(segment: Segment, checked: Checked) -> Checked {
    checked.map_err(|mut violation| {
        violation.path.insert(0, segment);
        violation
    })
}

impl Scenario {
    /// Checks that every statement is allowed where it stands, and that every name is of the right kind.
    pub fn validate(&self) -> Result<(), Violation> {
        let mut jobs: BTreeMap<_, _> =
            self.scopes.keys().map(|name| (name, JobKind::Scope)).collect();
        self.main.walk(&mut |statement| match statement {
            Statement::Launch(builder) | Statement::Async(builder) => {
                if let Some(id) = &builder.id {
                    jobs.entry(id).or_insert(JobKind::of(statement));
                }
            }
            _ => {}
        });
        let validator = Validator { scenario: self, jobs };
        let main = match self.layer {
            Layer::Core => Place::plain("the `main` of a core scenario"),
            Layer::Structured => Place::default(),
        };
        inside(Segment::Field("scopes"), validator.declarations("scopes", self.scopes.len()))?;
        inside(Segment::Field("scopes"), self.scopes.keys().try_for_each(declarable))?;
        inside(
            Segment::Field("channels"),
            validator.declarations("channels", self.channels.len()),
        )?;
        validator.field("main", &self.main, main)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum JobKind {
    Scope,
    Launch,
    Async,
}

impl JobKind {
    fn of(builder: &Statement) -> JobKind {
        if matches!(builder, Statement::Async(_)) { JobKind::Async } else { JobKind::Launch }
    }

    fn noun(self) -> &'static str {
        match self {
            JobKind::Scope => "a declared scope",
            JobKind::Launch => "a `launch`",
            JobKind::Async => "an `async`",
        }
    }
}

/// What surrounds a statement.
#[derive(Clone, Copy, Default)]
struct Place {
    /// What makes this plain code, if it is.
    plain: Option<&'static str>,
    /// In a `catch` list of the same frame.
    in_catch: bool,
    /// In a `call` of the same coroutine.
    in_call: bool,
    /// In a coroutine that sets `lifecycle`.
    lifecycle: bool,
}

impl Place {
    fn plain(what: &'static str) -> Place {
        Place { plain: Some(what), ..Place::default() }
    }
}

struct Validator<'a> {
    scenario: &'a Scenario,
    /// The kind that each job name is first given.
    jobs: BTreeMap<&'a Name, JobKind>,
}

impl Validator<'_> {
    fn declarations(&self, field: &str, count: usize) -> Checked {
        require!(
            count == 0 || self.scenario.layer == Layer::Structured,
            "a core scenario cannot declare `{field}`"
        );
        Ok(())
    }

    fn field(&self, field: &'static str, statements: &[Statement], place: Place) -> Checked {
        inside(Segment::Field(field), self.list(statements, place))
    }

    fn list(&self, statements: &[Statement], place: Place) -> Checked {
        statements.iter().enumerate().try_for_each(|(index, statement)| {
            let checked = self.position(statement, place);
            let checked = checked.and_then(|()| {
                inside(Segment::Field(statement.keyword()), self.operand(statement, place))
            });
            inside(Segment::Index(index), checked)
        })
    }

    fn position(&self, statement: &Statement, place: Place) -> Checked {
        let (keyword, layer) = (statement.keyword(), self.scenario.layer);
        require!(
            statement.layer().is_none_or(|own| own == layer),
            "`{keyword}` is not a statement of the {layer} layer"
        );
        if let Some(plain) = place.plain {
            require!(
                !statement.suspends(),
                "`{keyword}` needs a coroutine, but {plain} is plain code, which cannot suspend"
            );
        }
        match statement {
            Statement::Rethrow => {
                require!(place.in_catch, "`rethrow` is not in a `catch` list of its own frame")
            }
            Statement::Suspend(_) | Statement::SuspendCoroutine(_) => require!(
                !(place.lifecycle && place.in_call),
                "a coroutine that sets `lifecycle` cannot have `{keyword}` inside a `call`"
            ),
            _ => {}
        }
        Ok(())
    }

    fn operand(&self, statement: &Statement, place: Place) -> Checked {
        use Statement::*;
        match statement {
            Try(attempt) => {
                require!(
                    attempt.only.is_none() || attempt.catch.is_some(),
                    "`only` needs a `catch` list"
                );
                self.field("body", &attempt.body, place)?;
                self.field(
                    "catch",
                    attempt.catch.as_deref().unwrap_or_default(),
                    Place { in_catch: true, ..place },
                )?;
                self.field("finally", &attempt.finally, place)
            }
            Repeat(repeat) => {
                require!(
                    repeat.times <= limits::STEPS,
                    "`times` is past the limit of {} steps",
                    limits::STEPS
                );
                self.field("body", &repeat.body, place)
            }
            Call(body) => self.list(body, Place { in_catch: false, in_call: true, ..place }),
            SuspendCoroutine(callback) | SuspendCancellable(callback) => {
                self.field("block", &callback.block, Place::plain("a `block`"))
            }
            Resume(resume) => {
                require!(
                    resume.value.is_none() || resume.error.is_none(),
                    "`resume` takes `value` or `error`, not both"
                );
                require!(
                    !resume.intercepted || self.scenario.layer == Layer::Core,
                    "`intercepted` is for the core layer"
                );
                Ok(())
            }
            Context(query) => self.query(query),
            Create(coroutine) => self.coroutine(coroutine),
            StartOrReturn(coroutine) => {
                require!(
                    !coroutine.safe,
                    "`safe` is for `create`: `start_or_return` binds no slot"
                );
                self.coroutine(coroutine)
            }
            Launch(builder) | Async(builder) => self.builder(builder, JobKind::of(statement)),
            Await(job) => {
                require!(
                    self.jobs.get(job) == Some(&JobKind::Async),
                    "`{job}` is not the `as` of any `async`"
                );
                Ok(())
            }
            Join(job) | Start(job) | Cancel(job) | Probe(job) | OnCompletion(job) => {
                require!(
                    *job == Name::SELF || self.jobs.contains_key(job),
                    "`{job}` is not a job: expected `self`, a declared scope, or the `as` of a `launch` or `async`"
                );
                Ok(())
            }
            Delay(ms) => duration(*ms),
            CoroutineScope(body) | SupervisorScope(body) => self.list(body, Place::default()),
            WithContext(scope) => self.body(&scope.body),
            WithTimeout(scope) => duration(scope.ms).and_then(|()| self.body(&scope.body)),
            Send(super::SendValue { channel, .. })
            | Receive(channel)
            | Close(super::Close { channel, .. }) => {
                require!(
                    self.scenario.channels.contains_key(channel),
                    "the channel `{channel}` is not declared in `channels`"
                );
                Ok(())
            }
            Log(_) | Add(_) | Throw(_) | Rethrow | Suspend(_) | Drain | Yield | EnsureActive => {
                Ok(())
            }
        }
    }

    fn body(&self, body: &Block) -> Checked {
        self.field("body", body, Place::default())
    }

    fn query(&self, query: &Query) -> Checked {
        let layer = self.scenario.layer;
        if layer == Layer::Structured {
            require!(
                query.plus.is_empty() && query.minus.is_empty(),
                "`plus` and `minus` are for the core layer"
            );
            require!(query.get.is_some(), "`context` needs `get` in the structured layer");
        }
        for key in query.minus.iter().chain(&query.get) {
            require!(key.layer() == layer, "`{key}` is not a key of the {layer} layer");
        }
        Ok(())
    }

    fn coroutine(&self, coroutine: &Coroutine) -> Checked {
        let &Coroutine { form, lifecycle, ref body, .. } = coroutine;
        require!(
            !(lifecycle && form == Form::Reference),
            "a coroutine of the form `reference` cannot set `lifecycle`"
        );
        if form != Form::Cps {
            return self.field("body", body, Place { lifecycle, ..Place::default() });
        }
        let tail_call = matches!(body.last(), Some(Statement::Suspend(_)));
        self.field(
            "body",
            &body[..body.len() - usize::from(tail_call)],
            Place::plain("a `cps` body, up to a last `suspend`,"),
        )
    }

    fn builder(&self, builder: &Builder, kind: JobKind) -> Checked {
        if let Some(id) = &builder.id {
            declarable(id)?;
            require!(
                self.jobs[id] == kind,
                "`{id}` names both {} and {}",
                self.jobs[id].noun(),
                kind.noun()
            );
        }
        if let Some(scope) = &builder.scope {
            let known = *scope == Name::GLOBAL || self.scenario.scopes.contains_key(scope);
            require!(known, "the scope `{scope}` is neither `global` nor declared in `scopes`");
        }
        self.body(&builder.body)
    }
}

fn declarable(name: &Name) -> Checked {
    require!(
        *name != Name::SELF && *name != Name::GLOBAL,
        "`{name}` is reserved, and cannot be declared"
    );
    Ok(())
}

fn duration(ms: u64) -> Checked {
    require!(i64::try_from(ms).is_ok(), "{ms} does not fit a signed 64-bit integer");
    Ok(())
}
