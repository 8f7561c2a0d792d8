//! Clients and accounts as people really have them.

use super::*;

cases! {
    fn a_wrapper_may_print_lines_around_the_client(on) {
        let sub_path = if on.forge == Forge::GitHub { "" } else { "/code" };
        let hub = Hub::on(on.forge, "git.example.test", sub_path);
        let sandbox = clone_of(&hub, on);
        let program = on.forge.program();
        sandbox.wrap(program, "echo '[box] using it'; echo '[box] using it' >&2");
        let pr = hub.add_pr("feature");
        assert_eq!(posts_to(&hub, &sandbox), [pr]);

        let calls = hub.calls().len();
        sandbox.git("remote set-url origin https://elsewhere.example.test/acme/shop");
        sandbox.run("doctor");
        assert!(hub.calls()[calls..].iter().all(|call| call.args[0] != "api"), "it is no login");
    }

    fn a_forbidden_parent_hides_only_its_own_pull_requests(on) {
        let (hub, sandbox) = setup(on);
        sandbox.git(&format!("remote set-url origin {}", hub.remote(FORK)));
        hub.forbid(REPO);
        assert!(posts_to(&hub, &sandbox).is_empty());
        let remedy = if on.forge == Forge::GitHub { SIGN_ON } else { "has access" };
        assert_says(&sandbox.run("doctor").stdout, &["can be seen", "refused", remedy]);

        hub.add(Pr { repo: FORK, ..strangers("typo") });
        assert_says(&sandbox.run("sync --pr 1").failed(), &["refused"]);
        let ours = hub.add(Pr { repo: FORK, ..from_fork("feature") });
        assert_eq!(posts_to(&hub, &sandbox), [ours]);
    }

    fn a_fork_without_pull_requests_leads_to_its_parent(on) {
        let (hub, sandbox) = setup(on);
        fork(&hub, &sandbox);
        hub.switch_pull_requests_off(FORK);
        assert!(!sandbox.run("doctor").stdout.contains("refused"));
        let ours = hub.add(from_fork("feature"));
        assert_eq!(posts_to(&hub, &sandbox), [ours]);
    }

    fn doctor_names_the_account_and_expects_no_pull_request_of_a_trunk(on) {
        let (hub, sandbox) = setup(on);
        hub.add(Pr { author: "bob", ..Pr::new("feature") });
        let held = format!("somebody else's {}, and {} posts as alice", on.forge.noun(), on.forge.program());
        assert_says(&sandbox.run("doctor").stdout, &[&held]);
        sandbox.git("checkout main");
        let said = sandbox.run("doctor").stdout;
        assert!(said.contains("and posts as alice") && !said.contains("no open"), "{said}");
    }
}

#[test]
fn an_ssh_remote_fits_a_glab_login_on_a_port() {
    let on = &Backend::stand_in(Forge::GitLab);
    let hub = Hub::on(on.forge, "git.example.test:8443", "");
    let sandbox = clone_of(&hub, on);
    let config = "hosts:\n  git.example.test:8443:\n    user: alice\n";
    sandbox.write(sandbox.home.join(".config/glab-cli/config.yml"), config);
    sandbox.git("remote set-url origin ssh://git@git.example.test:2222/acme/shop.git");
    let pr = hub.add_pr("feature");
    assert_eq!(posts_to(&hub, &sandbox), [pr]);
}

#[test]
fn no_git_that_a_forge_starts_may_fetch() {
    let (hub, sandbox) = setup(GITHUB);
    let home = sandbox.home.display();
    let note =
        format!("echo \"$GIT_NO_LAZY_FETCH ${{GIT_ALLOW_PROTOCOL-unset}}.\" >> {home}/calls");
    sandbox.wrap("git", &note);
    merged::sink_in(&sandbox, hub.forge).shortlist(&["feature".into()]).unwrap();
    let calls = sandbox.read(sandbox.home.join("calls"));
    assert!(calls.lines().all(|call| call == "1 ."), "{calls}");
}
