"""Tells repro what a Python program reads, so that it knows when a stored result is out of date.

Python imports this file at start-up, because repro puts its folder on PYTHONPATH. It appends
to the file `log` there: a kind, a path and a stamp for each event, each ended by a zero byte.
It imports only built-in modules, so that it loads nothing that the program could have shadowed.
"""

# Watching must never break the program, so any exception only ends the watch.
# ruff: noqa: BLE001

import atexit
import os
import site
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

HERE = os.path.dirname(__file__)
LOG = os.path.join(HERE, "log")
IMPORTER = sys.modules["_frozen_importlib_external"]
STANDARD = os.path.join(os.path.dirname(os.__file__), "")
# Compiled code opens files without an audit event, so any may have read what we do not know of.
# These packages, less the exceptions, leave the opening of files to Python.
TRUSTED = {
    "numpy", "scipy", "sklearn", "pandas", "torch", "matplotlib", "PIL", "yaml",
    # What those import when it is installed.
    "bottleneck", "charset_normalizer", "contourpy", "gmpy2", "kiwisolver", "markupsafe", "mkl", "numexpr", "optree", "psutil",
}  # fmt: skip
EXCEPTIONS = ("scipy.io._fast_matrix_market",)
# These load a shared library for whoever calls them.
LOADERS = ("numpy.ctypeslib", "torch._classes", "torch._ops")
SPAWNS = {"os.exec", "os.posix_spawn", "subprocess.Popen"}
EVENTS = SPAWNS | {
    "open", "import", "ctypes.dlopen", "sqlite3.connect",
    "os.listdir", "os.scandir", "os.rename", "os.mkdir", "os.system", "os.spawn",
}  # fmt: skip

stat = os.stat
logged: "set[tuple[str, str, str]]" = set()
libraries: "list[str]" = []
# The names that a walk over the whole environment last gave out.
walked: "dict[object, object]" = {}


def log(kind: str, path: str, stamp: str = "") -> None:
    if (kind, path, stamp) in logged:
        return
    logged.add((kind, path, stamp))
    # It is opened each time, since the program may close descriptors that it does not know.
    file = os.open(LOG, os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0))
    try:
        os.write(file, os.fsencode(f"{kind}\0{path}\0{stamp}\0"))
    finally:
        os.close(file)


def absolute(name: object) -> str:
    """Return a path in full, or nothing for a file descriptor."""
    if not isinstance(name, (str, bytes, os.PathLike)):
        return ""
    path = os.fsdecode(name)
    if "\0" in path:
        return ""
    return os.path.realpath(path) if ".." in path else os.path.abspath(path)


def stamp_of(path: str) -> str:
    try:
        status = stat(path)
    except OSError:
        return "absent"
    return f"{status.st_mtime_ns} {status.st_size}"


def note(kind: str, name: object) -> None:
    path = absolute(name)
    if path:
        log(kind, path, stamp_of(path))


def opened(name: object, flags: int) -> None:
    path = absolute(name)
    if not path or path.startswith(HERE):
        return
    if flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL) == 0:
        note("read", source_of(path) if path.endswith(".pyc") else path)
    if flags & (os.O_WRONLY | os.O_RDWR):
        log("write", path)


class StaleBytecode(FileNotFoundError):
    """Makes Python compile a module again."""


def source_of(bytecode: str) -> str:
    try:
        source: str = IMPORTER.source_from_cache(bytecode)
        edited = stat(source).st_ctime_ns >= stat(bytecode).st_mtime_ns
    except ValueError:
        return bytecode
    except OSError:
        return source
    # Python compares whole seconds, so after a quick edit it would run other code than we hash.
    if edited and not source.startswith(tuple(libraries)) and called_by_importer(3):
        raise StaleBytecode(bytecode)
    return source


def called_by_importer(depth: int) -> bool:
    """Report whether the event's cause, that many calls up, is a search for modules or plug-ins."""
    caller = sys._getframe(depth + 1).f_globals.get("__name__", "")
    return str(caller).startswith(("importlib", "_frozen_importlib", "pkg_resources"))


