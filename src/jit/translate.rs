//! Walks a function's bytecode and builds its Cranelift IR.

use super::convention::Convention;
use super::first_trips::{FirstTrips, Trip};
use super::inlining::Inlined;
use super::pass::{Access, Notes};
use super::peeling::{Peeling, Version};
use super::{Environment, MAX_IR_INSTRUCTIONS, failed, too_large};
use crate::bytecode::{FunctionId, Instruction, Label, MeasureOp, Operand, Reg, Table, TernaryOp, Truth};
use crate::num::NumberType;
use crate::runtime::{Address, CompileError, Routine, Site, Slot, Status};
use cranelift_codegen::ir::{self, AbiParam, Block, FuncRef, InstBuilder, Signature, Value, types};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FuncInstBuilder, FunctionBuilder, FunctionBuilderContext, Variable};
use cranelift_jit::JITModule;
use cranelift_module::{FuncId, Linkage, Module};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::rc::Rc;

/// How a piece of machine code is entered.
#[derive(Clone, Copy)]
pub enum Entry {
    /// By a call from compiled code.
    Call,
    /// By a call from the interpreter, which is passed on to this body.
    Adapter(FuncId),
    /// From the interpreter, in mid-run, at this loop header.
    Loop(Label),
}

pub struct Translator<'a> {
    pub builder: FunctionBuilder<'a>,
    pub environment: &'a mut Environment,
    pub site: Site<'a>,
    pub convention: Convention,
    /// The function's body, if it is part of this compilation and so can be called directly.
    pub own_body: Option<(FunctionId, FuncRef)>,
    pub task: Value,
    pub frame: Value,
    pub variables: Table<Reg, Vec<Variable>>,
    /// Returns the status of a fault that is already recorded.
    pub faulted: Block,
    pub notes: Notes,
    /// Where the current instruction goes to start again in its routine, once something may go there.
    pub fallback: Option<Block>,
    pub walk: Walk,
    /// The functions that have been inlined, and the calls of those that are under way.
    pub inlined: Vec<FunctionId>,
    pub open_calls: Vec<Inlined>,
    host_call_conv: CallConv,
}

/// The progress through one function's code.
pub struct Walk {
    pub in_loops: Table<Label, bool>,
    peeling: Peeling,
    first_trips: FirstTrips,
    /// Where the block that is being translated starts, once there is one.
    current: Option<Start>,
    blocks: BTreeMap<Start, Block>,
    untranslated: BTreeMap<Start, Block>,
}

/// A label in one of the copies of the code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Start {
    version: Version,
    label: Label,
    first_trip: Option<Trip>,
}

impl Walk {
    pub fn new(site: Site) -> Self {
        let (peeling, current, blocks, untranslated) = Default::default();
        Self {
            in_loops: site.function().in_loops(),
            peeling,
            first_trips: FirstTrips::of(site),
            current,
            blocks,
            untranslated,
        }
    }
}

/// Says that an instruction is not done inline, and needs its routine. What has been emitted so far
/// has written nothing, and can only have raised the fault that the routine would.
pub struct NotInline;
pub type Inline<T = ()> = Result<T, NotInline>;

impl<'a> Translator<'a> {
    pub fn translate(
        environment: &mut Environment,
        module: &mut JITModule,
        output: &mut ir::Function,

        function: FunctionId,
        entry: Entry,
    ) -> Result<(FuncId, Vec<FunctionId>, Notes), CompileError> {
        let (image, host_call_conv) = (environment.image.clone(), module.isa().default_call_conv());
        let site = Site::entry(&image, function);
        let convention = match entry {
            Entry::Call => Convention::in_registers(site.module(), site.function()),
            Entry::Adapter(_) | Entry::Loop(_) => Convention::through_frame(site.function(), host_call_conv),
        };
        output.signature = convention.signature();
        // Under perf, Cranelift tells it this name.
        let name = format!(
            "{}{}",
            site.function().name.escape_debug(),
            if matches!(entry, Entry::Adapter(_)) { " (entry)" } else { "" }
        );
        let id = module.declare_function(&name, Linkage::Local, &output.signature).map_err(failed)?;
        let own_body = match entry {
            Entry::Call => Some((function, module.declare_func_in_func(id, output))),
            Entry::Adapter(body) => Some((function, module.declare_func_in_func(body, output))),
            Entry::Loop(_) => None,
        };

        let mut builder_context = FunctionBuilderContext::new();
        let mut builder = FunctionBuilder::new(output, &mut builder_context);
        let (start, faulted) = (builder.create_block(), builder.create_block());
        builder.append_block_params_for_function_params(start);
        builder.switch_to_block(start);
        builder.seal_block(start);
        let parameters = builder.block_params(start).to_vec();
        let mut translator = Translator {
            builder,
            environment,
            site,
            convention,
            own_body,
            task: parameters[0],
            frame: parameters[1],
            variables: Table::default(),
            faulted,
            notes: Notes::default(),
            fallback: None,
            host_call_conv,
            walk: Walk::new(site),
            inlined: Vec::new(),
            open_calls: Vec::new(),
        };
        match entry {
            Entry::Call => translator.enter_by_call(&parameters[2..]),
            Entry::Adapter(_) => translator.adapt(),
            Entry::Loop(header) => translator.enter_loop(header),
        }
        translator.translate_blocks();
        if translator.is_too_large() {
            return Err(too_large());
        }
        translator.finish_faulted_block();
        translator.builder.seal_all_blocks();
        translator.builder.finalize(module.target_config());
        Ok((id, translator.inlined, translator.notes))
    }

