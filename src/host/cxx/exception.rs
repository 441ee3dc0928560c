//! Throwing and catching.
//!
//! A landing pad receives the address of the thrown object. The object lives while it is referred
//! to: by its flight, by a handler that caught it, or by an `exception_ptr`.

use std::collections::BTreeMap;

use super::rtti;
use crate::host::call::{Call, HEAP_ALIGN, MALLOC, Reply};
use crate::host::function::{Function, function};
use crate::host::guest::{Clause, Flow, Guest};
use crate::host::stdio::{Printing, render};
use crate::lower::Shape;
use crate::memory::{Lane, Tag};
use crate::stop::{Step, Stop};

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "p __cxa_allocate_exception(z)", |c| c.unsigned(0).and_then(|size| allocate(c, size))),
    function!(Program, "v __cxa_free_exception(p)", |c| {
        let key = key(c.lane(0)).unwrap_or_default();
        c.state().exceptions.live.remove(&key);
        c.guest.free(c.lane(0), MALLOC)
    }),
    function!(Program, "p __cxa_init_primary_exception(ppp)", |c| {
        register(c, c.lane(0), c.lane(1), c.lane(2)).map(|()| c.lane(0).clone())
    }),
    function!(Program, "v __cxa_throw(ppp)", |c| {
        register(c, c.lane(0), c.lane(1), c.lane(2))?;
        throw(c, c.lane(0))
    }),
    function!(Program, "v __cxa_rethrow()", |c| {
        let current = handling(c).caught.last().cloned().ok_or(Stop::Trap)?;
        throw(c, &current)
    }),
    function!(Program, "p __cxa_get_exception_ptr(p)", |c| Ok(record(c, c.lane(0))?.adjusted.clone())),
    function!(Program, "p __cxa_begin_catch(p)", |c| {
        let (object, adjusted) = record(c, c.lane(0)).map(|record| (record.object.clone(), record.adjusted.clone()))?;
        let own = handling(c);
        own.in_flight = own.in_flight.saturating_sub(1);
        own.caught.push(object);
        Ok(adjusted)
    }),
    function!(Program, "p __mayhap_leave_handler()", |c| {
        handling(c).caught.pop().ok_or_else(|| c.misuse(None, "no exception is being handled"))
    }),
    function!(Program, "p __mayhap_release_exception(p)", |c| {
        let is_held = record(c, c.lane(0))?.references > 0;
        c.require(is_held, 0, "is an exception that was released before")?;
        let record = record(c, c.lane(0))?;
        record.references -= 1;
        Ok((record.references == 0).then(|| record.object.clone()))
    }),
    function!(Program, "p __mayhap_exception_destructor(p)", |c| Ok(record(c, c.lane(0))?.destructor.clone())),
    function!(Program, "i _ZSt19uncaught_exceptionsv()", |c| Ok(handling(c).in_flight)),
    function!(Program, "b _ZSt18uncaught_exceptionv()", |c| Ok(handling(c).in_flight > 0)),
    function!(Program, "v _ZSt17current_exceptionv(p)", |c| {
        let current = handling(c).caught.last().cloned().unwrap_or_else(|| c.null());
        hold(c, &current)
    }),
    function!(Program, "v _ZNSt15__exception_ptr13exception_ptrC1EPv(pp)", |c| hold(c, c.lane(1))),
    function!(Program, "v _ZNSt15__exception_ptr13exception_ptr9_M_addrefEv(p)", |c| {
        c.load_pointer(c.lane(0), 0).and_then(|object| hold(c, &object))
    }),
    function!(Program, "v _ZSt17rethrow_exceptionNSt15__exception_ptr13exception_ptrE(p)", |c| {
        c.load_pointer(c.lane(0), 0).and_then(|object| throw(c, &object))
    }),
    // Other languages' exceptions, which only a handler for everything takes.
    function!(Program, "i _Unwind_RaiseException(p)", |c| Ok(Flow::Unwind(c.lane(0).clone()))),
    function!(Program, "v __cxa_pure_virtual|__cxa_deleted_virtual()", |c| Err::<(), _>(
        c.misuse(None, "the virtual function is pure or deleted")
    )),
    function!(Program, "v __cxa_call_unexpected(p)", |_| Err::<(), _>(Stop::Trap)),
    function!(Program, "v _ZSt17__throw_bad_allocv()", |c| throw_standard(c, "St9bad_alloc", None)),
    function!(Program, "v _ZSt28__throw_bad_array_new_lengthv|__cxa_throw_bad_array_new_length()", |c| {
        throw_standard(c, "St20bad_array_new_length", None)
    }),
    function!(Program, "v _ZSt16__throw_bad_castv|__cxa_bad_cast()", |c| throw_standard(c, "St8bad_cast", None)),
    function!(Program, "v __cxa_bad_typeid()", |c| throw_standard(c, "St10bad_typeid", None)),
    function!(Program, "v _ZSt25__throw_bad_function_callv()", |c| throw_standard(c, "St17bad_function_call", None)),
    function!(Program, "v _ZSt19__throw_logic_errorPKc(p)", |c| throw_with_message(c, "St11logic_error")),
    function!(Program, "v _ZSt20__throw_domain_errorPKc(p)", |c| throw_with_message(c, "St12domain_error")),
    function!(Program, "v _ZSt24__throw_invalid_argumentPKc(p)", |c| throw_with_message(c, "St16invalid_argument")),
    function!(Program, "v _ZSt20__throw_length_errorPKc(p)", |c| throw_with_message(c, "St12length_error")),
    function!(Program, "v _ZSt20__throw_out_of_rangePKc(p)", |c| throw_with_message(c, "St12out_of_range")),
    function!(Program, "v _ZSt21__throw_runtime_errorPKc(p)", |c| throw_with_message(c, "St13runtime_error")),
    function!(Program, "v _ZSt22__throw_overflow_errorPKc(p)", |c| throw_with_message(c, "St14overflow_error")),
    function!(Program, "v _ZSt19__throw_range_errorPKc(p)", |c| throw_with_message(c, "St11range_error")),
    function!(Program, "v _ZSt23__throw_underflow_errorPKc(p)", |c| throw_with_message(c, "St15underflow_error")),
    function!(Program, "v _ZSt24__throw_out_of_range_fmtPKcz(p.)", |c| {
        render(c, Printing::narrow(0, false))
            .and_then(|message| throw_standard(c, "St12out_of_range", Some(&message.text)))
    }),
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Exceptions {
    live: BTreeMap<Tag, Exception>,
}

