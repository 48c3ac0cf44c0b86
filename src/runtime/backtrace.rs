//! Reading the active calls off the stack, in time that does not depend on its depth.
//!
//! The calls below a `try` are read once and then remembered. Their frames are marked, and a frame loses its mark when
//! it next writes its position, so the first marked frame on the way down shows how much is still as it was.

use super::{Frame, Image, Position};

/// How many calls a backtrace keeps at each end.
pub const KEPT_CALLS: usize = 16;

/// One line of a backtrace.
#[derive(Clone, Debug, PartialEq)]
pub struct Caller {
    /// The function's name.
    pub function: String,
    /// The source file that it came from.
    pub file: String,
    /// The line that it had reached.
    pub line: u32,
}

#[derive(Default)]
pub struct Backtrace {
    /// Innermost first.
    calls: Vec<Position>,
    /// How many are left out of the middle.
    pub omitted_calls: usize,
}

/// The calls that the last backtrace saw, outermost first and without glue.
#[derive(Default)]
pub struct SeenCalls(Vec<(Frame, Position)>);

/// Every frame from `outermost` up. Each one's position names its function, and so where the next one starts.
pub fn frames(image: &Image, outermost: Frame, innermost: Frame) -> impl Iterator<Item = Frame> {
    std::iter::successors(Some(outermost), move |&frame| {
        (frame != innermost).then(|| frame.above(image.functions[frame.position().function].frame.size_bytes))
    })
}

impl SeenCalls {
    /// The backtrace of a fault in `innermost` that has come down to `catcher`: a `try`, or the outermost frame.
    pub fn backtrace(&mut self, image: &Image, catcher: Frame, innermost: Frame) -> Backtrace {
        let mut first_unseen = catcher;
        while let Some(caller) = first_unseen.caller().filter(|caller| !caller.is_marked()) {
            first_unseen = caller;
        }
        self.0.truncate(self.0.partition_point(|&(frame, _)| frame < first_unseen));
        for frame in frames(image, first_unseen, innermost) {
            let position = frame.position();
            if image.module.functions[position.function].source_lines[position.label] != 0 {
                self.0.push((frame, position));
            }
            if frame < catcher {
                frame.mark();
            }
        }
        let omitted_calls = self.0.len().saturating_sub(2 * KEPT_CALLS);
        let (outer, rest) = self.0.split_at(self.0.len().min(KEPT_CALLS));
        let calls = outer.iter().chain(&rest[omitted_calls..]).rev().map(|&(_, position)| position).collect();
        Backtrace { calls, omitted_calls }
    }
}

impl Backtrace {
    pub fn of(only_call: Position) -> Self {
        Self { calls: vec![only_call], omitted_calls: 0 }
    }

    pub fn to_words(&self) -> Vec<u64> {
        [self.omitted_calls as u64].into_iter().chain(self.calls.iter().map(|call| call.to_word())).collect()
    }

    /// `None` for words that [`Self::to_words`] cannot have made.
    pub fn from_words(image: &Image, words: &[u64]) -> Option<Self> {
        let (&omitted_calls, calls) = words.split_first().filter(|(_, calls)| calls.len() <= 2 * KEPT_CALLS)?;
        let (functions, calls) = (&image.module.functions, calls.iter().map(|&word| Position::from_word(word)));
        let exists =
            |call: Position| functions.contains(call.function) && functions[call.function].code.contains(call.label);
        let omitted_calls = omitted_calls.try_into().ok()?;
        calls.clone().all(exists).then(|| Self { calls: calls.collect(), omitted_calls })
    }

    pub fn callers(&self, image: &Image) -> Vec<Caller> {
        let caller = |position: &Position| {
            let function = &image.module.functions[position.function];
            let file = image.module.source_files[function.source_file as usize].clone();
            // A `#` starts what only makes the name unique.
            Caller {
                function: function.name.split('#').next().unwrap_or_default().into(),
                file,
                line: function.source_lines[position.label],
            }
        };
        self.calls.iter().map(caller).collect()
    }
}
