//! Values as the bytes of letters. Those never outlive a run, so the layout has no version.

/// A value of fixed size that tasks send each other.
pub trait Wire: Copy {
    fn put(self, bytes: &mut Vec<u8>);
    /// Reads a value off the front of some bytes.
    fn take(bytes: &mut &[u8]) -> Self;
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Wire for $number {
            #[inline]
            fn put(self, bytes: &mut Vec<u8>) {
                bytes.extend_from_slice(&self.to_le_bytes());
            }

            #[inline]
            fn take(bytes: &mut &[u8]) -> Self {
                let (front, rest) = bytes.split_first_chunk().expect("a letter holds whole values");
                *bytes = rest;
                Self::from_le_bytes(*front)
            }
        }
    )*};
}
numbers!(u8, u32, u64, u128, f32, f64);

/// Sends a struct or a tuple field by field.
macro_rules! fields {
    ($name:ident: $($field:ident),*) => {
        impl $crate::distributed::wire::Wire for $name {
            #[inline]
            fn put(self, bytes: &mut Vec<u8>) {
                $($crate::distributed::wire::Wire::put(self.$field, bytes);)*
            }

            #[inline]
            fn take(bytes: &mut &[u8]) -> Self {
                Self { $($field: $crate::distributed::wire::Wire::take(bytes)),* }
            }
        }
    };
    ($($kind:ident $place:tt),*) => {
        impl<$($kind: Wire),*> Wire for ($($kind,)*) {
            #[inline]
            fn put(self, bytes: &mut Vec<u8>) {
                $(self.$place.put(bytes);)*
            }

            #[inline]
            fn take(bytes: &mut &[u8]) -> Self {
                ($($kind::take(bytes),)*)
            }
        }
    };
}
fields!(A 0, B 1);
fields!(A 0, B 1, C 2);
pub(super) use fields;
