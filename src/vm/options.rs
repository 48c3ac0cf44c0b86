//! How a program is to be run.

use crate::runtime::Dump;
use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// Which tiers run a program. All give the same results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// Interpret, and compile what turns hot.
    #[default]
    Auto,
    /// Only interpret.
    Interpreter,
    /// Compile each function before its first call.
    Jit,
}

/// The settings for one run.
#[derive(Clone, Debug)]
pub struct Options {
    /// Which tiers run the program.
    pub engine: Engine,
    /// What `args` gives, after the program's name.
    pub arguments: Vec<Vec<u8>>,
    /// What to list of each compilation.
    pub dump: Option<Dump>,
    /// Where to name each piece of machine code, in the form that Linux's `perf` reads from `/tmp/perf-PID.map`.
    pub perf_map: Option<Arc<File>>,
    /// Whether compiled loops may use AVX-512, on a processor that has it.
    pub avx512: bool,
    /// Under [`Engine::Auto`], the call on which a function is compiled. A long function waits longer.
    pub hot_calls: u32,
    /// Under [`Engine::Auto`], the back edge on which a loop is compiled, likewise.
    pub hot_back_edges: u32,
    /// The room for frames. Deeper recursion panics.
    pub stack_bytes: u64,
    /// The room for live objects. Allocating more panics.
    pub heap_bytes: u64,
    /// Setting this flag from another thread stops the program. Only with one does compiled code poll.
    pub interrupt: Option<Arc<AtomicBool>>,
    /// Collects before every allocation and poisons what is freed, to test the collector.
    pub collect_at_every_allocation: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            engine: Engine::Auto,
            arguments: Vec::new(),
            dump: None,
            perf_map: None,
            avx512: true,
            // Compiling an instruction costs about as much as interpreting it some thousands of times.
            hot_calls: 2_000,
            hot_back_edges: 5_000,
            stack_bytes: 256 << 20,
            heap_bytes: 16 << 30,
            interrupt: None,
            collect_at_every_allocation: false,
        }
    }
}
