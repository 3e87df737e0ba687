use std::fs;

use matchfarm_core::brains::protocols::Takes;

use super::*;

fn declared() -> Vec<Declaration> {
    let number = |min, max| Takes::Number {
        min: Some(min),
        max: Some(max),
        is_whole: true,
    };
    let options = [
        ("Skill Level", Some(20.0), number(0.0, 8.0)),
        ("Margin", Some(50.0), number(-100.0, 300.0)),
        ("Scale", Some(0.5), Takes::Text),
        ("Odd, #1", None, Takes::Text),
        ("Ponder", None, Takes::NoNumber),
    ];
    let declaration = |(name, default, takes): (&str, _, _)| Declaration {
        name: name.into(),
        default,
        takes,
    };
    options.map(declaration).into()
}

/// The parameters of a file in a tune of 1000 pairs, as OpenBench's lines.
fn read(contents: impl AsRef<[u8]>) -> Result<Vec<String>> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("list"), contents).unwrap();
    let setting = Setting::untyped("parameters", "list", Place::new("flag", folder.path()));
    let line = |it: &Listed| {
        let parameter = declarations::complete(it, "engine", Ok(&declared()), 1000);
        Ok(parameter.map_err(|why| it.place.error(why))?.line())
    };
    listing::read(&setting)?.iter().map(line).collect()
}

#[test]
fn every_form_of_a_line_gives_the_same_parameter() {
    for text in [
        "Margin, int, 50, 0, 200, 10, 0.002",
        "Margin,int,50.0,0.0,200.0,10.0,2e-3\r\n",
        "margin,50,0,200,10,0.0020\n\n",
        "\u{feff}# search\n  \"Margin\",\"int\",50,0,200,10,0.002,,\n,,,,\n",
        "name;type;start;min;max;c_end;r_end\nMargin;INT;50;0;200;10;0.002",
        "Margin\t50\t0\t200\t10\t0.002  // futility",
        "Margin,\tint,\t50,\t0,\t200,\t10,\t0.002",
    ] {
        assert_eq!(
            read(text).unwrap(),
            ["Margin, int, 50, 0, 200, 10, 0.002"],
            "{text}"
        );
    }
}

#[test]
fn pasted_options_are_a_name_and_perhaps_a_start() {
    for (pasted, plain) in [
        (
            "option name Margin type spin default 50 min -100 max 300",
            "Margin",
        ),
        ("setoption name Skill Level value 3", "Skill Level, 3"),
        ("Margin = 70\n# Scale=1", "Margin, 70"),
        ("option.Margin=-7", "Margin, -7"),
    ] {
        assert_eq!(read(pasted).unwrap(), read(plain).unwrap(), "{pasted}");
    }
}

#[test]
fn a_written_line_is_read_back() {
    for line in [
        "Scale, float, 0.5, 0.1, 2, 0.05, 0.002",
        "\"Odd, #1\", int, -3, -5, 5, 1, 0",
    ] {
        assert_eq!(read(line).unwrap(), [line]);
    }
}

#[test]
fn what_a_list_leaves_out_comes_from_the_engine_and_the_length_of_the_tune() {
    let expected = [
        "Margin, int, 50, -100, 300, 20, 0.02",
        "Skill Level, int, 3, 0, 8, 0.5, 0.02",
    ];
    assert_eq!(read("Margin\nskill level, 3").unwrap(), expected);
    let json = r#"{"Margin": {"value": 70, "min_value": 0, "max_value": 200, "step": 8}}"#;
    assert_eq!(read(json).unwrap(), ["Margin, int, 70, 0, 200, 8, 0.02"]);
}

#[test]
fn a_wrong_list_is_refused_with_its_cause() {
    for (text, cause) in [
        ("# nothing", "no parameter is listed"),
        (
            "Margin\nMargn",
            "list, line 2: engine declares no option \"Margn\"; did you mean",
        ),
        ("Ponder", "takes no number"),
        (",Margin,50", "the first field must be a name"),
        ("// tuned in May\n{}", "this JSON is wrong"),
        ("Scale", "needs a start, a min and a max"),
        (
            "Skill Level",
            "its start, 20, lies outside its range of 0 to 8",
        ),
        ("Margin, int, 50, 0, 200, 10", "has 6 fields"),
        (
            "Margin, long, 50, 0, 200, 10, 0.002",
            "int or float, not \"long\"",
        ),
        ("Margin;50;0;200;10;0,002", "write it with a decimal point"),
        (
            "Margin, 50, 0, 200, nan, 0.002",
            "the c_end of \"Margin\" is \"nan\"",
        ),
        ("Margin, 50, 200, 0, 10, 0.002", "must be less than its max"),
        ("Margin, 50, 0, 200, 0, 0.002", "c_end must be more than 0"),
        (
            "Margin, 50, 0, 400, 10, 0.002",
            "ends at 300, so its max cannot be 400",
        ),
        (
            "Margin, float, 50, 0, 200, 10, 0.002",
            "its type must be int",
        ),
        (
            "name,min,max,start,c_end,r_end\nMargin,0,0,200,10,0.002",
            "another order",
        ),
        (
            r#"{"a": 1.0, "c": 1.0}"#,
            "\"a\" has no number as its value",
        ),
        ("{\"Margin\": {", "this JSON is wrong"),
    ] {
        let error = format!("{:#}", read(text).unwrap_err());
        assert!(error.contains(cause), "{text}: {error}");
    }
}
