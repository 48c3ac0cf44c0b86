//! A list for each index, all in one vector.

use crate::bytecode::Index;
use std::marker::PhantomData;

pub struct Lists<I, T> {
    /// Where each list starts, and then where the last ends.
    starts: Vec<u32>,
    items: Vec<T>,
    index: PhantomData<I>,
}

impl<I: Index, T: Copy> Lists<I, T> {
    /// Groups the items by their indices, which are below `count`. Each list keeps their order.
    pub fn group(count: usize, pairs: &[(I, T)]) -> Self {
        let mut starts = vec![0; count + 1];
        pairs.iter().for_each(|(id, _)| starts[id.index()] += 1);
        (0..count).for_each(|index| starts[index + 1] += starts[index]);
        let mut items: Vec<_> = pairs.iter().map(|&(_, item)| item).collect();
        for &(id, item) in pairs.iter().rev() {
            starts[id.index()] -= 1;
            items[starts[id.index()] as usize] = item;
        }
        Self { starts, items, index: PhantomData }
    }
}

impl<I, T> Default for Lists<I, T> {
    fn default() -> Self {
        Self { starts: Vec::new(), items: Vec::new(), index: PhantomData }
    }
}

impl<I: Index, T> std::ops::Index<I> for Lists<I, T> {
    type Output = [T];

    fn index(&self, id: I) -> &[T] {
        &self.items[self.starts[id.index()] as usize..self.starts[id.index() + 1] as usize]
    }
}
