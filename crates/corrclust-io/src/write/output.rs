//! Output files that are replaced whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::{Error, Result};

/// An output being written. A regular file appears at [`Output::commit`]; dropping the output leaves what was there.
///
/// The path `-` is standard output. Devices and pipes are written in place, symbolic links are followed, and a name
/// that ends in `.gz`, `.zst` or `.xz` is compressed. A reader that closes its pipe early is no error.
pub struct Output {
    path: PathBuf,
    writer: BufWriter<Encoder>,
    /// The temporary file, and the file it will replace.
    replacement: Option<(TempPath, PathBuf)>,
}

impl Output {
    /// Writes a whole output and commits it.
    pub fn write(path: &Path, content: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>) -> Result<()> {
        Self::stage(path, content)?.commit()
    }

    /// Writes a whole output but for the last step, so that several can be committed once all have been written.
    pub fn stage(path: &Path, content: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>) -> Result<Self> {
        let staged = Self::open(path).and_then(|mut output| {
            content(&mut output.writer)?;
            output.writer.flush()?;
            output.writer.get_mut().finish()?;
            Ok(output)
        });
        staged.map_err(|error| error.in_file(if path == Path::new("-") { Path::new("standard output") } else { path }))
    }

    /// Puts the file in its place.
    pub fn commit(self) -> Result<()> {
        drop(self.writer);
        let Some((temporary, target)) = self.replacement else { return Ok(()) };
        temporary.persist(target).map_err(|failure| Error::from(failure.error).in_file(&self.path))
    }

    fn open(path: &Path) -> Result<Self> {
        let (sink, replacement): (Sink, _) = if path == Path::new("-") {
            (Box::new(QuietPipe(io::stdout())), None)
        } else if let Some(target) = regular_target(path)? {
            let (file, temporary) = temporary_beside(&target)?;
            (Box::new(file), Some((temporary, target)))
        } else {
            (Box::new(QuietPipe(File::options().append(true).open(path)?)), None)
        };
        let encoder = match path.extension().and_then(|extension| extension.to_str()) {
            #[cfg(feature = "compression")]
            Some("gz") => Encoder::Gzip(flate2::write::GzEncoder::new(sink, flate2::Compression::fast())),
            #[cfg(feature = "compression")]
            Some("zst") => Encoder::Zstd(zstd::Encoder::new(sink, 0)?),
            #[cfg(feature = "compression")]
            Some("xz") => Encoder::Xz(liblzma::write::XzEncoder::new(sink, 0)),
            #[cfg(not(feature = "compression"))]
            Some("gz" | "zst" | "xz") => return Err(Error::new("this build lacks the feature \"compression\"")),
            _ => Encoder::Plain(sink),
        };
        Ok(Self { path: path.into(), writer: BufWriter::with_capacity(1 << 16, encoder), replacement })
    }
}

/// Refuses, before any work is done, outputs that cannot be written or would replace an input or each other.
pub fn check_outputs<'a>(inputs: &[&Path], outputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let mut targets = Vec::new();
    for path in outputs.into_iter().filter(|&path| path != Path::new("-")) {
        let mut check = || {
            let Some(target) = regular_target(path)? else { return Ok(()) };
            if target.exists() && inputs.iter().any(|input| holds(input, &target)) {
                return Err(Error::new("this is also an input, which writing would destroy"));
            }
            let (_, temporary) = temporary_beside(&target)?;
            let target = temporary.canonicalize()?.with_file_name(target.file_name().unwrap_or_default());
            if targets.contains(&target) {
                return Err(Error::new("two outputs have this one path"));
            }
            targets.push(target);
            Ok(())
        };
        check().map_err(|error| error.in_file(path))?;
    }
    Ok(())
}

/// Refuses an output that would replace a file.
pub fn check_new_output(path: &Path) -> Result<()> {
    let target = regular_target(path).map_err(|error| Error::from(error).in_file(path))?;
    if path != Path::new("-") && target.is_some_and(|target| target.exists()) {
        return Err(Error::new("this file exists, and is not written over; name another, or delete it").in_file(path));
    }
    Ok(())
}

/// Whether an input is this file, or a folder of parts that holds it.
fn holds(input: &Path, file: &Path) -> bool {
    if input == Path::new("-") {
        return same_file::Handle::stdin()
            .is_ok_and(|stdin| same_file::Handle::from_path(file).is_ok_and(|file| file == stdin));
    }
    #[cfg(feature = "arrow")]
    if input.is_dir() {
        return crate::read::parquet_parts(input).is_ok_and(|parts| parts.iter().any(|(part, _)| holds(part, file)));
    }
    // Opening a named pipe to compare it would wait for its writer.
    input.is_file() && same_file::is_same_file(input, file).unwrap_or(false)
}

/// The regular file, existing or not, that a path leads to; `None` for a device, a pipe or an open descriptor.
fn regular_target(path: &Path) -> io::Result<Option<PathBuf>> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(metadata) if !metadata.is_file() => return Ok(None),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    let mut target = path.to_path_buf();
    // /dev/stdout leads to a regular file if the shell redirected it, and that file is the shell's to manage.
    while !(target.starts_with("/dev/fd") || target.starts_with("/proc")) {
        let Ok(link) = fs::read_link(&target) else { return Ok(Some(target)) };
        target.pop();
        target.push(link);
    }
    Ok(None)
}

/// A new file in the target's folder, with the permissions that the target has or would get.
fn temporary_beside(target: &Path) -> io::Result<(File, TempPath)> {
    let existing = fs::metadata(target).ok().map(|metadata| metadata.permissions());
    if existing.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    let folder = target.parent().unwrap_or(Path::new("."));
    let create = |path: &Path| File::options().write(true).create_new(true).open(path);
    let (file, temporary) = tempfile::Builder::new().prefix(".corrclust-").make_in(folder, create)?.into_parts();
    if let Some(permissions) = existing {
        file.set_permissions(permissions)?;
    }
    Ok((file, temporary))
}

/// Drops what a closed pipe no longer takes, so that the other outputs of the run are still written.
struct QuietPipe<W>(W);

fn unless_closed<T>(result: io::Result<T>, otherwise: T) -> io::Result<T> {
    result.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(otherwise) } else { Err(error) })
}

impl<W: Write> Write for QuietPipe<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush(), ())
    }
}

type Sink = Box<dyn Write + Send>;

enum Encoder {
    Plain(Sink),
    #[cfg(feature = "compression")]
    Gzip(flate2::write::GzEncoder<Sink>),
    #[cfg(feature = "compression")]
    Zstd(zstd::Encoder<'static, Sink>),
    #[cfg(feature = "compression")]
    Xz(liblzma::write::XzEncoder<Sink>),
}

impl Encoder {
    fn finish(&mut self) -> io::Result<()> {
        match self {
            Self::Plain(sink) => sink.flush(),
            #[cfg(feature = "compression")]
            Self::Gzip(encoder) => encoder.try_finish(),
            #[cfg(feature = "compression")]
            Self::Zstd(encoder) => encoder.do_finish(),
            #[cfg(feature = "compression")]
            Self::Xz(encoder) => encoder.try_finish(),
        }
    }
}

impl Write for Encoder {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Plain(sink) => sink.write(bytes),
            #[cfg(feature = "compression")]
            Self::Gzip(encoder) => encoder.write(bytes),
            #[cfg(feature = "compression")]
            Self::Zstd(encoder) => encoder.write(bytes),
            #[cfg(feature = "compression")]
            Self::Xz(encoder) => encoder.write(bytes),
        }
    }

    /// Everything is flushed by [`Self::finish`].
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
