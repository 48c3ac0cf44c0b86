//! The values that one trip hands to the next, where eight trips can do without waiting for each other.

use super::path::Path;
use crate::jit::pass::graph::{Graph, Node};
use crate::jit::pass::range::{Range, Ranges};
use cranelift_codegen::ir::{Opcode, Value, types};
use rustc_hash::{FxHashMap, FxHashSet};

/// `next = parameter * factor + term`, or `parameter` and the term under another associative operation.
pub struct Carried {
    pub parameter: Value,
    pub next: Value,
    pub operation: Opcode,
    pub factor: i64,
    /// The term is fixed, so any later value can be worked out ahead. Otherwise each lane gathers its own terms, and
    /// nothing but `next` may look at the parameter.
    pub is_predictable: bool,
    /// The integer type in which it is kept.
    pub bits: u32,
    pub signed: bool,
    /// The values between `parameter` and `next`.
    pub chain: FxHashSet<Value>,
}

#[derive(Clone, Copy)]
struct Form {
    operation: Option<Opcode>,
    factor: i64,
    is_predictable: bool,
    /// The narrowest wrap on the way.
    wrap: Option<(u32, bool)>,
}

impl Form {
    fn under(self, operation: Opcode) -> Option<Self> {
        self.operation.is_none_or(|it| it == operation).then_some(Self { operation: Some(operation), ..self })
    }

    fn wrapped(self, wrap: Option<(u32, bool)>) -> Self {
        Self { wrap: self.wrap.into_iter().chain(wrap).min(), ..self }
    }
}

impl Carried {
    pub fn of(graph: &Graph, ranges: &Ranges, path: &Path, (parameter, next): (Value, Value)) -> Option<Self> {
        (graph.ty(parameter) == types::I64).then_some(())?;
        // Every value that depends on the parameter has an entry.
        let start = Form { operation: None, factor: 1, is_predictable: true, wrap: None };
        let mut forms = FxHashMap::from_iter([(parameter, Some(start))]);
        for &inst in &path.instructions {
            if graph.func.dfg.inst_args(inst).iter().any(|&operand| forms.contains_key(&path.resolve(operand))) {
                for &value in graph.func.dfg.inst_results(inst) {
                    forms.insert(value, form_of(graph, path, &forms, value));
                }
            }
        }
        let Form { operation, factor, is_predictable, wrap } = (*forms.get(&next)?)?;
        let (operation, range) = (operation?, ranges.get(parameter).union(ranges.get(next)));
        let (bits, signed) = wrap.unwrap_or_else(|| super::lanes::narrowest_lane(range));
        let is_modular = matches!(operation, Opcode::Iadd | Opcode::Bxor | Opcode::Bor | Opcode::Band);
        (range.is_within(Range::of_width(bits, signed)) && (is_modular || wrap.is_none())).then(|| Self {
            parameter,
            next,
            operation,
            factor,
            is_predictable: is_predictable && operation == Opcode::Iadd,
            bits,
            signed,
            chain: forms.into_keys().collect(),
        })
    }
}

fn form_of(graph: &Graph, path: &Path, forms: &FxHashMap<Value, Option<Form>>, value: Value) -> Option<Form> {
    use Opcode::*;
    let (depends, of) = (|it| forms.contains_key(&path.resolve(it)), |it| *forms.get(&path.resolve(it))?);
    if let Some(wrap) = graph.as_wrap(value) {
        return Some(of(wrap.source)?.wrapped(Some((wrap.bits, wrap.signed))));
    } else if let Some((source, factor)) = graph.as_multiple(value) {
        return of(source)?.under(Iadd).map(|form| Form { factor: form.factor.wrapping_mul(factor), ..form });
    }
    match graph.node(value) {
        _ if graph.ty(value) != types::I64 => None,
        Node::Binary(opcode @ (Iadd | Isub | Bxor | Bor | Band | Smin | Smax | Umin | Umax), a, b) => {
            let (own, term) = if depends(a) || opcode == Isub { (a, b) } else { (b, a) };
            let form = of(own).filter(|_| !depends(term))?.under(if opcode == Isub { Iadd } else { opcode })?;
            Some(Form { is_predictable: form.is_predictable && path.is_fixed(term), ..form })
        }
        Node::Select(condition, yes, no) if !depends(condition) => {
            let (yes, no) = (of(yes)?, of(no)?);
            let form = no.operation.map_or(Some(yes), |operation| yes.under(operation))?.wrapped(no.wrap);
            (yes.factor == no.factor).then_some(Form { is_predictable: false, ..form })
        }
        _ => None,
    }
}
