"""Other tools' tables become answers, and answers become tables."""
