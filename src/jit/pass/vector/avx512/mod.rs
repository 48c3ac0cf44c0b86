//! Runs a vector program on the 512-bit registers of AVX-512, which Cranelift cannot use, as a function of its own.

mod assemble;
mod encode;

use super::Progress;
use super::portable::vector_of;
use super::program::Program;
use super::scalars::Emitter;
use crate::jit::registers::ACCESS;
pub use assemble::{Kernel, assemble};
use cranelift_codegen::ir::{AbiParam, InstBuilder, Signature, StackSlotData, StackSlotKind, Value, types};
use cranelift_codegen::isa::CallConv;
use cranelift_jit::JITModule;
use cranelift_module::{Linkage, Module};

pub const REGISTER_BITS: u32 = 512;

/// Defines the kernel, and calls it.
pub fn emit(
    out: &mut Emitter,
    module: &mut JITModule,
    program: &Program,
    kernel: &Kernel,
    trips: Value,
) -> Option<Progress> {
    let word = vec![AbiParam::new(types::I64)];
    let signature = Signature { params: word.clone(), returns: word, call_conv: CallConv::SystemV };
    let id =
        module.declare_function(&format!("vector loop at {}", out.path.header), Linkage::Local, &signature).ok()?;
    module.define_function_bytes(id, 64, &kernel.code, &[]).ok()?;
    let function = module.declare_func_in_func(id, &mut out.graph.func);

    let size_bytes = kernel.state_offset(program.states.len()) as u32;
    let slot = out.graph.func.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, size_bytes, 3));
    let block = out.at().ins().stack_addr(types::I64, slot, 0);
    for (offset, &input) in (0..).step_by(8).zip([&trips].into_iter().chain(&kernel.inputs)) {
        let input = if out.graph.ty(input).is_int() { out.resized(input, 64) } else { input };
        out.at().ins().store(ACCESS, input, block, offset);
    }
    let call = out.at().ins().call(function, &[block]);
    let states = program.states.iter().enumerate().map(|(index, state)| {
        let (ty, start) = (program.ty(state.next), kernel.state_offset(index));
        let offsets = (start..start + program.lanes * ty.bytes() as usize).step_by(16);
        offsets.map(|offset| out.at().ins().load(vector_of(ty), ACCESS, block, offset as i32)).collect()
    });
    Some(Progress { states: states.collect(), trips: out.graph.func.dfg.first_result(call) })
}
