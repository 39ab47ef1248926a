use std::io::{Cursor, Write};

use super::*;

fn npy(descr: &str, order: &str, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let header = format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': ({shape})}}\n");
    let start = [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()];
    start.concat().into_iter().chain(data).collect()
}

fn floats(shape: &str, values: &[f32]) -> Vec<u8> {
    npy("'<f4'", "False", shape, values.iter().flat_map(|value| value.to_le_bytes()))
}

fn npz(arrays: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in arrays {
        zip.start_file(format!("{name}.npy"), zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn imitation() -> Vec<u8> {
    npz(&[
        ("obs", floats("5, 2", &[0.5, 1.0, 1.5, 2.0, 2.5, 3.0, -4.0, 5.0, 6.0, 7.0])),
        ("acts", npy("'>i2'", "False", "3, 1", [0, 1, 0, 0, 0, 2])),
        ("rews", npy("'<f2'", "False", "3,", [0, 0xbc, 0, 0x40, 0, 0x34])),
        ("infos", npy("'|O'", "False", "3,", *b"\x80\x04")),
        ("terminal", npy("'|b1'", "False", "2,", [1, 0])),
        ("indices", floats("1,", &[2.0])),
    ])
}

#[test]
fn imitation_keeps_a_final_state_for_each_episode() {
    assert_eq!(read(imitation()), sample());
}

#[test]
fn episodes_may_be_flagged_counted_or_padded() {
    let expected = read("episode,x,action\n0,0.5,1\n0,1.5,0\n0,2.5,1\n1,3.5,2\n1,4.5,2\n");
    for (name, marks) in [
        ("episode_starts", floats("5,", &[1.0, 0.0, 0.0, 1.0, 0.0])),
        ("episode_lengths", floats("2,", &[3.0, 2.0])),
        ("episode_ends", floats("2,", &[3.0, 5.0])),
    ] {
        let states = ("States", floats("5, 1", &[0.5, 1.5, 2.5, 3.5, 4.5]));
        let actions = ("actions", floats("5,", &[1.0, 0.0, 1.0, 2.0, 2.0]));
        let returns = ("episode_returns", floats("2,", &[9.0, 9.0]));
        assert_eq!(read(npz(&[states, actions, returns, (name, marks)])), expected, "{name}");
    }
    let padded = [0.5, 1.0, 1.5, 0.0, 2.5, 1.0, 3.5, 2.0, 4.5, 2.0, 0.0, 0.0];
    let inspection = open(floats("2, 3, 2", &padded), "state=1,action=2", None).unwrap();
    assert_eq!(codes(&inspection), [Code::RowsAfterEnd]);
    assert_eq!(inspection.demonstrations, expected);
}

#[test]
fn fortran_order_and_records_read_as_rows() {
    let bytes = |values: [f32; 4]| values.into_iter().flat_map(f32::to_le_bytes);
    let expected = read("x,v\n0.5,1.5\n2.5,3.5\n");
    assert_eq!(read(npy("'<f4'", "True", "2, 2", bytes([0.5, 2.5, 1.5, 3.5]))), expected);
    let fields = "[('x', '<f4'), ('v', '<f4')]";
    assert_eq!(read(npy(fields, "False", "2,", bytes([0.5, 1.5, 2.5, 3.5]))), expected);
}

#[test]
fn pickles_and_false_claims_are_refused_unread() {
    let pickled = npy("'|O'", "False", "3,", *b"\x80\x04");
    assert_refused(&pickled, "np.savez(");
    assert_refused(npz(&[("obs", pickled)]), "column obs: it is a Python pickle");
    assert_refused(floats("4000000000, 4", &[]), "over the limit");
    assert_refused(npz(&[("obs", floats("4000000000, 4", &[]))]), "over the limit");
    assert_refused(floats("1000, 4", &[1.0]), "cut off");
    assert_refused(floats(&"(".repeat(9000), &[]), "too deeply nested");
    assert_refused([floats("1,", &[1.0]), floats("1,", &[2.0])].concat(), "more data follows");
}

#[test]
fn damage_gives_errors() {
    assert_survives_damage(&imitation());
    assert_survives_damage(&floats("2, 2", &[0.5; 4]));
}

#[test]
fn numbered_arrays_are_episodes() {
    let arrays = EPISODES.iter().enumerate().flat_map(|(index, episode)| {
        let array = |width: usize, values: Vec<f32>| {
            floats(&format!("{}, {width}", values.len() / width), &values)
        };
        let narrow = |values: &[f64]| Vec::from_iter(values.iter().map(|&value| value as f32));
        let ended = f32::from(episode.end == Some(Status::Terminated));
        [
            ("observations", array(2, narrow(episode.states))),
            ("actions", array(1, episode.actions.unwrap().iter().map(|&it| it as f32).collect())),
            ("rewards", array(1, narrow(episode.rewards.unwrap()))),
            ("terminated", floats("", &[ended])),
        ]
        .map(|(name, bytes)| (format!("{name}_{index}"), bytes))
    });
    let arrays = Vec::from_iter(arrays);
    let arrays = Vec::from_iter(arrays.iter().map(|(name, bytes)| (&**name, bytes.clone())));
    assert_eq!(read(npz(&arrays)), sample());
}

#[test]
fn environments_side_by_side_are_parted() {
    let states = Vec::from_iter((0..20).flat_map(|step| [0.5, 7.5].map(|x| x + step as f32)));
    let all = read(npz(&[("obs", floats("20, 2, 1", &states))]));
    let ends = all.episodes().map(|episode| (episode.states[0], episode.states[19]));
    assert!(ends.eq([(0.5, 19.5), (7.5, 26.5)]));
}

#[test]
fn a_long_bare_array_is_read_past_the_rows_that_name_its_columns() {
    let rows = Vec::from_iter((0..5000).map(|row| [(row % 3) as f32, row as f32, 0.5]));
    let open = |columns| open(floats("5000, 3", rows.as_flattened()), columns, None).unwrap();
    for (columns, last) in [("2-3 action=1", [4999.0, 0.5]), ("3,2 action=1", [0.5, 4999.0])] {
        let all = open(columns).demonstrations;
        assert_eq!((&all.states()[9998..], all.pairs().1[4999]), (&last[..], 1));
    }
}
