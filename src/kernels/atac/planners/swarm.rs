//! Particle swarm optimisation, a baseline. A particle holds one real number per task: its node.

use super::dice::Dice;
use super::tally::Tally;
use crate::kernels::atac::plan::{Node, Plan};
use crate::kernels::atac::problem::Problem;

/// The swarm holds 120 numbers for each pair.
pub(super) const MOST_FILES: usize = 500;
const PARTICLES: usize = 40;
const INERTIA: f32 = 0.7;
const ATTRACTION: f32 = 1.5;
const ITERATIONS: usize = 200;
/// Large problems stop early, after this many updates of one particle's number.
const MOST_UPDATES: usize = 100_000_000;
/// The copies charged for each task that is on the wrong side of the balance rule: more than the
/// two that moving it could cost.
const PENALTY: f64 = 3.0;

struct Particle {
    position: Vec<f32>,
    velocity: Vec<f32>,
    best: (f64, Vec<f32>),
}

/// The best particle's plan. Balance is only a penalty here, so the plan may break the rule.
pub(super) fn plan(problem: &Problem, dice: &mut Dice) -> Plan {
    let (tasks, nodes) = (problem.tasks(), problem.nodes() as f32);
    let mut swarm: Vec<Particle> = (0..PARTICLES)
        .map(|_| {
            let position: Vec<f32> = (0..tasks).map(|_| dice.unit() as f32 * nodes).collect();
            let best = (fitness(problem, &position), position.clone());
            Particle { position, velocity: vec![0.0; tasks], best }
        })
        .collect();
    let leader = |swarm: &[Particle]| {
        let best = swarm.iter().map(|particle| &particle.best).min_by(|a, b| a.0.total_cmp(&b.0));
        best.map(|best| best.1.clone()).unwrap_or_default()
    };
    for _ in 0..ITERATIONS.min(MOST_UPDATES / PARTICLES / tasks.max(1)) {
        let leader = leader(&swarm);
        for Particle { position, velocity, best } in &mut swarm {
            for task in 0..tasks {
                let mut pull = |to: f32| ATTRACTION * dice.unit() as f32 * (to - position[task]);
                velocity[task] = INERTIA * velocity[task] + pull(best.1[task]) + pull(leader[task]);
                position[task] = (position[task] + velocity[task]).clamp(0.0, nodes);
            }
            let fitness = fitness(problem, position);
            if fitness < best.0 {
                *best = (fitness, position.clone());
            }
        }
    }
    Plan::local(problem, owners(problem, &leader(&swarm)))
}

fn owners(problem: &Problem, position: &[f32]) -> Vec<Node> {
    position.iter().map(|&place| (place as Node).min((problem.nodes() - 1) as Node)).collect()
}

/// Storage, plus a penalty for loads outside the balance rule. Lower is better.
fn fitness(problem: &Problem, position: &[f32]) -> f64 {
    let tally = Tally::new(problem, owners(problem, position));
    let outside: u128 = (tally.loads.iter().zip(problem.allowed_loads()))
        .map(|(&load, allowed)| load.abs_diff(load.clamp(*allowed.start(), *allowed.end())))
        .sum();
    let tasks = outside as f64 * problem.tasks() as f64 / problem.work().max(1) as f64;
    tally.storage as f64 + PENALTY * tasks * problem.total_size() as f64 / problem.files() as f64
}
