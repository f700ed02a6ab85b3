//! The BSP program: one set of stages, which the four strategies arrange in different ways.

use super::check::Receipt;
use super::schedule::{PIPELINE, PIPELINE_LAG, ROOT, Schedule};
use super::settings::Strategy;
use super::stages::{Conversion, Processor};
use crate::bsp::{Broadcast, Bsp};
use crate::error::Result;

/// Converts all of `job`, and returns a receipt for each file that ended on this processor.
pub(super) async fn run(
    bsp: &mut Bsp,
    job: &Conversion,
    schedule: Schedule,
) -> Result<Vec<Receipt>> {
    let mut processor = bsp.off_clock(|| Processor::new(bsp.pid(), job, schedule));
    let hours = if bsp.pid() == ROOT { job.plan.hours() } else { Vec::new() };
    processor.hours = bsp.broadcast(ROOT, &hours, Broadcast::OnePhase).await;

    let rounds = schedule.rounds();
    if schedule.strategy == Strategy::Pipelined {
        for step in 0..rounds + PIPELINE_LAG {
            bsp.superstep("pipeline");
            for (stage, lag) in PIPELINE {
                if (lag..rounds + lag).contains(&step) {
                    processor.perform(bsp, stage, step - lag)?;
                }
            }
            bsp.sync().await;
        }
    } else {
        for round in 0..rounds {
            for &stage in schedule.stages() {
                if schedule.takes_time(stage) {
                    bsp.superstep(stage.superstep());
                    processor.perform(bsp, stage, round)?;
                    bsp.sync().await;
                } else {
                    processor.perform(bsp, stage, round)?;
                }
            }
        }
    }
    Ok(processor.receipts)
}
