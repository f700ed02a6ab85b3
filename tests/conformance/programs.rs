//! BSPlib's rules, one program each, and programs that break them.

use superstep::{Array, Broadcast, Bsp, Reduction};

macro_rules! cases {
    (rules: $($rule:ident),* ; faults: $($fault:ident => $message:expr),* ; others: $($other:ident),*) => {
        pub const RULES: &[&str] = &[$(stringify!($rule)),*];
        /// Each with what its error must say, on 3 processors.
        pub const FAULTS: &[(&str, &[&str])] = &[$((stringify!($fault), &$message)),*];

        pub async fn run(case: &str, bsp: &mut Bsp) {
            match case {
                $(stringify!($rule) => $rule(bsp).await,)*
                $(stringify!($fault) => $fault(bsp).await,)*
                $(stringify!($other) => $other(bsp).await,)*
                _ => unreachable!(),
            }
        }
    };
}

cases! {
    rules:
        a_message_is_copied_at_once_and_read_in_the_next_superstep_only,
        messages_come_by_sender_with_their_tags_and_types,
        an_empty_message_is_delivered,
        put_copies_at_the_call_and_writes_in_the_sync,
        get_reads_after_the_owners_computation,
        a_get_never_sees_a_put_of_the_same_superstep,
        all_gets_read_before_any_writes,
        a_put_overwrites_the_result_of_a_get,
        overlapping_puts_land_whole,
        a_put_to_oneself_waits_for_the_sync,
        registrations_pair_by_order_and_may_differ_in_length,
        an_array_serves_until_the_sync_that_removes_it,
        zero_bytes_do_nothing,
        messages_survive_a_sync_with_gets,
        collectives_mean_what_they_say;
    faults:
        a_panic => ["processor 1, superstep 1 (second)", "panicked", "out of luck"],
        an_abort => ["processor 2, superstep 0", "gave up"],
        a_send_to_nobody => ["processor 0, superstep 0", "no processor 3"],
        endless_syncing => ["processor 0, superstep 50", "still syncing"],
        ending_while_others_sync => ["processor 1, superstep 1", "ended while processor 0 called sync"],
        a_send_after_the_last_sync => ["processor 2, superstep 1", "after its last sync"],
        waiting_for_something_else => ["processor 0, superstep 0", "other than `sync`"],
        a_put_out_of_range => ["processor 0, superstep 1", "a put by processor 2", "3..5", "length here is 4"],
        a_get_out_of_range => ["processor 1, superstep 1", "a get by processor 0", "4..5"],
        a_put_before_registration => ["processor 0, superstep 0", "before the sync that registers it"],
        a_put_after_deregistration => ["processor 0, superstep 2", "not registered"],
        a_missing_registration => ["processor 1, superstep 0", "registrations differ"],
        a_registration_of_another_type => ["processor 2, superstep 0", "registrations differ"];
    others:
        a_message_over_2_gib
}

/// This processor, the next in a ring and the previous.
fn ring(bsp: &Bsp) -> [usize; 3] {
    [0, 1, bsp.nprocs() - 1].map(|offset| (bsp.pid() + offset) % bsp.nprocs())
}

async fn registered(bsp: &mut Bsp, values: &[usize]) -> Array<usize> {
    let array = bsp.register(values);
    bsp.sync().await;
    array
}

async fn a_message_is_copied_at_once_and_read_in_the_next_superstep_only(bsp: &mut Bsp) {
    let [me, next, previous] = ring(bsp);
    let mut data = vec![me];
    bsp.send(next, &data);
    data[0] = 99;
    assert_eq!(bsp.messages::<usize>().count(), 0);
    bsp.sync().await;
    assert_eq!(bsp.received::<usize>(), [previous]);
    bsp.sync().await;
    assert_eq!(bsp.messages::<usize>().count(), 0);
}

async fn messages_come_by_sender_with_their_tags_and_types(bsp: &mut Bsp) {
    for to in 0..bsp.nprocs() {
        bsp.send_tagged(to, 7, &[1u8, 2, 3]);
        bsp.send(to, &[0.5f64]);
        bsp.send_tagged(to, 8, &[4u8]);
    }
    bsp.sync().await;
    let found: Vec<_> = bsp
        .messages::<u8>()
        .map(|message| (message.from, message.tag, message.data.to_vec()))
        .collect();
    assert_eq!(
        found,
        Vec::from_iter(
            (0..bsp.nprocs()).flat_map(|from| [(from, 7, vec![1, 2, 3]), (from, 8, vec![4])])
        )
    );
    assert_eq!(bsp.received::<f64>(), vec![0.5; bsp.nprocs()]);
}

