//! Per-processor times, kept for a bounded number of groups so that they can be drawn.

/// The most groups of neighbouring processors that are told apart.
const LANES: usize = 64;

/// For each group of processors, the longest time of any in it.
#[derive(Debug, Clone)]
pub(crate) struct Lanes {
    /// Processors in a group.
    pub width: usize,
    pub seconds: Vec<f64>,
}

impl Lanes {
    pub fn new(processors: usize) -> Self {
        let width = processors.div_ceil(LANES);
        Self { width, seconds: vec![0.0; processors.div_ceil(width)] }
    }

    pub(super) fn raise(&mut self, processor: usize, seconds: f64) {
        let lane = &mut self.seconds[processor / self.width];
        *lane = lane.max(seconds);
    }

    pub(super) fn longest(&self) -> f64 {
        self.seconds.iter().copied().fold(0.0, f64::max)
    }
}
