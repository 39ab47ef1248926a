//! The binary file that holds any serde value: demonstrations, an agent, a finished run.
//!
//! | bytes | holds |
//! |---|---|
//! | 8 | `\x89DSHP\r\n\x1a` |
//! | 16 | the kind's name, padded with zeros |
//! | 4 | the kind's format version |
//! | 8 | the length of the value |
//! | any | the value, in bincode with fixed-width integers |
//! | 4 | the CRC-32 of all that comes before |
//!
//! Numbers are little-endian. bincode is no longer maintained, so it stays private to this module
//! and sees only bytes whose length and checksum are right. It does not describe itself: the value
//! may not use serde's `flatten`, `tag`, `untagged` or `skip_serializing_if`.

use std::path::Path;

use bincode::config::legacy;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;
use crate::error::invalid;
use crate::files::{MAX_BYTES, check_size, read_bytes, write_file};

pub(crate) const MAGIC: &[u8] = b"\x89DSHP\r\n\x1a";
const NAME: usize = 16;
const HEADER: usize = MAGIC.len() + NAME + 4 + 8;
const CHECKSUM: usize = 4;

/// What a file holds, and in which version of its format.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    name: &'static str,
    version: u32,
}

impl Kind {
    /// A kind of file. Raise `version` whenever the value's fields change.
    ///
    /// # Panics
    /// If `name` has more than 16 bytes.
    pub const fn new(name: &'static str, version: u32) -> Self {
        assert!(name.len() <= NAME, "the name of a kind has at most 16 bytes");
        Self { name, version }
    }
}

/// The bytes of a file that holds `value`.
pub fn encode<T: Serialize + ?Sized>(kind: Kind, value: &T) -> Result<Vec<u8>> {
    let mut bytes = [MAGIC, kind.name.as_bytes()].concat();
    bytes.resize(MAGIC.len() + NAME, 0);
    bytes.extend(kind.version.to_le_bytes());
    bytes.resize(HEADER, 0);
    let length = bincode::serde::encode_into_std_write(value, &mut bytes, legacy())
        .map_err(|cause| invalid!("the value cannot be stored: {cause}"))?;
    check_size((bytes.len() + CHECKSUM) as u64, MAX_BYTES)?;
    bytes[HEADER - 8..HEADER].copy_from_slice(&(length as u64).to_le_bytes());
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    Ok(bytes)
}

/// The value in `bytes`, if they are a whole, undamaged file of this kind and version.
pub fn decode<T: DeserializeOwned>(kind: Kind, bytes: &[u8]) -> Result<T> {
    // bincode reserves what a string claims, up to a limit that is fixed at compile time.
    const SMALL: usize = 1 << 26;
    let payload = open(kind, bytes)?;
    let decoded = if payload.len() <= SMALL {
        bincode::serde::decode_from_slice(payload, legacy().with_limit::<SMALL>())
    } else {
        bincode::serde::decode_from_slice(payload, legacy().with_limit::<{ MAX_BYTES as usize }>())
    };
    match decoded {
        Ok((value, used)) if used == payload.len() => Ok(value),
        Ok(_) => Err(invalid!("the file is damaged: bytes follow its content")),
        Err(bincode::error::DecodeError::OtherString(cause)) => {
            Err(invalid!("the file is damaged: {cause}"))
        }
        Err(_) => Err(invalid!("the file is damaged: its content is not of its kind")),
    }
}

/// Writes `value` as [`write_file`] does.
pub fn write<T: Serialize + ?Sized>(
    path: impl AsRef<Path>,
    overwrite: bool,
    kind: Kind,
    value: &T,
) -> Result<()> {
    let bytes = encode(kind, value).map_err(|error| error.at(path.as_ref().display()))?;
    write_file(path, overwrite, |file| file.write_all(&bytes))
}

/// Reads what [`write()`] wrote.
pub fn read<T: DeserializeOwned>(path: impl AsRef<Path>, kind: Kind) -> Result<T> {
    let path = path.as_ref();
    decode(kind, &read_bytes(path, MAX_BYTES)?).map_err(|error| error.at(path.display()))
}

/// As [`decode`], but it also takes the version before, whose value `upgrade` converts.
pub fn decode_or_upgrade<Old: DeserializeOwned, T: DeserializeOwned>(
    kind: Kind,
    bytes: &[u8],
    upgrade: impl FnOnce(Old) -> T,
) -> Result<T> {
    let old = Kind { version: kind.version.saturating_sub(1), ..kind };
    let is_old = bytes.get(MAGIC.len() + NAME..HEADER - 8) == Some(&old.version.to_le_bytes());
    if is_old { decode(old, bytes).map(upgrade) } else { decode(kind, bytes) }
}

/// [`decode_or_upgrade`] for a file.
pub fn read_or_upgrade<Old: DeserializeOwned, T: DeserializeOwned>(
    path: impl AsRef<Path>,
    kind: Kind,
    upgrade: impl FnOnce(Old) -> T,
) -> Result<T> {
    let path = path.as_ref();
    let bytes = read_bytes(path, MAX_BYTES)?;
    decode_or_upgrade(kind, &bytes, upgrade).map_err(|error| error.at(path.display()))
}

/// The payload, once all that surrounds it is right.
fn open(kind: Kind, bytes: &[u8]) -> Result<&[u8]> {
    if bytes.is_empty() {
        return Err(invalid!("the file is empty"));
    }
    if !bytes.starts_with(MAGIC) && !MAGIC.starts_with(bytes) {
        return Err(invalid!("this is not a demoshape {} file", kind.name));
    }
    let cut_off = || invalid!("the file is cut off after {} bytes", bytes.len());
    let (content, checksum) = bytes.split_last_chunk::<CHECKSUM>().ok_or_else(cut_off)?;
    let rest = content.get(MAGIC.len()..).ok_or_else(cut_off)?;
    let (name, rest) = rest.split_first_chunk::<NAME>().ok_or_else(cut_off)?;
    let (version, rest) = rest.split_first_chunk().ok_or_else(cut_off)?;
    let (length, payload) = rest.split_first_chunk().ok_or_else(cut_off)?;

    let length = u64::from_le_bytes(*length);
    check_size(length, MAX_BYTES)?;
    if length > payload.len() as u64 {
        return Err(cut_off());
    }
    if length != payload.len() as u64 || crc32fast::hash(content) != u32::from_le_bytes(*checksum) {
        return Err(invalid!("the file is damaged: its checksum does not match"));
    }
    let name = String::from_utf8_lossy(name);
    let name = name.trim_end_matches('\0');
    if name != kind.name {
        return Err(invalid!("this is a file of the kind {name:?}, not {:?}", kind.name));
    }
    let version = u32::from_le_bytes(*version);
    if version != kind.version {
        let ours = kind.version;
        return Err(invalid!("the file has format version {version}, but this build reads {ours}")
            .help("use the version of demoshape that wrote it"));
    }
    Ok(payload)
}
