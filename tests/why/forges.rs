//! From commits to their pull requests and plans, on each forge.

use jiff::{SignedDuration, Timestamp};

use super::*;
use crate::common::Run;
use crate::common::hub::{Fault, OUTSIDER, Op, Pr};
use crate::delivery::FORK;

/// Posts an entry as a delivery would, and returns its comment's address.
fn deliver(project: &Project, pr: usize, entry: Value) -> String {
    let sink = named_sink_in(&project.clone, project.hub.forge.sink());
    sink.send(&update(&project.hub.url(pr), entry)).unwrap().url.unwrap()
}

/// Makes it a project whose first page of pull requests is all newer than the test's.
fn add_crowd(hub: &Hub) {
    let opened_at = Timestamp::now() + SignedDuration::from_hours(48);
    for _ in 0..120 {
        hub.add(Pr { state: "CLOSED", opened_at, ..Pr::new("typo") });
    }
}

cases! {
    fn each_merge_style_leads_to_its_plan_and_a_direct_push_to_none(on) {
        let project = Project::new(on);
        project.clone.git("branch release");
        mark_pushed(&project.clone, "release");
        let styles: [(&str, &[&str]); 4] = [
            ("forward", &["merge --ff-only forward"]),
            ("merge", &["merge --no-ff -m Merged merge"]),
            ("squash", &["merge --squash squash", "commit -m Squashed"]),
            ("rebase", &["cherry-pick rebase~2..rebase"]),
        ];
        project.push_directly("direct", "before all");
        for (style, commands) in styles {
            let pr = project.open(style, &[(style, "first"), (style, "second")]);
            project.post(pr, style, "Do it.");
            if style != "forward" {
                project.push_directly("direct", style);
            }
            project.merge(pr, commands);
        }
        let carrier = project.hub.add(Pr { base: "release", ..Pr::new("main") });
        project.post(carrier, "release", "Ship it.");
        project.hub.merge(carrier, &[&"2".repeat(40)]);

        for is_crowded in [false, true] {
            if is_crowded {
                add_crowd(&project.hub);
            }
            for (style, _) in styles {
                let answer = why(&project.clone, style);
                let plan = &answer["plans"][0];
                assert_eq!((&plan["title"], &plan["lines"]), (&json!(style), &json!([[1, 2]])));
            }
            let direct = why(&project.clone, "direct");
            let commits = direct["without_plan"].as_array().unwrap();
            assert!(commits.len() == 4 && commits.iter().all(|it| it["pull_request"].is_null()), "{direct:#}");
        }
    }

    fn a_branch_has_its_plan_before_the_merge_and_after_a_squash(on) {
        let project = Project::new(on);
        let pr = project.open("cache", &[("cache.rs", "first"), ("cache.rs", "second")]);
        project.post(pr, "Cache prices", "Do it.");
        assert_says(&project.clone.run("why cache.rs:1").ok(), &["\"Cache prices\"  #1, open, alice"]);
        project.squash(pr, "cache");
        project.clone.git("checkout cache");
        assert_eq!(titles(&project.clone, "cache.rs:1"), ["Cache prices"]);
    }

    fn only_the_author_and_the_members_are_believed(on) {
        let project = Project::new(on);
        let pr = project.open("cache", &[("cache.rs", "line")]);
        project.squash(pr, "cache");
        (0..120).for_each(|_| project.hub.add_comment(pr, OUTSIDER, "Me too."));
        project.hub.add_comment(pr, OUTSIDER, &comment("Outsider's", "Change `cache.rs`."));
        let said = project.clone.run("why cache.rs:1").ok();
        assert_says(&said, &["No plan.", "Squashed", &project.hub.url(pr)]);

        project.hub.add_comment(pr, "bob", &comment("Member's", "Change `cache.rs`."));
        assert_eq!(titles(&project.clone, "cache.rs:1"), ["Member's"]);
        project.hub.edit(pr, |pr| pr.author = OUTSIDER);
        assert_eq!(titles(&project.clone, "cache.rs:1"), ["Outsider's", "Member's"]);
    }

    fn a_link_leads_to_the_first_pull_request_and_never_to_another_server(on) {
        let project = Project::new(on);
        let first = project.open("one", &[("cache.rs", "first")]);
        project.post(first, "Audit logins", "Change `audit.rs`.");
        let url = deliver(&project, first, entry("1a", "Cache prices", "Change `cache.rs`."));
        project.squash(first, "one");
        let second = project.open("two", &[("cache.rs", "second")]);
        let mut link = entry("2b", "Cache prices", "See there.");
        link["link"] = json!(url);
        deliver(&project, second, link.clone());
        project.squash(second, "two");

        let before = project.hub.requests().len();
        let said = project.clone.run("why cache.rs:2").ok();
        assert_says(&said, &["\"Cache prices\"  #2, merged", "> Change `cache.rs`.", &url]);
        assert!(on.forge != Forge::GitHub || project.hub.requests().len() - before == 3);
        assert_eq!(titles(&project.clone, "cache.rs"), ["Cache prices"]);

        project.hub.delete_comment(project.hub.comments()[2].id);
        let elsewhere = url.replacen("://", "://elsewhere.", 1);
        link["link"] = json!(elsewhere);
        deliver(&project, second, link);
        let plan = &why(&project.clone, "cache.rs:2 --full")["plans"][0];
        assert_eq!((&plan["link"], &plan["text"]), (&json!(elsewhere), &Value::Null));
    }

    fn a_link_that_is_refused_spoils_no_other(on) {
        let project = Project::new(on);
        let first = project.hub.add_pr("one");
        let url = deliver(&project, first, entry("1a", "Cache prices", "Change `cache.rs`."));
        let hidden = project.hub.add(Pr { repo: FORK, ..Pr::new("other") });
        let second = project.open("two", &[("cache.rs", "line")]);
        for (key, title, url) in [("2b", "Audit logins", project.hub.url(hidden)), ("3c", "Cache prices", url)] {
            let mut link = entry(key, title, "See there.");
            link["link"] = json!(url);
            deliver(&project, second, link);
        }
        project.squash(second, "two");
        project.hub.forbid(FORK);
        let Run { stdout, stderr, .. } = project.clone.run("why cache.rs:1");
        assert_says(&(stdout + &stderr), &["> Change `cache.rs`.", "refused"]);
    }

    fn a_forge_that_cannot_be_asked_leaves_what_is_known(on) {
        let project = Project::new(on);
        let pr = project.open("cache", &[("cache.rs", "line")]);
        project.squash(pr, "cache");
        let fails = |known: &str, cause: &[&str]| {
            let Run { code, stdout, stderr } = project.clone.run("why cache.rs:1");
            assert_says(&stdout, &["No plan is known.", known]);
            assert_says(&stderr, cause);
            assert!(code == Some(1) && !stderr.contains("sync"), "{stderr}");
        };
        project.hub.add_fault(Op::ListComments, Fault::RateLimit(600));
        fails(&project.hub.url(pr), &["limits our requests", "try again after"]);
        project.hub.unplugged(|| fails("Squashed", &["cannot reach"]));
        project.hub.log_out();
        fails("Squashed", &[on.forge.login()]);
    }
}

