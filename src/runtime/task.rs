//! The state of one running program: its stack, globals, heap and output.

#![allow(unsafe_code)]

use super::backtrace::{Backtrace, SeenCalls, frames};
use super::fault::{Explanation, runtime_error};
use super::heap::{Heap, Refusal};
use super::memory::Region;
use super::*;
use crate::bytecode::{FunctionId, TypeId};
use crate::num::{BigFloat, BigInt, BigRat, Context, NumberError};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub struct TaskOptions {
    pub arguments: Vec<Vec<u8>>,
    pub console: Console,
    pub stack_bytes: u64,
    pub heap_bytes: u64,
    pub collect_at_every_allocation: bool,
    pub interrupt: Arc<AtomicBool>,
    /// The machine's stack pointer must stay above this.
    pub native_stack_limit: Address,
}

pub struct Task {
    // Compiled code reads and writes these six.
    pub stack_end: Address,
    pub native_stack_limit: Address,
    pub globals: Address,
    pub fault: Fault,
    pub random_state: u64,
    /// Where the interpreter goes on between two runs of handlers, or where the fault was.
    pub frame: Frame,

    pub tiers: Rc<dyn Tiers>,
    pub console: Console,
    pub(super) image: Arc<Image>,
    pub(super) arguments: Vec<Vec<u8>>,
    pub(super) workspace: Workspace,
    pub(super) library: library::State,
    /// The message and the backtrace of the panic that was last caught.
    pub(super) caught: (Vec<u8>, Backtrace),
    pub(super) heap: Heap,
    seen_calls: SeenCalls,
    explanation: Option<Explanation>,
    interrupt: Arc<AtomicBool>,
    stack: Region,
    _globals: Region,
}

/// Buffers that routines reuse, so that arithmetic and printing do not allocate.
#[derive(Default)]
pub(super) struct Workspace {
    pub context: Context,
    pub big_int: BigInt,
    pub big_rat: BigRat,
    pub big_float: BigFloat,
    pub limbs: Vec<u64>,
    pub text: Vec<u8>,
}

impl Task {
    #[cfg(jit)]
    pub const RUNS_OFFSET: usize = std::mem::offset_of!(Self, heap.runs_address);

    /// `None` if there is no memory for the stack or the globals.
    pub fn new(image: Arc<Image>, tiers: Rc<dyn Tiers>, options: TaskOptions) -> Option<Self> {
        let stack = Region::new(options.stack_bytes)?;
        let globals = Region::new(image.global_bytes.into())?;
        for (id, global) in image.module.globals.iter() {
            let start = globals.start().plus(image.global_offsets[id].into());
            for (&value, (ty, offset)) in global.initial.iter().zip(image.module.scalars(global.ty)) {
                let words = image.constant(value);
                // SAFETY: the global has a scalar of this type at this offset, and `words` holds one.
                unsafe { Packing::of(&image.module, ty).store(start.plus(offset.into()), Address::of(words)) };
            }
        }
        Some(Self {
            stack_end: stack.end(),
            native_stack_limit: options.native_stack_limit,
            globals: globals.start(),
            fault: FaultKind::Interrupted.into(),
            random_state: 0,
            // SAFETY: `run` checks the stack before it uses this frame.
            frame: unsafe { Frame::at(stack.start()) },
            tiers,
            console: options.console,
            arguments: options.arguments,
            workspace: Workspace::default(),
            library: library::State::default(),
            heap: Heap::new(&image.module, options.heap_bytes, options.collect_at_every_allocation),
            image,
            caught: Default::default(),
            seen_calls: SeenCalls::default(),
            explanation: None,
            interrupt: options.interrupt,
            stack,
            _globals: globals,
        })
    }

    /// Runs a function that has no parameters, and flushes what it printed.
    pub fn run(&mut self, function: FunctionId) -> Result<(), Stop> {
        let frame = self.outermost_frame();
        if !self.has_room(frame, self.image.functions[function].extent_bytes) {
            let backtrace = Backtrace::of(Site::entry(&self.image, function).position);
            return Err(self.report(Explanation::stack_overflow(1), |_| backtrace));
        }
        frame.set(Slot::CALLER, 0);
        let status = self.tiers.clone().call(self, function, frame);
        let flushed = self.console.flush().map_err(Stop::Output);
        if status == Status::Returned {
            return flushed;
        }
        let explanation = self.take_explanation();
        match self.report(explanation, |task| task.backtrace(frame)) {
            exit @ Stop::Exit(_) => flushed.and(Err(exit)),
            stop => Err(stop),
        }
    }

    fn report(&mut self, explanation: Explanation, backtrace: impl FnOnce(&mut Self) -> Backtrace) -> Stop {
        let (message, recorded) = match explanation {
            Explanation::Panic(message, recorded) => (String::from_utf8_lossy(&message).into_owned(), recorded),
            Explanation::Exhausted(message) => (message, None),
            Explanation::Stop(stop) => return stop,
        };
        let backtrace = recorded.unwrap_or_else(|| backtrace(self));
        Stop::Panic(Panic {
            message,
            backtrace: backtrace.callers(&self.image),
            omitted_calls: backtrace.omitted_calls,
        })
    }

