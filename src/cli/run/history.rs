//! Where a heap object was allocated and where it was freed, found by running the program again.

use crate::explore::Subject;
use crate::explore::origin::Scene;
use crate::lower::Site;
use crate::machine::{Chooser, Machine};
use crate::memory::{Life, ObjectKind, Tag};
use crate::report::ub::History;
use crate::solver::Solver;

/// The first replay looks at the object after each of these stretches, and the second steps through two of them.
const STRETCH: u64 = 1 << 14;

type Milestone = fn(Option<Life>) -> bool;

const MILESTONES: [Milestone; 2] = [|life| life.is_some(), |life| life == Some(Life::Freed)];

/// That of the first freed object that the last instruction has a pointer to. Each chooser has to give the same
/// answers as the one that led to `scene`.
pub fn of_freed_operand<'c>(
    subject: &Subject,
    scene: &Scene,
    chooser: impl Fn() -> Box<dyn Chooser + 'c>,
) -> Option<History> {
    let lanes = scene.operands.iter().flat_map(|operand| &operand.value);
    let is_freed = |tag: &Tag| {
        scene.objects.life(*tag) == Some(Life::Freed) && matches!(scene.objects.kind(*tag), ObjectKind::Heap(_))
    };
    let tag = lanes.filter_map(|lane| lane.provenance.as_tag()).filter(|tag| tag.is_local()).find(is_freed)?;
    let starts = find_stretches(subject, &mut *chooser(), tag)?;

    let (mut chooser, mut solver) = (chooser(), Solver::new(subject.options.budget));
    let mut machine = subject.start(&mut *chooser, &mut solver);
    let allocated = step_to(&mut machine, starts[0], tag, MILESTONES[0])?;
    let size = machine.objects().get(tag)?.size;
    Some(History { size, allocated, freed: step_to(&mut machine, starts[1], tag, MILESTONES[1])? })
}

/// The first step of the stretch in which the object passes each milestone.
fn find_stretches(subject: &Subject, chooser: &mut dyn Chooser, tag: Tag) -> Option<[u64; 2]> {
    let mut solver = Solver::new(subject.options.budget);
    let (mut machine, mut starts) = (subject.start(chooser, &mut solver), [0; 2]);
    let mut last_start = 0;
    for (start, is_passed) in starts.iter_mut().zip(MILESTONES) {
        while !is_passed(machine.objects().life(tag)) {
            machine.ending().is_none().then_some(())?;
            last_start = machine.steps();
            machine.run(STRETCH);
            machine.take_output();
        }
        *start = last_start;
    }
    Some(starts)
}

/// The calls in progress at the step that passes the milestone, which lies in the stretch from `start`.
fn step_to(machine: &mut Machine, start: u64, tag: Tag, is_passed: Milestone) -> Option<Vec<Site>> {
    while machine.steps() < start && machine.run((start - machine.steps()).min(STRETCH)) {
        machine.take_output();
    }
    while machine.steps() <= start + STRETCH && !is_passed(machine.objects().life(tag)) {
        machine.switch_thread();
        let site = machine.site();
        machine.step().then_some(())?;
        if is_passed(machine.objects().life(tag)) {
            // A host function has no frame, so the callers are as they were.
            let mut stack = machine.stack();
            *stack.last_mut()? = site;
            return Some(stack);
        }
    }
    None
}
