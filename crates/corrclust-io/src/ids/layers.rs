//! The layer of each edge of a network, by name.

use hashbrown::HashMap;

use crate::Result;
use crate::error::bail;

/// The layers of consecutive pairs, numbered as their names come.
#[derive(Default)]
pub(crate) struct LayerList {
    numbers: HashMap<Vec<u8>, u32>,
    of_pairs: Vec<u32>,
}

impl LayerList {
    fn number(&mut self, name: &[u8]) -> u32 {
        let next = self.numbers.len() as u32;
        *self.numbers.entry_ref(name).or_insert(next)
    }

    /// Notes the layer of the next pair.
    pub fn push(&mut self, name: &[u8]) -> Result<()> {
        if name.trim_ascii().is_empty() {
            bail!("the layer is missing");
        }
        let number = self.number(name.trim_ascii());
        self.of_pairs.push(number);
        Ok(())
    }

    /// Adds the layers of the pairs that follow.
    pub fn append(&mut self, later: Self) {
        let mut numbers = vec![0; later.numbers.len()];
        later.numbers.iter().for_each(|(name, &own)| numbers[own as usize] = self.number(name));
        self.of_pairs.extend(later.of_pairs.iter().map(|&own| numbers[own as usize]));
    }

    /// The layer of each pair, numbered in the order of the names, so that the order of the rows plays no part.
    pub fn finish(self) -> Vec<u32> {
        let mut names: Vec<_> = self.numbers.into_iter().collect();
        names.sort_unstable();
        let mut ranks = vec![0; names.len()];
        (0..).zip(names).for_each(|(rank, (_, number))| ranks[number as usize] = rank);
        self.of_pairs.into_iter().map(|number| ranks[number as usize]).collect()
    }
}
