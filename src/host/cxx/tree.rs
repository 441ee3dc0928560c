//! The red-black trees of `std::map` and `std::set`.
//!
//! A tree's header is a red node whose parent is the root, and whose children are the least and the
//! greatest node. The root's parent is the header.

use crate::host::call::{Call, is_same};
use crate::host::function::{Function, function};
use crate::memory::Lane;
use crate::stop::{Step, Stop};

/// A walk that is longer goes round a cycle.
const MAX_HEIGHT: usize = 128;
const PARENT: i64 = 1;

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "p _ZSt18_Rb_tree_incrementP<node>|_ZSt18_Rb_tree_incrementPK<node>(p)", |c| {
        Tree(c).neighbour(Side::Right)
    }),
    function!(Program, "p _ZSt18_Rb_tree_decrementP<node>|_ZSt18_Rb_tree_decrementPK<node>(p)", |c| {
        Tree(c).neighbour(Side::Left)
    }),
    function!(Program, "v _ZSt29_Rb_tree_insert_and_rebalancebP<node>S0_RS_(bppp)", |c| Tree(c).insert()),
    function!(Program, "p _ZSt28_Rb_tree_rebalance_for_eraseP<node>RS_(pp)", |c| Tree(c).erase()),
];

/// With the index of its field.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Left = 2,
    Right = 3,
}

