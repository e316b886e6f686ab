//! Spreads work over the cores, with rayon. Its threads start on first use, which would cost a hook
//! more than they save, so a small job is done on the calling thread.

use rayon::prelude::*;

/// Fewer files than this are read faster than threads start.
const WORTH_THREADS: usize = 32;
/// How many outputs [`stream`] works out at a time.
const STREAMED: usize = 256;

/// Maps `inputs`, keeping their order.
pub fn map<T: Sync, U: Send>(inputs: &[T], map: impl Fn(&T) -> U + Sync + Send) -> Vec<U> {
    if inputs.len() <= WORTH_THREADS {
        return inputs.iter().map(map).collect();
    }
    inputs.par_iter().map(map).collect()
}

/// Runs `there` on another thread while this one runs `here`.
pub fn both<A: Send + Default, B>(
    there: impl FnOnce() -> A + Send,
    here: impl FnOnce() -> B,
) -> (A, B) {
    let mut from_there = A::default();
    let from_here = rayon::in_place_scope(|scope| {
        scope.spawn(|_| from_there = there());
        here()
    });
    (from_there, from_here)
}

/// Maps `inputs` on other threads while this one takes the outputs, in order. Few are held at once.
pub fn stream<T: Sync, U: Send, E>(
    inputs: &[T],
    work: impl Fn(&T) -> U + Sync,
    mut take: impl FnMut(&T, U) -> Result<(), E>,
) -> Result<(), E> {
    let mut chunks = inputs.chunks(STREAMED);
    let mut chunk = chunks.next().unwrap_or_default();
    let mut outputs = map(chunk, &work);
    let mut take_all = |chunk: &[T], outputs: Vec<U>| {
        chunk.iter().zip(outputs).try_for_each(|(input, output)| take(input, output))
    };
    for next in chunks {
        let mut next_outputs = Vec::new();
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| next_outputs = map(next, &work));
            take_all(chunk, outputs)
        })?;
        (chunk, outputs) = (next, next_outputs);
    }
    take_all(chunk, outputs)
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
            let mut found = Vec::new();
            let taken = stream(
                &inputs,
                |n| n * 2,
                |_, n| {
                    found.push(n);
                    Ok::<(), ()>(())
                },
            );
            assert_eq!((taken, found), (Ok(()), doubled));
        }
    }

    #[test]
    fn a_failure_to_take_an_output_stops_the_threads() {
        let inputs: Vec<usize> = (0..100_000).collect();
        assert_eq!(stream(&inputs, |n| *n, |_, n| if n == 40 { Err(n) } else { Ok(()) }), Err(40));
    }
}