def is_standard(file: str) -> bool:
    return file.startswith(("<frozen", STANDARD)) and "-packages" not in file[len(STANDARD) :]


def asker() -> "tuple[str, str]":
    """Return the module and the file of the code that an event serves, past the helpers that it called."""
    frame = sys._getframe()
    while True:
        module, file = str(frame.f_globals.get("__name__")), frame.f_code.co_filename
        helps = file.startswith(HERE) or is_standard(file) or module.startswith(LOADERS)
        if not helps or frame.f_code.co_name == "<module>" or frame.f_back is None:
            return module, file
        frame = frame.f_back


def asked_by_library() -> bool:
    file = asker()[1]
    return is_standard(file) or file.startswith(tuple(libraries))


def compiled(module: str, file: str) -> None:
    """Note that a module has brought in compiled code. The file is the module's own."""
    package = module.partition(".")[0]
    standard = is_standard(file) or os.path.basename(os.path.dirname(file)) in ("lib-dynload", "DLLs")
    if not standard and (package not in TRUSTED or module.startswith(EXCEPTIONS)):
        log("unseen", package)


def loaded(library: object) -> None:
    """Note a shared library that ctypes opens. It is trusted as far as the module that wants it."""
    module, file = asker()
    if not asked_by_library():
        log("unseen", str(library))
    elif module != "threadpoolctl":  # It only opens what is loaded already.
        compiled(module, file)


def spawned(program: object, args: object, env: object) -> None:
    """Another Python reports for itself, unless it is told to skip this file. Nothing else does."""
    words = args if isinstance(args, (list, tuple)) else [args]
    options = {str(word) for word in words}
    hooked = HERE in str(env if env is not None else os.environ.get("PYTHONPATH"))
    if program != sys.executable or not hooked or options & {"-E", "-I", "-S"}:
        log("unseen", str(program or words[0]))


def audit(event: str, args: "tuple[object, ...]") -> None:
    if event not in EVENTS:  # Most are not, and some come in a program's inner loops.
        return
    try:
        if event == "open":
            opened(args[0], args[2] if isinstance(args[2], int) else 0)
        elif event == "import" and args[1]:  # a compiled module
            note("read", args[1])
            compiled(str(args[0]), str(args[1]))
        elif event in ("ctypes.dlopen", "sqlite3.connect"):
            note("read" if os.sep in str(args[0]) else "probe", args[0])
            if event == "ctypes.dlopen":
                loaded(args[0])
        elif event in ("os.listdir", "os.scandir") and not called_by_importer(1):
            folder = absolute("." if args[0] is None else args[0])
            if folder:
                log("list", os.path.join(folder, "*"))
        elif event == "os.rename":
            log("write", absolute(args[1]))
        elif event == "os.mkdir" and stamp_of(absolute(args[0])) == "absent":
            log("write", absolute(args[0]))
        elif event in SPAWNS:
            spawned(args[0], args[1], args[-1])
        elif event in ("os.system", "os.spawn"):
            log("unseen", "another program")
    except StaleBytecode:
        raise
    except Exception:
        give_up()


def give_up() -> None:
    """Leave no log that could pass for a whole one."""
    try:
        os.rmdir(os.path.join(HERE, "intact"))
    except OSError:
        pass


class Searches:
    """Notes each place where a module is looked for, since a new file there would be found first."""

    @staticmethod
    def find_spec(name: str, path: "Sequence[str] | None" = None, target: object = None) -> None:
        try:
            for folder in map(absolute, sys.path if path is None else path):
                if folder and (path is None or not folder.startswith(tuple(libraries))):
                    log("module", os.path.join(folder, name.rpartition(".")[2]))
        except Exception:
            give_up()


