//! Tiering, the stack, the heap and the limits.

use crate::{assemble, engines, run};
use apvm::{Engine, Options, Program, Stop, Tier};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

fn panic_message(outcome: Result<(), Stop>) -> String {
    match outcome {
        Err(Stop::Panic(panic)) => panic.message,
        other => panic!("expected a panic, found {other:?}"),
    }
}

#[test]
fn hot_code_moves_to_the_jit_and_cold_code_does_not() {
    let program = assemble(
        "once {}
        twice(x i64) i64 { add x x x
            ret x }
        main { call once
        again: call r2 = twice(r1)
            add r3 r3 r2
            add r1 r1 1
            blt r1 100000 again
            iout r3 }",
    );
    let tiers = |engine| {
        let (output, run) = run(&program, &Options { engine, ..Options::default() });
        assert_eq!(output, "9999900000\n");
        assert_eq!(run.jit_unavailable.is_some(), !cfg!(jit) && engine != Engine::Interpreter);
        run.functions.iter().map(|function| (function.tier, function.calls, function.back_edges)).collect::<Vec<_>>()
    };
    let interpreted = [(Tier::Interpreted, 1, 0), (Tier::Interpreted, 100_000, 0), (Tier::Interpreted, 1, 99_999)];
    assert_eq!(tiers(Engine::Interpreter), interpreted);
    if cfg!(jit) {
        assert_eq!(
            tiers(Engine::Auto),
            [(Tier::Interpreted, 1, 0), (Tier::Compiled, 5000, 0), (Tier::CompiledLoop, 1, 5000)]
        );
        assert_eq!(tiers(Engine::Jit), [(Tier::Compiled, 1, 0), (Tier::Inlined, 0, 0), (Tier::Compiled, 1, 0)]);
    } else {
        assert_eq!([tiers(Engine::Auto), tiers(Engine::Jit)], [interpreted; 2]);
    }
}

#[test]
fn a_function_too_large_to_compile_or_analyse_is_interpreted() {
    let body: String = (1..=12_000).map(|n| format!("add r{n} r{} 1\nblt r{n} 0 end\n", n - 1)).collect();
    let program = assemble(&format!(
        "main {{ var p, q *u8\n new p\n store *p 7\n {body} end: new q\n bne p q apart\n ret
        apart: var x u8\n load x *p\n add r1 r12000 x\n iout r1 }}"
    ));
    let (output, run) =
        run(&program, &Options { engine: Engine::Jit, collect_at_every_allocation: true, ..Options::default() });
    assert_eq!(output, "12007\n");
    assert_eq!(run.functions[0].compile_error.as_deref(), cfg!(jit).then_some("it is too large"));
}

#[test]
fn recursion_deeper_than_the_machine_stack_goes_on_in_the_interpreter() {
    let program = assemble(
        "sum(n i64) i64 { beq n 0 done
            sub r1 n 1
            call r1 = sum(r1)
            add n n r1
        done: ret n }
        main { call r1 = sum(3_500_000)
            iout r1 }",
    );
    for options in engines() {
        assert_eq!(run(&program, &options).0, "6125001750000\n");
    }
}

#[test]
fn garbage_is_collected_and_live_objects_hit_the_limit() {
    let source = "type Link = struct { next *Link, payload []u64 }
        main { var head, link *Link
            var payload []u64
        again: new link
            rem r2 r1 3000
            make payload r2
            store link.payload payload
            store link.next KEPT
            mov head link
            add r1 r1 1
            blt r1 6000 again
            iout r1 }";
    for options in engines() {
        let options = Options { heap_bytes: 8 << 20, ..options };
        assert_eq!(run(&assemble(&source.replace("KEPT", "nil")), &options).0, "6000\n");
        let message = panic_message(run(&assemble(&source.replace("KEPT", "head")), &options).1.outcome);
        assert!(message.starts_with("out of memory"), "{message}");
    }
}

#[test]
fn a_long_list_survives_collections() {
    let program = assemble(
        "type Link = struct { value i64, next *Link }
        main { var head, link *Link
        grow: new link
            new link
            store link.value r1
            store link.next head
            mov head link
            add r1 r1 1
            blt r1 500_000 grow
        walk: load r2 head.value
            add r3 r3 r2
            load head head.next
            bne head nil walk
            iout r3 }",
    );
    for options in engines() {
        assert_eq!(run(&program, &options).0, "124999750000\n");
    }
}

#[test]
fn the_interrupt_flag_stops_loops_and_recursion() {
    let fork =
        "fork(n i64) { beq n 0 done\n sub n n 1\n call fork(n)\n call fork(n)\n done: }\n main { call fork(100) }";
    for source in ["main { again: jmp again }", fork] {
        for options in engines() {
            let (program, flag) = (assemble(source), Arc::new(AtomicBool::new(false)));
            let options = Options { interrupt: Some(flag.clone()), ..options };
            let running = std::thread::spawn(move || run(&program, &options).1.outcome);
            std::thread::sleep(std::time::Duration::from_millis(20));
            flag.store(true, Ordering::Relaxed);
            assert!(matches!(running.join().unwrap(), Err(Stop::Interrupted)));
        }
    }
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let chain = |link: &str| -> String {
        (1..5000).map(|n| format!("type T{n} = {}\n", link.replace('T', &format!("T{}", n - 1)))).collect()
    };
    let reversed: String = chain("struct { x T }").lines().rev().map(|line| format!("{line}\n")).collect();
    let spelled = format!("var x {}u8", "*".repeat(100_000));
    for source in [chain("[1]T"), chain("struct { x T }"), reversed, spelled] {
        let error = Program::assemble("deep", &format!("type T0 = u8\n{source}")).unwrap_err().to_string();
        assert!(error.contains("a type nests more than 100 levels deep"), "{error}");
    }
}

