//! Reading numbers, vertices and pairs. Nothing is allocated for a count before its items have been read.

use crate::{Error, Fault};

pub struct Reader<'a> {
    rest: &'a [u8],
    /// The offset in the file at which `rest` ends.
    end: usize,
}

impl<'a> Reader<'a> {
    /// A reader of the bytes that begin at `offset` in the file.
    pub fn new(rest: &'a [u8], offset: usize) -> Self {
        Self { rest, end: offset + rest.len() }
    }

    /// An error at the current place.
    #[cold]
    pub fn error(&self, fault: Fault) -> Error {
        Error::Step { offset: self.end - self.rest.len(), fault }
    }

    /// An unsigned LEB128 number.
    #[inline]
    pub fn number(&mut self) -> Result<u64, Error> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = *self.rest.split_off_first().ok_or_else(|| self.error(Fault::Truncated))?;
            if shift == 63 && byte > 1 {
                break;
            }
            number |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(self.error(Fault::TooLarge))
    }

    /// A number that fits `T`.
    #[inline]
    pub fn narrow<T: TryFrom<u64>>(&mut self) -> Result<T, Error> {
        T::try_from(self.number()?).map_err(|_| self.error(Fault::TooLarge))
    }

    /// One of `count` vertices.
    #[inline]
    pub fn vertex(&mut self, count: usize) -> Result<u32, Error> {
        let v = self.number()?;
        u32::try_from(v).ok().filter(|&v| (v as usize) < count).ok_or_else(|| self.error(Fault::NoSuchVertex(v)))
    }

    /// Two distinct vertices, returned in ascending order.
    pub fn pair(&mut self, count: usize) -> Result<(u32, u32), Error> {
        let (u, v) = (self.vertex(count)?, self.vertex(count)?);
        if u == v { Err(self.error(Fault::Loop(u))) } else { Ok((u.min(v), u.max(v))) }
    }

    /// A count, and that many pairs.
    pub fn pairs(&mut self, count: usize) -> Result<Vec<(u32, u32)>, Error> {
        (0..self.number()?).map(|_| self.pair(count)).collect()
    }

    pub fn finish(self) -> Result<(), Error> {
        if self.rest.is_empty() { Ok(()) } else { Err(self.error(Fault::TrailingBytes)) }
    }
}
