//! The border with machine code: the memory that holds it, and the helpers that it calls.

#![allow(unsafe_code)]

use crate::bytecode::FunctionId;
use crate::runtime::map::{Map, StringKey, WordKey};
use crate::runtime::{Address, FaultKind, Frame, NativeEntry, Slot, Status, Task};
use cranelift_jit::JITModule;
use cranelift_module::FuncId;
use std::mem::ManuallyDrop;

/// The code of one compilation, which Cranelift would otherwise leak.
pub struct CodeMemory(ManuallyDrop<JITModule>);

impl CodeMemory {
    pub fn new(module: JITModule) -> Self {
        Self(ManuallyDrop::new(module))
    }

    pub fn module(&mut self) -> &mut JITModule {
        &mut self.0
    }

    /// Makes the code executable. `entry` must be a function that passes everything through the frame.
    pub fn finalize(&mut self, entry: FuncId) -> Result<NativeEntry, String> {
        self.0.finalize_definitions().map_err(|error| error.to_string())?;
        // SAFETY: `Convention::through_frame` gave the function this signature, and it was translated from verified
        // bytecode. The `Compiler` trait tells the caller not to outlive this memory.
        Ok(unsafe { std::mem::transmute::<*const u8, NativeEntry>(self.0.get_finalized_function(entry)) })
    }
}

impl Drop for CodeMemory {
    fn drop(&mut self) {
        // SAFETY: the module is not used again. Its owner is dropped only when the run is over, or before any of
        // this code has been handed out.
        unsafe { ManuallyDrop::take(&mut self.0).free_memory() }
    }
}

/// A call that cannot go straight to compiled code: there is none yet, or one of the two stacks is short.
pub extern "C" fn call_through_tiers(
    task: &mut Task,
    caller: Frame,
    frame: Frame,
    callee: u64,
    extent_bytes: u64,
) -> Status {
    if !task.has_room(frame, extent_bytes as u32) {
        return task.raise(caller, FaultKind::StackOverflow);
    }
    frame.set(Slot::CALLER, (frame.start().0 - caller.start().0) as u64);
    task.tiers.clone().call(task, FunctionId(callee as u32), frame)
}

/// The address of the entry with this key, or 0.
///
/// # Safety
///
/// It must be nil, or a map with words for keys and entries of that size.
pub unsafe extern "C" fn find_word(map: u64, entry_bytes: u64, key: u64) -> u64 {
    // SAFETY: the caller's promise.
    let (map, key) = (unsafe { Map::at(map, entry_bytes as u32) }, WordKey(key));
    map.and_then(|map| map.find(key.hash(map), key)).map_or(0, |entry| entry.start().to_word())
}

/// # Safety
///
/// Likewise for strings, and the last two arguments must be one.
pub unsafe extern "C" fn find_string(map: u64, entry_bytes: u64, start: Address, length: u64) -> u64 {
    // SAFETY: the caller's promise.
    let (map, key) = unsafe { (Map::at(map, entry_bytes as u32), StringKey(start.bytes(length))) };
    map.and_then(|map| map.find(key.hash(map), key)).map_or(0, |entry| entry.start().to_word())
}

/// Zero if the bytes are the same.
///
/// # Safety
///
/// Both addresses must hold that many.
pub unsafe extern "C" fn difference(a: Address, b: Address, bytes: u64) -> u64 {
    // SAFETY: the caller's promise.
    unsafe { a.bytes(bytes) != b.bytes(bytes) }.into()
}

/// # Safety
///
/// Both addresses must hold that many bytes.
pub unsafe extern "C" fn copy(to: Address, from: Address, bytes: u64) {
    // SAFETY: the caller's promise.
    unsafe { to.copy_from(from, bytes) }
}

/// # Safety
///
/// The address must hold that many bytes.
pub unsafe extern "C" fn zero(start: Address, bytes: u64) {
    // SAFETY: the caller's promise.
    unsafe { start.fill(0, bytes) }
}
