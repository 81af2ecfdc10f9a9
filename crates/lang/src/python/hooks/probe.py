"""The probe of one file. Its text is planted there, so it works where no hook is loaded."""

# No mock of `open` or of `os` reaches these.
from posix import F_OK, O_APPEND, O_CREAT, O_RDONLY, O_WRONLY, access, close, environ, open, read, write


def probe(path: str, switch: str) -> object:
    on = -1
    if access(switch, F_OK):
        file = open(switch, O_RDONLY)
        on = int(read(file, 20))
        close(file)
    seen: "set[tuple[int, bytes]]" = set()

    def hit(number: int) -> bool:
        # The variable follows a test into the workers and the programs that it starts.
        test = environ.get(b"PYTEST_CURRENT_TEST") or environ.get(b"PROOFRUN_TEST") or b""
        if (number, test) not in seen:
            seen.add((number, test))
            place, _, name = test.partition(b"::")
            # What a fixture made may serve the whole file.
            leaf = b"" if name.endswith(b" (setup)") else name.split(b"[")[0].split(b" ")[0].split(b"::")[-1]
            file = open(path, O_WRONLY | O_CREAT | O_APPEND)
            write(file, b"%d\t%s\t%s\n" % (number, place, leaf))
            close(file)
        return number == on

    return hit
