//! The sections that exhibits are sorted into, in the order of display.

use crate::Group;

pub struct Section {
    pub group: Group,
    pub id: &'static str,
    pub title: &'static str,
    pub introduction: &'static str,
}

pub const SECTIONS: [Section; 5] = [
    Section {
        group: Group::Core,
        id: "costs",
        title: "Switch and allocation costs",
        introduction: "Single operations, with peers grouped by design. Backends are in bold, \
                       less is better, and a thin line through a figure is its 95% interval.",
    },
    Section {
        group: Group::Shape,
        id: "sweeps",
        title: "Sweeps",
        introduction: "One synthetic program, with one parameter changed at a time. The strip above \
                       a chart names the faster design's best backend, or is grey where neither \
                       wins. A crossover lies between two dashed lines.",
    },
    Section {
        group: Group::Memory,
        id: "memory",
        title: "Memory",
        introduction: "A heap counter alone would show stacks as free. Resident memory, page tables \
                       included, is what a coroutine costs; reserved memory is only address space.",
    },
    Section {
        group: Group::Tasks,
        id: "tasks",
        title: "Tasks",
        introduction: "Coroutines under a scheduler, by the number of threads. The backends share \
                       one runtime, so what differs between them is the design.",
    },
    Section {
        group: Group::Programs,
        id: "programs",
        title: "Programs",
        introduction: "Whole programs, each checked against its known output.",
    },
];
