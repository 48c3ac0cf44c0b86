//! Scalar replacement: a small array or struct becomes a register for each of its scalars, which SSA can then follow.
//!
//! It is loaded and stored a scalar at a time. An instruction that needs it whole still gets it, put together just before
//! or taken apart just after. So any can be split, and one is where that saves more than it costs. This works on bytecode,
//! before that goes into SSA.

use super::context::Context;
use super::objects::MAX_SCALARS;
use super::rewrite::{rewrite, temporary};
use crate::bytecode::*;
use rustc_hash::FxHashMap;

/// How many times an instruction in a loop is supposed to run.
const LOOP_WEIGHT: i64 = 8;

/// The way to a scalar within its aggregate, by field or element.
type Path = Vec<u32>;

struct Scalar {
    path: Path,
    steps: Box<[Step]>,
    ty: TypeId,
}

/// What an instruction does with the aggregates that might be split.
enum Access {
    /// Its place goes to the scalar with this index, by so many of its steps.
    Part {
        whole: Reg,
        scalar: usize,
        steps: usize,
    },
    Copy {
        dst: Reg,
        src: Operand,
    },
    /// It loads or stores one whole, at a place that does not start from another.
    Transfer(Reg),
    Other,
}

struct Splitter<'c, 'm> {
    context: &'c mut Context<'m>,
    /// For each aggregate type of the function that is small enough.
    layouts: FxHashMap<TypeId, Option<Vec<Scalar>>>,
    types: Table<Reg, TypeId>,
}

/// Says whether it split any.
pub fn split_aggregates(context: &mut Context, id: FunctionId) -> bool {
    let (types, function) = (&context.module.types, &context.module.functions[id]);
    if !function.registers.values().any(|register| types[register.ty].is_aggregate()) {
        return false;
    }
    let mut function = std::mem::take(&mut context.module.functions[id]);
    let mut splitter = Splitter { context, layouts: FxHashMap::default(), types: function.registers.map(|it| it.ty) };
    function.registers.values().for_each(|register| splitter.lay_out(register.ty));
    let gains = splitter.gains(&function);
    let is_worthwhile = gains.values().any(|&gain| gain > 0);
    if is_worthwhile {
        splitter.split(&mut function, &gains);
    }
    context.module.functions[id] = function;
    is_worthwhile
}

impl Splitter<'_, '_> {
    fn lay_out(&mut self, ty: TypeId) {
        if self.context.module.types[ty].is_aggregate() && !self.layouts.contains_key(&ty) {
            let mut scalars = Vec::new();
            let is_small = self.add_scalars(ty, &[], &[], &mut scalars).is_some();
            self.layouts.insert(ty, is_small.then_some(scalars));
        }
    }

    /// Fails if there are too many, or if a part has none.
    fn add_scalars(&mut self, ty: TypeId, path: &[u32], steps: &[Step], scalars: &mut Vec<Scalar>) -> Option<()> {
        let count = match self.context.module.types[ty] {
            Type::Struct { ref fields, .. } => fields.len() as u64,
            Type::Array { length, .. } => length,
            _ => {
                return (scalars.len() < MAX_SCALARS as usize)
                    .then(|| scalars.push(Scalar { path: path.into(), steps: steps.into(), ty }));
            }
        };
        (1..=MAX_SCALARS).contains(&count).then_some(())?;
        (0..count as u32).try_for_each(|index| {
            let is_struct = matches!(self.context.module.types[ty], Type::Struct { .. });
            let step = if is_struct { Step::Field(index) } else { Step::Index(self.context.word(index.into())) };
            let part = step.part(&self.context.module.types[ty])?;
            self.add_scalars(part, &[path, &[index]].concat(), &[steps, &[step]].concat(), scalars)
        })
    }

    fn scalars_of(&self, reg: Reg) -> Option<&[Scalar]> {
        self.layouts.get(&self.types[reg])?.as_deref()
    }

    /// Whether a whole can go to or from a place a scalar at a time. Storing a reference may change where a path through
    /// memory leads.
    fn can_transfer(&self, whole: Reg, place: &Place, is_store: bool) -> bool {
        let types = &self.context.module.types;
        let may_redirect = is_store && place.steps.len() + usize::from(place.dereference) > 1;
        !matches!(place.root, Root::Register(root) if self.scalars_of(root).is_some())
            && self
                .scalars_of(whole)
                .is_some_and(|scalars| !may_redirect || scalars.iter().all(|it| !types[it.ty].is_reference()))
    }

