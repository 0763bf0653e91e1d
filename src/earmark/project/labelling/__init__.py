"""Which clips to put before a person, and what helps them answer."""
