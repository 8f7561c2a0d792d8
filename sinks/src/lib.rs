//! The sinks built into plan-to-git, and the comment that they post.
