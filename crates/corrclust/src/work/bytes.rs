//! The memory that lists hold. Structures add these up to report their own, so that a run can keep its limit without
//! asking the system.

/// What the allocator keeps beside each block.
const BLOCK_OVERHEAD: usize = 16;

/// The memory behind a list of plain items.
pub fn bytes_of<T>(items: &Vec<T>) -> usize {
    bytes_of_block::<T>(items.capacity())
}

/// The memory of one block with room for so many items.
pub fn bytes_of_block<T>(capacity: usize) -> usize {
    if capacity == 0 { 0 } else { capacity * size_of::<T>() + BLOCK_OVERHEAD }
}

/// The memory behind a list of lists.
pub fn bytes_of_lists<T>(lists: &Vec<Vec<T>>) -> usize {
    bytes_of(lists) + lists.iter().map(bytes_of).sum::<usize>()
}
