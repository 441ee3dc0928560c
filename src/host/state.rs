//! What the library remembers between calls.

use std::collections::BTreeMap;

use super::cxx::exception::Exceptions;
use super::files::folder::{FolderError, OutputFolder};
use super::files::table::Files;
use super::locale::Locale;
use super::mapping::Mappings;
use super::options::Progress;
use super::random::Random;
use super::setup::Setup;
use super::signal::Signals;
use super::stdio::memory_stream::MemoryStream;
use super::threads::{ThreadLibrary, ThreadState};
use crate::memory::Lane;

/// A function to call, with its argument if it takes one.
type Handler = (Lane, Option<Lane>);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    /// Absent until it is used, so that an execution without files allocates nothing.
    pub(super) files: Option<Box<Files>>,
    /// By descriptor.
    pub(super) memory_streams: BTreeMap<u64, MemoryStream>,
    pub(super) exceptions: Exceptions,
    /// The last runs first.
    pub(super) exit_handlers: Vec<Handler>,
    pub(super) quick_exit_handlers: Vec<Handler>,
    pub(super) mappings: Mappings,
    pub(super) signals: Signals,
    pub threads: ThreadLibrary,
    /// The array of variables, once it is used.
    pub(super) environment: Option<Lane>,
    pub(super) strings: BTreeMap<Vec<u8>, Lane>,
    pub(super) buffers: BTreeMap<&'static str, Lane>,
    /// Where `strtok` and `getopt` go on.
    pub(super) next_token: Option<Lane>,
    pub(super) options: Option<Progress>,
    pub(super) locale: Locale,
    pub(super) random: Option<Random>,
    pub(super) random_48: u64,
    pub(super) nanoseconds: u64,
    /// `errno`, in a program that has no variable for it.
    pub(super) unseen_errno: i64,
    pub(super) misuse: Option<Box<Misuse>>,
}

/// How a call broke the specification of its function.
#[derive(Clone, Debug, PartialEq)]
pub struct Misuse {
    /// Counted from zero.
    pub argument: Option<usize>,
    pub(super) fault: String,
}

impl std::fmt::Display for Misuse {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.argument {
            Some(index) => write!(formatter, "argument {} {}", index + 1, self.fault),
            None => formatter.write_str(&self.fault),
        }
    }
}

impl State {
    /// Every pointer of the program that the library holds.
    pub fn kept_pointers(&self) -> impl Iterator<Item = &Lane> {
        let handlers = [&self.exit_handlers, &self.quick_exit_handlers];
        let handlers =
            handlers.into_iter().flatten().flat_map(|(handler, argument)| [handler].into_iter().chain(argument));
        let own = self.strings.values().chain(self.buffers.values()).chain(&self.environment).chain(&self.next_token);
        let streams = self.memory_streams.values().flat_map(MemoryStream::pointers);
        handlers
            .chain(own)
            .chain(streams)
            .chain(self.signals.handlers())
            .chain(self.exceptions.pointers())
            .chain(self.threads.kept_pointers())
    }

    /// Exchanges what is kept for the current thread.
    pub fn swap_thread(&mut self, other: &mut ThreadState) {
        std::mem::swap(&mut self.threads.own, other);
    }

    /// In nanoseconds since the program started.
    pub fn time(&self) -> u64 {
        self.nanoseconds
    }

    pub fn wait_until(&mut self, time: u64) {
        self.nanoseconds = self.nanoseconds.max(time.min(super::time::LATEST));
    }

    pub fn mappings(&self) -> &Mappings {
        &self.mappings
    }

    /// The last one.
    pub fn misuse(&self) -> Option<&Misuse> {
        self.misuse.as_deref()
    }

    /// Writes the files that the program made or changed. Gives its paths of those that are left out.
    pub fn save_files(&self, setup: &Setup, folder: &OutputFolder) -> Result<Vec<Vec<u8>>, FolderError> {
        self.files.as_ref().map_or(Ok(Vec::new()), |files| folder.save(&setup.tree(), &files.tree))
    }
}
