//! Statements on places, objects, slices and strings.

use super::function::{Writer, emit};
use super::types::Shape;
use crate::common::value::Type;
use crate::numbers::types::is_big;
use crate::random::Random;

/// A longer slice or string does not grow, so that joining one to itself in a loop cannot fill memory.
const LONGEST_SEQUENCE: u32 = 200;

struct Place {
    text: String,
    shape: Shape,
    storage: Storage,
}

#[derive(PartialEq)]
enum Storage {
    Register,
    Memory,
    String,
}

impl Writer<'_> {
    pub fn load(&mut self) {
        let place = self.place();
        emit!(self, "load {} {}", self.register(&place.shape), place.text);
    }

    pub fn store(&mut self) {
        let place = self.place();
        if place.storage != Storage::String {
            let levels = self.rng.u32(..2);
            emit!(self, "store {} {}", place.text, self.fresh(&place.shape, levels));
        }
    }

    /// An interior pointer may be all that keeps its object alive.
    pub fn take_address(&mut self) {
        let place = self.place();
        if place.storage == Storage::Memory {
            emit!(self, "addr {} {}", self.register(&place.shape.pointer()), place.text);
        }
    }

    /// A random walk from a register or a global, with a guard before each step that could panic.
    fn place(&mut self) -> Place {
        let mut place = match self.shape_where(Shape::has_parts) {
            Some(shape) if !self.rng.one_in(3) => {
                Place { text: self.register(&shape), shape, storage: Storage::Register }
            }
            _ => {
                let (text, shape) = self.rng.pick(&self.plan.globals);
                Place { text, shape, storage: Storage::Memory }
            }
        };
        for _ in 0..self.rng.pick(&[0, 1, 1, 1, 1, 2, 2, 4]) {
            let Place { text, shape, storage } = &mut place;
            if let Shape::Pointer(target) = shape.clone() {
                let pointer = self.load_temporary(text, shape);
                self.guard(&format!("beq {pointer} nil"));
                (*shape, *storage) = ((*target).clone(), Storage::Memory);
                if !matches!(shape, Shape::Struct(_) | Shape::Array(1.., _)) || self.rng.one_in(4) {
                    text.insert(0, '*');
                    break;
                }
            }
            self.step(&mut place);
        }
        place
    }

    /// Into a field or an element, if there is one.
    fn step(&mut self, place: &mut Place) {
        let (bound, part) = match place.shape.clone() {
            Shape::Struct(number) => {
                let fields = &self.plan.types.structs[number];
                let field = self.rng.u32(..fields.len() as u32);
                place.text += &format!(".field{field}");
                place.shape = fields[field as usize].clone();
                return;
            }
            Shape::Array(length @ 1.., element) => (length.to_string(), (*element).clone()),
            Shape::Slice(element) => {
                place.storage = Storage::Memory;
                (self.nonzero_length(place), (*element).clone())
            }
            Shape::STRING => {
                place.storage = Storage::String;
                (self.nonzero_length(place), Shape::U8)
            }
            _ => return,
        };
        place.text += &format!("[{}]", self.below(&bound));
        place.shape = part;
    }

    fn nonzero_length(&mut self, place: &Place) -> String {
        let sequence = self.load_temporary(&place.text, &place.shape);
        let length = self.measure("len", &sequence);
        self.guard(&format!("beq {length} 0"));
        length
    }

    fn measure(&mut self, mnemonic: &str, sequence: &str) -> String {
        let measure = self.temporary(&Shape::I64);
        emit!(self, "{mnemonic} {measure} {sequence}");
        measure
    }

    pub fn allocate(&mut self) {
        let Some(shape) = self.shape_where(Shape::has_parts) else { return };
        let value = self.fresh(&shape, 2);
        emit!(self, "mov {} {value}", self.register(&shape));
    }

    /// A new value, with new parts for so many levels. Nothing else refers to them, so the collector has only one way
    /// to find each.
    fn fresh(&mut self, shape: &Shape, levels: u32) -> String {
        if matches!(*shape, Shape::Scalar(Type::Number(ty)) if is_big(ty)) && self.signature.allocates {
            return self.fresh_big(shape);
        } else if !shape.has_parts() || !self.signature.allocates || levels == 0 && *shape != Shape::STRING {
            return self.operand(shape);
        }
        let value = self.temporary(shape);
        let elements = |length: u32, element: &Shape| -> Vec<_> {
            (0..length.min(3)).map(|index| (format!("{value}[{index}]"), element.clone(), levels - 1)).collect()
        };
        let parts = match shape {
            Shape::Scalar(_) => {
                emit!(self, "format {value} {}", self.operand(&Shape::I64));
                Vec::new()
            }
            Shape::Pointer(target) => {
                emit!(self, "new {value}");
                vec![(format!("*{value}"), (**target).clone(), levels)]
            }
            Shape::Slice(element) => {
                // The largest capacity is past the size classes of the heap.
                let length = self.rng.u32(..4);
                emit!(self, "make {value} {length} {}", self.rng.pick(&["", "", "5", "1100"]));
                elements(length, element)
            }
            Shape::Array(length, element) => elements(*length, element),
            Shape::Struct(number) => {
                let field = |(at, field): (usize, &Shape)| (format!("{value}.field{at}"), field.clone(), levels - 1);
                self.plan.types.structs[*number].iter().enumerate().map(field).collect()
            }
        };
        for (place, part, levels) in parts {
            emit!(self, "store {place} {}", self.fresh(&part, levels));
        }
        value
    }

    fn sequence_shape(&mut self) -> Shape {
        self.shape_where(|shape| matches!(shape, Shape::Slice(_)))
            .filter(|_| !self.rng.one_in(3))
            .unwrap_or(Shape::STRING)
    }

    pub fn grow(&mut self) {
        let shape = self.sequence_shape();
        let (grown, head) = (self.register(&shape), self.operand(&shape));
        let (mnemonic, tail, sequences) = match &shape {
            Shape::Slice(element) if !self.rng.one_in(3) => ("append", self.fresh(element, 1), 1),
            _ => ("cat", self.operand(&shape), 2),
        };
        for sequence in &[&head, &tail][..sequences] {
            let length = self.measure("len", sequence);
            emit!(self, "bgt {length} {LONGEST_SEQUENCE} {}", self.skip);
        }
        emit!(self, "{mnemonic} {grown} {head} {tail}");
    }

    /// Slices, measures or copies.
    pub fn use_sequence(&mut self) {
        let points_to_array =
            |shape: &Shape| matches!(shape, Shape::Pointer(array) if matches!(**array, Shape::Array(..)));
        if let Some(Shape::Pointer(array)) = self.shape_where(points_to_array).filter(|_| self.rng.one_in(3))
            && let Shape::Array(length, element) = &*array
        {
            let (pointer, room) = (self.register(&array.pointer()), self.temporary(&Shape::I64));
            self.guard(&format!("beq {pointer} nil"));
            emit!(self, "mov {room} {length}");
            return self.slice(&element.slice(), &pointer, &room);
        }
        let shape = self.sequence_shape();
        let (sequence, is_slice) = (self.operand(&shape), shape != Shape::STRING);
        let measure = if is_slice && self.rng.bool() { "cap" } else { "len" };
        match self.rng.u32(..4) {
            0 => emit!(self, "{measure} {} {sequence}", self.register(&Shape::I64)),
            1 if is_slice => emit!(self, "copy {} {} {sequence}", self.register(&Shape::I64), self.operand(&shape)),
            _ => {
                let room = self.measure(measure, &sequence);
                self.slice(&shape, &sequence, &room);
            }
        }
    }

    /// The register `room` has the greatest bound that will not panic.
    fn slice(&mut self, result: &Shape, whole: &str, room: &str) {
        let mut bounds = Vec::new();
        for _ in 0..if *result != Shape::STRING && self.rng.one_in(3) { 3 } else { 2 } {
            emit!(self, "add {room} {} 1", bounds.first().map_or(room, String::as_str));
            bounds.insert(0, self.below(room));
        }
        emit!(self, "slice {} {whole} {}", self.register(result), bounds.join(" "));
    }
}
