//! Walks every branch of a computation that makes choices, by running it again and again.

/// The choices of the present run: for each, the option taken and the number of options.
#[derive(Default)]
pub struct Tape {
    choices: Vec<(usize, usize)>,
    position: usize,
}

impl Tape {
    /// One of `0..count`; `None` if there is none.
    pub fn choose(&mut self, count: usize) -> Option<usize> {
        if count == 0 {
            return None;
        }
        if self.position == self.choices.len() {
            self.choices.push((0, count));
        }
        self.position += 1;
        Some(self.choices[self.position - 1].0)
    }

    pub fn flip(&mut self) -> bool {
        self.choose(2) == Some(0)
    }

    /// Prepares the next run, if a branch is left.
    pub fn advance(&mut self) -> bool {
        self.position = 0;
        while let Some((taken, count)) = self.choices.pop() {
            if taken + 1 < count {
                self.choices.push((taken + 1, count));
                return true;
            }
        }
        false
    }
}