    fn enter_by_call(&mut self, passed: &[Value]) {
        self.declare_variables();
        self.receive_parameters(passed);
        self.poll();
        self.start();
    }

    /// Goes to the first instruction, once the parameters have their values.
    pub fn start(&mut self) {
        for reg in self.site.image.registers_to_zero(self.site.position.function) {
            self.zero(reg);
        }
        self.jump(Label(0));
    }

    fn enter_loop(&mut self, header: Label) {
        self.declare_variables();
        let liveness = self.site.image.liveness(self.site.position.function);
        for reg in liveness.expect("a function without it is not compiled").at(header).iter() {
            self.reload(reg);
        }
        self.walk.peeling = Peeling::around(self.site.function(), header);
        self.fall_into(header);
    }

    /// Goes on to a label, by way of a kernel if it starts a loop that has one.
    fn fall_into(&mut self, label: Label) {
        self.try_reduction(label).or_else(|| self.try_elementwise(label));
        self.jump(label);
    }

    /// The block for a label, which will be translated later if it is new.
    pub fn block_at(&mut self, label: Label) -> Block {
        let (Walk { peeling, first_trips, current, .. }, from) = (&self.walk, self.site.position.label);
        let key = Start {
            version: peeling.version_at(current.map(|it| it.version).unwrap_or_default(), label),
            label,
            first_trip: first_trips.after(current.and_then(|it| it.first_trip), current.map(|_| from), label),
        };
        *self
            .walk
            .blocks
            .entry(key)
            .or_insert_with(|| *self.walk.untranslated.entry(key).or_insert(self.builder.create_block()))
    }

    fn is_too_large(&self) -> bool {
        self.builder.func.dfg.num_insts() > MAX_IR_INSTRUCTIONS
    }

    /// Gives up, leaving the IR unfinished, once it is too large.
    pub fn translate_blocks(&mut self) {
        let code = &self.site.function().code;
        let targets: FxHashSet<_> = code.values().filter_map(Instruction::target).collect();
        while let Some((key @ Start { label: start, .. }, block)) = self.walk.untranslated.pop_first() {
            self.builder.switch_to_block(block);
            self.walk.current = Some(key);
            for label in (start.0..).map(Label) {
                if label != start && targets.contains(&label) {
                    self.fall_into(label);
                    break;
                }
                self.site.position.label = label;
                self.instruction();
                if self.is_too_large() && self.open_calls.is_empty() {
                    return;
                }
                if !code[label].falls_through() {
                    break;
                }
            }
        }
    }

    fn instruction(&mut self) {
        let Instruction::Branch { op, lhs, rhs, target } = *self.site.instruction() else {
            return self.try_table().unwrap_or_else(|| self.inline_or_routine(Self::inline, |_| {}));
        };
        let holds = self.builder.declare_var(types::I8);
        let inline = |this: &mut Self| this.condition(op, lhs, rhs).map(|flag| this.builder.def_var(holds, flag));
        self.inline_or_routine(inline, |this| {
            let flag = this.load_at(this.in_frame(Slot::TEMPORARIES[0]), types::I8);
            this.builder.def_var(holds, flag);
        });
        let holds = self.builder.use_var(holds);
        self.branch(holds, true, target);
    }

