use std::fs;
use std::io::ErrorKind;

use demoshape_demonstrations::container::{Kind, decode, encode};
use demoshape_demonstrations::{Error, Version1, load, read_text, write_file};

use super::*;

const DEMO: Kind = Kind::new("demonstrations", 1);

#[test]
fn the_sample_of_version_1_is_still_read_and_written() {
    let seeded = sample_with(|e| Episode { seed: (e == EPISODES[0]).then_some(7), ..e });
    let path = sample_path("version1.demo");
    assert_eq!(load(&path).unwrap(), seeded);
    assert_eq!(encode(DEMO, &Version1(seeded)).unwrap(), fs::read(path).unwrap());
}

#[test]
fn every_cut_and_every_flipped_bit_is_refused() {
    let bytes = fs::read(sample_path("version1.demo")).unwrap();
    let files = TempDir::new().unwrap();
    let load = |bytes: &[u8]| {
        fs::write(files.path().join("a.demo"), bytes).unwrap();
        load(files.path().join("a.demo"))
    };
    for length in 0..bytes.len() {
        assert_says(load(&bytes[..length]), if length == 0 { "empty" } else { "cut off" });
    }
    for bit in 0..8 * bytes.len() {
        let mut flipped = bytes.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        assert!(load(&flipped).is_err(), "bit {bit}");
    }
    assert_says(load(&[&bytes[..], b"\n"].concat()), "damaged");
}

#[test]
fn another_kind_or_version_is_named() {
    let bytes = encode(Kind::new("agent", 2), &1u8).unwrap();
    assert_says(decode::<u8>(DEMO, &bytes), "\"agent\", not \"demonstrations\"");
    assert_says(decode::<u8>(Kind::new("agent", 1), &bytes), "format version 2");
}

#[test]
fn a_false_length_behind_a_right_checksum_takes_no_memory() {
    let bytes = encode(DEMO, &(1u64 << 60, 1u64 << 60)).unwrap();
    assert_says(decode::<String>(DEMO, &bytes), "damaged");
    assert_says(decode::<Demonstrations>(DEMO, &bytes), "damaged");
}

#[test]
fn a_file_is_replaced_only_when_told_and_only_whole() {
    let files = folder(&[("a", "old")]);
    let path = files.path().join("a");
    assert!(matches!(write_file(&path, false, |f| f.write_all(b"new")), Err(Error::Exists(_))));
    let full = write_file(&path, true, |file| {
        file.write_all(&[0; 100_000])?;
        Err(ErrorKind::StorageFull.into())
    });
    assert_says(full, "cannot write");
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(files.path()).unwrap().count(), 1);

    write_file(&path, true, |file| file.write_all(b"new")).unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"new");
    assert_says(write_file(files.path(), true, |_| Ok(())), "not an ordinary file");
}

#[test]
fn a_new_file_has_ordinary_permissions() {
    let files = folder(&[("usual", "")]);
    write_file(files.path().join("ours"), false, |_| Ok(())).unwrap();
    let permissions = |name| fs::metadata(files.path().join(name)).unwrap().permissions();
    assert_eq!(permissions("ours"), permissions("usual"));
}

#[test]
fn text_is_read_by_its_byte_order_mark_and_within_its_limit() {
    let files = folder(&[("8", &b"\xef\xbb\xbfS#"[..]), ("16", b"\xff\xfeS\0#\0")]);
    for name in ["8", "16"] {
        assert_eq!(read_text(files.path().join(name), 6).unwrap(), "S#");
    }
    assert_says(read_text(files.path().join("16"), 5), "over the limit of 5");
}