async fn an_empty_message_is_delivered(bsp: &mut Bsp) {
    let [_, next, previous] = ring(bsp);
    bsp.send::<f64>(next, &[]);
    bsp.sync().await;
    assert_eq!(
        Vec::from_iter(bsp.messages::<f64>().map(|message| (message.from, message.data.len()))),
        [(previous, 0)]
    );
}

async fn put_copies_at_the_call_and_writes_in_the_sync(bsp: &mut Bsp) {
    let [me, next, previous] = ring(bsp);
    let x = registered(bsp, &[me, 50]).await;
    bsp.put(next, x, 1, &bsp.local(x)[..1]);
    bsp.local_mut(x)[0] = 99;
    assert_eq!(bsp.local(x), [99, 50]);
    bsp.sync().await;
    assert_eq!(bsp.local(x), [99, previous]);
}

async fn get_reads_after_the_owners_computation(bsp: &mut Bsp) {
    let [me, next, _] = ring(bsp);
    let x = registered(bsp, &[0, 0]).await;
    bsp.get(next, x, 0..1, x, 1);
    bsp.local_mut(x)[0] = 10 + me;
    assert_eq!(bsp.local(x)[1], 0);
    bsp.sync().await;
    assert_eq!(bsp.local(x)[1], 10 + next);
}

async fn a_get_never_sees_a_put_of_the_same_superstep(bsp: &mut Bsp) {
    let [me, next, _] = ring(bsp);
    let x = registered(bsp, &[me, 0]).await;
    bsp.put(next, x, 0, &[99]);
    bsp.get(next, x, 0..1, x, 1);
    bsp.sync().await;
    assert_eq!(bsp.local(x), [99, next]);
}

async fn all_gets_read_before_any_writes(bsp: &mut Bsp) {
    let [me, next, _] = ring(bsp);
    let x = registered(bsp, &[me, 100 + me]).await;
    bsp.get(next, x, 0..1, x, 1);
    bsp.get(next, x, 1..2, x, 0);
    bsp.sync().await;
    assert_eq!(bsp.local(x), [100 + next, next]);
}

async fn a_put_overwrites_the_result_of_a_get(bsp: &mut Bsp) {
    let [me, next, _] = ring(bsp);
    let x = registered(bsp, &[me, 0]).await;
    bsp.put(next, x, 1, &[99]);
    bsp.get(next, x, 0..1, x, 1);
    bsp.sync().await;
    assert_eq!(bsp.local(x)[1], 99);
}

async fn overlapping_puts_land_whole(bsp: &mut Bsp) {
    let x = registered(bsp, &[99; 40]).await;
    bsp.put(0, x, 0, &[bsp.pid(); 40]);
    bsp.sync().await;
    assert_eq!(bsp.local(x), [if bsp.pid() == 0 { bsp.nprocs() - 1 } else { 99 }; 40]);
}

async fn a_put_to_oneself_waits_for_the_sync(bsp: &mut Bsp) {
    let x = registered(bsp, &[5]).await;
    bsp.put(bsp.pid(), x, 0, bsp.local(x));
    bsp.local_mut(x)[0] = 8;
    bsp.sync().await;
    assert_eq!(bsp.local(x), [5]);
}

async fn registrations_pair_by_order_and_may_differ_in_length(bsp: &mut Bsp) {
    let [me, next, previous] = ring(bsp);
    let (x, y) = (bsp.register(&vec![0u8; me + 1]), bsp.register(&[0u8]));
    bsp.sync().await;
    bsp.put(next, x, next, &[me as u8 + 1]);
    bsp.sync().await;
    assert_eq!(
        (bsp.local(x).len(), bsp.local(x)[me], bsp.local(y)),
        (me + 1, previous as u8 + 1, &[0][..])
    );
}

async fn an_array_serves_until_the_sync_that_removes_it(bsp: &mut Bsp) {
    let [me, next, _] = ring(bsp);
    let x = registered(bsp, &[me]).await;
    let y = bsp.register(&[99]);
    bsp.deregister(x);
    bsp.get(next, x, 0..1, y, 0);
    bsp.sync().await;
    assert_eq!(bsp.local(y), [next]);
}

async fn zero_bytes_do_nothing(bsp: &mut Bsp) {
    let x = registered(bsp, &[5]).await;
    bsp.put(0, x, 1000, &[]);
    bsp.get(0, x, 1000..1000, x, 1000);
    bsp.sync().await;
    assert_eq!(bsp.local(x), [5]);
}

async fn messages_survive_a_sync_with_gets(bsp: &mut Bsp) {
    let [me, next, previous] = ring(bsp);
    let x = registered(bsp, &[me]).await;
    bsp.send(next, &[me]);
    if me == 0 {
        bsp.get(next, x, 0..1, x, 0);
    }
    bsp.sync().await;
    assert_eq!(bsp.received::<usize>(), [previous]);
    assert_eq!(bsp.local(x), [if me == 0 { next } else { me }]);
}

