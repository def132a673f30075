//! Programs of the core layer: a driver that starts a few coroutines, and then keeps resuming them.

use super::{Generator, Place, Recipe, names};
use crate::scenario::{
    Coroutine, Element, Form, Key, Layer, Name, Query, Repeat, Scenario, Statement, Suspend,
};
use std::sync::Arc;

const COROUTINES: &[Name] = names!(c1 c2 c3 c4 c5);
const KEYS: &[Key] = &[Key::X, Key::Y, Key::Z, Key::Interceptor];

pub(super) const PLAIN: &[Recipe] =
    &[(6, Generator::started_coroutine), (9, Generator::resume), (2, |_, _| Statement::Drain)];

pub(super) const SUSPENDING: &[Recipe] = &[
    (18, |generator, _| generator.suspend()),
    (10, |generator, place| Statement::SuspendCoroutine(generator.callback(place))),
    (4, |generator, _| {
        let minus = (0..generator.rng.usize(0..3)).map(|_| generator.pick(KEYS)).collect();
        Statement::Context(Arc::new(Query {
            plus: generator.elements(),
            minus,
            get: generator.maybe(30, KEYS),
        }))
    }),
];

impl Generator {
    pub(super) fn core(&mut self, scenario: &mut Scenario) {
        let place = Place::main(Layer::Core);
        let mut main = Vec::new();
        for _ in 0..self.rng.usize(1..4) {
            self.budget += 1;
            let first_slot = self.slots.len();
            main.push(self.started_coroutine(place));
            for index in first_slot..self.slots.len() {
                main.extend(self.chance(30).then_some(Statement::Drain));
                let resume = self.resume_of(self.slots[index].clone(), place);
                main.push(self.guarded(95, resume));
            }
        }
        main.extend(self.statements(place, 3));
        scenario.main = main.into();
    }

    fn suspend(&mut self) -> Statement {
        Statement::Suspend(match self.rng.u32(0..10) {
            0 => Suspend::Return(self.value()),
            1 => Suspend::Throw(self.error()),
            _ => Suspend::Park(self.bind_slot()),
        })
    }

    fn elements(&mut self) -> Vec<Element> {
        let element = |generator: &mut Self| {
            let n = generator.rng.i64(1..10);
            generator.pick(&[
                Element::X(n),
                Element::Y(n),
                Element::Z(n),
                Element::Inline,
                Element::Queue,
            ])
        };
        (0..self.rng.usize(0..4)).map(|_| element(self)).collect()
    }

    fn coroutine(&mut self, place: Place) -> Coroutine {
        let form =
            self.pick(&[Form::Lambda, Form::Lambda, Form::Lambda, Form::Reference, Form::Cps]);
        let lifecycle = form != Form::Reference && self.chance(35);
        let mut context = self.elements();
        context.extend(
            self.maybe(if lifecycle { 90 } else { 30 }, &[Element::Inline, Element::Queue]),
        );
        let body = if form == Form::Cps {
            let mut body = self.statements(place.plain(), 2);
            body.extend(self.chance(75).then(|| self.suspend()));
            body.into()
        } else {
            self.block(Place { single_frame: lifecycle, ..place.body() }, 4)
        };
        let receiver = self.chance(40).then(|| self.value());
        Coroutine {
            id: self.pick(COROUTINES),
            form,
            receiver,
            context,
            lifecycle,
            safe: false,
            body,
        }
    }

    /// A coroutine, nearly always with what starts it.
    fn started_coroutine(&mut self, place: Place) -> Statement {
        let coroutine = self.coroutine(place);
        if self.chance(30) {
            return self.guarded(85, Statement::StartOrReturn(Arc::new(coroutine)));
        }
        let slot = coroutine.id.clone();
        let create = Statement::Create(Arc::new(Coroutine { safe: self.chance(25), ..coroutine }));
        if self.chance(15) {
            self.slots.push(slot);
            return create;
        }
        let body = vec![create, self.resume_of(slot, place)].into();
        Statement::Repeat(Repeat { times: if self.chance(10) { 2 } else { 1 }, body })
    }
}
