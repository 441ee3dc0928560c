//! What a program is started with, the same for all its executions.

use std::path::Path;

use super::files::folder::{self, FolderError};
use super::files::input::{Input, Show};
use super::files::tree::{Tree, folder_of};

#[derive(Debug)]
pub struct Setup {
    pub(super) arguments: Vec<Vec<u8>>,
    /// Each as `NAME=VALUE`.
    pub(super) variables: Vec<Vec<u8>>,
    pub(super) input: Input,
    copied: Option<Tree>,
}

impl Setup {
    /// `arguments` is all of `argv`, so it starts with the program's name. Where `stdin` is not
    /// given, ours is read as the program asks for it.
    pub fn new(arguments: Vec<Vec<u8>>, stdin: Option<Vec<u8>>) -> Self {
        Self { arguments, variables: Vec::new(), input: Input::new(stdin), copied: None }
    }

    /// Sets an environment variable.
    pub fn set_variable(&mut self, name: &[u8], value: &[u8]) {
        let prefix = [name, b"="].concat();
        self.variables.retain(|old| !old.starts_with(&prefix));
        self.variables.push([&prefix, value].concat());
    }

    /// Lets the program start in a copy of `folder`.
    pub fn start_in(&mut self, folder: &Path) -> Result<(), FolderError> {
        folder::copy_in(folder).map(|tree| self.copied = Some(tree))
    }

    /// While there is a `show`, it gets what the program has printed before each wait for input.
    pub fn hold_dialogue(&self, show: Option<Show>) {
        self.input.hold_dialogue(show);
    }

    /// The file system at the start.
    pub(super) fn tree(&self) -> Tree {
        self.copied.clone().unwrap_or_else(|| {
            // A program that is told where to write expects the folder to be there.
            let mut tree = Tree::default();
            for path in self.arguments.iter().skip(1).filter(|argument| argument.starts_with(b"/")) {
                tree.make_directories(folder_of(path));
            }
            tree
        })
    }
}

impl Default for Setup {
    fn default() -> Self {
        Self::new(vec![b"main".to_vec()], Some(Vec::new()))
    }
}
