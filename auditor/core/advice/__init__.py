"""Which judges to keep. Every page and remedy that names a judge to drop takes it from here."""
