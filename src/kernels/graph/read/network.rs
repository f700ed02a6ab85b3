//! What GraphML, GEXF, GML and Pajek have in common: declared vertices, and edges with attributes.

use std::collections::{HashMap, HashSet};

use html_escape::decode_html_entities;

use super::Reader;
use super::columns::{Column, length};
use crate::error::{Error, Result, quoted};
use crate::files::text::Text;
use crate::kernels::graph::ids::Id;
use crate::limits;
use crate::units::Bytes;

#[derive(Default)]
pub(super) struct Network<'a> {
    /// Each one's id and label. The labels become the names if all have their own.
    pub vertices: Vec<(&'a str, Option<&'a str>)>,
    pub edges: Vec<Link<'a>>,
}

pub(super) struct Link<'a> {
    /// A part of the file's text, which shows the line of a fault.
    pub place: &'a str,
    pub ends: [&'a str; 2],
    pub two_way: bool,
    /// The first of a name counts.
    pub attributes: Vec<(&'a str, &'a str)>,
}

/// All of a file that is parsed in one piece.
pub(super) fn whole(text: &Text) -> Result<String> {
    let what = format!("reading {}", text.path().display());
    limits::check_memory(Bytes(12.0 * text.size() as f64), &what)?;
    text.whole()
}

/// The line of `whole` on which its `part` starts.
pub(super) fn line_of(part: &str, whole: &str) -> usize {
    1 + whole[..part.as_ptr().addr() - whole.as_ptr().addr()].matches('\n').count()
}

impl Network<'_> {
    pub fn list(&self, reader: &mut Reader<'_>, whole: &str) -> Result<()> {
        // GML and Pajek write other letters than ASCII's as HTML does.
        let labels =
            Vec::from_iter(self.vertices.iter().map(|vertex| vertex.1.map(decode_html_entities)));
        let labelled =
            HashSet::<_>::from_iter(labels.iter().flatten()).len() == self.vertices.len();
        let mut vertices = HashMap::new();
        for (&(id, _), label) in self.vertices.iter().zip(&labels) {
            let name = label.as_deref().filter(|_| labelled).unwrap_or(id);
            vertices.insert(id, reader.listing.vertex(Id::number_or_name(name)));
        }
        let mut attributes = self.edges.iter().flat_map(|edge| edge.attributes.iter().copied());
        let columns = Column::of_attributes(&mut attributes);
        let lengths = reader.choose_lengths(&columns)?;
        for edge in &self.edges {
            let vertex = |id: &str| {
                vertices.get(id).copied().ok_or_else(|| {
                    Error::input(format!(
                        "this edge's end {} is not among the vertices",
                        quoted(id)
                    ))
                    .help("declare the vertex, or remove the edge")
                })
            };
            let weight =
                edge.attributes.iter().find(|(key, _)| lengths.is_some_and(|c| c.name == *key));
            let read =
                || Ok((vertex(edge.ends[0])?, vertex(edge.ends[1])?, length(weight.map(|w| w.1))?));
            let (from, to, weight) = read()
                .map_err(|error: Error| error.at_line(&reader.path, line_of(edge.place, whole)))?;
            reader.listing.set_two_way(edge.two_way);
            reader.listing.join(from, to, weight);
        }
        Ok(())
    }
}
