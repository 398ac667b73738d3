"""A program's message, in whichever file it stands: its placeholders, its markup, its choices and its plural forms."""
