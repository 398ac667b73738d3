"""The text layer of a PDF, read as paragraphs, tables and listings, and written as DOCX or Markdown."""
