"""What the answers say: the one rule that every job reads."""