#[test]
fn a_file_with_fifty_pull_requests_takes_three_requests_and_leaves_no_trace() {
    let project = Project::new(GITHUB);
    for number in 0..50 {
        commit_line(&project.clone, "log.txt", &format!("entry {number}"));
    }
    for (number, commit) in project.clone.git("rev-list -50 --reverse HEAD").lines().enumerate() {
        let merged = Pr {
            state: "MERGED",
            landed: vec![commit.into()],
            commits: vec!["1a".into()],
            ..Pr::new("work")
        };
        project.post(project.hub.add(merged), &format!("Plan {}", number.min(47)), "Do it.");
    }
    let files = || Run::finish(project.clone.command("find").spawn().unwrap()).ok();
    let before = files();
    let titles = titles(&project.clone, "log.txt");
    assert_eq!((titles.len(), &*titles[0]), (48, "Plan 47"), "the plan with most lines is first");
    assert_eq!((project.hub.requests().len(), files()), (3, before));
}

#[test]
fn of_several_plans_each_line_gets_its_own() {
    let project = Project::new(GITHUB);
    let lines =
        [("app.rs", "start(price_cache)\n"), ("app.rs", "audit_login()"), ("mail.rs", "send()")];
    let pr = project.open("both", &lines);
    let mut cache = entry(
        "1a",
        "Cache prices",
        "Prices change hourly.\n\n1. Start it in `app.rs`.\n2. Test it.",
    );
    cache["decisions"] = json!([{"question": "Where should it live?", "answer": "Redis"}]);
    deliver(&project, pr, cache);
    project.post(pr, "Audit logins", "Call it from `app.rs`.");
    project.squash(pr, "both");
    project.clone.write("app.rs", project.clone.read("app.rs") + "later()\n");

    let said = ["app.rs:1", "app.rs", "mail.rs", "app.rs:1 --full"].map(|args| {
        format!("$ plan-to-git why {args}\n{}", project.clone.run(&format!("why {args}")).ok())
    });
    let today = Timestamp::now().strftime("%F").to_string();
    let commit = project.clone.git("rev-parse --short=7 HEAD");
    insta::assert_snapshot!(said.join("\n").replace(&today, "TODAY").replace(&commit, "COMMIT"));
    let mut titles = titles(&project.clone, "--commit HEAD");
    titles.sort();
    assert_eq!(titles, ["Audit logins", "Cache prices"]);
}

#[test]
fn a_plan_that_is_a_file_is_read_as_its_pull_request_brought_it() {
    let project = Project::new(GITHUB);
    let lines =
        [("plans/cache.md", "# Cache prices\r\n\r\n- Add `cache.rs`.\r"), ("cache.rs", "line")];
    let pr = project.open("cache", &lines);
    let mut in_file = entry("1a", "Cache prices", "Not repeated.");
    in_file["files"] = json!(["plans/cache.md"]);
    in_file["work"] =
        json!({"commit": project.clone.git("rev-parse HEAD"), "linked": [], "unplanned": []});
    deliver(&project, pr, in_file);
    project.squash(pr, "cache");
    project.clone.git("rm plans/cache.md");
    project.clone.commit();
    assert_eq!(
        why(&project.clone, "cache.rs")["plans"][0]["passages"],
        json!(["- Add `cache.rs`."])
    );
}