/// What one thread is in the midst of.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Handling {
    /// One for each handler that is running, the innermost last.
    pub caught: Vec<Lane>,
    in_flight: u64,
}

fn handling<'c>(c: &'c mut Call) -> &'c mut Handling {
    &mut c.guest.library().own.handling
}

impl Exceptions {
    pub fn pointers(&self) -> impl Iterator<Item = &Lane> {
        self.live.values().flat_map(|live| [&live.object, &live.type_info, &live.destructor, &live.adjusted])
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Exception {
    object: Lane,
    type_info: Lane,
    /// It may be null.
    destructor: Lane,
    /// What the handler that was last selected receives.
    adjusted: Lane,
    references: u64,
}

fn key(object: &Lane) -> Option<Tag> {
    Some(object.provenance.as_tag()?.with_loan(0))
}

fn record<'c>(c: &'c mut Call, object: &Lane) -> Step<&'c mut Exception> {
    let key = key(object).filter(|key| c.state().exceptions.live.contains_key(key));
    let key = key.ok_or_else(|| c.misuse(None, "the object is no exception that is alive"))?;
    Ok(c.state().exceptions.live.get_mut(&key).expect("it was just found"))
}

fn allocate(c: &mut Call, size: u64) -> Step<Lane> {
    c.guest.allocate(MALLOC, size, HEAP_ALIGN, false)
}

