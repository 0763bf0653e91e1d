"""Score a project or an exported model on annotated recordings, without teaching it."""
