//! Direct threading. Code is a run of operations laid end to end, each behind the address of its handler: the function
//! that runs it.
//!
//! Where the build turns tail calls into jumps, each handler jumps to the next. Elsewhere each returns the next to a
//! loop. The handlers are the same either way. One must not lend a local to a function that is not inlined, nor take a
//! result of more than two words from one, since that would turn its jump back into a call.

#![allow(unsafe_code)]

use crate::runtime::{Address, Frame, Status, Task};
use std::any::TypeId;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

/// Windows has too few registers for a handler's arguments.
const JUMPS: bool = cfg!(all(tail_calls, not(windows)));

/// The address of an operation in live code, or one of two values that end the run.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Ip(Address);

impl Ip {
    pub const RETURNED: Self = Self(Address(0));
    pub const FAULTED: Self = Self(Address(1));

    #[inline(always)]
    pub fn to_word(self) -> u64 {
        self.0.to_word()
    }

    /// # Safety
    ///
    /// The word must have come from [`Self::to_word`].
    #[inline(always)]
    pub unsafe fn from_word(word: u64) -> Self {
        Self(Address::from_word(word))
    }

    #[inline(always)]
    fn execute(self, frame: Frame, task: &mut Task, word: u64, double: f64, header: Ip) -> Ip {
        // SAFETY: every operation starts with a handler made for its type, and code outlives the runs that use it.
        unsafe { self.0.read::<Entry>()(self, frame, task, word, double, header) }
    }

    /// Goes on at this operation by way of the loop, which frees the machine's stack.
    #[inline(always)]
    pub fn resume(self, frame: Frame, task: &mut Task, word: u64) -> Ip {
        (task.frame, task.latest_word) = (frame, word);
        self
    }

    /// Runs from here, in the task's current frame, to the end.
    pub fn run(mut self, task: &mut Task) -> Status {
        while self.0 > Self::FAULTED.0 {
            self = self.execute(task.frame, task, task.latest_word, f64::from_bits(task.latest_word), Self::RETURNED);
        }
        if self == Self::RETURNED { Status::Returned } else { Status::Faulted }
    }
}

/// What an operation is given, all in machine registers.
pub struct Step<'a> {
    pub frame: Frame,
    pub task: &'a mut Task,
    pub next: Ip,
    /// The latest result. Reading it back from its slot would take longer than two dispatches.
    pub word: u64,
    /// The same as an `f64`, if it came from a load or from arithmetic on those.
    pub double: f64,
    /// Where the last back edge went, as a guess at where the next will.
    pub header: Ip,
}

impl Step<'_> {
    /// Goes on at `target`. An operation must return the result at once.
    #[inline(always)]
    pub fn jump(self, target: Ip) -> Ip {
        if JUMPS {
            target.execute(self.frame, self.task, self.word, self.double, self.header)
        } else {
            target.resume(self.frame, self.task, self.word)
        }
    }

    /// Likewise. When the guess is right, the next iteration need not wait for `target` to be loaded.
    #[inline(always)]
    pub fn jump_back(self, target: Ip) -> Ip {
        let header = self.header;
        // Operations are a word apart, so this is equality, which the compiler would use to undo the trick.
        if target.0.0.wrapping_sub(header.0.0) < size_of::<Word>() {
            return self.jump(header);
        }
        std::hint::cold_path();
        Step { header: target, ..self }.jump(target)
    }
}

pub trait Operation: Sized + 'static {
    fn run<N: Next>(&self, step: Step) -> Ip;
}

/// How an operation goes on to the one after it.
pub trait Next {
    /// The step's `next` must be as it was given. An operation must return the result at once.
    fn proceed(step: Step) -> Ip;
}

struct Dispatch;

impl Next for Dispatch {
    #[inline(always)]
    fn proceed(step: Step) -> Ip {
        let next = step.next;
        step.jump(next)
    }
}

/// With no dispatch, as its type is known.
struct Inline<O, N = Dispatch>(PhantomData<(O, N)>);

impl<O: Operation, N: Next> Next for Inline<O, N> {
    #[inline(always)]
    fn proceed(step: Step) -> Ip {
        // SAFETY: `finish` gives an operation such a handler only if an `O` follows it.
        unsafe { enter::<O, N>(step.next, step.frame, step.task, step.word, step.double, step.header) }
    }
}

type Entry = unsafe fn(Ip, Frame, &mut Task, u64, f64, Ip) -> Ip;

#[repr(C, align(8))]
struct Laid<O> {
    entry: Entry,
    operation: O,
}

/// # Safety
///
/// `ip` must point to an `O`.
#[inline(always)]
unsafe fn enter<O: Operation, N: Next>(
    ip: Ip,
    frame: Frame,
    task: &mut Task,
    word: u64,
    double: f64,
    header: Ip,
) -> Ip {
    // SAFETY: the caller's promise.
    let operation = unsafe { &(*ip.0.as_ptr::<Laid<O>>()).operation };
    operation.run::<N>(Step { frame, task, next: Ip(Address(ip.0.0 + size_of::<Laid<O>>())), word, double, header })
}

/// A handler that runs an operation and one or two after it. Those keep their own handlers, so code may jump to them.
#[derive(Clone, Copy)]
pub struct Fused(Entry);

impl Fused {
    pub const fn pair<A: Operation, B: Operation>() -> Self {
        Self(enter::<A, Inline<B>>)
    }

    pub const fn triple<A: Operation, B: Operation, C: Operation>() -> Self {
        Self(enter::<A, Inline<B, Inline<C>>>)
    }
}