fn register(c: &mut Call, object: &Lane, type_info: &Lane, destructor: &Lane) -> Step {
    c.guest.allocation_size(object, MALLOC)?;
    // The runtime's own pointer is not bound by what the thrower promised of its arguments.
    let object = Lane { provenance: object.provenance.with_loan(0), ..object.clone() };
    let (type_info, destructor, key) =
        (type_info.clone(), destructor.clone(), key(&object).ok_or_else(|| c.misuse(Some(0), "is no exception"))?);
    c.state()
        .exceptions
        .live
        .insert(key, Exception { adjusted: object.clone(), object, type_info, destructor, references: 0 });
    Ok(())
}

/// Makes the `exception_ptr` in the first argument refer to `object`, which may be null.
fn hold(c: &mut Call, object: &Lane) -> Step {
    if !c.guest.is_null(object)? {
        record(c, object)?.references += 1;
    }
    c.store_pointer(c.lane(0), 0, object)
}

fn throw(c: &mut Call, object: &Lane) -> Step<Flow> {
    handling(c).in_flight += 1;
    let record = record(c, object)?;
    record.references += 1;
    Ok(Flow::Unwind(record.object.clone()))
}

fn throw_with_message(c: &mut Call, class: &str) -> Step<Flow> {
    c.string(0).and_then(|message| throw_standard(c, class, Some(&message)))
}

/// Throws one of the standard exceptions, with the layout that the embedded IR gives it.
pub fn throw_standard(c: &mut Call, class: &str, message: Option<&[u8]>) -> Step<Flow> {
    let vtable = c.global(&format!("_ZTV{class}"))?;
    let object = allocate(c, u64::from(c.pointer_width() / 8) * 2)?;
    c.store_pointer(&object, 0, &c.field(&vtable, 2))?;
    if let Some(message) = message {
        let message = c.new_string(MALLOC, message)?;
        c.store_pointer(&object, 1, &message)?;
    }
    let (type_info, destructor) = (c.load_pointer(&vtable, 1)?, c.load_pointer(&vtable, 2)?);
    register(c, &object, &type_info, &destructor)?;
    throw(c, &object)
}

/// Why a member of the standard library did not return.
pub enum Failure {
    Stop(Stop),
    /// A standard exception by its mangled class, with its message.
    Throw(&'static str, String),
}

pub type Attempt<T = ()> = Result<T, Failure>;

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

pub fn attempt<'a, R: Reply>(c: &mut Call<'a>, body: impl FnOnce(&mut Call<'a>) -> Attempt<R>) -> Step<Flow> {
    match body(c) {
        Ok(reply) => Ok(reply.into_flow(c.result_width())),
        Err(Failure::Stop(stop)) => Err(stop),
        Err(Failure::Throw(class, message)) => throw_standard(c, class, Some(message.as_bytes())),
    }
}

/// A [`Function`] for whole programs whose body gives an [`Attempt`].
macro_rules! throwing {
    ($prototypes:expr, $body:expr) => {
        $crate::host::function::function!(Program, $prototypes, |c| $crate::host::cxx::exception::attempt(c, $body))
    };
}
pub(super) use throwing;

/// Which of a landing pad's clauses takes `exception`.
pub fn select_handler(guest: &mut dyn Guest, exception: &Lane, clauses: &[Clause]) -> Step<Option<usize>> {
    let c = &mut Call { guest, arguments: &[], result: &Shape::default() };
    let known = record(c, exception).ok().cloned();
    for (index, clause) in clauses.iter().enumerate() {
        let mut received = None;
        for handler in &clause.types {
            received = match &known {
                _ if received.is_some() => break,
                _ if c.guest.is_null(handler)? => Some(exception.clone()),
                Some(known) => rtti::catch_as(c, &known.object, &known.type_info, handler)?,
                None => None,
            };
        }
        // A filter takes what is none of its types.
        if received.is_some() != clause.filter {
            if let (Some(received), Ok(record)) = (received, record(c, exception)) {
                record.adjusted = received;
            }
            return Ok(Some(index));
        }
    }
    Ok(None)
}
