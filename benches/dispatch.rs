//! One loop run four ways: by walking a tree, on a stack machine, by our interpreter and by our JIT.
//!
//! ```text
//! while index < STEPS {
//!     hash = (hash ^ index) * MULTIPLIER
//!     hash = hash ^ (hash >> 29)
//!     if index & 3 == 0 { sum = sum + hash }
//!     index = index + 1
//! }
//! ```
//!
//! The branch is one that a processor predicts, so what is timed is dispatch. Both baselines are safe Rust with
//! unboxed `u64` values, variables in numbered slots and one dispatch per operation. Our two engines also pay for
//! starting a VM in each iteration, and the JIT for compiling.

use apvm::{Capture, Console, Engine, Options, Program};
use criterion::{Criterion, SamplingMode, Throughput};
use std::hint::black_box;
use std::io;
use std::time::Duration;

const STEPS: u64 = 5_000_000;
const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

const INDEX: usize = 0;
const HASH: usize = 1;
const SUM: usize = 2;
type Variables = [u64; 3];

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(3))
        .sample_size(10)
        .nresamples(2000)
        .configure_from_args();
    let tree = tree::the_loop();
    let code = stack::the_loop();
    let program = Program::assemble("dispatch", &assembly()).unwrap_or_else(|error| panic!("{error}"));

    let mut group = criterion.benchmark_group("dispatch");
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(STEPS));
    let expected = tree::run(&tree);
    let mut measure = |name: &str, run: &dyn Fn() -> u64| {
        assert_eq!(run(), expected, "`{name}` disagrees with the tree walk");
        group.bench_function(name, |bencher| bencher.iter(run));
    };
    measure("tree", &|| tree::run(black_box(&tree)));
    measure("stack", &|| stack::run(black_box(&code)));
    measure("interp", &|| run_on(Engine::Interpreter, &program));
    match Engine::jit_unavailable() {
        None => measure("jit", &|| run_on(Engine::Jit, &program)),
        Some(reason) => eprintln!("skipping the JIT: {reason}"),
    }
    group.finish();
    criterion.final_summary();
}

/// All three forms test the condition at the bottom, which spares each a jump.
fn assembly() -> String {
    format!(
        "main {{
           var index, hash, sum, part u64
         again:
           xor   hash hash index
           mul   hash hash {MULTIPLIER}
           shr   part hash 29
           xor   hash hash part
           and   part index 3
           bne   part 0 skip
           add   sum sum hash
         skip:
           add   index index 1
           blt   index {STEPS} again
           print sum
         }}"
    )
}

fn run_on(engine: Engine, program: &Program) -> u64 {
    let output = Capture::default();
    let options = Options { engine, ..Options::default() };
    program.run(&options, Console::new(output.clone(), io::stderr())).unwrap().outcome.unwrap();
    String::from_utf8(output.take()).unwrap().parse().unwrap()
}

mod tree {
    use super::{HASH, INDEX, MULTIPLIER, STEPS, SUM, Variables};
    use Expression::*;
    use Statement::*;

    type Operands = Box<[Expression; 2]>;

    pub enum Expression {
        Constant(u64),
        Variable(usize),
        Add(Operands),
        Multiply(Operands),
        And(Operands),
        Xor(Operands),
        ShiftRight(Operands),
        Equal(Operands),
        Less(Operands),
    }

    pub enum Statement {
        Assign(usize, Expression),
        If(Expression, Vec<Statement>),
        DoWhile(Vec<Statement>, Expression),
    }

    pub fn the_loop() -> Vec<Statement> {
        let pair = |left, right| Box::new([left, right]);
        let body = vec![
            Assign(HASH, Multiply(pair(Xor(pair(Variable(HASH), Variable(INDEX))), Constant(MULTIPLIER)))),
            Assign(HASH, Xor(pair(Variable(HASH), ShiftRight(pair(Variable(HASH), Constant(29)))))),
            If(
                Equal(pair(And(pair(Variable(INDEX), Constant(3))), Constant(0))),
                vec![Assign(SUM, Add(pair(Variable(SUM), Variable(HASH))))],
            ),
            Assign(INDEX, Add(pair(Variable(INDEX), Constant(1)))),
        ];
        vec![DoWhile(body, Less(pair(Variable(INDEX), Constant(STEPS))))]
    }

    pub fn run(statements: &[Statement]) -> u64 {
        let mut variables = Variables::default();
        execute(statements, &mut variables);
        variables[SUM]
    }

