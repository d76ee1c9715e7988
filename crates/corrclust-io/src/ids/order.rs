//! Natural order: runs of digits compare as numbers, everything else as bytes.

use super::texts::Texts;

/// The numbers of distinct texts, in the natural order of those texts.
pub(super) fn natural_order(texts: &Texts) -> Vec<u32> {
    let (mut keys, mut offsets) = (Vec::new(), vec![0]);
    for number in 0..texts.len() as u32 {
        push_key(&mut keys, texts.get(number).as_bytes());
        offsets.push(keys.len());
    }
    let key = |number: u32| &keys[offsets[number as usize]..offsets[number as usize + 1]];

    // Sorting by eight bytes at a time, and then each tie by the next eight, keeps the comparisons in the cache.
    let mut order: Vec<(u64, u32)> = (0..texts.len() as u32).map(|number| (0, number)).collect();
    let mut ties = vec![(0..order.len(), 0)];
    while let Some((range, depth)) = ties.pop() {
        let (mut start, tied) = (range.start, &mut order[range]);
        if tied.len() < 8 || tied.iter().all(|&(_, number)| key(number).len() <= depth) {
            // Equal keys come from leading zeros, as in `7` and `07`.
            tied.sort_unstable_by(|a, b| key(a.1).cmp(key(b.1)).then_with(|| texts.get(a.1).cmp(texts.get(b.1))));
            continue;
        }
        for (word, number) in tied.iter_mut() {
            let (mut bytes, rest) = ([0; 8], key(*number).get(depth..).unwrap_or_default());
            bytes.iter_mut().zip(rest).for_each(|(byte, &next)| *byte = next);
            *word = u64::from_be_bytes(bytes);
        }
        tied.sort_unstable_by_key(|&(word, _)| word);
        for run in tied.chunk_by(|a, b| a.0 == b.0) {
            if run.len() > 1 {
                ties.push((start..start + run.len(), depth + 8));
            }
            start += run.len();
        }
    }
    order.into_iter().map(|(_, number)| number).collect()
}

/// Appends bytes whose plain order is the natural order of the text. A number becomes `0`, its length and its digits.
fn push_key(key: &mut Vec<u8>, text: &[u8]) {
    let length = |digits: &[u8]| u8::try_from(digits.len()).unwrap_or(u8::MAX);
    if let [b'-', digits @ ..] = text
        && digits.iter().all(u8::is_ascii_digit)
    {
        key.extend([b'-', !length(digits)]);
        key.extend(digits.iter().map(|digit| !digit));
        return;
    }
    for run in text.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let zeros = run.iter().take_while(|&&byte| byte == b'0').count();
        if run[0].is_ascii_digit() {
            key.extend([b'0', length(&run[zeros..])]);
        }
        key.extend_from_slice(&run[zeros..]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_order_of_arrival_gives_the_natural_one() {
        let few = ["-10", "-9", "-1", "0", "007", "07", "7", "10", "9999999999", "B", "a", "a2", "a2x", "a10", "é"];
        let mut expected = few.map(String::from).to_vec();
        expected.extend((0..40).map(|zeros| format!("ü{}1", "0".repeat(39 - zeros))));
        expected.extend((0..300).map(|number| format!("ü-a-long-shared-prefix-{number}")));
        for seed in 0..20 {
            let (mut shuffled, mut texts) = (expected.clone(), Texts::default());
            fastrand::Rng::with_seed(seed).shuffle(&mut shuffled);
            shuffled.iter().for_each(|text| _ = texts.push(text));
            let sorted: Vec<_> = natural_order(&texts).into_iter().map(|number| texts.get(number)).collect();
            let (plain, ordered) = (few.len(), few.len() + 300);
            assert_eq!(sorted[..plain], expected[..plain]);
            assert_eq!(sorted[plain..ordered], expected[plain + 40..]);
            assert_eq!(sorted[ordered..], expected[plain..plain + 40]);
        }
    }
}
