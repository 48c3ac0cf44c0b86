//! Tidies the jumps of linear code, on its way into SSA and out of it.

use super::effects::comparison_may_fault;
use crate::bytecode::*;
use crate::num::NumberType;

pub type Code = Table<Label, Instruction>;

/// Points each branch past the jumps that it would land on.
pub fn thread(code: &mut Code) {
    let (mut is_followed, mut chain) = (code.map(|_| false), Vec::new());
    for start in code.ids() {
        let Some(mut end) = code[start].target() else { continue };
        chain.push(start);
        while let Instruction::Jump { target } = code[end] {
            // A jump that was followed before leads straight to its end, or is in a cycle.
            let was_followed = std::mem::replace(&mut is_followed[end], true);
            chain.push(std::mem::replace(&mut end, target));
            if was_followed {
                break;
            }
        }
        chain.drain(..).for_each(|label| *code[label].target_mut().expect("the chain has branches") = end);
    }
}

/// The branch that is taken exactly when this one is not. With a NaN, `a >= b` is not the opposite of `a < b`.
pub fn inverted<'a>(branch: &Instruction, ty: impl Fn(Operand) -> &'a Type) -> Option<Instruction> {
    let may_be_nan = |operand| matches!(ty(operand), Type::Number(NumberType::Float(_) | NumberType::BigFloat));
    match *branch {
        Instruction::BranchOn { op, condition, target } => {
            let op = if op == Truth::True { Truth::False } else { Truth::True };
            Some(Instruction::BranchOn { op, condition, target })
        }
        Instruction::Branch { op, lhs, rhs, target } => {
            let is_total = matches!(op, Condition::Eq | Condition::Ne) || !(may_be_nan(lhs) || may_be_nan(rhs));
            is_total.then(|| Instruction::Branch { op: op.opposite(), lhs, rhs, target })
        }
        _ => None,
    }
}

/// Threads jumps, and removes unreachable code, branches to the next instruction, and jumps that a branch only skips.
pub fn straighten<'a>(code: &mut Code, lines: &mut Table<Label, u32>, ty: impl Fn(Operand) -> &'a Type) {
    thread(code);
    let (mut is_kept, mut is_target) = (code.map(|_| false), code.map(|_| false));
    let mut pending = vec![Label(0)];
    while let Some(label) = pending.pop() {
        if !std::mem::replace(&mut is_kept[label], true) {
            code[label].target().into_iter().for_each(|target| is_target[target] = true);
            pending.extend(code[label].target());
            pending.extend(code[label].falls_through().then_some(Label(label.0 + 1)));
        }
    }

    // The first instruction from each label on that stays, or the end.
    let mut landing = vec![Label::new(code.len()); code.len() + 1];
    for label in code.ids().rev() {
        let next = landing[label.index() + 1];
        if let Some(target) = code[label].target().filter(|&target| is_kept[label] && target > label) {
            if landing[target.index()] == next {
                is_kept[label] = matches!(code[label], Instruction::Branch { lhs, rhs, .. } if comparison_may_fault(ty(lhs), lhs, rhs));
                is_target[next] |= is_target[label];
            } else if let Instruction::Jump { target: far } = code[next]
                && !is_target[next]
                && landing[target.index()] == landing[next.index() + 1]
                && let Some(mut opposite) = inverted(&code[label], &ty)
            {
                *opposite.target_mut().expect("it is a branch") = far;
                (code[label], is_kept[next]) = (opposite, false);
            }
        }
        landing[label.index()] = if is_kept[label] { label } else { next };
    }

    let mut count = 0;
    let renumbered = is_kept.map(|&is_kept| {
        count += u32::from(is_kept);
        Label(count - u32::from(is_kept))
    });
    code.values_mut().filter_map(Instruction::target_mut).for_each(|target| *target = renumbered[*target]);
    retain(code, &is_kept);
    retain(lines, &is_kept);
}

fn retain<T>(table: &mut Table<Label, T>, is_kept: &Table<Label, bool>) {
    let items = std::mem::take(table).into_iter().zip(is_kept.values());
    *table = items.filter_map(|(item, &is_kept)| is_kept.then_some(item)).collect();
}
