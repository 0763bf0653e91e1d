"""Made-up recordings to try Earmark on."""
