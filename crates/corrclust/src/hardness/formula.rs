//! 3-SAT, as multicut on a binary tree and from there as clustering.

use super::multicut::tree_with_gadgets;
use super::{Graph, Multicut, Reduction, Source, check_size};
use crate::Error;
use crate::model::Vertex;

/// A formula in conjunctive normal form with three literals in each clause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formula {
    variables: usize,
    clauses: Vec<[i32; 3]>,
}

impl Formula {
    /// A formula on the variables `1..=variables`, with no clause yet.
    pub fn new(variables: usize) -> Self {
        Self { variables, clauses: Vec::new() }
    }

    /// Adds a clause of one to three literals, each a variable or its negative. A short one repeats its last.
    pub fn add_clause(&mut self, literals: &[i32]) -> Result<(), Error> {
        let (count, variables) = (literals.len(), self.variables);
        if !(1..=3).contains(&count) {
            return Err(Error::Invalid(format!("a clause of 3-SAT has one to three literals, not {count}")));
        }
        if let Some(literal) = literals.iter().find(|l| !(1..=variables).contains(&(l.unsigned_abs() as usize))) {
            return Err(Error::Invalid(format!("the literal {literal} names none of the variables 1 to {variables}")));
        }
        self.clauses.push([0, 1, 2].map(|index| literals[index.min(count - 1)]));
        Ok(())
    }

    /// The clauses.
    pub fn clauses(&self) -> &[[i32; 3]] {
        &self.clauses
    }

    /// A multicut problem on a binary tree, with leaves as terminals, that has a solution exactly if the formula does.
    ///
    /// A variable is a parent with a leaf for each literal, and the true one is cut. A clause is the caterpillar
    /// `root(z, b(w, a(x, y)))` with the terminal pairs `(x, y)` and `(z, w)`: two cuts part those, and leave one of
    /// `x`, `y`, `z` attached. Each of the three is paired with its literal's leaf, which must then be the cut one.
    pub fn to_multicut(&self) -> Result<Multicut, Error> {
        let (variables, clauses) = (self.variables as u128, self.clauses.len() as u128);
        check_size(4 * variables + 8 * clauses, 5 * variables + 13 * clauses)?;
        let (mut edges, mut terminals, mut roots) = (Vec::new(), Vec::new(), Vec::new());
        for variable in 1..=self.variables as i32 {
            let (parent, yes, no) = (leaf(variable) - 1, leaf(variable), leaf(-variable));
            edges.extend([(parent, yes), (parent, no)]);
            terminals.push((yes, no));
            roots.push(parent);
        }
        let mut next = 3 * self.variables as Vertex;
        for clause in &self.clauses {
            let [root, b, a, x, y, z, w] = [0, 1, 2, 3, 4, 5, 6].map(|offset| next + offset);
            edges.extend([(root, z), (root, b), (b, w), (b, a), (a, x), (a, y)]);
            terminals.extend([(x, y), (z, w)].into_iter().chain([x, y, z].into_iter().zip(clause.map(leaf))));
            roots.push(root);
            next += 7;
        }
        // Two subtrees at a time get a common parent, until one is left.
        let mut roots = std::collections::VecDeque::from(roots);
        while let (Some(left), Some(right)) = (roots.pop_front(), roots.pop_front()) {
            edges.extend([(left, next), (right, next)]);
            roots.push_back(next);
            next += 1;
        }
        Multicut::new(Graph::new(next as usize, edges)?, terminals, (variables + 2 * clauses) as u32)
    }
}

impl Reduction {
    /// Is the formula satisfiable? [`Formula::to_multicut`], then [`Self::tree`].
    pub fn formula(formula: &Formula) -> Result<Self, Error> {
        let multicut = formula.to_multicut()?;
        let (problem, gadgets) = tree_with_gadgets(&multicut)?;
        Ok(Self { problem, budget: multicut.budget().into(), source: Source::Formula(gadgets, formula.variables) })
    }
}

/// The leaf of a literal in its variable's gadget. Their parent comes just before the positive one.
fn leaf(literal: i32) -> Vertex {
    3 * literal.unsigned_abs() - 2 + Vertex::from(literal < 0)
}

/// A variable is true if the ascending `cut` takes its positive leaf.
pub(super) fn assignment(variables: usize, cut: &[(Vertex, Vertex)]) -> Vec<bool> {
    (1..=variables as i32).map(leaf).map(|yes| cut.binary_search(&(yes - 1, yes)).is_ok()).collect()
}
