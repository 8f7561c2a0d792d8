//! Text that its author did not mean to publish stays local, whichever agent they use.

mod agents;
mod answers;
mod holds;
mod taking_back;
