use std::sync::Arc;

use arrow_array::builder::{Float64Builder, ListBuilder};
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::*;
use arrow_ipc::writer::{FileWriter, StreamWriter};
use demoshape_demonstrations::load;
use parquet::arrow::ArrowWriter;

use super::*;

fn written<W: RecordBatchWriter>(mut writer: W, batch: &RecordBatch) {
    // A batch for each row, so that episodes run across them.
    (0..batch.num_rows()).for_each(|row| writer.write(&batch.slice(row, 1)).unwrap());
    writer.close().unwrap();
}

/// The batch as an Arrow file, a Parquet file and an Arrow stream.
fn files(batch: &RecordBatch) -> [Vec<u8>; 3] {
    let [mut file, mut parquet, mut stream] = [const { Vec::new() }; 3];
    written(FileWriter::try_new(&mut file, &batch.schema()).unwrap(), batch);
    written(ArrowWriter::try_new(&mut parquet, batch.schema(), None).unwrap(), batch);
    written(StreamWriter::try_new(&mut stream, &batch.schema()).unwrap(), batch);
    [file, parquet, stream]
}

fn listed<T: Copy>(values: &[T]) -> Option<Vec<Option<T>>> {
    Some(values.iter().copied().map(Some).collect())
}

fn actions(episode: &Episode<'_>) -> Vec<i64> {
    episode.actions.unwrap().iter().map(|&action| action as i64).collect()
}

/// An episode as Minari stores it, with a row of padding.
fn minari(episode: Episode<'_>) -> RecordBatch {
    let rows = episode.states.len() / 2;
    let flags = |end| (0..rows).map(move |row| row + 2 == rows && episode.end == Some(end));
    let states = episode.states.chunks(2).map(listed);
    let columns: [(_, ArrayRef); 5] = [
        (
            "observations",
            Arc::new(FixedSizeListArray::from_iter_primitive::<Float64Type, _, _>(states, 2)),
        ),
        ("actions", Arc::new(Int64Array::from([actions(&episode), vec![0]].concat()))),
        ("rewards", Arc::new(Float64Array::from([episode.rewards.unwrap(), &[0.0]].concat()))),
        ("terminations", Arc::new(BooleanArray::from(Vec::from_iter(flags(Status::Terminated))))),
        ("truncations", Arc::new(BooleanArray::from(Vec::from_iter(flags(Status::Truncated))))),
    ];
    RecordBatch::try_from_iter(columns).unwrap()
}

#[test]
fn minari_folders_lose_their_padding() {
    let [first, second] = EPISODES.map(|episode| files(&minari(episode)));
    for (format, (first, second)) in ["arrow", "parquet"].iter().zip(first.into_iter().zip(second))
    {
        assert!(read(&first).episodes().eq([EPISODES[0]]));
        let dataset = folder(&[
            (&format!("data/2/part-0.{format}"), first),
            (&format!("data/10/part-0.{format}"), second),
            ("data/2/metadata.json", b"{}".into()),
            ("data/10/metadata.json", b"{}".into()),
        ]);
        assert_eq!(load(dataset.path()).unwrap(), sample());
    }
}

#[test]
fn hugging_face_has_an_episode_in_each_row_of_its_listed_shards() {
    let mut states = ListBuilder::new(ListBuilder::new(Float64Builder::new()));
    for episode in EPISODES {
        states.append_value(episode.states.chunks(2).map(listed));
    }
    let taken = EPISODES.map(|episode| listed(&actions(&episode)));
    let rewards = EPISODES.map(|episode| listed(episode.rewards.unwrap()));
    let columns: [(_, ArrayRef); 4] = [
        ("obs", Arc::new(states.finish())),
        ("acts", Arc::new(ListArray::from_iter_primitive::<Int64Type, _, _>(taken))),
        ("rews", Arc::new(ListArray::from_iter_primitive::<Float64Type, _, _>(rewards))),
        ("terminal", Arc::new(BooleanArray::from(vec![true, false]))),
    ];
    let [_, _, stream] = files(&RecordBatch::try_from_iter(columns).unwrap());
    let state = br#"{"_data_files": [{"filename": "data.arrow"}]}"#;
    let dataset =
        folder(&[("data.arrow", &stream[..]), ("cache.arrow", &stream), ("state.json", state)]);
    assert_eq!(load(dataset.path()).unwrap(), sample());
}

#[test]
fn damage_gives_errors() {
    let [mut file, parquet, _] = files(&minari(EPISODES[0]));
    assert_survives_damage(&file);
    assert_survives_damage(&parquet);
    let footer = file.len() - 7;
    file[footer] = 0x7f;
    assert_refused(file, "its footer is missing");
}

#[test]
fn zstandard_decimals_and_a_stored_index_are_read() {
    let rewards = Decimal128Array::from(vec![-100, 25]).with_precision_and_scale(3, 2).unwrap();
    let columns: [(_, ArrayRef); 3] = [
        ("x", Arc::new(Float64Array::from(vec![0.5, 1.5]))),
        ("reward", Arc::new(rewards)),
        ("__index_level_0__", Arc::new(Int64Array::from(vec![7, 8]))),
    ];
    let (batch, mut file) = (RecordBatch::try_from_iter(columns).unwrap(), Vec::new());
    let zstandard = parquet::basic::Compression::ZSTD(Default::default());
    let properties = parquet::file::properties::WriterProperties::builder();
    let properties = Some(properties.set_compression(zstandard).build());
    written(ArrowWriter::try_new(&mut file, batch.schema(), properties).unwrap(), &batch);
    assert_eq!(read(file), read("x,reward\n0.5,-1\n1.5,0.25\n"));
}
