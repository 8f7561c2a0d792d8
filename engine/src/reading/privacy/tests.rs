use super::*;

#[test]
fn private_counts_as_a_word_of_its_own() {
    let marked = [
        "#private",
        "Plan it. #PRIVATE",
        "(#private) plan it",
        "Plan it.#private",
        "#private - we drop them",
        "#private: see https://example.com/a",
        "计划一下#private谢谢",
        "line one\r\n#private\r\n",
    ];
    for text in marked {
        assert!(is_marked_private(text), "{text}");
    }
    let unmarked = [
        "https://docs.example.com/guide#private-registries",
        "https://docs.example.com/guide/#private",
        "docs/guide.md#private",
        "rename this.#privateKey and this.#private",
        "the #private-methods channel",
        "# private",
        "#privé",
    ];
    for text in unmarked {
        assert!(!is_marked_private(text), "{text}");
    }
}

#[test]
fn a_negation_with_publishing_and_its_object_is_a_request() {
    let requests = [
        "Plan a cache. Do not post the plan on the PR.",
        "Don’t publish this, please",
        "I'd rather you didn't... well, do not share any of this",
        "The plan shouldn't go on the pull request",
        "Keep the plan off GitHub",
        "This must not be made public.",
        "None of this should be posted",
        "Just between us, the vendor is going under",
        "plan it, no posting",
        "The plan should stay private",
        "Treat the merger as confidential",
        "Между нами",
    ];
    for text in requests {
        assert!(asks_not_to_publish(text), "{text}");
        let folded = text.to_ascii_lowercase();
        assert!(privacy_cues().iter().any(|cue| folded.contains(cue)), "no cue in {text}");
    }
}

#[test]
fn talk_of_scope_and_of_code_is_no_request() {
    let everyday = [
        "Don't open a PR yet",
        "Don't open a PR yet, just plan it",
        "Not in this PR.",
        "The plan is fine but the migration is not in this PR",
        "Do not post the form until it is valid",
        "Threads must not share this buffer",
        "The field should not be public",
        "Don't publish the package before the tests pass",
        "Plan a way to keep the field private",
        "Use a confidential client",
        "This should not be in the public API",
        "Post the plan, and do not wait",
        "It prints `do not post this` and exits",
    ];
    for text in everyday {
        assert!(!asks_not_to_publish(text), "{text}");
    }
}
