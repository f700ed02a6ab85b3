//! Every processor greets processor 0: `cargo run --example hello`.

fn main() -> superstep::Result<()> {
    let inboxes = superstep::spmd(4, async |bsp| {
        let greeting = format!("hello from {} of {}", bsp.pid(), bsp.nprocs());
        bsp.send(0, greeting.as_bytes());
        // Nothing arrives until every processor has reached this line.
        bsp.sync().await;
        let texts = bsp.messages::<u8>().map(|message| String::from_utf8_lossy(message.data));
        texts.map(String::from).collect::<Vec<_>>()
    })?;
    println!("{}", inboxes[0].join("\n"));
    Ok(())
}
