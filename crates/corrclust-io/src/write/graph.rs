//! PACE's formats: graphs and edit lists.

use std::io::Write;

use corrclust::model::MemberLists;
use corrclust::{Problem, Vertex};

use super::clusters::push_cell;
use crate::error::bail;
use crate::{Ids, Result};

/// Writes a problem as a `.gr` file on the vertices `1..=n`, with a weight column unless every pair weighs 1.
///
/// An unlisted weight other than -1 ends the header, and masses follow it. The format has no place for rules, groups or
/// lifted pairs.
pub fn write_gr(out: &mut dyn Write, problem: &Problem) -> Result<()> {
    if !problem.rules().is_empty() {
        bail!("a .gr file cannot hold rules");
    }
    problem.check_unlayered("a .gr file")?;
    if !problem.groups().is_empty() || problem.lifted_pairs().is_some() {
        bail!("a .gr file cannot hold groups or lifted pairs");
    }
    let unlisted = if problem.unlisted() == -1.0 { String::new() } else { format!(" {}", problem.unlisted() + 0.0) };
    writeln!(out, "p cep {} {}{unlisted}", problem.vertex_count(), problem.instance().pair_count())?;
    for (v, mass) in (1..).zip(problem.masses()) {
        writeln!(out, "m {v} {mass}")?;
    }
    let weighted = problem.pairs().any(|pair| pair.weight != 1.0);
    let (mut line, mut digits) = (Vec::new(), itoa::Buffer::new());
    problem.pairs().try_for_each(|pair| {
        line.clear();
        line.extend_from_slice(digits.format(pair.u + 1).as_bytes());
        line.push(b' ');
        line.extend_from_slice(digits.format(pair.v + 1).as_bytes());
        if weighted && problem.is_integral() {
            line.push(b' ');
            line.extend_from_slice(digits.format(pair.weight as i64).as_bytes());
        } else if weighted {
            write!(line, " {}", pair.weight)?;
        }
        line.push(b'\n');
        Ok(out.write_all(&line)?)
    })
}

/// Writes, one a line, the pairs that a clustering overrules: positive ones it cuts and negative ones it joins.
pub fn write_edits(out: &mut dyn Write, problem: &Problem, ids: &Ids, labels: &[u32]) -> Result<()> {
    let (mut line, mut scratch) = (Vec::new(), String::new());
    let mut edit = |u: Vertex, v: Vertex| {
        line.clear();
        for (vertex, end) in [(u, b' '), (v, b'\n')] {
            push_cell(&mut line, ids.spell(vertex, &mut scratch), b' ');
            line.push(end);
        }
        out.write_all(&line)
    };
    for pair in problem.pairs() {
        let together = labels[pair.u as usize] == labels[pair.v as usize];
        if if together { pair.weight < 0.0 } else { pair.weight > 0.0 } {
            edit(pair.u, pair.v)?;
        }
    }
    if problem.unlisted() < 0.0 {
        for members in MemberLists::new(labels, labels.len()).iter() {
            for (index, &u) in members.iter().enumerate() {
                let mut listed = problem.instance().listed(u).iter().peekable();
                for &v in &members[index + 1..] {
                    while listed.next_if(|&&other| other < v).is_some() {}
                    if listed.peek() != Some(&&v) && problem.unlisted_weight(u, v) < 0.0 {
                        edit(u, v)?;
                    }
                }
            }
        }
    }
    Ok(())
}
