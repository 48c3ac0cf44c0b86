//! Putting values in an `any` and taking them out, and comparing what has no order.

#![allow(unsafe_code)]

use super::{Body, body, on_task};
use crate::bytecode::{ClassId, Condition, Operand, Reg};
use crate::runtime::fault::Explanation;
use crate::runtime::{Address, Packing, Site, Slot, Task, Unboxing, equality};

/// For a value that is not a pointer.
pub fn wrap(site: Site, dst: Reg, class: ClassId, src: Operand) -> Body {
    let (ty, dst) = (site.type_id(src), site.slot(dst));
    let (packing, src) = (Packing::of(site.module(), ty), site.location(src));
    body(move |task, frame| {
        let copy = task.allocate(frame, ty, 1)?;
        // SAFETY: the object and the operand have this type.
        unsafe { packing.store(copy, src.resolve(frame)) };
        frame.write(dst, [copy.to_word(), class.to_word()]);
        Ok(())
    })
}

pub fn unbox(site: Site, dst: Reg, class: ClassId, src: Operand) -> Body {
    let (unboxing, src) = (Unboxing::new(site, dst, class, src), site.location(src));
    body(move |task, frame| {
        unboxing.run(frame).ok_or_else(|| {
            let (found, wanted) = (name(task, frame.read::<2>(src)[1]), name(task, class.to_word()));
            let message = format!("interface conversion: interface {{}} is {found}, not {wanted}");
            task.explain(Explanation::Panic(message.into(), None))
        })
    })
}

pub fn class_name(site: Site, dst: Reg, src: Operand) -> Body {
    let (dst, src) = (site.slot(dst), site.location(src));
    on_task(move |task, frame| {
        let name = name(task, frame.read::<2>(src)[1]);
        frame.write(dst, [Address::of(name).to_word(), name.len() as u64]);
    })
}

fn name(task: &Task, class: u64) -> &str {
    ClassId::from_word(class).map_or("nil", |class| &task.image.module.classes[class].name)
}

/// `eq` or `ne` on arrays, structs or `any`s.
pub fn compare(site: Site, op: Condition, dst: Slot, lhs: Operand, rhs: Operand) -> Body {
    let (ty, operands) = (site.type_id(lhs), [site.location(lhs), site.location(rhs)]);
    body(move |task, frame| {
        // SAFETY: both operands have this type, which lies in a register as it does in memory.
        let are_equal = unsafe { equality::are_equal(task, ty, operands.map(|operand| operand.resolve(frame))) };
        let are_equal = are_equal.map_err(|obstacle| obstacle.into_fault(task, "comparing uncomparable"))?;
        frame.set(dst, (are_equal == (op == Condition::Eq)).into());
        Ok(())
    })
}