#[test]
fn a_long_literal_is_stored_and_listed_once() {
    let source = format!("main {{\n{}}}\nconst long = \"{}\"", "len r1 long\n".repeat(100), "x".repeat(100_000));
    let program = assemble(&source);
    assert!(program.to_bytes().len() < 110_000 && program.disassemble().to_string().len() < 110_000);
}

#[test]
fn a_long_function_with_many_warm_loops_is_not_compiled_for_each() {
    let loops: String =
        (0..300).map(|n| format!("bne n {n} skip{n}\n l{n}: add r1 r1 1\n blt r1 6000 l{n}\n skip{n}:\n")).collect();
    let source = format!("f(n i64) {{\n{loops}}}\nmain {{ again: call f(r1)\n add r1 r1 1\n blt r1 300 again }}");
    let (_, run) = run(&assemble(&source), &Options::default());
    assert_eq!((run.functions[0].tier, run.functions[0].back_edges), (Tier::Interpreted, 300 * 5999));
}

#[test]
fn a_panic_passes_through_a_million_tries() {
    let program = assemble(
        "descend(depth *i64) { var f func()
            var message string
            var trace []u64
            load r1 *depth
            div r2 1 r1
            sub r1 r1 1
            store *depth r1
            closure f descend depth
            try r0 f
            caught.message message
            bgt r1 500_000 raise
            mov trace nil
            panic message
        raise: beq r1 500_001 anew
            caught.trace trace
        anew: panic message trace }
        main { var depth *i64
            new depth
            store *depth 1_000_000
            call descend(depth) }",
    );
    for options in engines() {
        let Err(Stop::Panic(panic)) = run(&program, &options).1.outcome else { panic!("it must panic") };
        assert_eq!(panic.message, "runtime error: integer divide by zero");
        let lines: Vec<_> = panic.backtrace.iter().map(|caller| caller.line).collect();
        assert_eq!(lines, [&[16][..], &[9; 30], &[20]].concat());
        assert_eq!(panic.omitted_calls + lines.len(), 500_000);
    }
}

#[test]
fn a_trace_has_the_calls_of_its_own_time() {
    let program = assemble(
        "fail(_ *u8) { panic \"failed\" }
        attempt() []u64 { var f func()
            var trace []u64
            closure f fail nil
            try r0 f
            caught.trace trace
            ret trace }
        twice() []u64 { var trace []u64
            call trace = attempt()
            call trace = attempt()
            ret trace }
        main { var trace []u64
        again: call trace = twice()
            call trace = attempt()
            call trace = twice()
            add r1 r1 1
            blt r1 5 again
            panic \"later\" trace }",
    );
    for options in engines() {
        let Err(Stop::Panic(panic)) = run(&program, &options).1.outcome else { panic!("it must panic") };
        assert_eq!(panic.backtrace.iter().map(|caller| caller.line).collect::<Vec<_>>(), [1, 5, 10, 15]);
    }
}

#[test]
fn a_map_serves_as_a_queue_in_little_memory() {
    let source = "main { var queue map[i64]i64
            make queue 0
        again: put queue r1 r1
            add r1 r1 1
            ble r1 LENGTH again
            next r0 r2 r0 r0 queue 0:u192
            delete queue r2
            blt r1 1_000_000 again
            iout r2 }";
    for options in engines() {
        let options = Options { heap_bytes: 24 << 20, ..options };
        assert_eq!(run(&assemble(&source.replace("LENGTH", "100_000")), &options).0, "899999\n");
        let message = panic_message(run(&assemble(&source.replace("LENGTH", "999_999")), &options).1.outcome);
        assert!(message.starts_with("out of memory"), "{message}");
    }
}

#[test]
fn values_nested_a_hundred_thousand_deep_are_compared_and_hashed() {
    let program = assemble(
        "type Link = struct { next any, number i64 }
        class link \"Link\" Link
        chain() any { var head any
            var node Link
        again: store node.next head
            box head link node
            add r1 r1 1
            blt r1 100_000 again
            ret head }
        main { var a, b any
            var set map[any]bool
            var found bool
            call a = chain()
            call b = chain()
            make set 0
            put set a true
            lookup found r0 set b
            print found }",
    );
    assert_eq!(run(&program, &Options::default()).0, "true");
}

#[test]
fn types_that_share_their_parts_are_listed_once() {
    let types: String = (1..2000).map(|n| format!("type F{n} = func(F{0}, F{0}) []F{0}\n", n - 1)).collect();
    let source = format!("type F0 = u8\n{types}var f F1999");
    let listing = assemble(&source).disassemble().to_string();
    assert!(listing.len() < 2 * source.len());
    assert_eq!(assemble(&listing).disassemble().to_string(), listing);
    assert!(Program::assemble("wrong", &format!("{source} = 1")).unwrap_err().to_string().len() < 1000);
}

#[test]
fn a_built_in_function_must_have_its_signature() {
    let program = assemble("extern `math.Sin`(x f32) f64\nmain {}");
    let error = program.run(&Options::default(), apvm::Console::new(std::io::sink(), std::io::sink())).unwrap_err();
    assert_eq!(error.to_string(), "the built-in function `math.Sin` must be declared as a func(f64) f64");
}
