//! Orders moves that are meant to happen at once.

use crate::bytecode::{Operand, Reg};
use rustc_hash::FxHashMap;

pub type Move = (Reg, Operand);

/// The moves have distinct destinations, and none is to its own source. A cycle goes through the register that
/// `spare_for` gives for one of its members.
pub fn in_sequence(moves: Vec<Move>, mut spare_for: impl FnMut(Reg) -> Reg) -> Vec<Move> {
    if moves.len() < 2 {
        return moves;
    }
    // For each destination not yet written: its source, and how many moves have yet to read it.
    let mut waiting: FxHashMap<Reg, (Operand, u32)> = moves.iter().map(|&(dst, src)| (dst, (src, 0))).collect();
    for src in moves.iter().filter_map(|(_, src)| src.register()) {
        waiting.entry(src).and_modify(|(_, readers)| *readers += 1);
    }
    let mut sequence = Vec::with_capacity(moves.len());
    for &(mut dst, _) in &moves {
        while let Some(&(src, 0)) = waiting.get(&dst) {
            waiting.remove(&dst);
            sequence.push((dst, src));
            let Operand::Register(freed) = src else { break };
            waiting.entry(freed).and_modify(|(_, readers)| *readers -= 1);
            dst = freed;
        }
    }
    for &(first, _) in &moves {
        if waiting.contains_key(&first) {
            let (spare, mut dst) = (spare_for(first), first);
            sequence.push((spare, first.into()));
            while let Some((Operand::Register(src), _)) = waiting.remove(&dst) {
                sequence.push((dst, if src == first { spare } else { src }.into()));
                dst = src;
            }
        }
    }
    sequence
}
