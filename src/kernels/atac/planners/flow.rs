//! Work that may run on any of a set of nodes, spread so as to overload them least.
//!
//! This is a maximum flow kept as a preflow: all work always sits on some node, and `balance`
//! pushes the excess towards nodes with room. After a small change it has little to do.

use super::node_set::NodeSet;

/// Work on nodes of limited capacity.
#[derive(Clone)]
pub(super) struct Flow<const W: usize> {
    /// Capacity less load; negative on an overloaded node.
    room: Vec<i64>,
    /// The work on each node that could run elsewhere, by the set of nodes that it may use.
    movable: Vec<Vec<(NodeSet<W>, i64)>>,
    /// The union of each node's movable sets, except on `stale` nodes.
    reach: Vec<NodeSet<W>>,
    stale: NodeSet<W>,
    levels: Vec<NodeSet<W>>,
    /// Entries visited so far: a measure of time that is the same on every machine.
    pub steps: u64,
}

impl<const W: usize> Flow<W> {
    pub fn new(capacities: &[i64]) -> Self {
        Self {
            room: capacities.to_vec(),
            movable: vec![Vec::new(); capacities.len()],
            reach: vec![NodeSet::EMPTY; capacities.len()],
            stale: NodeSet::EMPTY,
            levels: Vec::new(),
            steps: 0,
        }
    }

    pub fn room(&self, node: usize) -> i64 {
        self.room[node]
    }

    /// The one of `nodes` that has most room.
    pub fn roomiest(&self, nodes: NodeSet<W>) -> Option<usize> {
        nodes.iter().max_by_key(|&node| self.room[node])
    }

    /// The work on `node` that has a choice of nodes.
    pub fn movable(&self, node: usize) -> &[(NodeSet<W>, i64)] {
        &self.movable[node]
    }

    /// Raises the capacity of `node`.
    pub fn widen(&mut self, node: usize, by: i64) {
        self.room[node] += by;
    }

    /// Adds work that any of `nodes` can do. Work that no node can do is left out.
    pub fn add(&mut self, nodes: NodeSet<W>, amount: i64) {
        match self.roomiest(nodes) {
            Some(node) if nodes.has_several() && amount > 0 => self.put(node, nodes, amount),
            Some(node) => self.room[node] -= amount,
            None => {}
        }
    }

    /// Takes back work that was added for `nodes`.
    pub fn remove(&mut self, nodes: NodeSet<W>, mut amount: i64) {
        if !nodes.has_several() {
            return nodes.iter().for_each(|node| self.room[node] += amount);
        }
        for node in nodes.iter() {
            if let Some(entry) = self.find(node, nodes) {
                let taken = amount.min(self.movable[node][entry].1);
                self.take(node, entry, taken);
                amount -= taken;
                if amount == 0 {
                    return;
                }
            }
        }
    }

    /// Moves work until no excess can reach a node with room. Returns the excess that is left.
    pub fn balance(&mut self) -> i64 {
        loop {
            let (mut spare, mut over) = (NodeSet::EMPTY, NodeSet::EMPTY);
            for (node, &room) in self.room.iter().enumerate() {
                match room {
                    1.. => spare = spare.with(node),
                    0 => {}
                    _ => over = over.with(node),
                }
            }
            if !self.find_levels(spare, over) {
                return over.iter().map(|node| -self.room[node]).sum();
            }
            for level in (1..self.levels.len()).rev() {
                for node in self.levels[level].iter() {
                    self.push(node, level - 1);
                }
            }
        }
    }

    /// After `balance`: the nodes that the excess can reach. They are full of work that cannot leave.
    pub fn bottleneck(&mut self) -> NodeSet<W> {
        self.refresh();
        let mut found: NodeSet<W> =
            (0..self.room.len()).filter(|&node| self.room[node] < 0).collect();
        let mut fresh = found;
        while !fresh.is_empty() {
            fresh = fresh.iter().fold(NodeSet::EMPTY, |all, node| all | self.reach[node]) - found;
            found = found | fresh;
        }
        found
    }

    /// Sorts nodes by their distance from a `spare` one. Says whether any that is `over` has a way.
    fn find_levels(&mut self, spare: NodeSet<W>, over: NodeSet<W>) -> bool {
        self.refresh();
        self.levels.clear();
        let mut left = (0..self.room.len()).collect::<NodeSet<W>>() - spare;
        let mut level = spare;
        while !level.is_empty() {
            self.levels.push(level);
            self.steps += 2 * self.room.len() as u64;
            if !left.meets(over) {
                break;
            }
            level = left.iter().filter(|&node| self.reach[node].meets(level)).collect();
            left = left - level;
        }
        !over.is_within(left)
    }

    /// Passes the excess of `node` to nodes of `level`. Those of level 0 take only what fits.
    fn push(&mut self, node: usize, level: usize) {
        let mut entry = self.movable[node].len();
        while entry > 0 && self.room[node] < 0 {
            entry -= 1;
            self.steps += 1;
            let (nodes, held) = self.movable[node][entry];
            let Some(target) = self.roomiest(nodes & self.levels[level]) else { continue };
            let fits = if level == 0 { self.room[target] } else { held };
            let moved = held.min(fits).min(-self.room[node]);
            if moved > 0 {
                self.take(node, entry, moved);
                self.put(target, nodes, moved);
                entry += usize::from(moved < held);
            }
        }
    }

    fn find(&mut self, node: usize, nodes: NodeSet<W>) -> Option<usize> {
        self.steps += 16 + self.movable[node].len() as u64 / 2;
        self.movable[node].iter().position(|entry| entry.0 == nodes)
    }

    fn put(&mut self, node: usize, nodes: NodeSet<W>, amount: i64) {
        self.room[node] -= amount;
        self.reach[node] = self.reach[node] | nodes;
        match self.find(node, nodes) {
            Some(entry) => self.movable[node][entry].1 += amount,
            None => self.movable[node].push((nodes, amount)),
        }
    }

    fn take(&mut self, node: usize, entry: usize, amount: i64) {
        self.room[node] += amount;
        self.movable[node][entry].1 -= amount;
        if self.movable[node][entry].1 == 0 {
            self.movable[node].swap_remove(entry);
            self.stale = self.stale.with(node);
        }
    }

    fn refresh(&mut self) {
        for node in std::mem::replace(&mut self.stale, NodeSet::EMPTY).iter() {
            self.steps += self.movable[node].len() as u64 / 2;
            self.reach[node] =
                self.movable[node].iter().fold(NodeSet::EMPTY, |all, entry| all | entry.0);
        }
    }
}
