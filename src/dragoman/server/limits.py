"""What a request may ask, and how much the server holds at once. `docs/serving.md` states the same figures."""

CHARACTERS = 200_000  # in all the texts of one request
TEXTS = 2_000
ALTERNATIVES = 10
TERMS = 5_000
TERM_CHARACTERS = 200

HEAD_BYTES = 250_000  # the address and the headers; some clients put their text in the address
BODY_BYTES = 4_000_000  # room for `CHARACTERS` in the wordiest of escapes
UPLOAD_BYTES = 50_000_000
TEXT_FILE_BYTES = 10_000_000  # It has no pictures to account for more, and parsing is slow.
UNPACKED_BYTES = 100_000_000
DOCUMENT_CHARACTERS = 2_000_000
DOCUMENT_PIECES = 500_000  # lines and pieces of markup, each of which takes time and memory even with no words in it

# A document beyond either of these may take seconds to parse, so that is done in a process that can be killed.
THREAD_CHARACTERS = 100_000
THREAD_PIECES = 5_000

REQUESTS_IN_HAND = 512
LONG_REQUESTS_IN_HAND = 64  # each has a thread
DOCUMENTS_IN_HAND = 4

DOWNLOAD_SECONDS = 30 * 60
DOWNLOAD_BYTES = 1_000_000_000  # of all the files that wait to be fetched

# Of DeepL's routes; these stand in `docs/deepl.md`.
GLOSSARIES = 1_000
GLOSSARY_BYTES = 200_000_000  # of them all
DOCUMENT_HANDLES = 10_000  # of documents that have been neither fetched nor forgotten
