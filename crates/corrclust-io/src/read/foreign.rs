//! Formats of graphs that are not read. Some would pass for a table of other pairs, so they are refused by name.

use hashbrown::HashSet;

use crate::error::bail;
use crate::text::words;
use crate::{Error, ReadOptions, Result};

/// A format shows within so many lines.
const TELLING_LINES: usize = 200;

/// Refuses a text that starts as such a format does.
pub(super) fn check(start: &[u8], extension: &str, options: &ReadOptions) -> Result<()> {
    let lines = start.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    let lines: Vec<_> = lines.take(TELLING_LINES).collect();
    let Some(first) = lines.first() else { return Ok(()) };
    let name = match extension {
        _ if first.starts_with(b"<?xml ") => "XML, such as GraphML or GEXF",
        _ if first.to_ascii_lowercase().starts_with(b"*vertices ") => "Pajek's format",
        _ if lines.iter().take(4).any(|line| *line == b"graph [") || lines.windows(2).any(is_gml_start) => "GML",
        "lgl" => "LGL",
        _ if is_lgl(&lines) => "LGL",
        _ if !options.picks_columns() && lines.iter().all(|line| ends_in_attributes(line)) => {
            return Err(Error::ambiguous(
                "these rows end in NetworkX's attributes; to keep their weights, save with write_weighted_edgelist",
            )
            .advise("if every row is an edge of weight 1", "id_columns=1,2 unweighted"));
        }
        _ => return Ok(()),
    };
    bail!("this is {name}, which is not read; save the graph as a list of edges, or give it to the Python package")
}

fn is_gml_start(two: &[&[u8]]) -> bool {
    two[0] == b"graph" && two[1] == b"["
}

/// `u v {}` or `u v {'weight': 2}`.
fn ends_in_attributes(line: &[u8]) -> bool {
    line.ends_with(b"{}") || line.ends_with(b"}") && line.windows(2).any(|two| two == b"{'")
}

/// LGL has a line `# vertex`, and below it a line for each neighbour, perhaps with a weight. A list of pairs under
/// such headings would name the vertex again in its rows.
fn is_lgl(lines: &[&[u8]]) -> bool {
    let (mut headings, mut neighbours) = (Vec::new(), HashSet::new());
    for line in lines {
        match words(line).take(3).collect::<Vec<_>>()[..] {
            [b"#", vertex] => headings.push(vertex),
            [neighbour] | [neighbour, _] if headings.last().is_some_and(|&vertex| vertex != neighbour) => {
                neighbours.insert(neighbour);
            }
            _ => return false,
        }
    }
    headings.len() > 1 && headings.iter().any(|vertex| neighbours.contains(vertex))
}
