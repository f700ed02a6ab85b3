//! Prefix sums in log₂ p supersteps with remote memory: `cargo run --example prefix_sum`.

fn main() -> superstep::Result<()> {
    let sums = superstep::spmd(8, async |bsp| {
        let (pid, p) = (bsp.pid(), bsp.nprocs());
        let incoming = bsp.register(&[0]);
        bsp.sync().await;

        let mut sum = pid + 1;
        for distance in (0..p.next_power_of_two().ilog2()).map(|round| 1 << round) {
            if pid + distance < p {
                bsp.put(pid + distance, incoming, 0, &[sum]);
            }
            bsp.sync().await;
            if pid >= distance {
                sum += bsp.local(incoming)[0];
            }
        }
        sum
    })?;
    println!("{sums:?}");
    Ok(())
}
