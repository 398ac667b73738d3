"""What a request may ask, and how much the server holds at once. `docs/reference/limits.md` is made from this."""

CHARACTERS = 200_000
"""Characters in all the texts of one request."""
TEXTS = 2_000
"""Texts in one request."""
ALTERNATIVES = 10
"""Alternatives for one text."""
TERMS = 5_000
"""Terms in a request's glossary, or in one direction of a stored glossary."""
TERM_CHARACTERS = 200
"""Characters in one term."""

HEAD_BYTES = 250_000
"""A request's address and headers. Some clients put their text in the address."""
BODY_BYTES = 4_000_000
"""A request's body, which leaves room for the longest text with every character escaped."""
UPLOAD_BYTES = 50_000_000
"""An uploaded PDF, EPUB or office file."""
TEXT_FILE_BYTES = 10_000_000
"""Any other uploaded file, since it has no pictures and is slow to parse."""
UNPACKED_BYTES = 100_000_000
"""An uploaded file once it is unpacked."""
DOCUMENT_CHARACTERS = 2_000_000
"""Characters to translate in one document."""
DOCUMENT_PIECES = 500_000
"""Lines and pieces of markup in one document, which take time and memory even without words."""

THREAD_CHARACTERS = 100_000
"""A document with more characters is still accepted, but parsed in a process that can be killed."""
THREAD_PIECES = 5_000
"""The same, for lines and pieces of markup."""

REQUESTS_IN_HAND = 512
"""Requests that are waiting or running."""
LONG_REQUESTS_IN_HAND = 64
"""Of those, requests for HTML, a document or over about 600 characters. Each has a thread."""
DOCUMENTS_IN_HAND = 4
"""Of those, documents."""

DOWNLOAD_SECONDS = 30 * 60
"""How long a translated file waits to be fetched. It is also deleted when the server stops."""
DOWNLOAD_BYTES = 1_000_000_000
"""All the files that wait to be fetched."""

GLOSSARIES = 1_000
"""Glossaries stored through DeepL's API."""
GLOSSARY_BYTES = 200_000_000
"""All those glossaries together."""
DOCUMENT_HANDLES = 10_000
"""Documents that wait to be fetched through DeepL's API."""
