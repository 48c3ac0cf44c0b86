//! What big numbers take from the heap: nothing while a word holds them, and otherwise their limbs, while they live.

use crate::common::{ENGINES, Execution, assemble, execute};
use apvm::{Options, Stop};

const SMALL_HEAP_BYTES: u64 = 1 << 20;

/// Each makes `number`, which has about 8 KiB of limbs, from the `bigint` named `large`.
const LARGE_NUMBERS: [(&str, &str); 3] = [
    ("bigint", "add number large index"),
    ("rat", "div number index large"),
    ("bigfloat", "precision number 70_000 NearestEven\nadd.as number number large index"),
];

fn run(source: &str, heap_bytes: u64) -> impl Iterator<Item = Execution> {
    let program = assemble(source);
    ENGINES.iter().map(move |&engine| execute(&program, &Options { engine, heap_bytes, ..Options::default() }))
}

fn assert_runs_out(execution: &Execution) {
    let Err(Stop::Panic(panic)) = &execution.outcome else { panic!("it ended with {:?}", execution.outcome) };
    assert!(panic.message.contains("heap"), "{panic}");
}

/// Steps the Fibonacci numbers, and works on each in ways that keep within its size.
fn fibonacci(steps: u32) -> String {
    format!(
        "main {{\nvar a, next, spare bigint\nvar b bigint = 1\n\
         again:\nadd next a b\nmov a b\nmov b next\n\
         div spare b 3\nmul spare spare -2\nrem spare spare 1000003\nshr spare b 5\nshl spare spare 4\n\
         xor spare spare a\ngcd spare a b\nsqrt spare b\npow spare spare 2\nmulmod spare a a b\n\
         add r1 r1 1\nblt r1 {steps} again\niout b\n}}"
    )
}

#[test]
fn bigints_need_no_heap_until_they_outgrow_a_word() {
    let sequence = std::iter::successors(Some((0i64, 1i64)), |&(a, b)| Some((b, a.checked_add(b)?)));
    let (steps, (_, largest)) = (0..).zip(sequence).last().unwrap();
    for execution in run(&fibonacci(steps), 0) {
        assert!(execution.outcome.is_ok(), "{:?}", execution.outcome);
        assert_eq!(execution.output, format!("{largest}\n"));
    }
    run(&fibonacci(steps + 1), 0).for_each(|execution| assert_runs_out(&execution));
}

/// Makes eight times as much as the small heap holds, and keeps the latest `kept` numbers.
fn churn(ty: &str, make_number: &str, kept: u32) -> String {
    format!(
        "main {{\nvar large bigint = 1\nvar number {ty}\nvar latest []{ty}\nvar index, place i64\n\
         shl large large 65536\nmake latest {kept}\n\
         again:\nadd index index 1\n{make_number}\nrem place index {kept}\nstore latest[place] number\n\
         blt index 1024 again\n}}"
    )
}

#[test]
fn the_limbs_of_garbage_are_reclaimed() {
    for (ty, make_number) in LARGE_NUMBERS {
        for execution in run(&churn(ty, make_number, 8), SMALL_HEAP_BYTES) {
            assert!(execution.outcome.is_ok(), "{ty}: {:?}", execution.outcome);
        }
    }
}

#[test]
fn the_limbs_of_live_numbers_count_against_the_limit() {
    for (ty, make_number) in LARGE_NUMBERS {
        run(&churn(ty, make_number, 1024), SMALL_HEAP_BYTES).for_each(|execution| assert_runs_out(&execution));
    }
}
