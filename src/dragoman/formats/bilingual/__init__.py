"""Files that hold each source beside its translation: gettext's PO, and XLIFF."""
