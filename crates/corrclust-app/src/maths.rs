//! The logarithms and powers that weights are made of.
//!
//! A certificate names its weights to the last bit, and the platforms' libraries differ in that. So these come from
//! the `libm` crate, except while an input is weighed again as earlier releases did.

use std::cell::Cell;

thread_local! {
    static AS_RELEASED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, which must keep to this thread, with the arithmetic of release 0.3 and those before it.
pub(crate) fn as_released<T>(work: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            AS_RELEASED.set(self.0);
        }
    }
    let _restore = Restore(AS_RELEASED.replace(true));
    corrclust::parallel::with_threads(1, work)
}

#[inline]
pub(crate) fn is_as_released() -> bool {
    AS_RELEASED.get()
}

#[inline]
pub(crate) fn log2(x: f64) -> f64 {
    if is_as_released() { x.log2() } else { libm::log2(x) }
}

#[inline]
pub(crate) fn log10(x: f64) -> f64 {
    if is_as_released() { x.log10() } else { libm::log10(x) }
}

#[inline]
pub(crate) fn exp2(x: f64) -> f64 {
    if is_as_released() { x.exp2() } else { libm::exp2(x) }
}
