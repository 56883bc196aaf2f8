"""Findings about a file as a whole, which no rule gives."""

from porter.limits import MAX_FILE_BYTES, MAX_NESTING
from porter.model import FindingKind

UNREADABLE_FILE = FindingKind(
    "unreadable-file",
    "error",
    "A file or folder could not be read, so it was not ported.",
    "It may hold CUDA code that is missing from the port.",
    "Fix the cause that the message names and run porter again, or skip it with --exclude.",
)
LIMIT_EXCEEDED = FindingKind(
    "limit-exceeded",
    "error",
    "A file is too large or too deeply nested, so it was left as it is.",
    f"porter reads files of up to {MAX_FILE_BYTES >> 20} MiB, with brackets and conditionals nested"
    f" up to {MAX_NESTING} deep. Real code stays far below both.",
    "Look for brackets that are never closed, split the file, or skip it with --exclude.",
)
SKIPPED_FILE = FindingKind(
    "skipped-file",
    "warning",
    "A source or build file was not ported: it is not text, is ignored, or is a link elsewhere.",
    "porter changes only text files inside the tree that it was given. With no repository, it"
    " cannot tell whether a CUDA file that `.gitignore` names is tracked all the same.",
    "Port the link's target where it lives. Save UTF-16 that has no byte-order mark as UTF-8.",
)
INTERNAL_ERROR = FindingKind(
    "internal-error",
    "error",
    "porter failed on a file, and left it as it is.",
    "A rule raised an exception, or two rules tried to edit the same text. This is a porter bug.",
    "Put `// porter: off` and `// porter: on` around the code and port it by hand; please report"
    " the message. PORTER_DEBUG=1 shows the traceback.",
)
