//! Windows' exception handling: `catchswitch`, the pads, and the returns from them.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use super::unwind::Flight;
use crate::host;
use crate::ir::LocalId;
use crate::lower::{Edge, Funclet, FuncletRole, Handler, LaneType};
use crate::machine::Machine;
use crate::memory::{Lane, Place, Value};
use crate::rules::Ub;
use crate::stop::{Step, Stop};

/// A pad that has been entered and not left.
#[derive(Clone)]
pub struct Entered {
    /// The birth of its frame.
    frame: u64,
    pad: Option<LocalId>,
    is_catch: bool,
    flight: Flight,
}

/// Where the world has the answer to a question about the exception of an event. Both sides find it by what they ask.
fn answer(event: u32, question: impl Hash) -> Place {
    Place::Answer { event, lane: 1 << 31 | (FxBuildHasher.hash_one(question) >> 33) as u32 }
}

impl Machine<'_> {
    pub(super) fn funclet(&mut self, Funclet { role, edges }: &Funclet, operands: &[Value]) -> Step {
        match role {
            FuncletRole::Enter { pad, parent, handler } => {
                self.leave_pads_within(*parent);
                let (frame, flight) = (self.frame().born, self.state.thread.exception().flight.clone());
                if let (Some(handler), Some(object)) = (handler, operands.first()) {
                    self.deliver(&flight, handler, &object[0])?;
                }
                self.state.thread.exception().pads.push(Entered {
                    frame,
                    pad: *pad,
                    is_catch: handler.is_some(),
                    flight,
                });
                self.frame_mut().pc += 1;
                Ok(())
            }
            FuncletRole::Dispatch(handlers) => {
                for (handler, edge) in handlers.iter().zip(edges) {
                    if self.takes(handler)? {
                        return self.jump(edge);
                    }
                }
                self.unwind_along(edges.get(handlers.len()))
            }
            FuncletRole::EndCatch(pad) => self.leave_pad(*pad).and_then(|_| self.jump(&edges[0])),
            FuncletRole::EndCleanup(pad) => {
                self.state.thread.exception().flight = self.leave_pad(*pad)?;
                self.unwind_along(edges.first())
            }
            FuncletRole::StrayCall => Err(Ub::FuncletMismatch.into()),
        }
    }

    /// With no edge, it unwinds to the caller.
    fn unwind_along(&mut self, edge: Option<&Edge>) -> Step {
        match edge {
            Some(edge) => self.jump(edge),
            None => self.unwind(),
        }
    }

    /// Forgets the pads that an exception has left on its way to one within `parent`.
    fn leave_pads_within(&mut self, parent: Option<LocalId>) {
        let frame = self.frame().born;
        let is_left = |entered: &mut Entered| entered.frame > frame || entered.frame == frame && entered.pad != parent;
        while self.state.thread.exception().pads.pop_if(is_left).is_some() {}
    }

    /// LangRef, `catchret` and `cleanupret`. Gives the exception that it was entered with.
    fn leave_pad(&mut self, pad: Option<LocalId>) -> Step<Flight> {
        self.leave_pads_within(pad);
        let frame = self.frame().born;
        let entered = self.state.thread.exception().pads.pop_if(|entered| entered.frame == frame);
        entered
            .map(|entered| entered.flight)
            .ok_or_else(|| Stop::unsupported("leaving a pad that was not seen to be entered"))
    }

    /// The exception of the innermost `catchpad` that is running.
    pub(super) fn caught(&mut self) -> Option<Flight> {
        let frames: Vec<u64> = self.state.thread.frames().iter().map(|frame| frame.born).collect();
        let pads = &self.state.thread.exception().pads;
        pads.iter()
            .rfind(|entered| entered.is_catch && frames.contains(&entered.frame))
            .map(|entered| entered.flight.clone())
    }

    /// LangRef, `catchswitch`. Whether an exception from unknown code has a type is up to the world.
    fn takes(&mut self, handler: &Handler) -> Step<bool> {
        match self.state.thread.exception().flight.clone() {
            _ if handler.takes_all => Ok(true),
            Flight::Foreign(event) => {
                let matches = self.defined_from_world(answer(event, handler.key), LaneType::int(1))?;
                self.decide(&matches.bits)
            }
            Flight::Native(exception, _) => host::catch_in_funclet(self, &exception, handler, None),
            Flight::Resumed(_) | Flight::None => Err(Stop::unsupported("a `catchswitch` on an exception with no type")),
        }
    }

    /// Puts the exception where a `catchpad` wants it.
    fn deliver(&mut self, flight: &Flight, handler: &Handler, object: &Lane) -> Step {
        match (flight, &handler.object) {
            (&Flight::Foreign(event), Some(shape)) => {
                let lane =
                    |(index, ty): (usize, &LaneType)| self.defined_from_world(answer(event, (handler.key, index)), *ty);
                let value = shape.lanes.iter().enumerate().map(lane).collect::<Step<Value>>()?;
                self.store_unaligned(object, shape, &value)
            }
            (Flight::Native(exception, _), _) => {
                host::catch_in_funclet(self, exception, handler, Some(object)).map(drop)
            }
            _ => Err(Stop::unsupported("a `catchpad` on an exception with no type")),
        }
    }
}
