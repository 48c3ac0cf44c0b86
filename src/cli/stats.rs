//! The table that `--stats` shows.

use apvm::{FunctionStats, Run, Tier};

pub fn table(run: &Run) -> String {
    let name_width = run.functions.iter().map(|function| function.name.chars().count()).max().unwrap_or(0).clamp(8, 40);
    let row = |[name, calls, back_edges, tier, time, size]: [&str; 6]| {
        format!("{name:<name_width$}  {calls:>10}  {back_edges:>12}  {tier:<13}  {time:>12}  {size:>10}")
    };
    let mut lines = vec![row(["function", "calls", "back edges", "tier", "compile time", "code bytes"])];
    for FunctionStats { name, calls, back_edges, tier, compile_time, code_bytes, .. } in &run.functions {
        let time = format!("{:.3} ms", compile_time.as_secs_f64() * 1e3);
        let (calls, back_edges, size) = (calls.to_string(), back_edges.to_string(), code_bytes.to_string());
        lines.push(row(match tier {
            Tier::Interpreted => [name, &calls, &back_edges, "interp", "-", "-"],
            Tier::Inlined => [name, &calls, &back_edges, "jit (inlined)", "-", "-"],
            Tier::CompiledLoop => [name, &calls, &back_edges, "jit (loop)", &time, &size],
            Tier::Compiled => [name, &calls, &back_edges, "jit", &time, &size],
        }));
    }
    for function in &run.functions {
        lines.extend(function.compile_error.iter().map(|error| format!("{} was not compiled: {error}", function.name)));
    }
    lines.extend(run.jit_unavailable.iter().map(|reason| format!("nothing more could be compiled: {reason}")));
    lines.join("\n")
}
