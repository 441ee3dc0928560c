//! Two functions, ready to run in one world.

pub mod globals;
pub mod vscale;

use std::sync::Arc;

use self::globals::{Globals, Shared, Sources, State};
use crate::budget::Budget;
use crate::compare::analysis::call_sites::CallSites;
use crate::compare::analysis::closure::Closure;
use crate::compare::analysis::facts::Facts;
use crate::compare::analysis::floats::Floats;
use crate::compare::analysis::promises::Unchecked;
use crate::compare::analysis::{interface, obligations, single_use};
use crate::domain::Variable;
use crate::ir::{Marker, Type};
use crate::lower::{Program, SymbolId};
use crate::machine::Executable;
use crate::machine::{BrokenPromise, Chooser, Execution, Machine, Options, Trace};
use crate::memory::{Place, World};
use crate::solver::Solver;
use crate::syntax::print_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Side {
    Before,
    After,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Before, Self::After];
    /// How many variables each side may name.
    pub(in crate::compare) const VARIABLES: u32 = 1 << 30;

    pub(in crate::compare) fn other(self) -> Self {
        if self == Self::Before { Self::After } else { Self::Before }
    }

    pub(in crate::compare) fn first_variable(self) -> u32 {
        self as u32 * Self::VARIABLES
    }

    pub(in crate::compare) fn of(variable: Variable) -> Self {
        if variable.id < Self::VARIABLES { Self::Before } else { Self::After }
    }
}

#[derive(Clone, Debug)]
pub struct Version {
    pub program: Arc<Executable>,
    pub function: SymbolId,
    /// What the machine calls: the function, or what starts a whole program.
    pub entry: SymbolId,
}

/// Where objects can lie.
#[derive(Clone, Copy, Debug)]
pub struct Space {
    pub pointer_width: u32,
    pub index_width: u32,
    /// Among the address spaces that are in use.
    pub narrowest_index: u32,
    /// A bit for each width of theirs that is less than `pointer_width`.
    pub widths: u64,
    pub null_is_valid: bool,
}

#[derive(Debug)]
pub struct Pair {
    versions: [Version; 2],
    /// If so there is no world: the program starts as `run` starts it, and has only its output and status to show.
    pub is_whole_program: bool,
    pub globals: Globals,
    pub space: Space,
    pub unchecked: Unchecked,
    /// If not, a pass may have run a constructor ahead of time, and put what that does into the initializers.
    pub keeps_constructors: bool,
    /// AFTER's.
    broken_promises: Arc<[BrokenPromise]>,
    pub floats: Floats,
    /// Present if the function is internal, and a pass can see all its calls.
    pub call_sites: Option<CallSites>,
    /// By parameter, whether undef has little to show there.
    pub used_once: Vec<bool>,
    options: Options,
}

impl Pair {
    pub(in crate::compare) fn new(
        versions: [Version; 2],
        facts: &[Facts; 2],
        closures: &[Closure; 2],
        options: Options,
    ) -> Self {
        let is_whole_program = versions[0].entry != versions[0].function;
        let programs: [&Program; 2] = [&versions[0].program, &versions[1].program];
        let globals = Globals::new(Sources { programs, facts, starts_program: options.starts_program }, closures);
        let mut unchecked = Unchecked::new(facts, closures);
        let is_incomparable =
            |(_, global): &(u32, &Shared)| global.state == State::Incomparable && !options.starts_program;
        if let Some(name) = globals.iter().find(is_incomparable).and_then(|(id, _)| globals.name(id)) {
            unchecked
                .opaque_change
                .get_or_insert(format!("AFTER keeps the state of {} in another way", print_name("@", name)));
        }
        let floats = Floats::new(closures);
        unchecked.opaque_change = unchecked.opaque_change.or_else(|| floats.addition.clone());
        let earlier = closures[0].module.function(closures[0].globals[0]);
        Self {
            globals,
            keeps_constructors: interface::change_of_list(
                [closures[0].module, closures[1].module],
                "llvm.global_ctors",
            )
            .is_none(),
            broken_promises: obligations::broken_promises(&facts[1], closures[1].globals[0], earlier).into(),
            space: space(closures),
            floats,
            unchecked,
            call_sites: CallSites::new(closures),
            used_once: single_use::arguments_used_once(&closures[0], programs[1], versions[1].function),
            versions,
            is_whole_program,
            options: Options { has_atomics: closures.iter().any(Closure::has_atomics), ..options },
        }
    }

