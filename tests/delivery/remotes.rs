//! Which forge and which repository the remotes lead to.

use super::*;
use crate::common::Run;

/// Puts clients on `PATH` that note how they are called, for the forges that the hub is not.
fn other_clients(hub: &Hub, sandbox: &Sandbox) {
    sandbox.write(sandbox.home.join("calls"), "");
    for program in ["gh", "glab", "tea"].into_iter().filter(|&it| it != hub.forge.program()) {
        let _ = std::fs::remove_file(sandbox.bin.join(program));
        sandbox.script(program, &format!("echo {program} \"$@\" >> \"$HOME/calls\""));
    }
}

fn other_clients_calls(sandbox: &Sandbox) -> String {
    sandbox.read(sandbox.home.join("calls"))
}

cases! {
    fn a_server_of_ones_own_is_reached_over_https_and_ssh(on) {
        let sub_path = if on.forge == Forge::GitHub { "" } else { "/code" };
        let hub = Hub::on(on.forge, "git.example.test", sub_path);
        let pr = hub.add_pr("feature");
        let with_port = "ssh://git@git.example.test:2222/acme/shop.git".to_owned();
        for (count, remote) in [hub.remote(REPO), hub.ssh_remote(REPO), with_port].iter().enumerate() {
            let sandbox = clone_of(&hub, on);
            other_clients(&hub, &sandbox);
            sandbox.git(&format!("remote set-url origin {remote}"));
            sandbox.propose("session", &format!("# Plan {count}"));
            sandbox.run("sync").ok();
            assert_eq!(commented(&hub), vec![pr; count + 1], "{remote}");
            assert_eq!(sandbox.states(), ["posted"]);
            assert!(!other_clients_calls(&sandbox).contains(" api "));
        }
    }

    fn an_ssh_alias_is_resolved(on) {
        let (hub, sandbox) = setup(on);
        let pr = hub.add_pr("feature");
        // The real ssh would read the real user's config rather than the sandbox's.
        sandbox.script("ssh", &format!("echo hostname {}", on.forge.usual_host()));
        sandbox.git("remote set-url origin git@work:acme/shop.git");
        assert_eq!(posts_to(&hub, &sandbox), [pr]);
    }

    fn a_well_known_host_starts_no_other_forges_client(on) {
        let (hub, sandbox) = setup(on);
        other_clients(&hub, &sandbox);
        move_to_public_host(&hub, &sandbox);
        hub.set_access_lost(true);
        sandbox.user_config(INLINE);
        sandbox.propose("session", PLAN);
        sandbox.run("doctor");
        assert_eq!(other_clients_calls(&sandbox), "");
        assert_eq!(sandbox.states(), ["queued"]);
    }

    fn no_request_goes_to_a_host_without_a_login(on) {
        let (hub, sandbox) = queued(on);
        let sandbox = sandbox.with("GITLAB_TOKEN", "dummy").with("GH_ENTERPRISE_TOKEN", "dummy");
        sandbox.git("remote set-url origin https://forge.example.test/acme/shop");
        sandbox.run("sync");
        sandbox.run("doctor");
        assert_eq!((hub.requests(), sandbox.states()), (vec![], vec!["queued".into()]));
    }

    fn a_mirror_on_another_forge_is_owed_nothing(on) {
        let mirror = if on.forge == Forge::GitHub { "gitlab.com" } else { "github.com" };
        for setting in ["remote.mirror.url", "remote.origin.pushurl"] {
            let (hub, sandbox) = queued(on);
            other_clients(&hub, &sandbox);
            sandbox.git(&format!("config {setting} https://{mirror}/acme/shop.git"));
            sandbox.run("sync").ok();
            assert_eq!((hub.count(TEXT), sandbox.states()), (1, vec!["posted".into()]));
            assert!(!other_clients_calls(&sandbox).contains(" api "));
        }
    }

    fn a_pull_request_in_origin_is_found_beside_an_upstream(on) {
        let (hub, sandbox) = setup(on);
        fork(&hub, &sandbox);
        hub.add(strangers("feature"));
        let ours = hub.add(Pr { repo: FORK, ..from_fork("feature") });
        assert_eq!(posts_to(&hub, &sandbox), [ours]);
    }

    fn a_number_that_two_remotes_have_means_ones_own(on) {
        for head in ["feature", "another"] {
            let (hub, sandbox) = setup(on);
            fork(&hub, &sandbox);
            hub.add(strangers("typo"));
            let ours = hub.add(Pr { repo: FORK, number: Some(1), ..from_fork(head) });
            sandbox.propose("session", PLAN);
            sandbox.run("sync --pr 1").ok();
            assert_eq!(commented(&hub), [ours]);
        }
    }

    fn a_number_that_may_be_either_of_two_is_refused(on) {
        let (hub, sandbox) = setup(on);
        fork(&hub, &sandbox);
        let theirs = hub.add(strangers("typo"));
        let other = hub.add(Pr { repo: FORK, number: Some(1), ..strangers("patch") });
        sandbox.propose("session", PLAN);
        assert_says(&sandbox.run("sync --pr 1").failed(), &[&hub.url(theirs), &hub.url(other)]);
        assert!(hub.comments().is_empty());
        sandbox.git(&format!("config remote.upstream.{}-resolved base", on.forge.program()));
        sandbox.run("sync --pr 1").ok();
        assert_eq!(commented(&hub), [theirs]);
    }

    fn a_renamed_repository_is_found_beside_a_colleagues_fork(on) {
        let (hub, sandbox) = setup(on);
        sandbox.git(&format!("remote add bob {}", hub.remote("bob/shop")));
        sandbox.commit();
        push(&sandbox, "origin", "-u feature");
        let ours = hub.add_pr("feature");
        hub.add(Pr { from: "bob/shop", author: "bob", ..Pr::new("feature") });
        hub.rename(REPO, "acme/store");
        assert_eq!(posts_to(&hub, &sandbox), [ours]);
    }

    fn a_second_push_url_hides_nothing(on) {
        let (hub, sandbox) = setup(on);
        sandbox.git(&format!("remote add bob {}", hub.remote("bob/shop")));
        for url in [hub.remote(REPO), hub.remote("backup/shop"), "/srv/shop.git".into()] {
            sandbox.git(&format!("remote set-url --add --push origin {url}"));
        }
        track(&sandbox, "feature", "origin", "heads/feature");
        let ours = hub.add_pr("feature");
        hub.add(Pr { from: "bob/shop", author: "bob", ..Pr::new("feature") });
        assert_eq!(posts_to(&hub, &sandbox), [ours]);
    }
}

