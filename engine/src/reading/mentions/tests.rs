use super::{Mentions, files_to_change, without_forbidden_files};

#[test]
fn a_file_is_named_however_it_is_written() {
    for plan in [
        "Edit src/shop/cache.rs.",
        "Edit `cache.rs`, then test",
        "(see shop/cache.rs:12-30)",
        "**src/shop/cache.rs**: evict",
        "_src/shop/cache.rs_",
        "[the cache](./src/shop/cache.rs#L12)",
        "[cache](/home/me/work/src/shop/cache.rs:12)",
        "`src\\shop\\Cache.rs`\r\n",
        "@src/shop/cache.rs",
        "`src/shop/cache.rs::evict`",
        "|src/shop/cache.rs|new|",
        "修改src/shop/cache.rs文件。",
        "All of `src/shop/`",
        "All of src/shop",
        "Each src/**/*.rs",
        "`src/shop/{cache,price}.rs`",
    ] {
        let mentions = Mentions::of(plan);
        assert!(mentions.names("src/shop/cache.rs"), "{plan}");
        assert!(!mentions.names("web/shop.ts"), "{plan}");
        assert!(mentions.count() > 0, "{plan}");
    }
}

#[test]
fn unusual_names_are_read_whole() {
    for (plan, path) in [
        ("`app/(shop)/[id]/page.tsx`", "app/(shop)/[id]/page.tsx"),
        ("Change the Dockerfile.", "deploy/Dockerfile"),
        ("Export it in __init__.py", "shop/__init__.py"),
        ("`My App/Main View.swift`", "My App/Main View.swift"),
        ("[view](My%20App/View.swift)", "My App/View.swift"),
        ("Edit `docs/设计.md`", "docs/设计.md"),
        ("Edit .github/workflows/ci.yml", ".github/workflows/ci.yml"),
        ("Each `*_test.go`", "pkg/cache_test.go"),
        ("Edit shader.wgsl", "gpu/shader.wgsl"),
    ] {
        assert!(Mentions::of(plan).names(path), "{plan}");
    }
}

#[test]
fn a_name_in_another_folder_or_a_longer_name_is_another_file() {
    let mentions = Mentions::of("Edit src/shop/mod.rs and cache.rs.");
    for path in ["src/cart/mod.rs", "mod.rs", "src/price_cache.rs", "cache.rs.bak"] {
        assert!(!mentions.names(path), "{path}");
    }
}

#[test]
fn a_folder_stands_for_its_files_unless_the_plan_names_one_of_them() {
    let mentions = Mentions::of("Edit pkg/git/log.go and `pkg/web/`. Run `go test ./pkg/git/`.");
    assert!(mentions.names("pkg/web/page.go"));
    assert!(!mentions.names("pkg/git/workflow.go"));
}

#[test]
fn what_only_looks_like_a_file_is_none() {
    for plan in [
        "Cache it, e.g. in Redis, i.e. in memory, etc.",
        "Use Node.js 20.1.3 and React/Next.js, v1.2 or 3.x.",
        "See https://example.com/a/cache.rs and example.com/docs/a.html, or docs.rs/serde.",
        "Call `cache.get`, `response.json()`, res.json and console.log with process.env.PORT.",
        "Read and/or write I/O as application/json on origin/main, 24/7.",
        "Serve `GET /api/prices/` and /robots.txt; read ~/.config/shop.toml and /etc/shop.yml.",
        "Write to me@example.com about .NET and `.ts` files.",
        "",
    ] {
        let mentions = Mentions::of(plan);
        assert_eq!(mentions.count(), 0, "{plan}: {mentions:?}");
        assert!(!mentions.names("a/cache.rs") && !mentions.names("lib/node.js"), "{plan}");
    }
}

#[test]
fn a_file_is_to_change_in_a_list_after_a_verb_or_as_a_heading() {
    for plan in [
        "1. Change `src/a.rs`.",
        "- [x] Modify: `src/a.rs:12-20` (like `src/b.rs`)",
        "Add a cache to [a.rs](./src/a.rs), as `src/b.rs` has.",
        "Remove the loop from `src/a.rs`.",
        "In `src/a.rs`, replace the loop.",
        "### Step 2: `src/a.rs`\r\n\r\nAs in `src/b.rs`.",
        "**File:** `src/a.rs`",
        "**Files:**\n- `src/a.rs`\n\n**Patterns to follow:**\n- `src/b.rs`",
        "- **Files:**\n  - Test: `src/a.rs`\n- **Patterns:**\n  - `src/b.rs`",
        "## Files to modify\n\n| File | Why |\n|-|-|\n| `src/a.rs` | For `src/b.rs` |\n## More\n- `src/b.rs`",
    ] {
        assert_eq!(files_to_change(plan), ["src/a.rs"], "{plan}");
    }
    assert_eq!(files_to_change("Update a.rs, b.rs and README.md."), ["a.rs", "b.rs", "README.md"]);
}

#[test]
fn a_file_that_is_read_hedged_or_out_of_scope_is_not_to_change() {
    for plan in [
        "Read `src/a.rs`, and follow the pattern of `src/b.rs`.",
        "## Key files\n\n- `src/a.rs` has the cache",
        "## Files not modified\n\n- `src/a.rs`",
        "- Update `src/a.rs` if the format changes.",
        "- Modify: `src/a.rs`\n\n## Files\n\n- `src/a.rs`: no change needed",
        "## Out of scope\n\n### Later\n\n- Rewrite `src/a.rs`.",
        "```\nEdit src/a.rs\n```",
        "Add a test that compares the output with `src/a.rs`.",
        "Replace the table with the one from `src/a.rs`.",
        "## Context\n\n- `src/a.rs` needs no change\n\n## Steps\n\n- Modify: `src/a.rs`",
        "- Modify: `src/a.rs`\n- Update `a.rs` if needed",
        "- Update `a.rs`\n- `src/a.rs`: no change needed",
        "Update `src/*.rs` and `src/shop/`.",
    ] {
        assert_eq!(files_to_change(plan), [""; 0], "{plan}");
    }
}

#[test]
fn a_file_is_not_named_by_a_line_that_forbids_any_change_to_it() {
    let names = |plan| Mentions::of(&without_forbidden_files(plan)).names("src/a.rs");
    for plan in [
        "- Do not change `src/a.rs`.",
        "1. **Don’t touch** b.rs or [a.rs](src/a.rs)",
        "No changes to `src/b.rs`, `src/a.rs`, or any converter.",
    ] {
        assert!(!names(plan), "{plan}");
    }
    for plan in [
        "Do change `src/a.rs`.",
        "Do not delete `src/a.rs`.",
        "Do not change the signatures in `src/a.rs`.",
        "Do not change `src/b.rs`; put it in `src/a.rs`.",
        "Add a field to `src/a.rs`.\n\nNever edit `src/a.rs` by hand.",
    ] {
        assert!(names(plan), "{plan}");
    }
}
