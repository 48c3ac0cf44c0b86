//! Turns `(x*a + b)*c + d` into `x*(a*c) + (b*c + d)`. The steps of an unrolled recurrence then wait for its first value
//! only, and not for each other.

use super::graph::Graph;
use super::low_bits::Demands;
use cranelift_codegen::ir::{InstBuilder, Opcode, Value, types};
use rustc_hash::FxHashMap;

/// `root * factor + addend`, as the program reaches it by so many multiplications.
#[derive(Clone, Copy)]
struct Chain {
    root: Value,
    factor: i64,
    addend: i64,
    multiplications: u32,
    /// How many low bits that is right in.
    bits: u32,
}

pub fn flatten_chains(graph: &mut Graph, demands: &Demands) {
    let mut chains = FxHashMap::<Value, Chain>::default();
    for inst in graph.instructions() {
        let Some(value) = graph.result(inst) else { continue };
        let chain_of = |root| {
            let chain = chains.get(&root).copied().filter(|chain| chain.bits >= demands[value].into());
            chain.unwrap_or(Chain { root, factor: 1, addend: 0, multiplications: 0, bits: 64 })
        };
        let chain = if let Some((source, addend)) = graph.with_constant(Opcode::Iadd, value) {
            let chain = chain_of(source);
            Chain { addend: chain.addend.wrapping_add(addend), ..chain }
        } else if let Some((source, by)) = graph.with_constant(Opcode::Imul, value).filter(|it| it.1.count_ones() > 1) {
            let chain = chain_of(source);
            let [factor, addend] = [chain.factor, chain.addend].map(|it| it.wrapping_mul(by));
            Chain { factor, addend, multiplications: chain.multiplications + 1, ..chain }
        } else if let Some(wrap) = graph.as_wrap(value) {
            let chain = chain_of(wrap.source);
            chains.insert(value, Chain { bits: chain.bits.min(wrap.bits), ..chain });
            continue;
        } else {
            continue;
        };
        chains.insert(value, chain);
        if chain.multiplications > 1 {
            // A short constant fits in the instruction.
            let spare_bits = 64 - demands[value].max(1);
            let mut cursor = graph.before(inst);
            let [factor, addend] =
                [chain.factor, chain.addend].map(|it| cursor.ins().iconst(types::I64, it << spare_bits >> spare_bits));
            let product = cursor.ins().imul(chain.root, factor);
            graph.func.replace(inst).iadd(product, addend);
        }
    }
}