/// An operation with somewhere else to go.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Branching<T> {
    pub target: Ip,
    pub rest: T,
}

/// Followed by `last + 1` targets.
#[derive(Clone, Copy)]
struct Switch<F> {
    choose: F,
    last: u64,
}

impl<F: Fn(&Step) -> u64 + Copy + 'static> Operation for Switch<F> {
    #[inline(always)]
    fn run<N: Next>(&self, step: Step) -> Ip {
        let index = (self.choose)(&step).min(self.last);
        // SAFETY: `push_switch` laid that many targets there, a word apart.
        let target = unsafe { step.next.0.plus(index * size_of::<Word>() as u64).read() };
        step.jump(target)
    }
}

#[derive(Clone, Copy)]
#[repr(align(8))]
struct Word(#[expect(dead_code, reason = "it is read as part of an operation")] MaybeUninit<u64>);

/// Code that may move while it grows, so its branches name their targets by `Label` until it is finished. The last
/// operation must not proceed.
pub struct CodeBuilder<Label> {
    words: Vec<Word>,
    /// Of each operation.
    starts: Vec<Offset>,
    kinds: Vec<TypeId>,
    /// Where each target belongs, in bytes.
    targets: Vec<(usize, Label)>,
}

#[derive(Clone, Copy)]
pub struct Offset(usize);

impl<Label> CodeBuilder<Label> {
    pub fn new() -> Self {
        Self { words: Vec::new(), starts: Vec::new(), kinds: Vec::new(), targets: Vec::new() }
    }

    pub fn offset(&self) -> Offset {
        Offset(self.words.len())
    }

    pub fn push<O: Operation>(&mut self, operation: O) {
        const { assert!(align_of::<Laid<O>>() == align_of::<Word>() && !std::mem::needs_drop::<O>()) };
        let room = self.add_operation(TypeId::of::<O>(), size_of::<Laid<O>>());
        // SAFETY: the room has the operation's size and alignment.
        unsafe { room.cast::<Laid<O>>().write(Laid { entry: enter::<O, Dispatch>, operation }) };
    }

    pub fn push_branch<T>(&mut self, target: Label, rest: T)
    where
        Branching<T>: Operation,
    {
        self.add_target(std::mem::offset_of!(Laid<Branching<T>>, operation), target);
        self.push(Branching { target: Ip::FAULTED, rest });
    }

    /// Goes to the target with the chosen index, or to `default` if there is none.
    pub fn push_switch(&mut self, targets: Vec<Label>, default: Label, choose: impl Fn(&Step) -> u64 + Copy + 'static) {
        self.push(Switch { choose, last: targets.len() as u64 });
        for target in targets.into_iter().chain([default]) {
            self.add_target(0, target);
            self.words.push(Word(MaybeUninit::uninit()));
        }
    }

    /// Not inlined, since each of the many kinds of operation would get a copy.
    #[inline(never)]
    fn add_operation(&mut self, kind: TypeId, size_bytes: usize) -> *mut Word {
        let start = self.words.len();
        self.starts.push(Offset(start));
        self.kinds.push(kind);
        self.words.resize(start + size_bytes / size_of::<Word>(), Word(MaybeUninit::uninit()));
        self.words[start..].as_mut_ptr()
    }

    #[inline(never)]
    fn add_target(&mut self, bytes_ahead: usize, target: Label) {
        self.targets.push((size_of_val(&self.words[..]) + bytes_ahead, target));
    }

    /// `fuse` is given the types of the operations, and gives each a handler, or none, made for it and those after it.
    pub fn finish(
        mut self,
        offset_of: impl Fn(Label) -> Offset,
        fuse: impl Fn(&[TypeId]) -> Vec<Option<Fused>>,
    ) -> Code {
        self.words.shrink_to_fit();
        let start = Address(self.words.as_mut_ptr().expose_provenance());
        let ip = |Offset(offset)| Ip(start.plus((offset * size_of::<Word>()) as u64));
        for (bytes, label) in self.targets {
            // SAFETY: an `Ip` belongs there.
            unsafe { start.plus(bytes as u64).write(ip(offset_of(label))) };
        }
        for (offset, fused) in self.starts.into_iter().zip(fuse(&self.kinds)) {
            if let Some(Fused(entry)) = fused {
                // SAFETY: an operation starts with its handler. Only a switch, which never proceeds, has a gap after it.
                unsafe { ip(offset).0.write(entry) };
            }
        }
        Code { entry: ip(Offset(0)), _words: self.words }
    }
}

pub struct Code {
    entry: Ip,
    _words: Vec<Word>,
}

impl Code {
    pub fn entry(&self) -> Ip {
        self.entry
    }
}

/// A reference that a handler can capture, to something that the interpreter owns and never moves.
pub struct Pinned<T>(NonNull<T>);

impl<T> Pinned<T> {
    /// # Safety
    ///
    /// `value` must stay where it is for as long as the code that captures this can run.
    pub unsafe fn new(value: &T) -> Self {
        Self(value.into())
    }
}

impl<T> Clone for Pinned<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Pinned<T> {}

impl<T> std::ops::Deref for Pinned<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the promise made to `new`.
        unsafe { self.0.as_ref() }
    }
}

/// Owns values on behalf of the code that refers to them. It must be kept for as long as that code.
pub struct Keep<T>(Vec<std::rc::Rc<T>>);

impl<T> Keep<T> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    pub fn pin(&mut self, value: T) -> Pinned<T> {
        // SAFETY: the value has an allocation of its own, which is freed only with the code.
        unsafe { Pinned::new(self.0.push_mut(value.into())) }
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|value| &**value)
    }
}
