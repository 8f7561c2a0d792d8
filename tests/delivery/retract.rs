//! Taking a plan back, whatever goes wrong.

use super::faults::kill_during;
use super::*;
use crate::common::hub::{Fault, Op, VIEWER};

const OTHER: &str = "# Trim the logs\n\nKeep a week.";

fn first_id(sandbox: &Sandbox) -> String {
    sandbox.items()[0]["id"].as_str().unwrap().to_owned()
}

/// [`PLAN`] is on the pull request. Returns its id too.
fn posted(on: &Backend) -> (Hub, Sandbox, String) {
    let (hub, sandbox) = queued(on);
    sandbox.run("sync").ok();
    let id = first_id(&sandbox);
    (hub, sandbox, id)
}

cases! {
    fn a_retracted_plan_stays_off_until_it_is_named(on) {
        let (hub, sandbox, id) = posted(on);
        hub.add_comment(1, VIEWER, "Looks good.");
        sandbox.run(&format!("retract {id}")).ok();
        sandbox.run("sync").ok();
        assert_eq!([hub.count(TEXT), hub.count("Looks good.")], [0, 1]);
        sandbox.run(&format!("sync {id}")).ok();
        assert_eq!(hub.count(TEXT), 1);
    }

    fn every_part_is_deleted(on) {
        let (hub, sandbox) = setup(on);
        hub.add_pr("feature");
        sandbox.propose("session", &huge_plan());
        sandbox.run("sync").ok();
        assert_holds_huge_plan_once(&hub);
        sandbox.run(&format!("retract {}", first_id(&sandbox))).ok();
        assert!(hub.comments().is_empty());
    }

    fn what_shared_the_comment_is_posted_again(on) {
        for fault in [Fault::None, Fault::StoreThen502, Fault::StoreThenHang] {
            let (hub, sandbox) = queued(on);
            let retract = format!("retract {}", first_id(&sandbox));
            sandbox.propose("another session", OTHER);
            sandbox.run("sync").ok();
            assert_eq!(hub.comments().len(), 1);
            if fault == Fault::StoreThenHang {
                kill_during(&retract, &hub, &sandbox, &[(Op::Delete, fault)]);
            } else {
                hub.add_fault(Op::Delete, fault);
                sandbox.run(&retract);
            }
            sandbox.run("sync").ok();
            assert_eq!([hub.count(TEXT), hub.count("Keep a week.")], [0, 1], "{fault:?}");
        }
    }

    fn a_retraction_that_fails_is_finished_later(on) {
        for (op, fault) in [
            (Op::ListComments, Fault::Drop),
            (Op::Delete, Fault::BadGateway),
            (Op::Delete, Fault::Unauthorized),
        ] {
            let (hub, sandbox, id) = posted(on);
            (0..9).for_each(|_| hub.add_fault(op, fault));
            sandbox.run(&format!("retract {id}")).failed();
            assert_eq!(hub.count(TEXT), 1);
            hub.release();
            sandbox.run("sync").ok();
            assert_eq!(hub.count(TEXT), 0, "{op:?} {fault:?}");
        }
    }

    fn an_attempt_that_was_killed_is_taken_back_too(on) {
        let (hub, sandbox) = queued(on);
        kill_during("sync", &hub, &sandbox, &[(Op::Post, Fault::StoreThenHang)]);
        sandbox.run(&format!("retract {}", first_id(&sandbox))).ok();
        assert!(hub.comments().is_empty());
    }

    fn lost_access_is_not_taken_for_a_deletion(on) {
        let (hub, sandbox, id) = posted(on);
        hub.set_access_lost(true);
        assert_says(&sandbox.run(&format!("retract {id}")).failed(), &["access"]);
        hub.set_access_lost(false);
        sandbox.run(&format!("retract {id}")).ok();
        assert!(hub.comments().is_empty());
    }

    fn a_comment_is_deleted_after_a_merge_and_a_rename(on) {
        let (hub, sandbox, id) = posted(on);
        hub.edit(1, |pr| pr.state = "MERGED");
        hub.rename(REPO, "acme/store");
        sandbox.run(&format!("retract {id}")).ok();
        assert!(hub.comments().is_empty());
    }

    fn a_comment_that_is_gone_already_is_no_error(on) {
        let (hub, sandbox, id) = posted(on);
        hub.delete_comment(hub.comments()[0].id);
        sandbox.run(&format!("retract {id}")).ok();
        sandbox.run("sync").ok();
        assert!(hub.comments().is_empty());
    }

    fn an_edit_takes_the_place_of_what_was_posted(on) {
        for (op, fault) in [
            (Op::Delete, Fault::None),
            (Op::Delete, Fault::StoreThenDrop),
            (Op::Post, Fault::StoreThen502),
        ] {
            let (hub, sandbox, id) = posted(on);
            sandbox.script("editor", r"printf '# Cache prices\n\nRefresh them daily.\n' > $1");
            hub.add_fault(op, fault);
            sandbox.with("GIT_EDITOR", "editor").run(&format!("edit {id}"));
            sandbox.run("sync").ok();
            assert_eq!([hub.count("hourly"), hub.count("daily")], [0, 1], "{op:?} {fault:?}");
        }
    }

    fn a_version_whose_comment_was_deleted_is_not_quoted(on) {
        let (hub, sandbox) = setup(on);
        hub.add_pr("feature");
        let steps = "\n\n1. Add a cache.\n2. Measure the hits.\n3. Log each miss.";
        sandbox.propose("session", &format!("{PLAN}{steps}\n4. Tell nobody."));
        sandbox.run("sync").ok();
        hub.delete_comment(hub.comments()[0].id);
        sandbox.propose("session", &format!("{PLAN}{steps}"));
        sandbox.run("sync").ok();
        assert_eq!([hub.count(TEXT), hub.count("Tell nobody.")], [1, 0]);
    }
}
