"""The sources that use NVTX. It is only headers, but ROCTx is a library that must be linked."""

import re

from porter.caches import per_project
from porter.languages import C_FAMILY, language_of_path
from porter.project.index import Project

LIBRARY = "roctx64"
NAMED = re.compile(r"nvToolsExt|nvtx3|roctx64")

# Ported or not, so that a build file's port does not depend on whether the sources are done.
_INCLUDE = re.compile(rb'include[ \t]*["<][^">\n]{0,200}(?:nvtx3/|nvToolsExt|roctx\.h|/nvtx\.h)')


@per_project
def nvtx_users(project: Project) -> list[str]:
    """The files that include NVTX, directly or through others."""
    users = []
    for path in sorted(project.paths):
        data = project.read(path) if language_of_path(path) in C_FAMILY else None
        if data and (b"nvtx" in data or b"nvToolsExt" in data or b"roctx" in data):
            users += [path] if _INCLUDE.search(data) else []
    seen = set(users)
    for path in users:
        fresh = [other for other in project.includers(path) if other not in seen]
        seen.update(fresh)
        users += fresh
    return users