    /// Does the instruction inline, or by its routine, or inline with the routine for the rare cases.
    pub fn inline_or_routine(
        &mut self,
        inline: impl FnOnce(&mut Self) -> Inline,
        after_routine: impl FnOnce(&mut Self),
    ) {
        let is_inline = !self.site.raises_flags() && inline(self).is_ok();
        if is_inline && self.site.draws() {
            self.take_draw();
        }
        let fallback = self.fallback.take();
        if is_inline && fallback.is_none() {
            return;
        }
        let done = is_inline.then(|| self.builder.create_block());
        if let Some(fallback) = fallback {
            self.ins().jump(done.unwrap_or(fallback), &[]);
            self.continue_in(fallback);
        }
        self.routine();
        after_routine(self);
        if let Some(done) = done {
            self.mark_cold();
            self.ins().jump(done, &[]);
            self.continue_in(done);
        }
    }

    /// Whether any of the instruction's numbers is a float.
    pub fn has_float(&self) -> bool {
        self.site.number_types().iter().any(|ty| matches!(ty, NumberType::Float(_)))
    }

    fn inline(&mut self) -> Inline {
        use Instruction as I;
        let site = self.site;
        let is_float = |operand: Operand| site.ty(operand).as_float().is_some();
        match *site.instruction() {
            I::Move { dst, src } => self.assign(dst, src),
            I::Select { dst, condition, yes, no } => self.select(dst, condition, yes, no),
            I::Convert { dst, src } if site.is_copy() => self.assign(dst, src),
            I::Convert { dst, src } if site.ty(dst).is_pointer() => self.slice_to_array(dst, src),
            I::Convert { dst, src } if site.ty(src).has_nil() && site.ty(dst).as_int().is_some() => {
                let identity = self.identity(src);
                self.write(dst, &[identity]);
            }
            I::Convert { dst, src } if is_float(dst.into()) => self.convert_to_float(dst, src)?,
            I::Convert { dst, src } if is_float(src) => self.convert_from_float(dst, src)?,
            I::Convert { dst, src } => self.convert(dst, src)?,
            I::Bitcast { dst, src } => self.bitcast(dst, src)?,

            I::Arithmetic { op, dst, lhs, rhs } if is_float(dst.into()) => self.float_arithmetic(op, dst, lhs, rhs)?,
            I::Arithmetic { op, dst, lhs, rhs } => self.arithmetic(op, dst, lhs, rhs)?,
            I::Checked { op, dst, overflowed, lhs, rhs } => self.checked(op, dst, overflowed, lhs, rhs)?,
            I::Ternary { op: TernaryOp::Fma, dst, a, b, c } if is_float(dst.into()) => {
                self.float_fma(dst, [a, b, c])?
            }
            I::Ternary { op: TernaryOp::Fma, dst, a, b, c } => self.fma(dst, [a, b, c])?,
            I::Unary { op, dst, src } if is_float(dst.into()) => self.float_unary(op, dst, src)?,
            I::Unary { op, dst, src } => self.unary(op, dst, src)?,
            I::Extreme { op, dst, lhs, rhs } if is_float(lhs) => self.float_extreme(op, dst, lhs, rhs)?,
            I::Extreme { op, dst, lhs, rhs } => self.extreme(op, dst, lhs, rhs)?,
            I::Classify { op, dst, src } => self.classify(op, dst, src)?,

            I::Bitwise { op, dst, lhs, rhs } => self.bitwise(op, dst, lhs, rhs)?,
            I::Shift { op, dst, src, count } => self.shift(op, dst, src, count)?,
            I::Permute { op, dst, src } => self.permute(op, dst, src)?,
            I::Count { op, dst, src } => self.count(op, dst, src)?,
            I::Extract { dst, src, low_bit } => self.extract(dst, src, low_bit)?,
            I::Insert { dst, src, field, low_bit } => self.insert(dst, src, field, low_bit)?,
            I::Concat { dst, high, low } => self.concat(dst, high, low)?,

            I::Compare { op, dst, lhs, rhs } => {
                let holds = self.condition(op, lhs, rhs)?;
                self.write_flag(dst, holds);
            }
            I::Order { dst, lhs, rhs } => self.order(dst, lhs, rhs)?,

            I::Jump { target } => {
                self.poll_if_backward(target);
                self.jump(target);
            }
            I::Branch { .. } => unreachable!("its routine does only half of it, so it is translated apart"),
            I::BranchOn { op, condition, target } => {
                let condition = self.read_word(condition);
                self.branch(condition, op == Truth::True, target);
            }
            I::Call { callee, .. } if site.module().functions[callee].is_external() => return Err(NotInline),
            I::Call { ref results, callee, ref arguments } if self.should_inline(callee) => {
                self.inline_call(results, callee, arguments)
            }
            I::Call { ref results, callee, ref arguments } => self.call(results, callee, arguments),
            I::Invoke { ref results, function, ref arguments } => self.invoke(results, function, arguments),
            I::Try { panicked, function } => self.try_invoke(panicked, function),
            I::Return { ref values } => match self.open_calls.last() {
                Some(call) => self.return_inlined(values, call.done),
                None => self.return_values(values),
            },
            I::Panic { .. } | I::Exit { .. } => self.failing_routine(),

            I::Closure { dst, callee, environment } => self.closure(dst, callee, environment),
            I::Wrap { dst, class, src } => self.wrap_in_any(dst, class, src)?,
            I::Is { dst, class, src } => self.is(dst, class, src),
            I::Unbox { dst, class, src } => self.unbox(dst, class, src),
            I::Method { dst, src, name } => self.method(dst, src, name),

            I::Measure { dst, src, .. } if site.is_map(src) => self.map_length(dst, src),
            I::Lookup { dst, found, map, key } => self.lookup(dst, found, map, key)?,
            I::Put { map, key, value } => self.overwrite_entry(map, key, value)?,

            I::Load { dst, ref place } => self.load(dst, place),
            I::Store { ref place, src } => self.store(place, src),
            I::Address { dst, ref place } => self.address(dst, place),
            I::Measure { op, dst, src } => {
                let measure = self.read(src)[if op == MeasureOp::Length { 1 } else { 2 }];
                self.write(dst, &[measure]);
            }
            I::New { dst } => {
                let object = self.allocate(site.ty(dst).element().expect("it is a pointer"))?;
                self.write(dst, &[object]);
            }
            I::Append { dst, src, element } => self.append(dst, src, element),
            I::Slice { dst, src, low, high, max } => self.slice(dst, src, low, high, max),

            I::Make { .. }
            | I::Join { .. }
            | I::Copy { .. }
            | I::Format { .. }
            | I::Parse { .. }
            | I::Output { .. }
            | I::Arguments { .. }
            | I::Ternary { .. }
            | I::Inverse { .. }
            | I::Inspect { .. }
            | I::Pi { .. }
            | I::Precision { .. }
            | I::ConvertAs { .. }
            | I::UnaryAs { .. }
            | I::ArithmeticAs { .. }
            | I::FormatReal { .. }
            | I::Flags { .. }
            | I::ClearFlags { .. }
            | I::Seed { .. }
            | I::Caught { .. }
            | I::ClassName { .. }
            | I::Delete { .. }
            | I::Clear { .. }
            | I::Next { .. } => return Err(NotInline),
        }
        Ok(())
    }

