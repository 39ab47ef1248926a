//! Reading within a limit, and writing all or nothing.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;

use crate::error::invalid;
use crate::{Error, Result};

/// The most bytes in a file, and in the numbers that are unpacked from one.
pub(crate) const MAX_BYTES: u64 = 4_000_000_000;

pub(crate) fn check_size(bytes: u64, limit: u64) -> Result<()> {
    if bytes > limit {
        return Err(invalid!("the data takes {bytes} bytes or more, over the limit of {limit}"));
    }
    Ok(())
}

pub(crate) fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let file = File::open(path).map_err(Error::reading(path))?;
    let size = file.metadata().map_err(Error::reading(path))?.len();
    let check = |size| check_size(size, limit).map_err(|error| error.at(path.display()));
    check(size)?;
    // A pipe states no size, so the limit also holds while reading.
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(limit.saturating_add(1)).read_to_end(&mut bytes).map_err(Error::reading(path))?;
    check(bytes.len() as u64)?;
    Ok(bytes)
}

/// Reads a text file of at most `limit` bytes: UTF-8, or UTF-16 with a byte-order mark.
pub fn read_text(path: impl AsRef<Path>, limit: u64) -> Result<String> {
    let path = path.as_ref();
    let bytes = read_bytes(path, limit)?;
    io::read_to_string(DecodeReaderBytes::new(&*bytes)).map_err(Error::reading(path))
}

/// Writes a file whole or not at all, and replaces an existing one only if `overwrite` is set.
///
/// The content goes to a temporary file beside `path`, which is synced and then renamed.
pub fn write_file(
    path: impl AsRef<Path>,
    overwrite: bool,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let path = path.as_ref();
    replace(path, overwrite, write).map_err(|cause| match cause.kind() {
        io::ErrorKind::AlreadyExists => Error::Exists(path.into()),
        _ => Error::Io { verb: "write", path: path.into(), cause },
    })
}

/// Fails as [`write_file`] would, but changes nothing. Call it before work whose result goes there.
pub fn check_writable(path: impl AsRef<Path>, overwrite: bool) -> Result<()> {
    let mut is_writable = false;
    let abandoned = write_file(path, overwrite, |file| {
        // A full disk shows only when a byte is written.
        file.write_all(&[0])?;
        file.flush()?;
        is_writable = true;
        Err(io::ErrorKind::Interrupted.into())
    });
    if is_writable { Ok(()) } else { abandoned }
}

fn replace(
    path: &Path,
    overwrite: bool,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    let path = match &old {
        Some(old) if !old.is_file() => return Err(io::Error::other("it is not an ordinary file")),
        Some(_) if !overwrite => return Err(io::ErrorKind::AlreadyExists.into()),
        // A link stays, and the file behind it changes.
        Some(_) => fs::canonicalize(path)?,
        None => std::path::absolute(path)?,
    };
    let folder = path.parent().unwrap_or(&path);
    // `create_new` gives the usual permissions, where tempfile's own would be private.
    let temporary = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    let file = temporary.as_file();
    if let Some(old) = old {
        file.set_permissions(old.permissions())?;
    }
    let mut writer = BufWriter::with_capacity(1 << 16, file);
    write(&mut writer)?;
    writer.into_inner()?.sync_all()?;
    // What could not be read back is not saved.
    check_size(file.metadata()?.len(), MAX_BYTES).map_err(io::Error::other)?;
    if overwrite {
        temporary.persist(&path)?;
    } else if let Err(refused) = temporary.persist_noclobber(&path) {
        // That takes hard links, or a rename that some file systems lack.
        if fs::symlink_metadata(&path).is_ok() {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        refused.file.persist(&path)?;
    }
    // This makes the rename outlast a power cut. Not every system can sync a folder.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}
