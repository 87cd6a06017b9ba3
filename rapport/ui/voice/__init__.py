"""Speech in and out, all on this machine."""
