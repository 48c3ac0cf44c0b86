//! When to compile. The interpreter asks each time one of its counters runs out.

use super::{Engine, FunctionStats, Options, Tier};
use crate::bytecode::{Function, FunctionId, Label, Table};
use crate::interp::Interpreter;
use crate::runtime::*;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::fs::File;
use std::io::Write;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The most counts that the interpreter runs between two questions, which is also how often it polls.
const PATIENCE: u32 = 1 << 14;

/// The length of function for which the thresholds in [`Options`] hold as they are.
const USUAL_INSTRUCTIONS: usize = 200;

pub struct Tiering {
    interpreter: Rc<Interpreter>,
    engine: Engine,
    hot_calls: u32,
    hot_back_edges: u32,
    jit: RefCell<Compilations>,
}

struct Compilations {
    image: Arc<Image>,
    compiler: Box<dyn Compiler>,
    perf_map: Option<Arc<File>>,
    /// Set once it is clear that nothing will compile.
    unavailable: Option<String>,
    functions: Table<FunctionId, Record>,
}

#[derive(Default)]
struct Record {
    instructions: usize,
    /// What its machine code needs.
    stack_bytes: u32,
    /// By loop header, or `None` for the function's entry.
    entries: FxHashMap<Option<Label>, NativeEntry>,
    tier: Tier,
    compile_time: Duration,
    code_bytes: usize,
    error: Option<String>,
}

#[cfg(jit)]
fn compiler(image: Arc<Image>, options: &Options) -> Box<dyn Compiler> {
    Box::new(crate::jit::Jit::new(image, options.interrupt.clone(), options.dump))
}

#[cfg(not(jit))]
fn compiler(_: Arc<Image>, _: &Options) -> Box<dyn Compiler> {
    struct Absent;
    impl Compiler for Absent {
        fn compile(&mut self, _: FunctionId, _: Option<Label>) -> Result<Compiled, CompileError> {
            let reason = if cfg!(feature = "jit") { "this target has none" } else { "this build has none" };
            Err(CompileError::Unavailable(reason.into()))
        }
    }
    Box::new(Absent)
}

impl Tiering {
    pub fn new(image: Arc<Image>, options: &Options) -> Self {
        let record = |(id, function): (FunctionId, &Function)| Record {
            instructions: function.code.len(),
            stack_bytes: image.functions[id].extent_bytes + INLINED_STACK_BYTES,
            ..Record::default()
        };
        let functions = image.module.functions.iter().map(record).collect();
        let (compiler, perf_map) = (compiler(image.clone(), options), options.perf_map.clone());
        let jit = Compilations { image: image.clone(), compiler, perf_map, unavailable: None, functions };
        let Options { engine, hot_calls, hot_back_edges, .. } = *options;
        Self { interpreter: Interpreter::new(image), engine, hot_calls, hot_back_edges, jit: jit.into() }
    }

    fn plan(
        &self,
        task: &mut Task,
        frame: Frame,
        function: FunctionId,
        header: Option<Label>,
        count: u64,
        hot: u32,
    ) -> Plan {
        let mut jit = self.jit.borrow_mut();
        let threshold = u64::from(hot) * jit.functions[function].reluctance(header);
        match self.engine {
            Engine::Interpreter => return Plan::Interpret(PATIENCE),
            Engine::Auto if count < threshold => {
                return Plan::Interpret((threshold - count).min(PATIENCE.into()) as u32);
            }
            Engine::Auto | Engine::Jit => {}
        }
        if Address::of_stack() < task.native_stack_limit || !task.has_room(frame, jit.functions[function].stack_bytes) {
            return Plan::Interpret(hot.min(PATIENCE));
        }
        jit.entry(task, function, header).map_or(Plan::Interpret(PATIENCE), Plan::Enter)
    }

    pub fn stats(&self, function: FunctionId, name: &str) -> FunctionStats {
        let (profile, record) = (self.interpreter.profile(function), &self.jit.borrow().functions[function]);
        FunctionStats {
            name: name.into(),
            calls: profile.calls,
            back_edges: profile.back_edges,
            tier: record.tier,
            compile_time: record.compile_time,
            code_bytes: record.code_bytes,
            compile_error: record.error.clone(),
        }
    }

    pub fn jit_unavailable(&self) -> Option<String> {
        self.jit.borrow().unavailable.clone()
    }
}

impl Record {
    /// How many times the usual count an entry must reach. Each one compiles most of the function, so a long
    /// function, or one that has been compiled before, must do more to earn it.
    fn reluctance(&self, header: Option<Label>) -> u64 {
        let times_compiled = if header.is_some() { self.entries.len() } else { 0 };
        let reluctance = self.instructions.div_ceil(USUAL_INSTRUCTIONS) as u64 * (1 + times_compiled as u64);
        if self.entries.contains_key(&header) { 0 } else { reluctance }
    }
}

impl Compilations {
    /// The machine code for an entry, compiled now if need be. A function that has failed once is not tried again.
    fn entry(&mut self, task: &mut Task, function: FunctionId, header: Option<Label>) -> Option<NativeEntry> {
        let record = &mut self.functions[function];
        let known = record.entries.get(&header).copied();
        if known.is_some() || record.error.is_some() || self.unavailable.is_some() {
            return known;
        }
        let start = Instant::now();
        let compiled = self.compiler.compile(function, header);
        record.compile_time += start.elapsed();
        match compiled {
            Ok(Compiled { entry, code, inlined, listing }) => {
                if let Some(listing) = listing {
                    let _ = task.console.print(Stream::Error, listing.as_bytes());
                }
                record.tier = record.tier.max(if header.is_some() { Tier::CompiledLoop } else { Tier::Compiled });
                record.code_bytes += code.len();
                if let Some(mut map) = self.perf_map.as_deref() {
                    let name = self.image.module.functions[function].name.escape_debug();
                    let _ = map.write_all(format!("{:x} {:x} {name}\n", code.start, code.len()).as_bytes());
                }
                record.entries.insert(header, entry);
                for callee in inlined {
                    self.functions[callee].tier = self.functions[callee].tier.max(Tier::Inlined);
                }
                return Some(entry);
            }
            Err(CompileError::Function(reason)) => record.error = Some(reason),
            Err(CompileError::Unavailable(reason)) => self.unavailable = Some(reason),
        }
        None
    }
}

impl Tiers for Tiering {
    fn call(&self, task: &mut Task, function: FunctionId, frame: Frame) -> Status {
        self.interpreter.call(task, function, frame)
    }

    fn plan_call(&self, task: &mut Task, frame: Frame, function: FunctionId, calls: u64) -> Plan {
        self.plan(task, frame, function, None, calls, self.hot_calls)
    }

    fn plan_loop(&self, task: &mut Task, frame: Frame, header: Position, back_edges: u64) -> Plan {
        self.plan(task, frame, header.function, Some(header.label), back_edges, self.hot_back_edges)
    }
}
