"""Settings, clips, and the workspace: a project's store, pool and embedder."""
