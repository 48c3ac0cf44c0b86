//! The state of one running program: its stack, globals, heap and output.

#![allow(unsafe_code)]

use super::fault::Explanation;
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
    heap: Heap,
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
            let entry = Site::entry(&self.image, function).position;
            return Err(Fault::from(FaultKind::StackOverflow).into_stop(None, &self.image, &[entry]));
        }
        let status = self.tiers.clone().call(self, function, frame);
        let flushed = self.console.flush().map_err(Stop::Output);
        if status == Status::Returned {
            return flushed;
        }
        let calls: Vec<_> = frames(&self.image, frame, self.frame).map(Frame::position).collect();
        match self.fault.into_stop(self.explanation.take(), &self.image, &calls) {
            exit @ Stop::Exit(_) => flushed.and(Err(exit)),
            stop => Err(stop),
        }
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

    /// A fault that is a panic with this message.
    #[cold]
    pub(super) fn panic(&mut self, message: String) -> Fault {
        self.explain(Explanation::Panic(message))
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

    fn explain(&mut self, explanation: Explanation) -> Fault {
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
            let bytes = u128::from(self.image.module.layout(element).size_bytes.max(1)) * u128::from(count);
            self.panic(match refusal {
                Refusal::Limit(limit) => {
                    format!("out of memory: {bytes} more bytes would pass the heap's limit of {limit}")
                }
                Refusal::System => format!("out of memory: the system refused {bytes} more bytes"),
            })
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

/// Every frame from the outermost up. Each one's position names its function, and so where the next one starts.
fn frames(image: &Image, outermost: Frame, innermost: Frame) -> impl Iterator<Item = Frame> {
    std::iter::successors(Some(outermost), move |&frame| {
        (frame != innermost).then(|| frame.above(image.functions[frame.position().function].frame.size_bytes))
    })
}