    fn access(&self, instruction: &Instruction) -> Access {
        let part = |place: &Place| {
            let Root::Register(whole) = place.root else { return None };
            let index = |step: &Step| match *step {
                Step::Field(field) => Some(field),
                Step::Index(index) => self.context.integer(index)?.try_into().ok(),
            };
            let leads_to = |scalar: &Scalar| {
                place.steps.iter().take(scalar.path.len()).map(index).eq(scalar.path.iter().copied().map(Some))
            };
            let scalars = self.scalars_of(whole)?;
            scalars.iter().position(leads_to).map(|scalar| Access::Part {
                whole,
                scalar,
                steps: scalars[scalar].path.len(),
            })
        };
        match *instruction {
            Instruction::Move { dst, src } if self.scalars_of(dst).is_some() => Access::Copy { dst, src },
            Instruction::Load { dst, ref place } if self.can_transfer(dst, place, false) => Access::Transfer(dst),
            Instruction::Store { ref place, src: Operand::Register(src) } if self.can_transfer(src, place, true) => {
                Access::Transfer(src)
            }
            _ => instruction.place().and_then(part).unwrap_or(Access::Other),
        }
    }

    /// The aggregates that an instruction reads whole, and those that it may write.
    fn wholes(&self, instruction: &Instruction, access: &Access) -> (Vec<Reg>, Vec<Reg>) {
        let (mut read, mut written) = (Vec::new(), Vec::new());
        let mut instruction = std::borrow::Cow::Borrowed(instruction);
        match (access, instruction.place().map(|place| place.root)) {
            (Access::Copy { .. } | Access::Transfer(_), _) => return (read, written),
            // Its other operands still count, and may even be the same aggregate.
            (Access::Part { .. }, _) => {
                instruction.to_mut().place_mut().expect("it has a place").root = Root::Global(GlobalId(0))
            }
            (Access::Other, Some(Root::Register(root))) if matches!(*instruction, Instruction::Store { .. }) => {
                written.push(root)
            }
            (Access::Other, _) => {}
        }
        instruction
            .for_each_use(|operand| read.extend(operand.register().filter(|&reg| self.scalars_of(reg).is_some())));
        instruction.for_each_def(|reg| written.push(reg));
        written.retain(|&reg| self.scalars_of(reg).is_some());
        (read, written)
    }

    /// The memory accesses that splitting each register would save, less those that it would add.
    fn gains(&self, function: &Function) -> Table<Reg, i64> {
        let (mut gains, in_loops) = (function.registers.map(|_| 0), function.in_loops());
        let size = |reg| self.scalars_of(reg).map_or(0, |scalars| scalars.len() as i64);
        function.parameters().for_each(|(reg, _)| gains[reg] -= size(reg));
        for (label, instruction) in function.code.iter() {
            let (weight, access) = (if in_loops[label] { LOOP_WEIGHT } else { 1 }, self.access(instruction));
            match access {
                Access::Part { whole, .. } => gains[whole] += weight,
                Access::Copy { dst, src } => {
                    [dst].into_iter().chain(src.register()).for_each(|reg| gains[reg] += weight)
                }
                Access::Transfer(whole) => gains[whole] -= weight * (size(whole) / 4),
                Access::Other => {}
            }
            let (read, written) = self.wholes(instruction, &access);
            read.into_iter().chain(written).for_each(|reg| gains[reg] -= weight * size(reg));
        }
        gains
    }

