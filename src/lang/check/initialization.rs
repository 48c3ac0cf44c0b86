//! Package variables, the order in which they and the `init` functions run, and the module's `main`.

use super::package::refers_to_itself;
use super::*;
use crate::lang::tree::{Function, Global};
use petgraph::graph::{DiGraph, NodeIndex};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Copy)]
pub enum Reference {
    Global(GlobalId),
    Function(FunctionId),
}

#[derive(Default)]
pub struct Initialization<'a> {
    initializers: Table<InitializerId, Initializer<'a>>,
    owners: Table<GlobalId, InitializerId>,
    init_functions: Vec<(FileId, FunctionId)>,
}

/// One variable, or several that get their values from one expression.
struct Initializer<'a> {
    file: FileId,
    group: ast::ValueGroup<'a>,
    globals: Progress<Vec<GlobalId>>,
    statement: Option<Statement<'a>>,
    references: Vec<Reference>,
}

impl<'a> Checker<'a> {
    pub(super) fn declare_initializer(&mut self, file: FileId, group: ast::ValueGroup<'a>) -> InitializerId {
        let initializer =
            Initializer { file, group, globals: Progress::Waiting, statement: None, references: Vec::new() };
        self.initialization.initializers.push(initializer)
    }

    pub(super) fn run_at_start(&mut self, file: FileId, function: FunctionId) {
        self.initialization.init_functions.push((file, function));
    }

    /// One of an initializer's variables. Its value is checked now only if its type comes from there.
    pub(super) fn global(&mut self, id: InitializerId, position: usize, span: Span) -> Checked<GlobalId> {
        let Initializer { file, group, ref mut globals, .. } = self.initialization.initializers[id];
        match globals {
            Progress::Done(globals) => return Ok(globals[position]),
            Progress::Failed => return Err(Refusal::Reported),
            Progress::UnderWay => return Err(refers_to_itself(group.names[position], span).into()),
            Progress::Waiting => *globals = Progress::UnderWay,
        }
        let declared = self.declare_globals(id, file, group);
        self.initialization.initializers[id].globals =
            declared.as_ref().map_or(Progress::Failed, |it| Progress::Done(it.clone()));
        Ok(declared?[position])
    }

    fn declare_globals(
        &mut self,
        id: InitializerId,
        file: FileId,
        group: ast::ValueGroup<'a>,
    ) -> Checked<Vec<GlobalId>> {
        let add = |this: &mut Self, name: &ast::Name, ty| {
            this.initialization.owners.push(id);
            this.program.globals.push(Global { name: this.symbol(file, name.text), ty, initial: None })
        };
        let Some(ty) = group.ty else {
            let values = self.initial_values(group, None)?;
            let globals: Vec<_> =
                group.names.iter().zip(&values).map(|(name, value)| add(self, name, value.ty)).collect();
            self.initialize(id, &globals, values);
            return Ok(globals);
        };
        let ty = self.ty(ty)?;
        let globals: Vec<_> = group.names.iter().map(|name| add(self, name, ty)).collect();
        let targets = globals.clone();
        self.bodies.push(Box::new(move |this| {
            this.within(Scope::new(file, None), |this| {
                this.initial_values(group, Some(ty)).map(|values| this.initialize(id, &targets, values))
            })
        }));
        Ok(globals)
    }

    fn initialize(&mut self, id: InitializerId, globals: &[GlobalId], mut values: Vec<Expr<'a>>) {
        let initializer = &mut self.initialization.initializers[id];
        initializer.references = std::mem::take(&mut self.scope.references);
        if values.len() == 1 && values[0].is_static(&self.program.types) {
            self.program.globals[globals[0]].initial = values.pop();
        } else if !initializer.group.values.is_empty() {
            let targets =
                globals.iter().zip(&values).map(|(&id, value)| Some(Kind::Global(id).at(value.ty, value.span)));
            initializer.statement = Some(Statement::Assign(targets.collect(), values));
        }
    }

    /// Makes the module's `main`, which initialises the packages and then calls the program's.
    pub(super) fn entry_point(&mut self, main: Option<FunctionDeclarationId>) -> Checked {
        let main = main.map(|main| self.instantiate(main, &[], Span::NOWHERE)).transpose()?;
        // A value that is thrown needs a handler to describe it, and that may bring more code with it.
        let handler = self.runtime_uses("throw").then(|| self.runtime_function("describeUncaught")).transpose()?;
        if self.functions.recovers_elsewhere
            && let Entity::Global(offered) = self.standard_member("runtime", "offered")?
        {
            self.program.offered_panic = Some(offered);
        }
        self.finish_tasks();
        let calls = self.start_up().into_iter().chain(main);
        let call =
            |function, arguments| Statement::Evaluate(Kind::Call(function, arguments).at(Ty::NOTHING, Span::NOWHERE));
        let glue = |name: &str, mut body: Vec<_>| {
            body.push(Statement::Return(Vec::new(), Span::NOWHERE));
            Function { name: name.into(), body: Some(body), is_glue: true, ..Function::default() }
        };
        let mut body = calls.map(|function| call(function, Vec::new())).collect();
        if let Some(handler) = handler {
            body = vec![call(
                handler,
                vec![self.thunk(Function { captures: Some(Vec::new()), ..glue("main.start", body) })],
            )];
        }
        self.add_function(glue(if main.is_some() { "main" } else { "init" }, body));
        Ok(())
    }

