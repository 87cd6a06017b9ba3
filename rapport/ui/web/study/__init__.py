"""Running a study: the participants' pages and the experimenter's console."""
