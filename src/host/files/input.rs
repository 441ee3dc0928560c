//! A program's standard input. What has arrived is kept, so that every execution reads the same pieces.

use std::io::{ErrorKind, Read};
use std::sync::Mutex;

use crate::budget::{Budget, Cap};
use crate::host::guest::Stream;
use crate::stop::Step;

const PIECE_BYTES: usize = 1 << 20;

/// Shows the user what the program has printed.
pub type Show = fn(&[(Stream, Vec<u8>)]);

#[derive(Debug)]
pub struct Input(Mutex<Arrived>);

#[derive(Debug)]
struct Arrived {
    bytes: Vec<u8>,
    /// Where each piece ends.
    ends: Vec<usize>,
    is_complete: bool,
    show: Option<Show>,
}

impl Input {
    /// With no `bytes`, it is our own standard input, which is read as the program asks for it.
    pub fn new(bytes: Option<Vec<u8>>) -> Self {
        let is_complete = bytes.is_some();
        Self(Mutex::new(Arrived { bytes: bytes.unwrap_or_default(), ends: Vec::new(), is_complete, show: None }))
    }

    fn arrived(&self) -> std::sync::MutexGuard<'_, Arrived> {
        self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    /// While there is a `show`, it gets the program's output before each wait for input.
    pub fn hold_dialogue(&self, show: Option<Show>) {
        self.arrived().show = show;
    }

    /// Who has to see the output before the byte at `position` is waited for.
    pub fn listener(&self, position: usize) -> Option<Show> {
        let arrived = self.arrived();
        arrived.show.filter(|_| position >= arrived.bytes.len() && !arrived.is_complete)
    }

    /// Up to `most` bytes of the piece that `position` is in. There are none at the end of the input.
    pub fn piece(&self, position: usize, most: usize, budget: Budget) -> Step<Vec<u8>> {
        let mut arrived = self.arrived();
        while position >= arrived.bytes.len() && !arrived.is_complete {
            wait_for_stdin(budget)?;
            arrived.read()?;
        }
        let end = arrived.ends.get(arrived.ends.partition_point(|&end| end <= position));
        let end = end.copied().unwrap_or(arrived.bytes.len()).min(position.saturating_add(most));
        Ok(arrived.bytes.get(position..end).unwrap_or_default().to_vec())
    }
}

impl Arrived {
    fn read(&mut self) -> Step {
        if self.bytes.len() > Cap::FileBytes.count() {
            return Err(Cap::FileBytes.into());
        }
        let mut piece = vec![0; PIECE_BYTES];
        match std::io::stdin().read(&mut piece) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            // An error ends the input, as it would for a native program.
            Ok(0) | Err(_) => self.is_complete = true,
            Ok(count) => {
                self.bytes.extend(&piece[..count]);
                self.ends.push(self.bytes.len());
            }
        }
        Ok(())
    }
}

/// A wait that ignored Ctrl-C would cost the user the program's files.
#[cfg(unix)]
fn wait_for_stdin(budget: Budget) -> Step {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    const PATIENCE: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };
    let stdin = std::io::stdin();
    while let Ok(0) | Err(rustix::io::Errno::INTR) = poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&PATIENCE)) {
        budget.check_time()?;
    }
    Ok(())
}

#[cfg(not(unix))]
fn wait_for_stdin(budget: Budget) -> Step {
    Ok(budget.check_time()?)
}
