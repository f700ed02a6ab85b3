//! A kernel's graph, generated or read, and the way from its ids to its vertices.

use std::borrow::Cow;
use std::path::Path;

use super::generate::Generated;
use super::ids::{Id, Listing};
use super::read;
use super::settings::{Settings, Source};
use crate::bsp::vertex::{Adjacency, Edge, Graph, Owners};
use crate::error::{Error, Result, quoted};
use crate::files::text::Text;
use crate::kernels::Context;
use crate::limits;

pub(super) enum Input {
    Generated(Generated),
    Read(File),
}

pub(super) struct File {
    /// In ascending order. A vertex is a position here, so large ids cost nothing.
    ids: Vec<Id>,
    /// Under MPI, the rows of other processors' vertices are empty.
    rows: Adjacency,
    edges: u64,
    pub weighted: bool,
    pub note: Option<String>,
}

impl File {
    fn read(path: &Path, settings: &Settings, rank: Option<(usize, usize)>) -> Result<Self> {
        let ranks = rank.map_or(1, |(_, ranks)| ranks);
        let parse = |listing| {
            read::parse(
                Text::open_shared(path, limits::DATA_FILE, ranks)?,
                settings.format,
                listing,
            )
        };
        // Who owns a vertex depends on all the ids, so a rank first reads those alone.
        let mut listing = parse(rank.map_or_else(Listing::default, |_| Listing::of_vertices()))?;
        let vertices = listing.vertices() as u32;
        if vertices == 0 {
            return Err(Error::input("the file has no edges")
                .in_file(path)
                .help("write one edge a line, as `from to` or `from to weight`"));
        }
        let owners = Owners::new(settings.partition, vertices, ranks);
        let own = |vertex| rank.is_none_or(|(rank, _)| owners.owner(vertex) as usize == rank);
        if rank.is_some() {
            listing.restart(own);
            listing = parse(listing)?;
        }
        let note = listing.note.take();
        let (mut tally, (ids, mut edges)) = (listing.tally(), listing.sorted());
        if settings.undirected {
            let links = edges.iter().filter(|(from, to, _)| from != to);
            edges.extend(links.map(|&(from, to, weight)| (to, from, weight)).collect::<Vec<_>>());
            tally.edges += tally.edges - tally.loops;
        }
        edges.retain(|edge| own(edge.0));
        let rows = Adjacency::new(ids.len() as u32, &edges);
        Ok(Self { rows, ids, edges: tally.edges, weighted: tally.weighted, note })
    }
}

impl Input {
    /// `weighted` says whether a generated graph needs weights.
    pub fn open(settings: &Settings, weighted: bool, context: &Context) -> Result<Self> {
        Ok(match &settings.input {
            Some(path) => Self::Read(File::read(&context.path(path), settings, context.rank)?),
            None => Self::Generated(Generated::new(settings, weighted, context.seed())),
        })
    }

    /// The vertices, even if they are too many for a run.
    pub fn size(&self) -> u64 {
        match self {
            Self::Generated(graph) => graph.size,
            Self::Read(file) => file.ids.len() as u64,
        }
    }

    pub fn edge_count(&self) -> u128 {
        match self {
            Self::Generated(graph) => graph.edge_count(),
            Self::Read(file) => file.edges.into(),
        }
    }

    /// All the rows that this process has, in one piece.
    pub fn rows(&self) -> Cow<'_, Adjacency> {
        match self {
            Self::Generated(graph) => Cow::Owned(Adjacency::rows_of(graph, 0..graph.vertices)),
            Self::Read(file) => Cow::Borrowed(&file.rows),
        }
    }

    pub fn id(&self, vertex: u32) -> Id {
        match self {
            Self::Generated(_) => Id::Number(vertex.into()),
            Self::Read(file) => file.ids[vertex as usize].clone(),
        }
    }

    pub fn find(&self, source: &Source) -> Result<u32> {
        let id = match source {
            Source::Number(number) => Id::Number((*number).into()),
            Source::Text(text) => Id::number_or_name(text.trim()),
        };
        let vertex = match (self, &id) {
            (Self::Read(file), _) => file.ids.binary_search(&id).ok().map(|at| at as u32),
            (Self::Generated(_), Id::Number(number)) => u32::try_from(*number).ok(),
            (Self::Generated(_), Id::Name(_)) => None,
        };
        vertex.filter(|&vertex| vertex < self.vertices()).ok_or_else(|| {
            let shown = |id: Id| quoted(&id.to_string());
            let (first, last) = (shown(self.id(0)), shown(self.id(self.vertices() - 1)));
            Error::setting("kernel.source", format!("the source {} is not in the graph", shown(id)))
                .help(format!(
                    "give one of its vertices, of which {first} is the first and {last} the last"
                ))
        })
    }
}

impl Graph for Input {
    fn vertices(&self) -> u32 {
        match self {
            Self::Generated(graph) => graph.vertices,
            Self::Read(file) => file.rows.vertices(),
        }
    }

    fn degree(&self, vertex: u32) -> usize {
        match self {
            Self::Generated(graph) => graph.degree(vertex),
            Self::Read(file) => file.rows.degree(vertex),
        }
    }

    fn edge(&self, vertex: u32, index: usize) -> Edge {
        match self {
            Self::Generated(graph) => graph.edge(vertex, index),
            Self::Read(file) => file.rows.edge(vertex, index),
        }
    }
}
