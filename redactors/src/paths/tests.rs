use proptest::prelude::*;

use super::*;
use crate::testing::{redact_with, seeded};

fn redact(home: &str, trees: &[&str], text: &str) -> String {
    let mut context =
        Context { work_trees: trees.iter().map(Into::into).collect(), ..Context::default() };
    context.env.home = Some(home.into());
    redact_with(Paths::new(NoSettings {}, &context).unwrap(), text)
}

fn in_shop(text: &str) -> String {
    redact("/home/dev", &["/home/dev/my shop", "/home/dev/my shop/.trees/fix"], text)
}

#[test]
fn the_repositorys_paths_become_relative() {
    for (text, expected) in [
        ("Edit `/home/dev/my shop/src/a.rs:3`.", "Edit `src/a.rs:3`."),
        ("[a](/home/dev/my%20shop/src/a.rs#L3)", "[a](src/a.rs#L3)"),
        ("[a](file:///home/dev/my%20shop/src/a.rs)", "[a](src/a.rs)"),
        ("[a](</home/dev/my shop/.github/ci.yml>)", "[a](<.github/ci.yml>)"),
        (r"cd /home/dev/my\ shop && ls /home/dev/my\ shop/", "cd . && ls ./"),
        ("/home/dev/my shop/.trees/fix/src/a.rs", "src/a.rs"),
        ("cc -I/home/dev/my shop/include", "cc -I./include"),
        ("修改/home/dev/my shop/src/a.rs文件", "修改src/a.rs文件"),
        ("~/my shop/src/a.rs", "~/my shop/src/a.rs"),
    ] {
        assert_eq!(in_shop(text), expected);
    }
}

#[test]
fn the_home_becomes_a_tilde() {
    assert_eq!(in_shop("In /home/dev. PATH=/bin:/home/dev/bin"), "In ~. PATH=/bin:~/bin");
    assert_eq!(in_shop("/home/dev/my shop2/a"), "~/my shop2/a");
}

#[test]
fn other_paths_stay() {
    let text = "/home/developer/a /home/dev.old /home/dev-2 /mnt/home/dev/a https://a.io/home/dev";
    assert_eq!(in_shop(text), text);
    let text = "/srv/root/a ./root ${BASE}/root $(pwd)/root src/**/root /rootfs admin/root";
    assert_eq!(redact("/root", &[], text), text);
    assert_eq!(redact("/", &["/"], "/etc/hosts or / alone"), "/etc/hosts or / alone");
}

#[test]
fn windows_paths_are_found_in_every_spelling() {
    let text = r#"C:\Users\dev\shop\a.rs c:/Users/dev/shop/b "C:\\Users\\dev\\shop\\c" /c/Users/dev/shop/d file:///C:/Users/dev/shop/e C:\Users\dev\f"#;
    let output = redact(r"C:\Users\dev", &[r"\\?\C:\Users\dev\shop"], text);
    assert_eq!(output, r#"a.rs b "c" d e ~\f"#);
}

#[cfg(unix)]
#[test]
fn a_work_tree_is_known_by_the_link_that_the_shell_came_through() {
    let folder = tempfile::tempdir().unwrap();
    let (root, link) =
        (folder.path().canonicalize().unwrap().join("real"), folder.path().join("link"));
    std::fs::create_dir_all(root.join("src")).unwrap();
    std::os::unix::fs::symlink(&root, &link).unwrap();
    let mut context = Context { root: Some(root), ..Context::default() };
    context.env.vars.insert("PWD".into(), format!("{}/src", link.display()));
    let paths = Paths::new(NoSettings {}, &context).unwrap();
    assert_eq!(redact_with(paths, &format!("{}/a.rs", link.display())), "a.rs");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn redacting_twice_changes_nothing(text in "(/home/dev|/my shop|file://|[ /.a(é\\\\]|\\PC){0,12}") {
        let once = in_shop(&text);
        prop_assert_eq!(in_shop(&once), once);
    }
}
