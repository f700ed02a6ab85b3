//! Tells whether this process is one of several that `mpiexec` or `srun` has started.

/// The variables that hold the rank and the number of ranks: MPICH and its kin, Open MPI, Slurm.
const VARIABLES: [(&str, &str); 3] = [
    ("PMI_RANK", "PMI_SIZE"),
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
];

/// This process's rank and the number of ranks, if a launcher started it.
pub(crate) fn launched() -> Option<(usize, usize)> {
    let number = |name: &str| std::env::var(name).ok()?.parse().ok();
    VARIABLES.into_iter().find_map(|(rank, size)| number(rank).zip(number(size)))
}
