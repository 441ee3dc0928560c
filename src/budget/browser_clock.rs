//! A clock for the playground, where the standard library has none.

use std::time::Duration;

// SAFETY: `web/src/machine.js` gives the function with this type, and it touches no memory.
#[link(wasm_import_module = "playground")]
unsafe extern "C" {
    safe fn milliseconds() -> f64;
}

/// As much of `std::time::Instant` as a budget needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instant(Duration);

impl Instant {
    pub fn now() -> Self {
        Self(Duration::from_secs_f64(milliseconds() / 1000.0))
    }

    pub fn checked_add(&self, time: Duration) -> Option<Self> {
        self.0.checked_add(time).map(Self)
    }

    pub fn saturating_duration_since(&self, earlier: Self) -> Duration {
        self.0.saturating_sub(earlier.0)
    }

    pub fn elapsed(&self) -> Duration {
        Self::now().saturating_duration_since(*self)
    }
}
