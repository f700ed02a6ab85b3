//! A kernel of your own: `cargo run --release --example pi -- simulate examples/pi.toml`.

use serde::{Deserialize, Serialize};
use superstep::{Bsp, Cli, Context, Error, Findings, Kernel, Operation, Reduction, Result};

/// Integrates 4 / (1 + x²) from 0 to 1. The fields are the keys under `[kernel]`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Pi {
    strips: u64,
}

impl Kernel for Pi {
    const NAME: &'static str = "pi";
    type Settings = Self;
    type Digest = f64;

    fn new(settings: Self, _: &Context) -> Result<Self> {
        Ok(settings)
    }

    async fn run(&self, bsp: &mut Bsp) -> Result<f64> {
        bsp.superstep("integrate");
        let (mine, width) = (bsp.share(self.strips), 1.0 / self.strips as f64);
        bsp.count(Operation::Flop, 6 * (mine.end - mine.start));
        let middles = mine.map(|strip| (strip as f64 + 0.5) * width);
        let area = width * middles.map(|x| 4.0 / (1.0 + x * x)).sum::<f64>();
        Ok(bsp.all_reduce(&[area], |a, b| a + b, Reduction::AllToAll).await[0])
    }

    fn verify(&self, answers: &[f64], _: Option<&f64>) -> Result<Findings> {
        match answers.iter().find(|pi| (*pi - std::f64::consts::PI).abs() > 1e-6) {
            Some(wrong) => Err(Error::failed(format!("{wrong} is not pi"))),
            None => Ok(Findings::new().fact("pi", answers[0])),
        }
    }
}

fn main() -> std::process::ExitCode {
    Cli::new().kernel::<Pi>().main()
}
