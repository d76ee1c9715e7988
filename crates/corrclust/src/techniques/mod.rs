//! Which techniques run on an instance.
//!
//! Each technique has one row in the [`table`] of its phase, which says what [`Features`] it supports and what
//! [`Profile`] it suits. Any other feature switches it off. So a new feature that is forgotten there costs speed,
//! and never truth.

mod profile;
mod table;

pub use profile::Profile;
pub use table::Technique;

use crate::model::{Features, Instance};
use crate::work::Meter;

/// Declares [`Technique`] from rows of the form `Variant "switch": features, test of the profile;`.
macro_rules! techniques {
    ($($(#[$doc:meta])* $variant:ident $name:literal: $supports:expr $(, $suits:expr)?;)*) => {
        /// A part of the solver that can be left out.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Technique { $($(#[$doc])* $variant,)* }

        impl Technique {
            /// The name of each one's switch in the [`crate::Tuning`].
            pub const SWITCHES: &[&str] = &[$($name),*];

            pub(super) fn supported(self) -> Features {
                match self { $(Self::$variant => $supports,)* }
            }

            pub(super) fn suits(self, profile: &Profile) -> bool {
                match self { $(Self::$variant => true $(&& ($suits as fn(&Profile) -> bool)(profile))?,)* }
            }
        }
    };
}

use techniques;

impl Technique {
    /// Whether it is switched on, supports an instance and suits it. To ask about several, keep a [`Profile`].
    pub fn applies(self, instance: &Instance, meter: &Meter) -> bool {
        Profile::of(instance, meter).uses(self)
    }

    /// Whether it is right on an instance with these features.
    pub fn supports(self, features: Features) -> bool {
        self.supported().contains(features)
    }
}
