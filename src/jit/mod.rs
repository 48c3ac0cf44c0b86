//! The JIT: bytecode to Cranelift IR to machine code. This is the only part of apvm that names Cranelift.
//!
//! Compiled code keeps small registers in machine registers and the rest in the same frame as the interpreter. Work on
//! integers and fixed point of a few limbs, on narrow floats and on small `bigint`s is inline; for the rest it calls
//! the instruction's routine. It never traps and never unwinds: a fault is a status that it returns.

mod bits;
mod call;
mod class;
mod control;
mod convention;
mod conversion;
mod copying;
mod directed;
mod divide;
mod elementwise;
mod equality;
mod first_trips;
mod float;
mod inlining;
mod integer;
mod kernels;
mod lateness;
mod limbs;
mod map;
mod narrow;
mod native;
mod normal;
mod noting;
mod pass;
mod peeling;
mod place;
mod quad;
mod real;
mod reduction;
mod registers;
mod rounding;
mod tabulation;
mod translate;

use crate::bytecode::{FunctionId, Label, Table};
use crate::runtime::{CompileError, Compiled, Compiler, Dump, Image, Routine};
use cranelift_codegen::Context;
use cranelift_codegen::isa::OwnedTargetIsa;

use crate::num::FloatFormat;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, ModuleError, default_libcall_names};
use native::CodeMemory;
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use translate::{Entry, Translator};

/// Past these, compiling a function would take seconds or gigabytes, so it stays interpreted.
const MAX_IR_INSTRUCTIONS: usize = 150_000;
const MAX_INSTRUCTIONS_TIMES_REGISTERS: usize = 1 << 24;
/// Well within the reserve that the stack checks leave.
const MAX_NATIVE_FRAME_BYTES: u32 = 1 << 20;

pub struct Jit {
    environment: Environment,
    dump: Option<Dump>,
    /// Made for the first compilation, so that a program with nothing hot pays nothing.
    isa: Option<OwnedTargetIsa>,
    context: Context,

    code: Vec<CodeMemory>,
}

/// What compiled code refers to by address. None of it moves or is freed before the code is.
struct Environment {
    image: Arc<Image>,
    callees: Table<FunctionId, Callee>,
    routines: Vec<Rc<Routine>>,
    /// Every value of each format of up to 16 bits.
    decoding_tables: FxHashMap<FloatFormat, Box<[f64]>>,
    result_tables: tabulation::ResultTables,
    linear_tables: pass::Tables,
    plans: Vec<Rc<elementwise::Plan>>,
    /// Whether the machine has a fused multiply-add, without which Cranelift calls the C library.
    has_fma: bool,
    uses_avx512: bool,
    /// With a flag, code is interruptible: it polls on entry and on back edges.
    interrupt: Option<Arc<AtomicBool>>,
}

/// What a call needs to know of a function.
#[repr(C)]
struct Callee {
    /// Where its compiled body is, or 0.
    body: Cell<usize>,
    extent_bytes: u64,
}

impl Jit {
    pub fn new(image: Arc<Image>, interrupt: Option<Arc<AtomicBool>>, dump: Option<Dump>, allows_avx512: bool) -> Self {
        let uses_avx512 = allows_avx512 && kernels::has_avx512();
        let callees = image.functions.map(|it| Callee { body: Cell::new(0), extent_bytes: it.extent_bytes.into() });
        let (routines, decoding_tables, result_tables, linear_tables, plans, has_fma) = Default::default();
        let environment = Environment {
            image,
            callees,
            routines,
            decoding_tables,
            result_tables,
            linear_tables,
            plans,
            has_fma,
            uses_avx512,
            interrupt,
        };
        Self { environment, dump, isa: None, context: Context::new(), code: Vec::new() }
    }

    fn new_module(&mut self) -> Result<JITModule, CompileError> {
        let isa = self.isa.take().map_or_else(host_isa, Ok)?;
        self.environment.has_fma = isa.has_native_fma();
        Ok(JITModule::new(JITBuilder::with_isa(self.isa.insert(isa).clone(), default_libcall_names())))
    }

