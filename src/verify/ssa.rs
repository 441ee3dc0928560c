//! The `ssa` check: one definition for each name, before every use, and phis that match the edges.

use rustc_hash::FxHashMap;

use super::Findings;
use super::dominators::Dominators;
use crate::ir::{BlockId, Constant, Function, Global, Instruction, LocalId, Operand, Operation, Span};
use crate::syntax::print_name;

pub(super) fn check(global: &Global, findings: &mut Findings) {
    let Some(function) = global.as_function() else { return };
    let definitions = definitions(function, global.span, findings);
    if function.is_defined() {
        Uses { function, definitions, dominators: Dominators::new(function), findings }.check();
    }
}

#[derive(Clone, Copy)]
struct Definition {
    span: Span,
    available: Available,
}

#[derive(Clone, Copy)]
enum Available {
    Everywhere,
    /// After this instruction of this block.
    After(BlockId, usize),
    /// The result of an `invoke` exists only on its normal edge.
    OnEdge {
        from: BlockId,
        to: BlockId,
    },
}

fn definitions(function: &Function, header: Span, findings: &mut Findings) -> Vec<Option<Definition>> {
    let mut definitions: Vec<Option<Definition>> = vec![None; function.locals.len()];
    // Labels share the names of values, and two parameters of one name are two locals.
    let mut names: FxHashMap<_, _> = function.blocks.iter().map(|block| (&block.name, block.span)).collect();
    let mut define = |local: LocalId, definition: Definition, is_parameter: bool| {
        let name = &function.local(local).name;
        let clash = if is_parameter { names.insert(name, header) } else { names.get(name).copied() };
        let earlier = definitions[local.index()].map(|earlier| earlier.span);
        if let Some(other) = earlier.or(clash) {
            let message = format!("`{}` is defined twice", print_name("%", name));
            findings.add_related(
                definition.span,
                message,
                (other != definition.span).then_some((other, "also defined here")),
            );
        }
        // Which definition a use means is then unknown, so no use is blamed.
        let available = if earlier.is_some() { Available::Everywhere } else { definition.available };
        definitions[local.index()] = Some(Definition { available, ..definition });
    };
    for parameter in 0..function.parameters.len() as u32 {
        define(LocalId(parameter), Definition { span: header, available: Available::Everywhere }, true);
    }
    for (block, index, instruction) in positions(function) {
        let available = match instruction.operation {
            Operation::Invoke { normal, .. } => Available::OnEdge { from: block, to: normal },
            _ => Available::After(block, index),
        };
        if let Some(result) = instruction.result {
            define(result, Definition { span: instruction.span, available }, false);
        }
    }
    definitions
}

fn positions(function: &Function) -> impl Iterator<Item = (BlockId, usize, &Instruction)> {
    let blocks = (0..).map(BlockId).zip(&function.blocks);
    blocks.flat_map(|(id, block)| block.instructions.iter().enumerate().map(move |(index, each)| (id, index, each)))
}

struct Uses<'a> {
    function: &'a Function,
    definitions: Vec<Option<Definition>>,
    dominators: Dominators,
    findings: &'a mut Findings,
}

impl Uses<'_> {
    fn check(&mut self) {
        for (block, index, instruction) in positions(self.function) {
            let span = instruction.span;
            if self.findings.is_full() {
                return;
            }
            if let Operation::Phi(incoming) = &instruction.operation {
                self.check_phi(block, index, incoming, span);
            } else {
                instruction.operation.for_each_operand(|operand| {
                    self.check_use(operand, span, |uses, available| uses.is_available(available, block, index));
                });
            }
            // Debug information may name a value anywhere.
            instruction.for_each_described(&mut |operand| self.check_use(operand, span, |_, _| true));
        }
    }

    fn check_use(&mut self, operand: &Operand, span: Span, is_available: impl Fn(&Self, Available) -> bool) {
        let Some(local) = operand.as_local() else { return };
        let name = || print_name("%", &self.function.local(local).name);
        match self.definitions[local.index()] {
            None => self.findings.add(span, format!("`{}` is not defined", name())),
            Some(definition) if !is_available(self, definition.available) => {
                let message = format!("the definition of `{}` does not dominate this use", name());
                let elsewhere = (definition.span != span).then_some((definition.span, "defined here"));
                self.findings.add_related(span, message, elsewhere);
            }
            Some(_) => {}
        }
    }

    fn is_available(&self, available: Available, block: BlockId, index: usize) -> bool {
        let dominators = &self.dominators;
        !dominators.is_reachable(block)
            || match available {
                Available::Everywhere => true,
                Available::After(home, position) if home == block => position < index,
                Available::After(home, _) => dominators.dominates(home, block),
                Available::OnEdge { from, to } => {
                    dominators.dominates(to, block) && dominators.dominates(from, to) && dominators.has_one_way_in(to)
                }
            }
    }

    fn check_phi(&mut self, block: BlockId, index: usize, incoming: &[(Operand, BlockId)], span: Span) {
        let function = self.function;
        let label = |block| print_name("%", function.label(block));
        if index > 0 && !matches!(function.block(block).instructions[index - 1].operation, Operation::Phi(_)) {
            self.findings.add(span, "a `phi` must come before the other instructions of its block");
        }
        for (value, source) in incoming {
            self.check_use(value, span, |uses, available| {
                matches!(available, Available::OnEdge { from, to } if (from, to) == (*source, block))
                    || uses.is_available(available, *source, usize::MAX)
            });
        }
        let mut entries: smallvec::SmallVec<[_; 8]> = incoming.iter().collect();
        entries.sort_by_key(|(_, source)| *source);
        if let Some(pair) =
            entries.windows(2).find(|pair| pair[0].1 == pair[1].1 && surely_differ(&pair[0].0, &pair[1].0))
        {
            self.findings.add(span, format!("this `phi` has two different values for `{}`", label(pair[0].1)));
        }
        let edges = self.dominators.predecessors(block);
        let position = edges.iter().zip(&entries).take_while(|(edge, entry)| **edge == entry.1).count();
        let entry = entries.get(position).map(|entry| entry.1);
        let Some(source) = edges.get(position).copied().into_iter().chain(entry).min() else { return };
        let edge_count = edges.iter().filter(|&&edge| edge == source).count();
        let (source, entry_count) = (label(source), entries.iter().filter(|entry| entry.1 == source).count());
        self.findings.add(
            span,
            match (edge_count, entry_count) {
                (0, _) => format!("this `phi` has an entry for `{source}`, which does not branch here"),
                (_, 0) => format!("this `phi` has no entry for `{source}`, which branches here"),
                _ => {
                    format!("this `phi` needs one entry for each edge from `{source}`: {edge_count}, not {entry_count}")
                }
            },
        );
    }
}

/// One aggregate or expression has several spellings, so two of them may be the same value.
fn surely_differ(first: &Operand, second: &Operand) -> bool {
    let is_compound = |operand: &Operand| {
        matches!(
            operand.as_constant(),
            Some(Constant::Aggregate(_) | Constant::Splat(_) | Constant::Bytes(_) | Constant::Expression(_))
        )
    };
    let are_constant = first.as_constant().is_some() && second.as_constant().is_some();
    first != second && !(are_constant && (is_compound(first) || is_compound(second)))
}