    /// The functions to call before `main`. Variables that follow each other in one file share one.
    fn start_up(&mut self) -> Vec<FunctionId> {
        let mut functions = Vec::new();
        let mut open = None;
        for step in self.order_of_steps() {
            let id = match step {
                Step::Call(function) => {
                    functions.push(function);
                    open = None;
                    continue;
                }
                Step::Initialize(id) => id,
            };
            let Initializer { file, group, ref mut statement, .. } = self.initialization.initializers[id];
            let Some(statement) = statement.take() else { continue };
            let function =
                open.filter(|&(open_file, _)| open_file == file).map(|(_, function)| function).unwrap_or_else(|| {
                    let (name, span) = (format!("{}.init", self.package_name(file)), group.names[0].span);
                    let body = Some(vec![Statement::Return(Vec::new(), span)]);
                    *functions.push_mut(self.add_function(Function { name, span, body, ..Function::default() }))
                });
            open = Some((file, function));
            let body = self.program.functions[function].body.get_or_insert_default();
            body.insert(body.len() - 1, statement);
        }
        functions
    }

    /// Go's order: again and again, the first variable that needs none that is still waiting, even by way of functions.
    fn order_of_steps(&mut self) -> Vec<Step> {
        let Initialization { initializers, owners, init_functions } = &self.initialization;
        let rank = |file| self.turn_of(file);
        let mut calls: Vec<_> =
            init_functions.iter().map(|&(file, function)| (rank(file), Step::Call(function))).collect();
        calls.sort_by_key(|&(rank, _)| rank);

        let node = |reference: &Reference| match *reference {
            Reference::Global(global) => owners[global].index(),
            Reference::Function(function) => initializers.len() + function.index(),
        };
        let needs: Vec<_> =
            initializers.values().map(|it| &it.references).chain(self.functions.references.values()).collect();
        let mut graph = DiGraph::<(), ()>::with_capacity(needs.len(), 0);
        needs.iter().for_each(|_| _ = graph.add_node(()));
        graph.extend_with_edges(
            (0..).zip(&needs).flat_map(|(from, list)| list.iter().map(move |to| (from, node(to) as u32))),
        );

        // Functions that call each other wait as one. A variable in such a circle is a mistake.
        let circles = petgraph::algo::kosaraju_scc(&graph);
        let variable_in = |circle: &[NodeIndex]| {
            circle.iter().min().map(|node| InitializerId::new(node.index())).filter(|&id| initializers.contains(id))
        };
        let (mut circle_of, mut cycles) = (vec![0; needs.len()], Vec::new());
        for (index, circle) in circles.iter().enumerate() {
            circle.iter().for_each(|node| circle_of[node.index()] = index);
            if let Some(id) =
                variable_in(circle).filter(|_| circle.len() > 1 || graph.contains_edge(circle[0], circle[0]))
            {
                let name = initializers[id].group.names[0];
                let problem = name.span.problem(format!("the initial value of `{}` depends on itself", name.text));
                cycles.push(problem.help("assign it in `func init()`"));
            }
        }
        let (mut waiting_on, mut dependents) = (vec![0; circles.len()], vec![Vec::new(); circles.len()]);
        for edge in graph.raw_edges() {
            let (from, to) = (circle_of[edge.source().index()], circle_of[edge.target().index()]);
            if from != to {
                waiting_on[from] += 1;
                dependents[to].push(from);
            }
        }
        let turn = |circle: usize| {
            Reverse((variable_in(&circles[circle]).map(|id| (rank(initializers[id].file), id)), circle))
        };
        let mut ready: BinaryHeap<_> = (0..circles.len()).filter(|&circle| waiting_on[circle] == 0).map(turn).collect();
        let (mut steps, mut calls) = (Vec::new(), calls.into_iter().peekable());
        while let Some(Reverse((variable, circle))) = ready.pop() {
            if let Some((rank, id)) = variable {
                steps
                    .extend(std::iter::from_fn(|| calls.next_if(|&(earlier, _)| earlier < rank)).map(|(_, call)| call));
                steps.push(Step::Initialize(id));
            }
            for &dependent in &dependents[circle] {
                waiting_on[dependent] -= 1;
                ready.extend((waiting_on[dependent] == 0).then(|| turn(dependent)));
            }
        }
        steps.extend(calls.map(|(_, call)| call));
        cycles.into_iter().for_each(|cycle| self.report(cycle));
        steps
    }
}

#[derive(Clone, Copy)]
enum Step {
    Initialize(InitializerId),
    Call(FunctionId),
}