    /// The same, with the functions called as a program would call them.
    pub(in crate::compare) fn without_world(self) -> Self {
        Self { is_whole_program: true, ..self }
    }

    pub fn version(&self, side: Side) -> &Version {
        &self.versions[side as usize]
    }

    pub fn program(&self, side: Side) -> &Program {
        &self.version(side).program
    }

    pub fn vscale(&self) -> u32 {
        self.program(Side::Before).target.vscale
    }

    /// Whether BEFORE promises to capture nothing of an argument, even where that is null.
    pub(in crate::compare) fn may_not_capture(&self, place: Place) -> bool {
        let (Place::Argument { index, .. }, false) = (place, self.space.null_is_valid) else { return false };
        let Version { program, function, .. } = self.version(Side::Before);
        let parameter = program.contract(*function).ok().and_then(|own| own.parameters.get(index as usize));
        parameter.is_some_and(|parameter| parameter.loan.captures.is_empty())
    }

    /// What the user allows, with no limit on time.
    pub fn budget(&self) -> Budget {
        self.options.budget.untimed()
    }

    pub fn options(&self, side: Side) -> Options {
        let is_obliged = side == Side::After && !self.is_whole_program && !self.broken_promises.is_empty();
        let mut options = Options {
            broken_promises: if is_obliged { &self.broken_promises } else { &self.options.broken_promises }.clone(),
            fast: self.options.fast && !is_obliged,
            first_variable: side.first_variable(),
            budget: self.budget(),
            watches_closely: !self.is_whole_program,
            ..self.options.clone()
        };
        self.floats.configure(side, &mut options);
        options
    }

    /// A machine that has made its outermost call.
    #[inline(always)]
    pub fn start<'m>(
        &'m self,
        side: Side,
        options: &'m Options,
        chooser: &'m mut dyn Chooser,
        solver: &'m mut Solver,
        world: &'m mut dyn World,
    ) -> Machine<'m> {
        let Version { program, entry, .. } = self.version(side);
        let mut machine = program.machine(options, chooser, solver, (!self.is_whole_program).then_some(world));
        machine.start(*entry, self.is_whole_program.then_some(&[]));
        machine
    }

    pub fn run(
        &self,
        side: Side,
        options: &Options,
        chooser: &mut dyn Chooser,
        solver: &mut Solver,
        world: &mut dyn World,
        trace: Option<&mut Trace>,
    ) -> Execution {
        let mut machine = self.start(side, options, chooser, solver, world);
        trace.into_iter().for_each(|trace| machine.trace_into(trace));
        machine.finish()
    }
}

fn space(closures: &[Closure; 2]) -> Space {
    let module = closures[0].module;
    let pointers =
        module.types.iter().filter_map(|(_, ty)| if let Type::Pointer(space) = ty { Some(*space) } else { None });
    let spaces: Vec<u32> = pointers.chain([0]).collect();
    let index_width = |space: &u32| module.layout.pointer(*space).index_width.clamp(2, 64);
    let pointer_width = module.layout.pointer(0).width.clamp(2, 64);
    let widths = spaces.iter().map(|space| module.layout.pointer(*space).width);
    Space {
        pointer_width,
        widths: widths.filter(|width| *width < pointer_width).fold(0, |all, width| all | 1 << width),
        index_width: index_width(&0),
        narrowest_index: spaces.iter().map(index_width).min().unwrap_or(64),
        null_is_valid: spaces.iter().any(|space| *space != 0)
            || closures.iter().flat_map(Closure::functions).any(|own| own.attributes.has(Marker::NullPointerIsValid)),
    }
}
