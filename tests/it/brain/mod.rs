//! The brain: notes, the index, search, gardening and recall.
