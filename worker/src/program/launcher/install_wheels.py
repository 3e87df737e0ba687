"""Unpacks the wheels of the current folder into the folder that is named, without pip."""

import compileall
import py_compile
import re
import sys
import zipfile
from pathlib import Path


def unpack(wheel: Path, target: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        for member in archive.infolist():
            # What a wheel has in NAME.data/purelib or NAME.data/platlib belongs with its modules.
            member.filename = re.sub(r"^[^/]+\.data/(pure|plat)lib/", "", member.filename)
            if member.filename and not member.is_dir():
                # It stays writable for now, since a later wheel may have the same file.
                path = Path(archive.extract(member, target))
                path.chmod(0o755 if member.external_attr >> 16 & 0o100 else 0o644)


def main() -> None:
    target = Path(sys.argv[1])
    for wheel in sorted(Path().glob("*.whl")):
        try:
            unpack(wheel, target)
        except (OSError, zipfile.BadZipFile) as error:
            sys.exit(f"{wheel}: {error}")
    # Brains cannot write here, so without this each of them would compile what it imports.
    # The results must not depend on the sources' times, which a brain can change.
    mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
    compileall.compile_dir(target, rx=re.compile("/tests/"), quiet=2, invalidation_mode=mode)
    for path in target.rglob("*"):
        if path.is_file():
            path.chmod(path.stat().st_mode & 0o555)


main()
