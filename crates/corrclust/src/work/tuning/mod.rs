//! Reading and setting the values of the tuning [`table`].

mod table;

pub use table::Tuning;

use crate::techniques::Technique;
use crate::{Error, SettingsFault};

/// One row of the table.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TuningValue {
    /// The name that [`Tuning::set`] takes.
    pub name: &'static str,
    /// Its value unless it is set.
    pub default: f64,
    /// The least value allowed.
    pub least: f64,
    /// The greatest value allowed.
    pub most: f64,
}

macro_rules! tuning {
    ($($(#[$doc:meta])* $name:ident: $kind:ty = $default:expr, $least:literal..=$most:literal;)*) => {
        /// Thresholds and shares that steer the solver, for experiments and tests. Their names may change in any
        /// release.
        #[derive(Clone, Debug, PartialEq)]
        pub struct Tuning {
            $($(#[$doc])* pub(crate) $name: $kind,)*
            /// A bit for each technique that is switched off.
            pub(crate) off: u64,
        }

        impl Tuning {
            pub(crate) const DEFAULT: Self = Self { $($name: $default,)* off: 0 };

            /// Every value, with its default and its range.
            pub const VALUES: &[TuningValue] = &[$(TuningValue {
                name: stringify!($name),
                default: Self::DEFAULT.$name as f64,
                least: $least as f64,
                most: $most as f64,
            },)*];

            pub(super) fn assign(&mut self, name: &str, value: f64) {
                $(if name == stringify!($name) {
                    self.$name = value as $kind;
                })*
            }
        }
    };
}

use tuning;

impl Default for Tuning {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Tuning {
    /// The names of the techniques, which [`Self::set`] switches off with 0 and on with 1.
    pub const SWITCHES: &[&str] = Technique::SWITCHES;

    pub(crate) fn is_on(&self, technique: Technique) -> bool {
        self.off >> technique as u32 & 1 == 0
    }

    /// Sets one of [`Self::VALUES`] or [`Self::SWITCHES`]. A whole value drops any fraction.
    pub fn set(&mut self, name: &str, value: f64) -> Result<(), Error> {
        if let Some(place) = Self::SWITCHES.iter().position(|&switch| switch == name) {
            self.off = self.off & !(1 << place) | u64::from(value == 0.0) << place;
            return Ok(());
        }
        let Some(TuningValue { least, most, .. }) = Self::VALUES.iter().find(|row| row.name == name) else {
            return Err(SettingsFault::UnknownTuning(name.into()).into());
        };
        if !(*least..=*most).contains(&value) {
            return Err(SettingsFault::TuningRange { name: name.into(), least: *least, most: *most, value }.into());
        }
        self.assign(name, value);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_default_lies_in_its_range() {
        let mut tuning = Tuning::default();
        Tuning::VALUES.iter().for_each(|row| tuning.set(row.name, row.default).unwrap());
        assert_eq!(tuning, Tuning::default());
        assert!(tuning.set("enumerated_vertices", 9.0).is_err() && tuning.set("unknown", 1.0).is_err());
    }
}
