//! Direct threading. Code is a run of closures laid end to end, each behind the address of the function that runs it,
//! so a handler's operands are simply what it captures.
//!
//! Where the build turns tail calls into jumps, each handler jumps to the next. Elsewhere each returns the next to a
//! loop. The handlers are the same either way. One must not lend a local to a function that is not inlined, since
//! that would turn its jump back into a call.

#![allow(unsafe_code)]

use crate::runtime::{Address, Frame, Status, Task};
use std::mem::MaybeUninit;
use std::ptr::NonNull;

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
    fn execute(self, frame: Frame, task: &mut Task) -> Ip {
        // SAFETY: every operation starts with the entry made for its type, and code outlives the runs that use it.
        unsafe { self.0.read::<Entry>()(self, frame, task) }
    }

    /// Goes on at this operation. A handler must return the result at once.
    #[inline(always)]
    pub fn jump(self, frame: Frame, task: &mut Task) -> Ip {
        if cfg!(tail_calls) { self.execute(frame, task) } else { self.resume(frame, task) }
    }

    /// Goes on at this operation by way of the loop, which frees the machine's stack.
    #[inline(always)]
    pub fn resume(self, frame: Frame, task: &mut Task) -> Ip {
        task.frame = frame;
        self
    }

    /// Runs from here, in the task's current frame, to the end.
    pub fn run(mut self, task: &mut Task) -> Status {
        while self.0 > Self::FAULTED.0 {
            self = self.execute(task.frame, task);
        }
        if self == Self::RETURNED { Status::Returned } else { Status::Faulted }
    }
}

type Entry = unsafe fn(Ip, Frame, &mut Task) -> Ip;

#[repr(C, align(8))]
struct Operation<Target, Handler> {
    entry: Entry,
    /// An [`Ip`] for a branch, and otherwise nothing.
    target: Target,
    handler: Handler,
}

/// What a handler is given.
pub struct Step<'a, Target = ()> {
    pub frame: Frame,
    pub task: &'a mut Task,
    pub next: Ip,
    pub target: Target,
}

impl<Target> Step<'_, Target> {
    #[inline(always)]
    pub fn proceed(self) -> Ip {
        self.next.jump(self.frame, self.task)
    }
}

/// # Safety
///
/// `ip` must point to an operation of this type.
unsafe fn enter<Target: Copy, Handler: Fn(Step<Target>) -> Ip>(ip: Ip, frame: Frame, task: &mut Task) -> Ip {
    // SAFETY: the caller's promise.
    let operation = unsafe { &*ip.0.as_ptr::<Operation<Target, Handler>>() };
    let next = Ip(ip.0.plus(size_of_val(operation) as u64));
    (operation.handler)(Step { frame, task, next, target: operation.target })
}

#[derive(Clone, Copy)]
#[repr(align(8))]
struct Word(#[expect(dead_code, reason = "it is read as part of an operation")] MaybeUninit<u64>);

/// Code that may move while it grows, so its branches name their targets by `Label` until it is finished. The last
/// operation must not proceed.
pub struct CodeBuilder<Label> {
    words: Vec<Word>,
    branches: Vec<(Offset, Label)>,
}

#[derive(Clone, Copy)]
pub struct Offset(usize);

impl<Label> CodeBuilder<Label> {
    pub fn new() -> Self {
        Self { words: Vec::new(), branches: Vec::new() }
    }

    pub fn offset(&self) -> Offset {
        Offset(self.words.len())
    }

    pub fn push(&mut self, handler: impl Fn(Step) -> Ip + Copy + 'static) {
        self.push_operation((), handler);
    }

    pub fn push_branch(&mut self, target: Label, handler: impl Fn(Step<Ip>) -> Ip + Copy + 'static) {
        self.branches.push((self.offset(), target));
        self.push_operation(Ip::FAULTED, handler);
    }

    fn push_operation<Target: Copy, Handler: Fn(Step<Target>) -> Ip + Copy>(
        &mut self,
        target: Target,
        handler: Handler,
    ) {
        const { assert!(align_of::<Operation<Target, Handler>>() == align_of::<Word>()) };
        let operation = Operation { entry: enter::<Target, Handler>, target, handler };
        let start = self.words.len();
        self.words.resize(start + size_of_val(&operation) / size_of::<Word>(), Word(MaybeUninit::uninit()));
        // SAFETY: the words just added have the operation's size and alignment.
        unsafe { self.words.as_mut_ptr().add(start).cast::<Operation<Target, Handler>>().write(operation) };
    }

    pub fn finish(mut self, offset_of: impl Fn(Label) -> Offset) -> Code {
        self.words.shrink_to_fit();
        let start = self.words.as_mut_ptr();
        let ip = |Offset(offset)| Ip(Address(start.wrapping_add(offset).expose_provenance()));
        for (branch, label) in self.branches {
            // SAFETY: a branch starts there, and whatever its handler, it starts with these two fields.
            unsafe { (*ip(branch).0.as_ptr::<Operation<Ip, ()>>()).target = ip(offset_of(label)) };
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