#[test]
fn a_project_in_a_subgroup_is_found() {
    let (hub, sandbox) = setup(&Backend::stand_in(Forge::GitLab));
    let repo = "acme/web/eu/shop";
    let [_, ours] =
        [Pr::new("feature"), Pr { repo, from: repo, ..Pr::new("feature") }].map(|pr| hub.add(pr));
    sandbox.git(&format!("remote set-url origin {}", hub.remote(repo)));
    assert_eq!(posts_to(&hub, &sandbox), [ours]);
}

#[test]
fn glab_is_not_given_another_hosts_token() {
    let on = &Backend::stand_in(Forge::GitLab);
    let hub = Hub::on(on.forge, "git.example.test", "");
    let pr = hub.add_pr("feature");
    assert_eq!(posts_to(&hub, &clone_of(&hub, on).with("GITLAB_TOKEN", "for-gitlab.com")), [pr]);
    let mut requests = hub.calls().into_iter().filter(|call| call.args[0] == "api");
    assert!(requests.all(|call| call.var("GITLAB_TOKEN").is_none()));
}

#[test]
fn init_and_doctor_say_that_a_forge_is_unknown() {
    for (host, can_log_in) in [("forge.example.test", true), ("bitbucket.org", false)] {
        let sandbox = Sandbox::new();
        sandbox.git(&format!("remote set-url origin https://{host}/acme/shop.git"));
        for command in ["init --agent codex", "doctor"] {
            let Run { stdout, stderr, .. } = sandbox.run(command);
            assert_says(&format!("{stdout}{stderr}"), &["on no forge", host, "docs/plugins.md"]);
            for login in ["gh auth login", "glab auth login", "tea login add"] {
                assert_eq!(stdout.contains(login), can_log_in, "{stdout}");
            }
        }
    }
}
