//! Entrants who upload under their real names.

use super::sweep::Public;
use super::{STUDENTS, pseudonym, surname};
use crate::dashboard::{Browser, Dashboard};
use crate::harness::{Lab, wait_until};

/// Uploads a brain that plays until the file `cheat` exists, and waits for its check.
fn upload(lab: &Lab, browser: &Browser, student: &str, target: (&str, &str)) {
    let file = format!("{}_bot", surname(student));
    let cheat = format!(
        "[ -e '{}' ] && choice='{file}'",
        lab.path("cheat").display()
    );
    lab.signed_brain(&file, student, &cheat);
    let source = lab.read(&file);
    let files = [("files", &*file, source.as_bytes())];
    let reply = browser
        .upload("/entry", &[target], &files)
        .expect_status(303);
    let page = reply.header("location").unwrap().split('#').next().unwrap();
    wait_until("the upload passes", || {
        browser.get(page).text.contains(">passed<")
    });
}

#[test]
fn entrants_play_under_pseudonyms_and_still_read_their_own_logs() {
    let lab = Lab::new();
    let dashboard = Dashboard::start(&lab, "--slots 2");
    let public = Public::new(&lab, &dashboard);
    let students = STUDENTS.map(|student| dashboard.signed_in("entrant", student));
    for (student, browser) in STUDENTS.iter().zip(&students).take(3) {
        upload(&lab, browser, student, ("game", "tictactoe"));
    }
    upload(&lab, &public.rival(), "Rival", ("game", "tictactoe"));
    lab.write("cheat", "");
    lab.write(
        "cup.toml",
        "game = 'tictactoe'\npseudonyms = true\n[[brain]]\nentrants = true",
    );
    let standings = lab.json("run cup.toml --log-dialogue logs");
    lab.ok("void 1 --game 1 --note 'Zoltán Xylander, who did not upload, asked'");
    lab.ok("watch 1");
    public.sweep(1);
    for (student, browser) in STUDENTS.iter().zip(&students).take(3) {
        let own = pseudonym(&standings, student);
        let game = &lab.json(["incidents", "--brain", student])[0]["game_id"];
        let page = browser.get(&format!("/entry/games/{game}"));
        page.expect_text(&format!("{student} thinks"));
        browser.get("/tournaments/1").expect_text(&format!(
            "as <strong><a class=\"name\" href=\"/brains/{own}\""
        ));
    }
}