impl Side {
    fn other(self) -> Self {
        if self == Self::Left { Self::Right } else { Self::Left }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Color {
    Red = 0,
    Black = 1,
}

struct Tree<'c, 'a>(&'c mut Call<'a>);

impl Tree<'_, '_> {
    fn parent(&mut self, node: &Lane) -> Step<Lane> {
        self.0.load_pointer(node, PARENT)
    }

    fn child(&mut self, node: &Lane, side: Side) -> Step<Option<Lane>> {
        let child = self.0.load_pointer(node, side as i64)?;
        Ok((!self.0.guest.is_null(&child)?).then_some(child))
    }

    fn broken(&mut self) -> Stop {
        self.0.misuse(None, "the nodes of the map or set do not form a tree")
    }

    /// A child that a well-formed tree has.
    fn needed_child(&mut self, node: &Lane, side: Side) -> Step<Lane> {
        self.child(node, side)?.ok_or_else(|| self.broken())
    }

    fn color(&mut self, node: Option<&Lane>) -> Step<Color> {
        let is_red =
            node.map_or(Ok(false), |node| self.0.load_int(node, 32).map(|color| color == Color::Red as i64))?;
        Ok(if is_red { Color::Red } else { Color::Black })
    }

    fn red_child(&mut self, node: &Lane, side: Side) -> Step<Option<Lane>> {
        let child = self.child(node, side)?;
        Ok(if self.color(child.as_ref())? == Color::Red { child } else { None })
    }

    fn paint(&mut self, node: &Lane, color: Color) -> Step {
        self.0.store_int(node, 32, color as u64)
    }

    fn holds(&mut self, node: &Lane, field: i64, other: &Lane) -> Step<bool> {
        Ok(is_same(&self.0.load_pointer(node, field)?, other))
    }

    fn side(&mut self, parent: &Lane, child: &Lane) -> Step<Side> {
        Ok(if self.holds(parent, Side::Left as i64, child)? { Side::Left } else { Side::Right })
    }

    fn link(&mut self, parent: &Lane, field: i64, child: Option<&Lane>) -> Step {
        self.0.store_pointer(parent, field, child.unwrap_or(&self.0.null()))?;
        child.map_or(Ok(()), |child| self.0.store_pointer(child, PARENT, parent))
    }

    /// The header is the last argument of the functions that change a tree.
    fn header(&self) -> Lane {
        self.0.lane(self.0.arguments.len() - 1).clone()
    }

    /// Puts `new` where `old` hangs.
    fn replace(&mut self, old: &Lane, new: Option<&Lane>) -> Step {
        let parent = self.parent(old)?;
        let field = if is_same(&parent, &self.header()) { PARENT } else { self.side(&parent, old)? as i64 };
        self.link(&parent, field, new)
    }

    /// Moves `node` down to `side`.
    fn rotate(&mut self, node: &Lane, side: Side) -> Step {
        let riser = self.needed_child(node, side.other())?;
        let inner = self.child(&riser, side)?;
        self.replace(node, Some(&riser))?;
        self.link(node, side.other() as i64, inner.as_ref())?;
        self.link(&riser, side as i64, Some(node))
    }

    fn outermost(&mut self, mut node: Lane, side: Side) -> Step<Lane> {
        for _ in 0..MAX_HEIGHT {
            let Some(child) = self.child(&node, side)? else { return Ok(node) };
            node = child;
        }
        Err(self.broken())
    }

    fn is_header(&mut self, node: &Lane) -> Step<bool> {
        if self.color(Some(node))? == Color::Black {
            return Ok(false);
        }
        let parent = self.parent(node)?;
        Ok(self.0.guest.is_null(&parent)? || self.holds(&parent, PARENT, node)?)
    }

    fn neighbour(&mut self, side: Side) -> Step<Lane> {
        let mut node = self.0.lane(0).clone();
        if self.is_header(&node)? {
            // The end has only a predecessor, and only in a tree that is not empty.
            let last = self.needed_child(&node, Side::Right)?;
            return if side == Side::Left && !is_same(&last, &node) {
                Ok(last)
            } else {
                Err(self.0.misuse(Some(0), "is an iterator that cannot move that way"))
            };
        }
        if let Some(child) = self.child(&node, side)? {
            return self.outermost(child, side.other());
        }
        for _ in 0..MAX_HEIGHT {
            let parent = self.parent(&node)?;
            if !self.holds(&parent, side as i64, &node)? || self.is_header(&parent)? {
                return Ok(parent);
            }
            node = parent;
        }
        Err(self.broken())
    }

    fn insert(&mut self) -> Step {
        let side = if self.0.unsigned(0)? == 0 { Side::Right } else { Side::Left };
        let (node, parent, header) = (self.0.lane(1), self.0.lane(2), self.header());
        let is_first = is_same(parent, &header);
        self.paint(node, Color::Red)?;
        self.link(parent, if is_first { PARENT } else { side as i64 }, Some(node))?;
        for end in [Side::Left, Side::Right] {
            self.link(node, end as i64, None)?;
            if is_first || end == side && self.holds(&header, end as i64, parent)? {
                self.0.store_pointer(&header, end as i64, node)?;
            }
        }
        self.separate_reds(node.clone())
    }

    fn separate_reds(&mut self, mut node: Lane) -> Step {
        for _ in 0..MAX_HEIGHT {
            let mut parent = self.parent(&node)?;
            if is_same(&parent, &self.header()) {
                return self.paint(&node, Color::Black);
            }
            if self.color(Some(&parent))? == Color::Black {
                return Ok(());
            }
            let grandparent = self.parent(&parent)?;
            let side = self.side(&grandparent, &parent)?;
            self.paint(&grandparent, Color::Red)?;
            let Some(uncle) = self.red_child(&grandparent, side.other())? else {
                if self.side(&parent, &node)? != side {
                    self.rotate(&parent, side)?;
                    parent = node;
                }
                self.paint(&parent, Color::Black)?;
                return self.rotate(&grandparent, side.other());
            };
            self.paint(&parent, Color::Black)?;
            self.paint(&uncle, Color::Black)?;
            node = grandparent;
        }
        Err(self.broken())
    }

    fn erase(&mut self) -> Step<Lane> {
        let (node, header) = (self.0.lane(0), self.header());
        // The node that leaves its place has one child at most. If it is another, it takes this one's.
        let leaver = match (self.child(node, Side::Left)?, self.child(node, Side::Right)?) {
            (Some(_), Some(right)) => self.outermost(right, Side::Left)?,
            _ => node.clone(),
        };
        let heir = self.child(&leaver, Side::Left)?.or(self.child(&leaver, Side::Right)?);
        let (mut parent, color) = (self.parent(&leaver)?, self.color(Some(&leaver))?);
        let side = self.side(&parent, &leaver)?;
        self.replace(&leaver, heir.as_ref())?;
        if !is_same(&leaver, node) {
            self.replace(node, Some(&leaver))?;
            for side in [Side::Left, Side::Right] {
                self.child(node, side).and_then(|child| self.link(&leaver, side as i64, child.as_ref()))?;
            }
            self.color(Some(node)).and_then(|color| self.paint(&leaver, color))?;
            if is_same(&parent, node) {
                parent = leaver;
            }
        }
        match heir {
            Some(heir) => self.paint(&heir, Color::Black)?,
            None if color == Color::Black => self.restore_height(parent, side)?,
            None => {}
        }
        for end in [Side::Left, Side::Right] {
            if self.holds(&header, end as i64, node)? {
                let root = self.parent(&header)?;
                let new = if self.0.guest.is_null(&root)? { header.clone() } else { self.outermost(root, end)? };
                self.0.store_pointer(&header, end as i64, &new)?;
            }
        }
        Ok(node.clone())
    }

    /// The paths through `side` of `parent` are short of one black node.
    fn restore_height(&mut self, mut parent: Lane, mut side: Side) -> Step {
        for _ in 0..MAX_HEIGHT {
            if is_same(&parent, &self.header()) {
                return Ok(());
            }
            let sibling = self.needed_child(&parent, side.other())?;
            if self.color(Some(&sibling))? == Color::Red {
                self.swap_colors_and_rotate(&parent, &sibling, side)?;
            } else if let Some(far) = self.red_child(&sibling, side.other())? {
                self.paint(&far, Color::Black)?;
                return self.swap_colors_and_rotate(&parent, &sibling, side);
            } else if let Some(near) = self.red_child(&sibling, side)? {
                self.swap_colors_and_rotate(&sibling, &near, side.other())?;
            } else {
                self.paint(&sibling, Color::Red)?;
                if self.color(Some(&parent))? == Color::Red {
                    return self.paint(&parent, Color::Black);
                }
                let above = self.parent(&parent)?;
                (side, parent) = (self.side(&above, &parent)?, above);
            }
        }
        Err(self.broken())
    }

    fn swap_colors_and_rotate(&mut self, node: &Lane, riser: &Lane, side: Side) -> Step {
        let colors = (self.color(Some(node))?, self.color(Some(riser))?);
        self.paint(node, colors.1)?;
        self.paint(riser, colors.0)?;
        self.rotate(node, side)
    }
}