    fn compile_unguarded(&mut self, function: FunctionId, header: Option<Label>) -> Result<Compiled, CompileError> {
        let mut memory = CodeMemory::new(self.new_module()?);
        let (body, inlined) = self.define(memory.module(), function, header.map_or(Entry::Call, Entry::Loop))?;
        let code_bytes = self.context.compiled_code().map_or(0, |code| code.code_buffer().len());
        let listing = self.dump.map(|dump| self.listing(dump, function, header));
        let entry = match header {
            Some(_) => body,
            None => self.define(memory.module(), function, Entry::Adapter(body))?.0,
        };
        let entry = memory
            .finalize(entry)
            .map_err(|error| CompileError::Unavailable(format!("no executable memory: {error}")))?;
        let start = memory.module().get_finalized_function(body).expose_provenance();
        if header.is_none() {
            self.environment.callees[function].body.set(start);
        }
        self.code.push(memory);
        Ok(Compiled { entry, code: start..start + code_bytes, inlined, listing })
    }

    fn define(
        &mut self,
        module: &mut JITModule,
        function: FunctionId,
        entry: Entry,
    ) -> Result<(FuncId, Vec<FunctionId>), CompileError> {
        self.context = Context::new();
        self.context.set_disasm(self.dump == Some(Dump::Asm));
        let (id, inlined, notes) =
            Translator::translate(&mut self.environment, module, &mut self.context.func, function, entry)?;
        let (isa, kernels) = (
            self.isa.as_deref().expect("the module was made with it"),
            self.environment.uses_avx512.then_some(&mut *module),
        );
        pass::optimise(&mut self.context, notes, &mut self.environment.linear_tables, isa, kernels)
            .map_err(|error| failed(error.into()))?;
        module.define_function(id, &mut self.context).map_err(failed)?;
        let frame = self.context.compiled_code().and_then(|code| code.buffer.frame_layout());
        if frame.is_some_and(|frame| frame.frame_to_fp_offset > MAX_NATIVE_FRAME_BYTES) {
            return Err(too_large());
        }
        Ok((id, inlined))
    }

    fn listing(&self, dump: Dump, function: FunctionId, header: Option<Label>) -> String {
        let function = &self.environment.image.module.functions[function];
        let from =
            header.map_or(String::new(), |header| format!(", from the loop at line {}", function.source_lines[header]));
        let text = match dump {
            Dump::Clif => self.context.func.display().to_string(),
            Dump::Asm => self.context.compiled_code().and_then(|code| code.vcode.clone()).unwrap_or_default(),
        };
        format!("; {}{from}\n{text}\n", function.name)
    }
}

impl Compiler for Jit {
    fn compile(&mut self, function: FunctionId, header: Option<Label>) -> Result<Compiled, CompileError> {
        let image = &self.environment.image;
        let source = &image.module.functions[function];
        if source.code.len() * source.registers.len() > MAX_INSTRUCTIONS_TIMES_REGISTERS
            || image.liveness(function).is_none()
        {
            return Err(too_large());
        }
        // Cranelift panics on some of what it cannot lower, and no panic may unwind through compiled frames.
        panic::catch_unwind(AssertUnwindSafe(|| self.compile_unguarded(function, header)))
            .unwrap_or_else(|_| Err(CompileError::Function("Cranelift failed on it".into())))
    }
}

fn too_large() -> CompileError {
    CompileError::Function("it is too large".into())
}

fn failed(error: ModuleError) -> CompileError {
    CompileError::Function(format!("{error:?}"))
}

fn host_isa() -> Result<OwnedTargetIsa, CompileError> {
    use cranelift_codegen::settings::{self, Configurable};
    let unsupported = |reason: String| CompileError::Unavailable(format!("{}: {reason}", target_lexicon::HOST));
    let mut flags = settings::builder();
    for (name, value) in [
        ("opt_level", "speed"),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        ("unwind_info", "false"),
        // Windows commits a stack a page at a time, so a large frame must touch its pages in order.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ] {
        flags.set(name, value).map_err(|error| unsupported(error.to_string()))?;
    }
    let host = cranelift_native::builder().map_err(|reason| unsupported(reason.into()))?;
    host.finish(settings::Flags::new(flags)).map_err(|error| unsupported(error.to_string()))
}
