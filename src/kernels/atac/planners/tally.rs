//! An assignment of tasks to nodes whose loads and storage are kept up to date as tasks move.

use crate::kernels::atac::plan::Node;
use crate::kernels::atac::problem::Problem;

/// Tasks on nodes, each node storing the files that its tasks use.
pub(super) struct Tally<'a> {
    problem: &'a Problem,
    pub owners: Vec<Node>,
    pub loads: Vec<u128>,
    pub disk_use: Vec<u64>,
    pub storage: u64,
    /// For each file and node, the reasons to keep that copy.
    uses: Vec<u32>,
}

impl<'a> Tally<'a> {
    pub fn new(problem: &'a Problem, owners: Vec<Node>) -> Self {
        let mut tally = Self {
            problem,
            owners: Vec::new(),
            loads: vec![0; problem.nodes()],
            disk_use: vec![0; problem.nodes()],
            storage: 0,
            uses: vec![0; problem.files() * problem.nodes()],
        };
        for ((a, b), &node) in problem.pairs().zip(&owners) {
            tally.enter(a, b, usize::from(node));
        }
        Self { owners, ..tally }
    }

    pub fn owner(&self, (a, b): (usize, usize)) -> usize {
        usize::from(self.owners[self.problem.task(a, b)])
    }

    pub fn holds(&self, node: usize, file: usize) -> bool {
        self.uses[file * self.problem.nodes() + node] > 0
    }

    /// Keeps `file` on `node`, whether or not a task uses it there.
    pub fn keep(&mut self, node: usize, file: usize) {
        let uses = &mut self.uses[file * self.problem.nodes() + node];
        *uses += 1;
        if *uses == 1 {
            self.disk_use[node] += self.problem.sizes()[file];
            self.storage += self.problem.sizes()[file];
        }
    }

    /// Gives a pair to `node`, and returns the node that had it.
    pub fn give(&mut self, (a, b): (usize, usize), node: usize) -> usize {
        let owner = &mut self.owners[self.problem.task(a, b)];
        let from = usize::from(std::mem::replace(owner, node as Node));
        self.loads[from] -= self.problem.task_cost(a, b);
        self.release(from, a);
        self.release(from, b);
        self.enter(a, b, node);
        from
    }

    fn enter(&mut self, a: usize, b: usize, node: usize) {
        self.loads[node] += self.problem.task_cost(a, b);
        self.keep(node, a);
        self.keep(node, b);
    }

    fn release(&mut self, node: usize, file: usize) {
        let uses = &mut self.uses[file * self.problem.nodes() + node];
        *uses -= 1;
        if *uses == 0 {
            self.disk_use[node] -= self.problem.sizes()[file];
            self.storage -= self.problem.sizes()[file];
        }
    }
}