    fn execute(statements: &[Statement], variables: &mut Variables) {
        for statement in statements {
            match statement {
                Assign(slot, value) => variables[*slot] = evaluate(value, variables),
                If(condition, body) => {
                    if evaluate(condition, variables) != 0 {
                        execute(body, variables);
                    }
                }
                DoWhile(body, condition) => loop {
                    execute(body, variables);
                    if evaluate(condition, variables) == 0 {
                        break;
                    }
                },
            }
        }
    }

    fn evaluate(expression: &Expression, variables: &Variables) -> u64 {
        // Half of all nodes are leaves, and they are not worth a call.
        let value = |operand: &Expression| match *operand {
            Constant(value) => value,
            Variable(slot) => variables[slot],
            _ => evaluate(operand, variables),
        };
        match expression {
            Constant(_) | Variable(_) => value(expression),
            Add(operands) => value(&operands[0]).wrapping_add(value(&operands[1])),
            Multiply(operands) => value(&operands[0]).wrapping_mul(value(&operands[1])),
            And(operands) => value(&operands[0]) & value(&operands[1]),
            Xor(operands) => value(&operands[0]) ^ value(&operands[1]),
            ShiftRight(operands) => value(&operands[0]) >> (value(&operands[1]) % 64),
            Equal(operands) => u64::from(value(&operands[0]) == value(&operands[1])),
            Less(operands) => u64::from(value(&operands[0]) < value(&operands[1])),
        }
    }
}

mod stack {
    use super::{HASH, INDEX, MULTIPLIER, STEPS, SUM, Variables};
    use Instruction::*;

    #[derive(Clone, Copy)]
    pub enum Instruction {
        Push(u64),
        Load(usize),
        Store(usize),
        Add,
        Multiply,
        And,
        Xor,
        ShiftRight,
        JumpIfNotEqual(usize),
        JumpIfLess(usize),
        Return,
    }

    pub fn the_loop() -> Vec<Instruction> {
        let mut code = vec![Load(HASH), Load(INDEX), Xor, Push(MULTIPLIER), Multiply, Store(HASH)];
        code.extend([Load(HASH), Load(HASH), Push(29), ShiftRight, Xor, Store(HASH)]);
        code.extend([Load(INDEX), Push(3), And, Push(0)]);
        let accumulate = [Load(SUM), Load(HASH), Add, Store(SUM)];
        code.push(JumpIfNotEqual(code.len() + 1 + accumulate.len()));
        code.extend(accumulate);
        code.extend([Load(INDEX), Push(1), Add, Store(INDEX)]);
        code.extend([Load(INDEX), Push(STEPS), JumpIfLess(0), Load(SUM), Return]);
        code
    }

    pub fn run(code: &[Instruction]) -> u64 {
        let mut variables = Variables::default();
        let mut stack = Stack { top: 0, depth: 0, below: &mut [0; 256] };
        let mut next = 0;
        loop {
            let instruction = &code[next];
            next += 1;
            match *instruction {
                Push(value) => stack.push(value),
                Load(slot) => stack.push(variables[slot]),
                Store(slot) => variables[slot] = stack.pop(),
                Add => stack.combine(u64::wrapping_add),
                Multiply => stack.combine(u64::wrapping_mul),
                And => stack.combine(|left, right| left & right),
                Xor => stack.combine(|left, right| left ^ right),
                ShiftRight => stack.combine(|left, right| left >> (right % 64)),
                JumpIfNotEqual(target) => {
                    if stack.pop() != stack.pop() {
                        next = target;
                    }
                }
                JumpIfLess(target) => {
                    let (right, left) = (stack.pop(), stack.pop());
                    if left < right {
                        next = target;
                    }
                }
                Return => return stack.pop(),
            }
        }
    }

    /// The top stays in a machine register, and a depth of one byte needs no bounds check.
    struct Stack<'a> {
        top: u64,
        depth: u8,
        below: &'a mut [u64; 256],
    }

    impl Stack<'_> {
        fn push(&mut self, value: u64) {
            self.below[usize::from(self.depth)] = std::mem::replace(&mut self.top, value);
            self.depth += 1;
        }

        fn pop(&mut self) -> u64 {
            self.depth -= 1;
            std::mem::replace(&mut self.top, self.below[usize::from(self.depth)])
        }

        fn combine(&mut self, operation: impl Fn(u64, u64) -> u64) {
            let right = self.pop();
            self.top = operation(self.top, right);
        }
    }
}
