//! A function with its arguments.

use std::fmt;

use super::{ChoicePoint, Error, Machine, Module, Options, Outcomes};
use crate::explore::{self, Survey};
use crate::solver::Solver;
use crate::syntax::parse_constant;
use crate::{ir, machine};

/// A function with its arguments, ready to be executed any number of times.
pub struct Call {
    linked: explore::Call,
    options: Options,
}

impl Call {
    /// Verifies the module, and links it with the host library.
    ///
    /// Each argument is a constant whose type is optional: `-1`, `i8 poison`, `undef`, `<i8 1, i8 2>`.
    /// A `main` that is given none is started as a C runtime would start it.
    pub fn new(module: &Module, function: &str, arguments: &[&str], options: &Options) -> Result<Self, Error> {
        let (id, ir::Function { parameters, .. }) = module.runnable(function)?;
        let is_program = function == "main" && arguments.is_empty();
        if !is_program && arguments.len() != parameters.len() {
            return Err(Error::ArgumentCount { expected: parameters.len(), given: arguments.len() });
        }
        // An argument may bring types of its own.
        let mut module = module.ir.clone();
        let constants = arguments.iter().zip(parameters).enumerate().map(|(index, (text, parameter))| {
            parse_constant(std::sync::Arc::make_mut(&mut module), text, parameter.ty)
                .map_err(|reason| Error::Argument { index, reason: reason.to_string() })
        });
        let constants = constants.collect::<Result<Vec<_>, _>>()?;
        let linked = explore::Call::new(vec![module], id, (!is_program).then_some(&constants), options.target())
            .map_err(|error| Error::CannotExecute(error.to_string()))?;
        Ok(Self { linked, options: options.clone() })
    }

    /// Every outcome that the semantics allows, as far as the limits let them be found.
    ///
    /// ```
    /// use mayhap::{Call, Ending, Module, Options};
    ///
    /// let module = Module::parse("f.ll", "define i8 @f(i8 %x) { %r = udiv i8 1, %x  ret i8 %r }")?;
    /// let outcomes = Call::new(&module, "f", &["0"], &Options::default())?.outcomes();
    /// assert_eq!(outcomes.list[0].ending, Ending::Ub { rule: "division-by-zero".into(), line: 1 });
    /// assert_eq!((outcomes.list.len(), outcomes.incomplete), (1, None));
    /// # Ok::<(), mayhap::Error>(())
    /// ```
    pub fn outcomes(&self) -> Outcomes {
        // The last fifth of the time is for describing what was found.
        let mut options = self.options.for_machine();
        let whole = options.budget.within(self.options.timeout);
        options.budget = whole.share(0.8);
        options.budget.output = Survey::budget().output;
        let solver = &mut Solver::new(options.budget);
        let found = Survey::exhaustive(&self.linked.plainest(options), solver).outcomes(solver, whole);
        Outcomes::new(&self.linked.direct(Default::default()), &found)
    }

    /// One execution, paused before its first instruction. The timeout does not apply to it.
    ///
    /// `chooser` answers wherever the semantics allows more than one behavior. Zero is always the most ordinary
    /// answer, and any answer leads to a legal execution: the machine derives a possible value from one that is not.
    ///
    /// ```
    /// use mayhap::{Call, Choice, Ending, Module, Options};
    ///
    /// let module = Module::parse("f.ll", "define i8 @f() { %x = freeze i8 poison  ret i8 %x }")?;
    /// let call = Call::new(&module, "f", &[], &Options::default())?;
    /// let mut machine = call.start(|point| if point.kind == Choice::Freeze { 42 } else { 0 });
    /// assert_eq!(machine.step().and_then(|step| step.result).as_deref(), Some("i8 42"));
    /// assert_eq!(machine.finish()?.ending, Ending::Return("i8 42".into()));
    /// # Ok::<(), mayhap::Error>(())
    /// ```
    pub fn start<'a>(&'a self, chooser: impl FnMut(&ChoicePoint) -> u128 + 'a) -> Machine<'a> {
        let (layout_seed, defaults) = (self.options.seed, self.options.for_machine());
        let options = machine::Options { layout_seed, records_choices: false, repeats_choices: false, ..defaults };
        Machine::new(self.linked.plainest(options), chooser)
    }
}

impl fmt::Debug for Call {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Call").field(&self.linked.program.global(self.linked.function).name).finish()
    }
}
