//! Wide arithmetic in a running program does not allocate. Counting needs a process of its own.

#![allow(unsafe_code)]

use apvm::{Console, Engine, Options, Program};
use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::sync::mpsc;

thread_local!(static ALLOCATIONS: std::cell::Cell<u64> = const { std::cell::Cell::new(0) });

struct Counting;

// SAFETY: all the work is the system allocator's.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Reports how often the program's thread has allocated, each time the program prints.
struct Probe(mpsc::SyncSender<u64>);

impl Write for Probe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send(ALLOCATIONS.get()).unwrap();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

const SOURCE: &str = "
main {
  var a, b, c Wide
  var flag bool
  var x f64
again:
  not a r0
  shr a a 3
  div a a 1000003
  sqrt b a
  mul c b b
  mul.ov c flag a a
  add c a b
  sub c c a
  div c a b
  rem c a b
  gcd c a b
  shl c b 70
  rotl c a r1
  neg c c
  bitrev c c
  popcnt r2 c
  lt flag a b
  convert x b
  convert c x
  print flag
  add r1 r1 1
  blt r1 6 again
}";

#[test]
fn wide_arithmetic_allocates_nothing_after_its_first_time() {
    for ty in ["u128", "u521[Sat, NearestEven]", "u4096", "u20000"] {
        let program = Program::assemble("wide", &SOURCE.replace("Wide", ty)).unwrap();
        for engine in [Engine::Interpreter, Engine::Jit] {
            let (sender, receiver) = mpsc::sync_channel(6);
            let run = program.run(&Options { engine, ..Options::default() }, Console::new(Probe(sender), io::sink()));
            run.unwrap().outcome.unwrap();
            let counts: Vec<_> = receiver.iter().collect();
            assert!(counts[0] > 0, "starting up allocates, so the count must show it");
            assert_eq!(counts, [counts[0]; 6], "{ty} on {engine:?}");
        }
    }
}