async fn collectives_mean_what_they_say(bsp: &mut Bsp) {
    let (me, p) = (bsp.pid(), bsp.nprocs());
    let root = p / 2;
    for algorithm in [Broadcast::OnePhase, Broadcast::TwoPhase, Broadcast::Tree] {
        for length in [0, 2, 29] {
            let data = Vec::from_iter(100 * me..100 * me + length);
            assert_eq!(
                bsp.broadcast(root, &data, algorithm).await,
                Vec::from_iter(100 * root..100 * root + length)
            );
        }
    }
    // A kernel's own message of the same type must not get mixed in.
    bsp.send(root, &[77usize]);
    let gathered = bsp.gather(root, &vec![me; me]).await;
    assert_eq!(
        gathered,
        Vec::from_iter((0..p).filter(|_| me == root).map(|from| vec![from; from]))
    );
    let parts = Vec::from_iter((0..p).map(|to| [me, to]));
    assert_eq!(bsp.scatter(root, &parts).await, [root, me]);
    assert_eq!(bsp.all_to_all(&parts).await, Vec::from_iter((0..p).map(|from| [from, me])));
    // Writing digits one after another is associative, and shows any change of order.
    let (digit, append) = (
        |pid: usize| [pid as u64 % 9 + 1, 10],
        |a: [u64; 2], b: [u64; 2]| [a[0] * b[1] + b[0], a[1] * b[1]],
    );
    let up_to = |last: usize| (0..=last).map(digit).reduce(append).unwrap();
    assert_eq!(bsp.scan(&[digit(me)], append).await, [up_to(me)]);
    for algorithm in [Reduction::AllToAll, Reduction::Tree] {
        assert_eq!(bsp.all_reduce(&[digit(me)], append, algorithm).await, [up_to(p - 1)]);
    }
}

async fn a_message_over_2_gib(bsp: &mut Bsp) {
    const LENGTH: u64 = 300_000_000;
    if bsp.pid() == 0 {
        bsp.send(1, &Vec::from_iter(0..LENGTH));
    }
    bsp.sync().await;
    assert!(
        bsp.pid() == 0
            || bsp.messages::<u64>().flat_map(|message| message.data).copied().eq(0..LENGTH)
    );
}

async fn a_panic(bsp: &mut Bsp) {
    bsp.sync().await;
    bsp.superstep("second");
    assert!(bsp.pid() == 0, "out of luck");
    bsp.sync().await;
}

async fn an_abort(bsp: &mut Bsp) {
    if bsp.pid() == 2 {
        bsp.abort("gave up");
    }
    bsp.sync().await;
}

async fn a_send_to_nobody(bsp: &mut Bsp) {
    bsp.send(3, &[1u8]);
    bsp.sync().await;
}

async fn endless_syncing(bsp: &mut Bsp) {
    loop {
        bsp.sync().await;
    }
}

async fn ending_while_others_sync(bsp: &mut Bsp) {
    bsp.sync().await;
    if bsp.pid() != 1 {
        bsp.sync().await;
    }
}

async fn a_send_after_the_last_sync(bsp: &mut Bsp) {
    bsp.sync().await;
    if bsp.pid() == 2 {
        bsp.send(0, &[1u8]);
    }
}

async fn waiting_for_something_else(_: &mut Bsp) {
    std::future::pending().await
}

async fn a_put_out_of_range(bsp: &mut Bsp) {
    let x = registered(bsp, &[0; 4]).await;
    bsp.put(0, x, bsp.pid() + 1, &[1, 2]);
    bsp.sync().await;
}

async fn a_get_out_of_range(bsp: &mut Bsp) {
    let x = registered(bsp, &[0; 4]).await;
    bsp.get(1, x, 4..5, x, 0);
    bsp.sync().await;
}

async fn a_put_before_registration(bsp: &mut Bsp) {
    let x = bsp.register(&[0u8]);
    bsp.put(0, x, 0, &[1]);
    bsp.sync().await;
}

async fn a_put_after_deregistration(bsp: &mut Bsp) {
    let x = registered(bsp, &[0]).await;
    bsp.deregister(x);
    bsp.sync().await;
    bsp.put(0, x, 0, &[1]);
    bsp.sync().await;
}

async fn a_missing_registration(bsp: &mut Bsp) {
    if bsp.pid() != 1 {
        bsp.register(&[0u8]);
    }
    bsp.sync().await;
}

async fn a_registration_of_another_type(bsp: &mut Bsp) {
    if bsp.pid() == 2 {
        bsp.register(&[0u64]);
    } else {
        bsp.register(&[0f64]);
    }
    bsp.sync().await;
}
