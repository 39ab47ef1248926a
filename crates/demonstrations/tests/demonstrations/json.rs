use super::*;

#[test]
fn records_episodes_and_columns_read_alike() {
    let first = r#"{"obs": [[0.5, 1], [1.5, 2], [2.5, 3]], "acts": [1, 0], "rews": [-1, 2], "terminal": true}"#;
    let second = r#"{"obs": [[-4, 5], [6, 7]], "acts": [2], "rews": [0.25], "terminal": false}"#;
    for text in [
        r#"{"obs": {"x": 0.5, "v": 1}, "action": 1, "reward": -1, "done": false, "info": {"k": [[]]}}
           {"obs": {"x": 1.5, "v": 2}, "action": "0", "reward": 2, "done": true}
           {"obs": {"x": 2.5, "v": 3}, "action": null}
           {"obs": {"x": -4, "v": 5}, "action": 2, "reward": 0.25, "done": true, "timeout": true}
           {"obs": {"x": 6, "v": 7}}"#,
        r#"{"columns": ["x", "v", "action", "reward", "done", "timeout", "loss", "note"],
            "index": [0, 1, 2, 3, 4],
            "data": [[0.5, 1, 1, -1, 0, 0, null, "NaN\""], [1.5, 2, 0, 2, 1, 0, NaN, ""],
                     [2.5, 3, NaN, NaN, null, null, null, ""], [-4, 5, 2, 0.25, 1, 1, null, ""],
                     [6, 7, null, null, null, null, null, ""]]}"#,
        &format!("{first}\n{second}\n"),
        &format!("[\n{first},\n{second}\n]"),
        &format!(r#"{{"env": "x", "episodes": [{first}, {second}]}}"#),
        &format!(r#"{{"episode_1": {first}, "episode_2": {second}}}"#),
        r#"{"s": {"0": [0.5, 1], "1": [1.5, 2], "2": [-4, 5]}, "a": [1, 0, 2], "r": [-1, 2, 0.25],
            "s2": [[1.5, 2], [2.5, 3], [6, 7]], "d": [0, 1, 0]}"#,
    ] {
        assert_eq!(read(text), sample(), "{text}");
    }
}

#[test]
fn a_bad_record_is_named_by_its_line() {
    let with = |last| format!("{{\"obs\": [1, 2], \"a\": 0}}\n\n{last}");
    assert_refused(with(r#"{"obs": [1], "a": 0}"#), "line 3, column obs: this row has 1 values");
    assert_refused(with(r#"{"a": 0}"#), "line 3, column obs: the state value is blank");
    assert_refused(with(r#"{"obs": [1"#), "cut off");
    assert_refused(with(r#"{"obs": nan}"#), "line 3");
    assert_refused(
        with(r#"{"obs": [1, -Infinity]}"#),
        "line 3, column obs: the state value is inf",
    );
    assert_refused("[".repeat(100_000), "recursion limit");
}
