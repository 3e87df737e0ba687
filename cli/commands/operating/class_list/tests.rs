//! Tests of reading class lists.

use matchfarm_property::{check, damaged_text};

use super::ClassListError::*;
use super::*;

fn parse(text: &str) -> Result<Vec<String>, ClassListError> {
    Ok(read(text)?.students.into_iter().map(|it| it.name).collect())
}

const SPELLINGS: [&str; 18] = [
    "“Ada Byron”\nE\u{301}mile Borel\n",
    "Student,ID\n    Points Possible,\nAda Byron,1\nÉmile Borel,2\n",
    "Nom;Prénom\nByron;Ada\nBorel;Émile\n",
    "```csv\nname,id\nAda Byron,1\nÉmile Borel,2\n```\n",
    "Ada Byron\nÉmile Borel",
    "# class 4b\n\n  Ada   Byron \n\nÉmile\u{a0}Borel\n\n",
    "\"Ada Byron\"\n\"Émile Borel\"\n",
    "Ada Byron;;\n;;\nÉmile Borel;;\n",
    "Name\nAda Byron\nÉmile Borel\n",
    "name,\nAda Byron,\nÉmile Borel,\n",
    "id,Full Name,email\n1,Ada Byron,a@x\n2,\"Émile Borel\",\n",
    "#,name\n1,Ada Byron\n2,Émile Borel\n",
    "sep=;\nStudent;Mark\nAda Byron;1,5\nÉmile Borel;2,0\n",
    "Class 4b,,\n,,\nSurname,First name,ID\nByron,Ada,1\nBorel,Émile,2\n",
    "Students\n\nlast_name\tfirst_name\nByron\tAda\nBorel\tÉmile\n",
    "Name;Surname\nAda;Byron\nÉmile;Borel\n",
    "team,name\nred,Ada Byron\nred,Émile Borel\n",
    "name,id\nAda Byron,1\nname,id\nÉmile Borel,2\n",
];

#[test]
fn every_usual_spelling_gives_the_same_names() {
    for text in SPELLINGS {
        assert_eq!(parse(text).unwrap(), ["Ada Byron", "Émile Borel"], "{text}");
    }
}

#[test]
fn the_exports_of_course_sites_give_ids_and_teams() {
    let canvas_grades = "Student,ID,SIS User ID,SIS Login ID,Section,Bot (7),Current Score\n\
        ,,,,,Manual Posting,\n    Points Possible,,,,,10.00,(read only)\n\
        \"Byron, Ada\",11,s1,ada,AI 1,,\n\"Borel, Émile\",12,s2,emile,AI 1,,\n";
    let canvas_groups = "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id\n\
        Ada,11,s1,ada,AI 1,\"Red, mostly\",5,\nBo,12,s2,bo,AI 1,,,\n";
    let moodle_participants = "\"First name\",\"Last name\",\"ID number\",\"Email address\",Groups\n\
        Ada,B,,a@x,\"Lab A, Red\"\nBo,C,8,b@x,\"Blue, Lab A\"\n";
    let moodle_worksheet = "Identifier,\"Full name\",Status,Group,Grade\n\
        \"Participant 4\",Ada,,\"Default group\",\n";
    for (text, expected) in [
        (canvas_grades, "11 -, 12 -"),
        (canvas_groups, "11 Red, mostly, 12 -"),
        (moodle_participants, "a@x Red, 8 Blue"),
        (moodle_worksheet, "Participant 4 -"),
        (
            "name;Team;Section\nAda;red;A\nBo;Red ;A\nCy;3;A\nDi;-;A\nEd;Ed;A\n",
            "- red, - red, - Team 3, - -, - -",
        ),
        ("team,id\nred,1\n", "1 -"),
    ] {
        let class = read(text).unwrap();
        let rows = class
            .students
            .iter()
            .zip(teams::of(&class))
            .map(|(student, team)| {
                let id = student.ids.first().map_or("-", |(_, value)| value);
                format!("{id} {}", team.as_deref().unwrap_or("-"))
            });
        assert_eq!(Vec::from_iter(rows).join(", "), expected);
    }
}

#[test]
fn a_surname_may_come_first() {
    for text in [
        "Byron, Ada\n",
        "\"Byron, Ada\"\n",
        "name\nByron, Ada\n",
        "name,id\n\"Byron, Ada\",1\n",
    ] {
        assert_eq!(parse(text).unwrap(), ["Byron, Ada"], "{text}");
    }
}

#[test]
fn an_ambiguous_list_is_refused_with_its_line() {
    let repeated = Repeated {
        name: "ada".into(),
        first: 1,
        second: 3,
    };
    for (text, expected) in [
        ("", Empty),
        ("name,email\n", Empty),
        ("\nAda,a@x\n", NoHeader(2)),
        ("Ada, a@x\n", NoHeader(1)),
        ("1\tAda\n", NoHeader(1)),
        ("name,email\n\n# left\n,a@x\n", NoName(4)),
        ("name,email\nByron, Ada,a@x\n", ExtraColumns(2)),
        ("name,id\n\"Ada,1\nBob,2\n", OpenQuote(2)),
        (&"a".repeat(MAX_NAME + 1), LongName(1)),
        ("Ada\n\x1b[32mBob\n", ControlCharacter(2)),
        ("Ada\nBob\nada\n", repeated),
    ] {
        assert_eq!(parse(text), Err(expected), "{text}");
    }
}

#[test]
fn a_damaged_list_gives_tidy_names_or_an_error() {
    let noise = [
        "\"", ",", ";", "\t", "\n", "\r", "#", " ", "é", "\0", "\u{feff}",
    ];
    for sample in SPELLINGS {
        check(100, damaged_text(sample, &noise), |text| {
            for name in parse(&text).unwrap_or_default() {
                assert!(!name.is_empty() && name == tidy(&name), "{name:?}");
            }
        });
    }
}