class Probes:
    """Stands in for os.stat, which raises no audit event, to note tests such as os.path.exists."""

    __module__ = "os"

    def __call__(self, path: str, *args: object, **options: object) -> object:
        try:
            if options.get("dir_fd") is None:
                note("glance" if asked_by_library() else "probe", path)
        except Exception:
            give_up()
        return stat(path, *args, **options)  # type: ignore[arg-type]

    # These let it pass for the real one in os.supports_fd, inspect and pickle.
    def __eq__(self, other: object) -> bool:
        return other is self or other is stat

    def __hash__(self) -> int:
        return hash(stat)

    def __getattr__(self, name: str) -> object:
        return getattr(stat, name)

    def __reduce__(self) -> str:
        return "stat"


def watch_environment() -> None:
    """Note the variables that are asked for by name. Libraries also walk over all, to copy them, which does not count."""
    environment = type(os.environ)
    get, walk = environment.__getitem__, environment.__iter__

    def noting_get(self: "os._Environ[str]", name: str) -> str:
        note_setting(name)
        return get(self, name)

    def noting_walk(self: "os._Environ[str]") -> "Iterator[str]":
        if not asked_by_library():
            note_setting("*")
        for name in walk(self):
            walked[name] = name
            yield name

    environment.__getitem__, environment.__iter__ = noting_get, noting_walk  # type: ignore[assignment,method-assign]


def note_setting(name: object) -> None:
    try:
        # Python has one object for each single letter, so those cannot be told from a walk's.
        if isinstance(name, (str, bytes)) and (walked.get(name) is not name or len(name) == 1):
            log("setting", os.fsdecode(name).replace("\0", ""))
    except Exception:
        give_up()


# This is torch.compiler.assume_constant_result. Without it, torch.compile tries to compile the note, and fails.
note_setting._dynamo_marked_constant = True  # type: ignore[attr-defined]


def note_start() -> None:
    """Note what Python read before it came to this file."""
    log("python", sys.executable)
    note("read", sys.executable)
    note("read", os.path.join(sys.prefix, "pyvenv.cfg"))
    packages = [*site.getsitepackages(), site.getusersitepackages()]
    prefixes = {sys.prefix, sys.base_prefix}
    # A prefix may hold the project too, as /usr holds /usr/src/app.
    around = {prefix for prefix in prefixes if os.path.join(os.getcwd(), "").startswith(os.path.join(prefix, ""))}
    for folder in (*packages, os.path.dirname(os.__file__), *(prefixes - around)):
        libraries.append(os.path.join(folder, ""))
        log("library", folder)
    for folder in packages:
        log("list", os.path.join(folder, "*.pth"))
        for name in os.listdir(folder) if os.path.isdir(folder) else []:
            if name.endswith(".pth"):
                note("read", os.path.join(folder, name))
    for name, module in list(sys.modules.items()):
        if name != __name__:
            file = getattr(module, "__file__", None)
            note("read", file)
            if str(file).endswith((".so", ".pyd")):
                compiled(name, str(file))


def note_end() -> None:
    """Note the libraries that compiled code loaded, less the system's."""
    try:
        if sys.platform == "linux":
            with open("/proc/self/maps", "rb") as maps:
                paths = {os.fsdecode(line.rstrip(b"\n").split(None, 5)[-1]) for line in maps}
            for path in paths:
                if path.startswith("/") and not path.startswith(("/lib", "/usr/lib")) and stamp_of(path) != "absent":
                    note("read", path)
    except Exception:
        give_up()


def watch() -> None:
    note_start()
    sys.addaudithook(audit)
    atexit.register(note_end)
    sys.meta_path.insert(sys.meta_path.index(IMPORTER.PathFinder), Searches)
    os.stat = Probes()  # type: ignore[assignment]
    watch_environment()


def hand_over() -> None:
    """Import the sitecustomize that this one hides, if there is one."""
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ModuleNotFoundError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this)


sys.path[:] = [folder for folder in sys.path if folder != HERE]
try:
    watch()
except Exception:  # as before Python 3.8, which brought audit hooks
    give_up()
hand_over()
