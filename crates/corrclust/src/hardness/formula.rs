//! 3-SAT, as multicut on a binary tree and from there as clustering (Lemmas 5.5 and 5.7).
//!
//! The budget pays for exactly one cut in each variable's gadget and two in each clause's. The former choose an
//! assignment, and the latter suffice only if it satisfies the clause.

use super::ReductionFault;
use super::multicut::tree_with_gadgets;
use super::{Graph, Multicut, Reduction, SourceProblem, check_size};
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
            return Err(ReductionFault::ClauseLength(count).into());
        }
        if let Some(literal) = literals.iter().find(|l| !(1..=variables).contains(&(l.unsigned_abs() as usize))) {
            return Err(ReductionFault::Literal { literal: *literal, variables }.into());
        }
        self.clauses.push([0, 1, 2].map(|index| literals[index.min(count - 1)]));
        Ok(())
    }

    /// The number of variables.
    pub fn variable_count(&self) -> usize {
        self.variables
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
        for (index, clause) in self.clauses.iter().enumerate() {
            let [root, b, a, x, y, z, w] = self.clause_gadget(index);
            edges.extend([(root, z), (root, b), (b, w), (b, a), (a, x), (a, y)]);
            terminals.extend([(x, y), (z, w)].into_iter().chain([x, y, z].into_iter().zip(clause.map(leaf))));
            roots.push(root);
        }
        let [mut next, ..] = self.clause_gadget(self.clauses.len());
        // Two subtrees at a time get a common parent, until one is left.
        let mut roots = std::collections::VecDeque::from(roots);
        while let (Some(left), Some(right)) = (roots.pop_front(), roots.pop_front()) {
            edges.extend([(left, next), (right, next)]);
            roots.push_back(next);
            next += 1;
        }
        Multicut::new(Graph::new(next as usize, edges)?, terminals, (variables + 2 * clauses) as u32)
    }

    /// The vertices `[root, b, a, x, y, z, w]` of a clause.
    fn clause_gadget(&self, index: usize) -> [Vertex; 7] {
        std::array::from_fn(|offset| (3 * self.variables + 7 * index + offset) as Vertex)
    }

    /// The multicut of a satisfying assignment: it takes the true leaves, and leaves one true literal of each clause
    /// attached.
    pub(super) fn cut(&self, values: &[bool]) -> Result<Vec<(Vertex, Vertex)>, Error> {
        let (given, variables) = (values.len(), self.variables);
        if given != variables {
            return Err(ReductionFault::AssignmentLength { given, variables }.into());
        }
        let true_leaf =
            |(variable, &value): (i32, _)| (leaf(variable) - 1, leaf(if value { variable } else { -variable }));
        let mut cut: Vec<_> = (1..).zip(values).map(true_leaf).collect();
        for (index, clause) in self.clauses.iter().enumerate() {
            let [root, b, a, x, y, z, _] = self.clause_gadget(index);
            cut.extend(match clause.map(|literal| values[literal.unsigned_abs() as usize - 1] == (literal > 0)) {
                [true, _, _] => [(a, y), (root, z)],
                [_, true, _] => [(a, x), (root, z)],
                [_, _, true] => [(a, x), (root, b)],
                _ => return Err(ReductionFault::Unsatisfied(index + 1).into()),
            });
        }
        Ok(cut)
    }

    /// A variable is true if the ascending `cut` takes its positive leaf.
    pub(super) fn assignment(&self, cut: &[(Vertex, Vertex)]) -> Vec<bool> {
        (1..=self.variables as i32).map(leaf).map(|yes| cut.binary_search(&(yes - 1, yes)).is_ok()).collect()
    }
}

impl Reduction {
    /// Is the formula satisfiable? [`Formula::to_multicut`], then [`Self::tree`].
    pub fn formula(formula: &Formula) -> Result<Self, Error> {
        let multicut = formula.to_multicut()?;
        let (problem, gadgets) = tree_with_gadgets(&multicut)?;
        Ok(Self::new(problem, multicut.budget().into(), SourceProblem::Formula(gadgets, formula.clone())))
    }
}

/// The leaf of a literal in its variable's gadget. Their parent comes just before the positive one.
fn leaf(literal: i32) -> Vertex {
    3 * literal.unsigned_abs() - 2 + Vertex::from(literal < 0)
}
