//! What an `any` holds, and the methods of its class.
//!
//! An `any` is an address and a class, and a function value is an address and a function. So a method is bound by
//! pairing the one's address with the function that a table gives for its class.

#![allow(unsafe_code)]

use super::{Address, Frame, Location, Packing, Site, Slot};
use crate::bytecode::*;
use foldhash::HashMap;
use std::sync::{Mutex, OnceLock};

/// What is worked out about a module's classes, each part when it is first needed.
pub struct Classes {
    never_write: Table<ClassId, OnceLock<bool>>,
    by_method_name: OnceLock<HashMap<Vec<u8>, Vec<Implementation>>>,
    tables: Mutex<HashMap<Selector, Vec<u64>>>,
}

type Implementation = (ClassId, FunctionId);

/// A method's name, and its type once it is bound.
type Selector = (Vec<u8>, TypeId);

impl Classes {
    pub fn new(module: &Module) -> Self {
        Self {
            never_write: module.classes.map(|_| OnceLock::new()),
            by_method_name: OnceLock::new(),
            tables: Mutex::default(),
        }
    }

    fn methods_named(&self, module: &Module, name: &[u8]) -> &[Implementation] {
        let index = self.by_method_name.get_or_init(|| {
            let mut index = HashMap::<_, Vec<_>>::default();
            for (id, class) in module.classes.iter() {
                for Method { name, function } in &class.methods {
                    index.entry(name.clone().into_bytes()).or_default().push((id, *function));
                }
            }
            index
        });
        index.get(name).map_or(&[], Vec::as_slice)
    }
}

/// One method of every class that has it. The low bits of a class pick an entry, which has a class in its high half
/// and that class's function in its low half. The table is just large enough that no two classes share one.
#[derive(Clone, Copy)]
pub struct MethodTable {
    pub start: Address,
    pub mask: u64,
}

impl MethodTable {
    /// The table for a `method` instruction. It stays where it is for as long as the image lives.
    pub fn new(site: Site, dst: Reg, name: Operand) -> Self {
        let (module, classes) = (site.module(), &site.image.classes);
        let Operand::Constant(name) = name else { unreachable!("the verifier requires a constant") };
        let name: &[u8] = if let Value::String(bytes) = &module.constants[name].value { bytes } else { b"" };
        let mut tables = classes.tables.lock().expect("nothing panics while holding the lock");
        let entries = tables.entry((name.into(), site.type_id(dst))).or_insert_with(|| {
            let mut methods = classes.methods_named(module, name).to_vec();
            methods.retain(|&(_, function)| module.functions[function].environment(site.ty(dst)).is_some());
            methods.dedup_by_key(|&mut (class, _)| class);
            let mut sizes = (methods.len().next_power_of_two().ilog2()..).map(|bits| 1 << bits);
            sizes.find_map(|size| Self::entries(&methods, size)).expect("no two classes share all their bits")
        });
        Self { start: Address::of(&entries[..]), mask: entries.len() as u64 - 1 }
    }

    fn entries(methods: &[Implementation], size: usize) -> Option<Vec<u64>> {
        let mut entries = vec![0; size];
        let are_apart = methods.iter().all(|&(class, function)| {
            let entry = &mut entries[class.to_word() as usize % size];
            std::mem::replace(entry, class.to_word() << 32 | function.to_word()) == 0
        });
        are_apart.then_some(entries)
    }

    /// The word of a function, or 0, for the word of a class.
    #[inline(always)]
    pub fn find(self, class: u64) -> u64 {
        // SAFETY: the mask keeps the index within the table, and the image outlives the code that was made from it.
        let entry: u64 = unsafe { self.start.plus((class & self.mask) * 8).read() };
        if entry >> 32 == class { entry & u64::from(u32::MAX) } else { 0 }
    }
}

impl Site<'_> {
    /// The address that `box` can use every time, if the value needs no copy: it is empty, or it is a constant and
    /// no method could change it.
    pub fn lasting_box(self, class: ClassId, src: Operand) -> Option<Address> {
        let module = self.module();
        let never_writes = || module.classes[class].methods.iter().all(|it| only_reads(&module.functions[it.function]));
        match src {
            _ if self.ty(src).is_pointer() => None,
            _ if self.words(src) == 0 => Some(Address::EMPTY),
            Operand::Constant(id) if *self.image.classes.never_write[class].get_or_init(never_writes) => {
                Some(Packing::of(module, self.type_id(src)).view(Address::of(self.image.constant(id))))
            }
            _ => None,
        }
    }
}

/// Whether a function does nothing with its first parameter but load through it.
fn only_reads(function: &Function) -> bool {
    function.code.values().all(|instruction| {
        let mut uses_pointer = false;
        instruction.for_each_use(|operand| uses_pointer |= operand == Reg(0).into());
        !uses_pointer
            || matches!(instruction, Instruction::Load { place, .. } if place.dereference || !place.steps.is_empty())
    })
}

/// An `unbox`, but for its panic.
#[derive(Clone, Copy)]
pub struct Unboxing {
    dst: Slot,
    src: Location,
    class: ClassId,
    /// `None` for a pointer, which the `any` holds itself.
    packing: Option<Packing>,
}

impl Unboxing {
    pub fn new(site: Site, dst: Reg, class: ClassId, src: Operand) -> Self {
        let packing = (!site.ty(dst).is_pointer()).then(|| Packing::of(site.module(), site.type_id(dst)));
        Self { dst: site.slot(dst), src: site.location(src), class, packing }
    }

    /// `None` if the `any` holds another class.
    #[inline(always)]
    pub fn run(self, frame: Frame) -> Option<()> {
        let [address, class] = frame.read(self.src);
        (class == self.class.to_word()).then(|| match self.packing {
            // SAFETY: an `any` of this class has the address of a value of its type, which is also the register's.
            Some(packing) => unsafe { packing.load(frame.address_of(self.dst), Address::from_word(address)) },
            None => frame.set(self.dst, address),
        })
    }
}
