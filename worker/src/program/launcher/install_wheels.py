"""Unpacks the wheels of the current folder into the folder that is named, without pip."""

import compileall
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
                path = Path(archive.extract(member, target))
                path.chmod(0o555 if member.external_attr >> 16 & 0o100 else 0o444)


def main() -> None:
    target = Path(sys.argv[1])
    for wheel in sorted(Path().glob("*.whl")):
        try:
            unpack(wheel, target)
        except (OSError, zipfile.BadZipFile) as error:
            sys.exit(f"{wheel}: {error}")
    # Brains cannot write here, so without this each of them would compile what it imports.
    compileall.compile_dir(target, rx=re.compile("/tests/"), quiet=2)


main()
