//! Spreads work over the cores. Threads start only once there is enough of it to pay for them.

use std::sync::{Mutex, mpsc};
use std::thread::{self, Scope, ScopedJoinHandle};

/// How many files a thread takes at a time to read. Fewer than this are not worth a thread.
const CHUNK: usize = 16;
/// More threads than this only wait for each other in the file system.
const MAX_THREADS: usize = 16;

fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS)
}

/// Starts up to `count` threads. Where the system refuses one, the others do its share.
fn helpers<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    count: usize,
    work: impl Fn() -> T + Clone + Send + 'scope,
) -> Vec<ScopedJoinHandle<'scope, T>> {
    (0..count)
        .filter_map(|_| thread::Builder::new().spawn_scoped(scope, work.clone()).ok())
        .collect()
}

/// Does `there` on another thread while this one does `here`.
pub fn both<A: Send, B>(there: impl Fn() -> A + Sync, here: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| {
        let helper = helpers(scope, 1, &there).pop();
        let own = here();
        (helper.map_or_else(&there, join), own)
    })
}

fn join<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn next<I: Iterator>(source: &Mutex<I>) -> Option<I::Item> {
    source.lock().ok()?.next()
}

/// Maps each batch of `source` to its outputs, in no order. One thread at a time draws from
/// `source`, so drawing overlaps with the others' mapping.
pub fn flat_map<T: Send, U: Send>(
    source: impl Iterator<Item = Vec<T>> + Send,
    alone_up_to: usize,
    map: impl Fn(T) -> Option<U> + Sync,
) -> Vec<U> {
    let source = Mutex::new(source);
    let drain = || std::iter::from_fn(|| next(&source)).flatten().filter_map(&map);
    let mut own = drain();
    let mut outputs: Vec<U> = own.by_ref().take(alone_up_to).collect();
    if outputs.len() == alone_up_to {
        thread::scope(|scope| {
            let helpers = helpers(scope, cores() - 1, || drain().collect::<Vec<U>>());
            outputs.extend(own);
            helpers.into_iter().for_each(|helper| outputs.extend(join(helper)));
        });
    }
    outputs
}

/// Maps `inputs` in order.
pub fn map<T: Sync, U: Send>(inputs: &[T], map: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let mut outputs = Vec::with_capacity(inputs.len());
    let kept = stream(inputs, map, |_, output| {
        outputs.push(output);
        Ok::<_, std::convert::Infallible>(())
    });
    let Ok(()) = kept;
    outputs
}

/// Maps `inputs` on other threads while this one takes the outputs, in order. Few are held at once.
pub fn stream<T: Sync, U: Send, E>(
    inputs: &[T],
    map: impl Fn(&T) -> U + Sync,
    mut take: impl FnMut(&T, U) -> Result<(), E>,
) -> Result<(), E> {
    let lanes = if inputs.len() > 2 * CHUNK { cores() } else { 0 };
    let run = |chunk: &[T]| chunk.iter().map(&map).collect::<Vec<U>>();
    thread::scope(|scope| {
        let start = |lane: usize| {
            let (sender, receiver) = mpsc::sync_channel(8);
            let mut share = inputs.chunks(CHUNK).skip(lane).step_by(lanes).map(&run);
            let work = move || share.try_for_each(|outputs| sender.send(outputs).ok());
            let _ = thread::Builder::new().spawn_scoped(scope, work);
            receiver
        };
        let receivers: Vec<_> = (0..lanes).map(start).collect();
        let mut turns = receivers.iter().cycle();
        inputs.chunks(CHUNK).try_for_each(|chunk| {
            let outputs = turns.next().and_then(|lane| lane.recv().ok());
            let outputs = outputs.unwrap_or_else(|| run(chunk));
            chunk.iter().zip(outputs).try_for_each(|(input, output)| take(input, output))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_input_is_mapped_once_at_any_size() {
        for size in [0, 1, 31, 32, 33, 63, 64, 65, 1000] {
            let inputs: Vec<usize> = (0..size).collect();
            let doubled: Vec<usize> = inputs.iter().map(|n| n * 2).collect();
            assert_eq!(map(&inputs, |n| n * 2), doubled);
            let mut found = flat_map(inputs.chunks(7).map(<[_]>::to_vec), 64, |n| Some(n * 2));
            found.sort_unstable();
            assert_eq!(found, doubled);
        }
    }

    #[test]
    fn a_failure_to_take_an_output_stops_the_threads() {
        let inputs: Vec<usize> = (0..100_000).collect();
        assert_eq!(stream(&inputs, |n| *n, |_, n| if n == 40 { Err(n) } else { Ok(()) }), Err(40));
    }
}
