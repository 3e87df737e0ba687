//! Sheets in the layouts that Moodle and Canvas export.

use matchfarm_proto::v1::{Baseline, Grade, Progress, Score, Setting, Standing};

use super::*;

/// Each student is a name, an ID as `heading=value`, and wins in four games against a baseline.
fn class(students: &[(&str, &str, Option<u64>)]) -> Grades {
    let grade = |&(name, id, wins): &(&str, &str, Option<u64>)| Grade {
        student: name.into(),
        ids: Vec::from_iter(id.split_once('=').map(|(name, value)| Setting {
            name: name.into(),
            value: value.into(),
        })),
        standing: wins.map(|_| Standing::default()),
        passed: wins.map(|wins| wins > 2),
        records: Vec::from_iter(wins.map(|wins| Score {
            wins,
            losses: 4 - wins,
            ..Score::default()
        })),
        ..Grade::default()
    };
    Grades {
        progress: Progress {
            name: "Cup".into(),
            ..Progress::default()
        },
        baselines: vec![Baseline::default()],
        students: students.iter().map(grade).collect(),
        field_size: 0,
        warnings: Vec::new(),
    }
}

fn text(filled: &Filled) -> &str {
    std::str::from_utf8(&filled.csv).unwrap()
}

fn moodle_class() -> Grades {
    class(&[
        ("Sam Lee", "Identifier=11", Some(3)),
        ("Sam Lee", "Identifier=12", Some(1)),
        ("Zoë Ng", "Identifier=13", None),
    ])
}

const WORKSHEET: &str = "\
Identifier,Full name,ID number,Grade,Maximum Grade,Last modified (grade),Online text,Feedback comments
Participant 12,Sam Lee,11,,20.00,-,=1+1,- good
Participant 11,Sam Lee,12,,20.00,-,,
Participant 13,Zoë Ng,,7.00,20.00,-,,
Participant 14,Al Absent,13,,20.00,-,,
";

