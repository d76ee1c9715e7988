//! Counting work, keeping time and sharing threads.

mod meter;
mod workers;

pub use meter::{Deadline, Meter};
pub use workers::Workers;

pub fn knob(name: &'static str, default: f64) -> f64 {
    static ENV: std::sync::OnceLock<Vec<(String, f64)>> = std::sync::OnceLock::new();
    let env = ENV.get_or_init(|| {
        std::env::vars().filter_map(|(k, v)| Some((k.strip_prefix("K_")?.to_string(), v.parse().ok()?))).collect()
    });
    env.iter().find(|e| e.0 == name).map_or(default, |e| e.1)
}
