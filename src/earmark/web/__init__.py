"""The page, and the local server behind it. It parses requests, calls `project`, and presents."""
