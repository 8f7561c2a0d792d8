//! Times the commands that people type, on a sink that only prints.

use std::fs;

use super::inputs::Writer;
use super::stopwatch::{BINARY, Scene, compare};
use super::{MANUAL, PRINTING, Result, finished, stocked};

const RUNS: usize = 9;

pub fn all(scale: usize) -> Result {
    for plans in [3, 1000 * scale] {
        let scene = ready(stocked(plans)?)?;
        let waiting = fs::read(scene.state_file())?;
        for args in ["show", "render", "doctor", "sync"] {
            let ours = || {
                if args == "sync" {
                    fs::write(scene.state_file(), &waiting)?;
                }
                scene.ours(args, "")
            };
            compare(&format!("`{args}`, {plans} plans waiting"), RUNS, ours, || {
                scene.git_rev_parse()
            })?;
        }
    }
    for plans in [10, 10_000 * scale] {
        let scene = ready(finished(plans)?)?;
        let git = || scene.git_rev_parse();
        for args in ["show", "doctor", "show --all"] {
            compare(
                &format!("`{args}`, {plans} plans finished"),
                RUNS,
                || scene.ours(args, ""),
                git,
            )?;
        }
        let mut writer = Writer::new(u64::MAX);
        compare(
            &format!("`add`, {plans} plans finished"),
            RUNS,
            || scene.ours("add -", writer.plan(10_000)),
            git,
        )?;
        let id = scene.ids()?.pop().ok_or("nothing was added")?;
        scene.git("config core.editor date>>")?;
        for command in ["hold", "edit", "retract"] {
            let ours = || scene.ours(&format!("{command} {id}"), "");
            compare(&format!("`{command} ID`, {plans} plans finished"), RUNS, ours, git)?;
        }
    }
    Ok(())
}

/// Sets the hook up, so that `doctor` finds no fault.
fn ready(scene: Scene) -> Result<Scene> {
    scene.configure(&format!("{PRINTING}\n{MANUAL}"))?;
    std::os::unix::fs::symlink(BINARY, scene.home().join("plan-to-git"))?;
    scene.run("init --agent claude")?;
    Ok(scene)
}