    fn split(&mut self, function: &mut Function, gains: &Table<Reg, i64>) {
        let split = |(reg, &gain)| {
            self.scalars_of(reg)
                .filter(|_| gain > 0)
                .unwrap_or_default()
                .iter()
                .map(|it| temporary(function, it.ty))
                .collect()
        };
        let parts: Table<Reg, Vec<Reg>> = gains.iter().map(split).collect();
        let scalar_types = self.layouts.values().flatten().flatten().map(|scalar| scalar.ty);
        let whole_types = self.layouts.iter().filter(|(_, scalars)| scalars.is_some()).map(|(&ty, _)| ty);
        let types: Vec<_> = scalar_types.chain(whole_types).collect();
        let zeros: FxHashMap<_, _> = types.into_iter().map(|ty| (ty, self.context.constant(ty, Value::Zero))).collect();

        let is_reference = function.registers.map(|it| self.context.module.types[it.ty].is_reference());
        // Each scalar of `whole`, with its register in `split`, which has the same type.
        let pairs = |split: Reg, whole: Reg| {
            let place = move |scalar: &Scalar| Place {
                root: Root::Register(whole),
                steps: scalar.steps.clone(),
                dereference: false,
            };
            parts[split].iter().copied().zip(self.scalars_of(split).unwrap_or_default().iter().map(place))
        };
        let take_apart = |split, whole| pairs(split, whole).map(|(dst, place)| Instruction::Load { dst, place });
        let put_together = |split: Reg, whole: Reg| {
            // Stores to its parts alone would leave the whole live, and the collector would keep what it held before.
            let is_traced = parts[split].iter().any(|&part| is_reference[part]);
            let clear = is_traced.then(|| Instruction::Move { dst: whole, src: zeros[&self.types[whole]] });
            clear
                .into_iter()
                .chain(pairs(split, whole).map(|(src, place)| Instruction::Store { place, src: src.into() }))
        };

        let prologue = function.parameters().flat_map(|(reg, _)| take_apart(reg, reg)).collect();
        rewrite(function, prologue, |function, instruction| {
            let (access, is_split) = (self.access(&instruction), |reg: Reg| !parts[reg].is_empty());
            let mut emit = |instructions: &mut dyn Iterator<Item = Instruction>| {
                instructions.for_each(|it| _ = function.code.push(it))
            };
            let moves = |dst: Reg, sources: Vec<Operand>| {
                parts[dst].iter().zip(sources).map(|(&dst, src)| Instruction::Move { dst, src })
            };
            let (read, written) = self.wholes(&instruction, &access);
            let instruction = match access {
                Access::Copy { dst, src: Operand::Register(src) } if is_split(dst) && is_split(src) => {
                    return emit(&mut moves(dst, parts[src].iter().map(|&part| part.into()).collect()));
                }
                Access::Copy { dst, src: Operand::Register(src) } if is_split(dst) => {
                    return emit(&mut take_apart(dst, src));
                }
                Access::Copy { dst, src: Operand::Register(src) } if is_split(src) => {
                    return emit(&mut put_together(src, dst));
                }
                // The only constant of an array or a struct is zero.
                Access::Copy { dst, .. } if is_split(dst) => {
                    return emit(&mut moves(
                        dst,
                        self.scalars_of(dst).unwrap_or_default().iter().map(|it| zeros[&it.ty]).collect(),
                    ));
                }
                // The first access makes all the checks, so the rest cannot fault halfway.
                Access::Transfer(whole) if is_split(whole) => {
                    let Place { root, steps, .. } = instruction.place().expect("it has a place");
                    return emit(&mut pairs(whole, whole).map(|(reg, part)| {
                        let place = Place { root: *root, steps: [&steps[..], &part.steps].concat().into(), ..part };
                        match instruction {
                            Instruction::Load { .. } => Instruction::Load { dst: reg, place },
                            _ => Instruction::Store { place, src: reg.into() },
                        }
                    }));
                }
                Access::Part { whole, scalar, steps } if is_split(whole) => {
                    through(instruction, parts[whole][scalar], steps)
                }
                _ => instruction,
            };
            emit(&mut read.into_iter().flat_map(|reg| put_together(reg, reg)));
            emit(&mut [instruction].into_iter().chain(written.into_iter().flat_map(|reg| take_apart(reg, reg))));
        });
    }
}

/// The same access, with the first steps of its place replaced by a register.
fn through(mut instruction: Instruction, scalar: Reg, steps: usize) -> Instruction {
    let place = instruction.place_mut().expect("it has a place");
    *place = Place { root: Root::Register(scalar), steps: place.steps[steps..].into(), dereference: place.dereference };
    let is_whole = place.steps.is_empty() && !place.dereference;
    match instruction {
        Instruction::Load { dst, .. } if is_whole => Instruction::Move { dst, src: scalar.into() },
        Instruction::Store { src, .. } if is_whole => Instruction::Move { dst: scalar, src },
        other => other,
    }
}