    /// Ends the fault at the `try` in `frame`, if it is a panic.
    pub extern "C" fn catch(&mut self, frame: Frame) -> Status {
        match self.take_explanation() {
            Explanation::Panic(message, recorded) => {
                self.caught = (message, recorded.unwrap_or_else(|| self.backtrace(frame)));
                Status::Returned
            }
            other => {
                self.fault = self.explain(other);
                Status::Faulted
            }
        }
    }

    fn take_explanation(&mut self) -> Explanation {
        if self.fault.kind == FaultKind::Explained {
            return self.explanation.take().expect("`explain` made this fault");
        }
        let site = Site { image: &self.image, position: self.frame.position() };
        self.fault.explain(site, || frames(&self.image, self.outermost_frame(), self.frame).count())
    }

    fn backtrace(&mut self, catcher: Frame) -> Backtrace {
        self.seen_calls.backtrace(&self.image, catcher, self.frame)
    }

    fn outermost_frame(&self) -> Frame {
        // SAFETY: `run` checks the stack before it uses this frame.
        unsafe { Frame::at(self.stack.start()) }
    }

    /// The stack check. It counts the same bytes in both tiers, so both overflow at the same call.
    #[inline(always)]
    pub fn has_room(&self, frame: Frame, extent_bytes: u32) -> bool {
        extent_bytes as usize <= self.stack_end.0 - frame.start().0
    }

    #[inline(always)]
    pub fn is_interrupted(&self) -> bool {
        self.interrupt.load(Ordering::Relaxed)
    }

    /// Records a fault in a frame whose position is written.
    #[inline(always)]
    pub fn raise(&mut self, frame: Frame, fault: impl Into<Fault>) -> Status {
        (self.frame, self.fault) = (frame, fault.into());
        Status::Faulted
    }

    /// A fault that is a run-time error with this cause.
    #[cold]
    pub(super) fn panic(&mut self, cause: String) -> Fault {
        self.explain(Explanation::Panic(runtime_error(cause), None))
    }

    #[cold]
    pub(super) fn number_fault(&mut self, error: NumberError) -> Fault {
        match error {
            NumberError::Overflow => FaultKind::Overflow.into(),
            NumberError::DivisionByZero => FaultKind::DivisionByZero.into(),
            NumberError::NegativeRoot => FaultKind::NegativeRoot.into(),
            other => self.panic(other.to_string()),
        }
    }

    #[cold]
    pub(super) fn stop(&mut self, stop: Stop) -> Fault {
        self.explain(Explanation::Stop(stop))
    }

    #[cold]
    pub(super) fn explain(&mut self, explanation: Explanation) -> Fault {
        self.explanation = Some(explanation);
        FaultKind::Explained.into()
    }

    /// Zeroed memory for `count` elements. It may collect first, so `frame` must show its position and roots, and
    /// the caller must not allocate again before the result is in a register.
    #[inline]
    pub(super) fn allocate(&mut self, frame: Frame, element: TypeId, count: u64) -> Result<Address, Fault> {
        match self.heap.allocate_quickly(element, count) {
            Some(address) => Ok(address),
            None => self.allocate_slowly(frame, element, count),
        }
    }

    #[cold]
    fn allocate_slowly(&mut self, frame: Frame, element: TypeId, count: u64) -> Result<Address, Fault> {
        if !self.heap.is_due_for_collection()
            && let Ok(address) = self.heap.allocate(element, count)
        {
            return Ok(address);
        }
        self.collect(frame);
        self.heap.allocate(element, count).map_err(|refusal| {
            let bytes = u128::from(self.heap.size_bytes(element)) * u128::from(count);
            self.explain(Explanation::Exhausted(match refusal {
                Refusal::Limit(limit) => {
                    format!("out of memory: {bytes} more bytes would pass the heap's limit of {limit}")
                }
                Refusal::System => format!("out of memory: the system refused {bytes} more bytes"),
            }))
        })
    }

    fn collect(&mut self, innermost: Frame) {
        let image = &*self.image;
        let globals = image
            .module
            .globals
            .iter()
            .map(|(id, global)| (self.globals.plus(image.global_offsets[id].into()), global.ty));
        let registers = frames(image, self.outermost_frame(), innermost).flat_map(|frame| {
            let site = Site { image, position: frame.position() };
            image.roots(site.position).iter().map(move |reg| (frame.address_of(site.slot(reg)), site.type_id(reg)))
        });
        let stack_bytes = (innermost.start().0 - self.stack.start().0) as u64;
        // SAFETY: these are all the globals and all the live registers that can hold a reference, with their types.
        unsafe { self.heap.collect(globals.chain(registers), stack_bytes) };
    }
}
