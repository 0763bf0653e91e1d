"""The command line: parse, call `project`, present."""
