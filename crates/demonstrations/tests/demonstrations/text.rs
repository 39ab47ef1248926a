use super::*;

fn each_line(change: impl Fn(&str) -> String) -> String {
    CSV.lines().map(|line| change(line) + "\n").collect()
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let variants = [
        CSV.into(),
        CSV.replace(',', ";").replace('.', ","),
        CSV.replace(',', "\t"),
        CSV.replace(',', " "),
        CSV.replace(',', " | "),
        CSV.replace(',', "  ,  "),
        CSV.replace('\n', "\r\n"),
        CSV.replace('\n', "\r"),
        CSV.replace('\n', "\n\n  \n,,,,,,,\n# a comment\n"),
        CSV.replace(",,,,", ""),
        CSV.replace(",,,,", ",NA,nan,None,"),
        CSV.replace(",2,0.25", ",2.0,2.5e-1").replace('-', "−").replace("e−", "e-"),
        CSV.to_uppercase(),
        format!("```csv\n{CSV}```\n"),
        CSV.trim_end().into(),
        format!("\u{feff}{CSV}"),
        format!("My drives\n\nRows,5\nDate,2024-01-02\n{CSV}"),
        CSV.replace("1,0,-4", &format!("{}\n1,0,-4", CSV.lines().next().unwrap())),
        each_line(|line| format!("\"{}\"", line.replace(',', "\",\""))),
        each_line(|line| format!("{line},")),
        each_line(|line| line.rsplit(',').collect::<Vec<_>>().join(",")),
        each_line(|line| format!("\"a note,\nin two lines\",{line}")),
    ];
    for variant in variants {
        assert_eq!(read(&variant), sample(), "{variant}");
    }
    let utf16 = format!("\u{feff}{}", CSV.replace(',', "\t"));
    assert_eq!(read(Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes))), sample());
}

#[test]
fn headers_of_pandas_numpy_and_r_are_understood() {
    for text in [
        ",0,1\n0,0.5,1.5\n1,2.5,3.5\n",
        "0,1\n0.5,1.5\n2.5,3.5\n",
        "# x v\n5.0e-01 1.5e+00\n2.5e+00 3.5e+00\n",
        "\"x\" \"v\"\n\"1\" 0.5 1.5\n\"2\" 2.5 3.5\n",
        "     x     v\n0  0.5   1.5\n1  2.5   3.5\n",
        "A title\r\n0.5,1.5\r\n2.5,3.5\r\n",
        ",,x,v\n0,0,0.5,1.5\n0,1,2.5,3.5\n",
        "\"x\" \"v\"\n\"123\" 0.5 1.5\n\"7\" 2.5 3.5\n",
        "obs\n\"[np.float32(0.5), np.float32(1.5)]\"\n\"array([2.5, 3.5], dtype=float32)\"\n",
        "obs\n\"(tensor([0.5, 1.5]), {})\"\n\"c(2.5, 3.5)\"\n",
        "obs\n\"[0.5, 1.5]\"\n[2.5 3.5]\n",
    ] {
        assert_eq!(read(text).episodes().next().unwrap().states, [0.5, 1.5, 2.5, 3.5], "{text}");
    }
}

#[test]
fn a_bad_cell_is_named_by_line_and_column() {
    for ends in ["\n", "\r\n", "\r"] {
        let with = |cell| format!("Title\n\n{CSV}").replace("1.5", cell).replace('\n', ends);
        assert_refused(with(""), "line 5, column s0: the state value is blank");
        assert_refused(with("inf"), "line 5, column s0: the state value is infinite");
        assert_refused(with("#DIV/0!"), "line 5, column s0: \"#DIV/0!\" is not a number");
        assert_refused(with("1,5,0"), "line 5: this row has more cells");
    }
    assert_refused(
        "x,v,action,reward,done\n1,1,1,0\n2,2,1,1,0\n3,2,1,1,1\n",
        "line 2, column done",
    );
    assert_refused(CSV.replace("0.5", "x"), "line 2, column s0");
    assert_refused(CSV.replace("1.0,1,", "1.0,,"), "line 2, column action");
    assert_refused(CSV.replace("1.0,1,", "1.0,1.5,"), "line 2, column action: the action is 1.5");
    assert_refused("x,v\n1,2\nabout 3,4\n", "line 3, column x");
    assert_refused("x\tv\n1,250\t0.2\n980\t0.4\n", "may be decimal, or part thousands");
}

#[test]
fn a_long_file_keeps_its_rows_and_lines_in_order() {
    let rows = (0..200_000).map(|row| match row % 90_000 {
        1 => format!("{row},\"two\nlines\"\r\n"),
        _ => format!("{row},\r\n"),
    });
    let text = format!("s0,note\r\n{}", String::from_iter(rows)).replace(',', ".000000,");
    let text = text.replace("s0.000000", "s0");
    let all = read(&text);
    assert!(all.episodes().next().unwrap().states.iter().copied().eq((0..200_000).map(f64::from)));
    assert_refused(text.replace("199999.0", "?"), "line 200004, column s0");
}

#[test]
fn what_is_no_table_is_named_for_what_it_is() {
    assert_refused("", "the file is empty");
    assert_refused("x,v,action\n", "no rows of numbers");
    assert_refused(&CSV[..CSV.find("0.25").unwrap()], "line 5: the file is cut off");
    assert_refused(&CSV[..CSV.rfind("ue").unwrap()], "line 5: the file is cut off");
    assert_refused("version https://git-lfs.github.com/spec/v1\noid sha256:87\n", "LFS pointer");
    assert_refused(b"\x80\x04\x95\x05", "np.savez(");
    assert_refused(b"BZh91AY", "bzip2");
    assert_refused("% iris\n@RELATION r\n@attribute x real\n@data\n1\n", "ARFF");
    assert_refused("1,".repeat(20_000), "more than 16384 columns");
}

#[test]
#[cfg(not(feature = "hdf5"))]
fn a_format_that_is_turned_off_names_its_feature() {
    assert_refused(b"\x89HDF\r\n", "feature `hdf5`");
}
