"""From arrays to decisions: classifiers, query strategies, thresholds and the audit."""
