//! The skill that `init` puts beside the hook.

use std::path::Path;

use super::assert_says;
use crate::common::Sandbox;

const COMMON: &str = ".agents/skills/plan-to-git/SKILL.md";
const CLAUDES: &str = ".claude/skills/plan-to-git/SKILL.md";

fn skills_in(root: &Path) -> [bool; 2] {
    [COMMON, CLAUDES].map(|file| root.join(file).exists())
}

#[test]
fn the_skill_goes_where_it_was_asked_for_and_out_again() {
    for (option, is_in_home, status) in
        [("", false, ""), ("--user", true, ""), ("--team", false, COMMON)]
    {
        let sandbox = Sandbox::offline();
        let init = format!("init --agent gemini --agent claude {option}");
        assert_says(&sandbox.run(&format!("{init} --dry-run")).ok(), "plan-to-git why FILE:LINE");
        assert_eq!([skills_in(&sandbox.home), skills_in(&sandbox.dir)], [[false; 2]; 2]);

        sandbox.run(&init).ok();
        assert_eq!(skills_in(&sandbox.home), [is_in_home; 2]);
        assert_eq!(skills_in(&sandbox.dir), [!is_in_home; 2]);
        assert_eq!(sandbox.git("ls-files --others --exclude-standard .agents"), status);

        sandbox.run(&format!("{init} --remove")).ok();
        assert_eq!([skills_in(&sandbox.home), skills_in(&sandbox.dir)], [[false; 2]; 2]);
        assert_eq!(sandbox.git("clean --dry-run -dx"), "");
    }
}

#[test]
fn the_skill_stays_for_an_agent_that_keeps_its_hook_and_goes_from_every_work_tree() {
    let sandbox = Sandbox::offline();
    sandbox.git("worktree add ../linked");
    let linked = sandbox.at("../linked");
    linked.run("init --agent codex --agent gemini --agent claude").ok();
    sandbox.run("init --remove --agent codex --agent claude").ok();
    assert_eq!(skills_in(&linked.dir), [true, false]);
    sandbox.run("init --remove").ok();
    assert_eq!(skills_in(&linked.dir), [false, false]);
}

#[test]
fn a_personal_init_and_removal_leave_the_teams_skill() {
    let sandbox = Sandbox::offline();
    sandbox.run("init --agent codex").ok();
    sandbox.write(COMMON, "The team's own words");
    sandbox.git(&format!("add --force {COMMON}"));
    sandbox.commit();
    for command in ["init --agent codex", "init --remove", "init --agent codex"] {
        sandbox.run(command).ok();
        assert_eq!(sandbox.git("status --porcelain"), "", "{command}");
    }
}