    fn routine(&mut self) {
        let access = self.writes_only_registers().then_some(Access::Private);
        let status = self.noting(access, Self::call_routine);
        self.propagate(status);
        self.site.instruction().for_each_def(|reg| self.reload(reg));
    }

    /// Ends the block with a routine that is known to fault, and is called for its message.
    pub fn failing_routine(&mut self) {
        self.call_routine();
        let faulted = self.faulted;
        self.ins().jump(faulted, &[]);
    }

    fn call_routine(&mut self) -> Value {
        self.site.instruction().for_each_use(|operand| {
            if let Operand::Register(reg) = operand {
                self.spill(reg);
            }
        });
        self.spill_roots();
        let routine = Address::of::<Routine>(self.environment.routines.push_mut(Rc::new(Routine::new(self.site))));
        let arguments = [self.word(routine.to_word()), self.task, self.frame];
        self.call_host(Routine::run as *const (), &arguments, &[types::I32])[0]
    }

    /// Calls a function of the runtime whose parameters are all words.
    pub fn call_host(&mut self, function: *const (), arguments: &[Value], results: &[ir::Type]) -> &[Value] {
        let signature = self.builder.import_signature(Signature {
            params: vec![AbiParam::new(types::I64); arguments.len()],
            returns: results.iter().copied().map(AbiParam::new).collect(),
            call_conv: self.host_call_conv,
        });
        let function = self.word(function.expose_provenance() as u64);
        let call = self.ins().call_indirect(signature, function, arguments);
        self.builder.inst_results(call)
    }

    pub fn ins<'short>(&'short mut self) -> FuncInstBuilder<'short, 'a> {
        self.builder.ins()
    }

    pub fn word(&mut self, word: u64) -> Value {
        self.ins().iconst(types::I64, word as i64)
    }

    pub fn status(&mut self, status: Status) -> Value {
        self.ins().iconst(types::I32, status as i64)
    }
}
