"""Where lines go that must come before all that a script does."""


def after_heading(text: str) -> int:
    """Past the opening comments, but before a comment that belongs to the first statement."""
    at = start = 0
    for line in text.splitlines(keepends=True):
        if line.strip() and (not line.lstrip().startswith("#") or "porter:" in line):
            break
        at += len(line)
        if not line.strip() or line.startswith(("#!", "#SBATCH", "#PBS", "#BSUB", "#$")):
            start = at
    return start
