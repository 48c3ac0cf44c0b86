//! The portable interpreter, which also profiles.
//!
//! On its first call a function is lowered to threaded code: each generic instruction becomes a few operations
//! specialised for its types and operands, or a call to its routine. Calls and back edges count down, and when a
//! counter runs out the interpreter asks [`Tiers`](crate::runtime::Tiers) what to do. A call between interpreted
//! functions uses none of the machine's stack.

mod access;
mod arithmetic;
mod big;
mod bits;
mod branch;
mod call;
mod class;
mod compare;
mod counter;
mod division;
mod driver;
mod extent;
mod float;
mod fusion;
mod labels;
mod lower;
mod narrow;
mod place;
mod rounding;
mod routine;
mod sequence;
mod threading;
mod value;

use crate::bytecode::{FunctionId, Table};
use crate::runtime::{Frame, Image, Site, Slot, Status, Task};
use counter::Counter;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use threading::{Code, Ip};

pub struct Interpreter {
    image: Arc<Image>,
    functions: Table<FunctionId, Callee>,
    /// What a function returns to when its caller is not interpreted.
    exit: Code,
    /// The interpreted `try`s whose calls are under way, outermost first.
    tries: RefCell<Vec<driver::Try>>,
}

struct Callee {
    id: FunctionId,
    extent_bytes: u32,
    /// The parameter that is the latest result on entry.
    carried: Option<Slot>,
    /// It runs out on the first call, which is how the code comes to be loaded.
    calls: Counter,
    entry: Cell<Ip>,
    loaded: OnceCell<lower::Loaded>,
}

/// What the interpreter has seen of a function.
pub struct Profile {
    pub calls: u64,
    pub back_edges: u64,
}

impl Interpreter {
    /// The threaded code points into the interpreter, which therefore never moves.
    pub fn new(image: Arc<Image>) -> Rc<Self> {
        let callee = |id| Callee {
            id,
            extent_bytes: image.functions[id].extent_bytes,
            carried: call::carried_parameter(Site::entry(&image, id)),
            calls: Counter::new(),
            entry: Cell::new(Ip::FAULTED),
            loaded: OnceCell::new(),
        };
        let functions = image.module.functions.ids().map(callee).collect();
        Rc::new(Self { image, functions, exit: driver::exit_code(), tries: RefCell::default() })
    }

    /// Counts a call and runs it, on a frame that holds its arguments and has passed the stack check.
    pub fn call(&self, task: &mut Task, function: FunctionId, frame: Frame) -> Status {
        driver::call_from_outside(self, &self.functions[function], task, frame)
    }

    pub fn profile(&self, function: FunctionId) -> Profile {
        let callee = &self.functions[function];
        Profile { calls: callee.calls.total(), back_edges: callee.loaded.get().map_or(0, lower::Loaded::back_edges) }
    }

    fn load(&self, callee: &Callee) -> Ip {
        callee.entry.set(callee.loaded.get_or_init(|| lower::lower(self, callee.id)).code.entry());
        callee.entry.get()
    }
}