#[test]
fn a_moodle_worksheet_changes_only_in_its_grades_however_it_was_saved() {
    let expected = (WORKSHEET.replace("11,,20", "11,0,20"))
        .replace("12,,20", "12,20,20")
        .replace("=1+1", "'=1+1");
    let utf16 = format!("\u{feff}{}", WORKSHEET.replace(',', "\t"));
    for saved in [
        WORKSHEET.into(),
        format!("\u{feff}{}\r\n", WORKSHEET.replace('\n', "\r\n")).into_bytes(),
        format!("sep=;\n{}", WORKSHEET.replace(',', ";")).into_bytes(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        WORKSHEET.chars().map(|c| c as u8).collect(),
    ] {
        let filled = moodle_class().fill(&saved, &Filling::default()).unwrap();
        assert_eq!(text(&filled), expected);
        assert!(filled.warnings[0].ends_with("unchanged: Zoë Ng"));
        assert!(filled.warnings[1].contains("1 row for"));
    }
}

#[test]
fn a_worksheet_in_another_language_takes_a_named_column() {
    let sheet = "ID;Vollständiger Name;Bewertung;Bestwertung\nTeilnehmer/in11;Sam Lee;;10,00\n";
    let filling = Filling {
        basis: Basis::Share,
        column: Some("Bewertung".into()),
        out_of: Some(10.0),
    };
    let filled = moodle_class().fill(sheet.as_bytes(), &filling).unwrap();
    assert!(text(&filled).ends_with("Sam Lee,7.5,\"10,00\"\n"));
}

#[test]
fn a_moodle_gradebook_is_matched_by_id_and_then_by_a_name_that_only_one_has() {
    let students = class(&[
        ("Ada Byron", "ID number=007", Some(4)),
        ("zoe_ng", "", Some(4)),
        ("Sam Lee", "", Some(4)),
        ("Kim", "Email=K@x.org", Some(0)),
    ]);
    let sheet = "\
First name,Last name,ID number,Email address,Assignment: Cup (Real),Assignment: Cup (Feedback)
Ada,Lovelace,7,,-,
Zoë,Ng,,,-,
Sam,Lee,1,,-,
Sam,Lee,2,,-,
Kim,Park,,k@x.org,55.00,
";
    let filled = students
        .fill(sheet.as_bytes(), &Filling::default())
        .unwrap();
    let grades = text(&filled)
        .lines()
        .map(|it| it.split(',').nth(4).unwrap());
    assert_eq!(
        Vec::from_iter(grades.skip(1)),
        ["100", "100", "-", "-", "0"]
    );
    let warnings = filled.warnings.join("\n");
    for part in ["sheet: Sam Lee", "alone: zoe_ng", "replaced: Kim", "be 100"] {
        assert!(warnings.contains(part), "{warnings}");
    }
}

const CANVAS: &str = "\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (5),Agent (6),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,10.00,30.00,(read only)
\"Lee, Sam\",41,42,slee,A,9.00,,90
\"Ng, Zoë\",42,41,zng,A,8.00,,80
";

#[test]
fn a_canvas_gradebook_keeps_its_students_and_one_assignment() {
    let students = class(&[("leesam", "ID=41", Some(3)), ("ngzo", "ID=42", Some(2))]);
    let sheet = |heading: &str, most: u32| {
        format!(
            "Student,ID,SIS User ID,SIS Login ID,Section,{heading}\n,,,,,\n    \
             Points Possible,,,,,{most}\n\"Lee, Sam\",41,42,slee,A,{most}\n\"Ng, Zoë\",42,41,zng,A,0\n"
        )
    };
    for (column, expected) in [
        (Some("agent"), sheet("Agent (6)", 30)),
        (None, sheet("Cup", 100)),
    ] {
        let filling = Filling {
            column: column.map(str::to_owned),
            ..Filling::default()
        };
        let filled = students.fill(CANVAS.as_bytes(), &filling).unwrap();
        assert_eq!((text(&filled), filled.warnings.len()), (&*expected, 0));
    }
}

#[test]
fn a_sheet_is_made_from_the_ids_alone() {
    let listed = class(&[("=Ada", "ID=41", Some(3)), ("Bo", "", None)]);
    for (students, site, expected) in [
        (
            &listed,
            Site::Canvas,
            "Student,ID,SIS User ID,SIS Login ID,Section,Cup\nPoints Possible,,,,,100\n\
             '=Ada,41,,,,100\nBo,,,,,\n",
        ),
        (&listed, Site::Moodle, "Full name,ID,Cup\n'=Ada,41,100\n"),
        (
            &moodle_class(),
            Site::Moodle,
            "Identifier,Full name,Grade,Maximum Grade,Last modified (grade)\n\
             Participant 11,Sam Lee,100,100,-\nParticipant 12,Sam Lee,0,100,-\n\
             Participant 13,Zoë Ng,,100,-\n",
        ),
    ] {
        let filled = students.sheet_for(site, &Filling::default()).unwrap();
        assert_eq!(text(&filled), expected);
    }
}

#[test]
fn a_sheet_that_cannot_be_filled_rightly_is_refused() {
    let students = class(&[("Sam Lee", "Identifier=11", Some(3))]);
    let scale = WORKSHEET.replace("Maximum Grade", "Scale");
    for (sheet, column, out_of, cause) in [
        ("", None, None, "empty"),
        ("PK\x03\x04", None, None, "workbook"),
        ("Name\nSomeone Else\n", None, None, "none of its rows"),
        ("Marks\nName,ID\nSam Lee,1\n", None, None, "header"),
        (WORKSHEET, None, Some(10.0), "out of 20, not 10"),
        (WORKSHEET, None, Some(0.0), "above 0"),
        (WORKSHEET, Some("Cup"), None, "column Grade"),
        (&WORKSHEET.replace("20.00", "n/a"), None, None, "no number"),
        (&scale, None, None, "scale"),
        (CANVAS, Some("Current Score"), None, "computes"),
        (CANVAS, Some("Section"), None, "identifies"),
        ("Name,Cup (1),Cup (2)\nSam Lee,,\n", None, None, "in full"),
    ] {
        let filling = Filling {
            column: column.map(str::to_owned),
            out_of,
            ..Filling::default()
        };
        let error = students.fill(sheet.as_bytes(), &filling).err();
        let error = error.map(|it| it.to_string()).unwrap_or_default();
        assert!(error.contains(cause), "{sheet}: {error}");
    }
}

#[test]
fn a_number_that_may_be_another_persons_is_not_trusted() {
    let user_names = "Username,Name\nstudent11,Al Other\nslee,Zoë Ng\n";
    let students = class(&[
        ("Sam Lee", "Identifier=11", Some(3)),
        ("Zoë Ng", "", Some(0)),
    ]);
    let filled = students.fill(user_names.as_bytes(), &Filling::default());
    assert!(text(&filled.unwrap()).contains("Al Other,-\n"));

    let students = class(&[("Al Other", "id=41", Some(3))]);
    let filled = students.fill(CANVAS.as_bytes(), &Filling::default());
    assert!(filled.unwrap().warnings[0].contains("another name"));
}

#[test]
fn a_sheet_is_made_from_the_ids_of_any_class_list() {
    let students = class(&[
        ("Ada", "id=7", Some(3)),
        ("Bo", "email=b@x.org", Some(3)),
        ("Cy", "email=c@x.org", Some(3)),
        ("Di", "canvas_user_id=9", Some(3)),
    ]);
    let sheet = |site| students.sheet_for(site, &Filling::default()).unwrap();
    let canvas = sheet(Site::Canvas);
    let rows = "Ada,,7,,,100\nBo,,,b@x.org,,100\nCy,,,c@x.org,,100\nDi,9,,,,100\n";
    assert!(text(&canvas).ends_with(rows));
    assert!(canvas.warnings[0].contains("Ada") && !canvas.warnings[0].contains("Di"));
    assert!(text(&sheet(Site::Moodle)).starts_with("Full name,email,Cup\nBo,b@x.org,100\n"));
}
