//! Python's standard library, and its lists of requirements.

use std::collections::BTreeSet;

use crate::code::{among, pattern};
use crate::imports::Files;
use crate::packages::{Declared, Origin, Packages};
use crate::paths::{Patterns, ancestors, folder_of};
use crate::role::is_in_tree;

pub static PACKAGES: Packages = Packages { origin, declared, provides, is_named_freely: true };

const STANDARD: &str = "\
    abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit audioop \
    base64 bdb binascii bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs \
    codeop collections colorsys compileall compression concurrent configparser contextlib contextvars \
    copy copyreg crypt csv ctypes curses dataclasses datetime dbm decimal difflib dis distutils doctest \
    email encodings ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib \
    functools gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http \
    idlelib imaplib imghdr imp importlib inspect io ipaddress itertools json keyword lib2to3 linecache \
    locale logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder msilib msvcrt \
    multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator optparse os \
    ossaudiodev pathlib pdb pickle pickletools pipes pkgutil platform plistlib poplib posix posixpath \
    pprint profile pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat queue quopri random re \
    readline reprlib resource rlcompleter runpy sched secrets select selectors shelve shlex shutil \
    signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile sre_constants \
    sre_parse ssl stat statistics string stringprep struct subprocess sunau symtable sys sysconfig \
    syslog tabnanny tarfile telnetlib tempfile termios test textwrap this threading time timeit tkinter \
    token tokenize tomllib trace traceback tracemalloc tty turtle turtledemo types typing unicodedata \
    unittest urllib uu uuid venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml \
    xmlrpc zipapp zipfile zipimport zlib zoneinfo";
/// The runner, and what installs a project.
const GIVEN: &str = "pytest setuptools pkg_resources pip";
/// `module:distribution`, where the names have nothing in common or one is the other's documented part.
const KNOWN: &str = "attr:attrs bs4:beautifulsoup4 botocore:boto3 bson:pymongo cv2:opencv crypto:pycryptodome \
    fitz:pymupdf git:gitpython grpc:grpcio google:protobuf jinja2:flask markupsafe:jinja2 mpl_toolkits:matplotlib \
    mysqldb:mysqlclient pil:pillow pydantic:fastapi pydantic_core:pydantic rest_framework:djangorestframework \
    skimage:scikit_image sklearn:scikit_learn starlette:fastapi werkzeug:flask asgiref:django docutils:sphinx \
    yaml:pyyaml";

static LISTS: Patterns = Patterns::new(
    "pyproject.toml setup.py setup.cfg tox.ini noxfile.py Pipfile pixi.toml hatch.toml environment*.{yml,yaml} \
     *requirements*.{txt,in} requirements/*.{txt,in}",
);

fn origin(files: &dyn Files, specifier: &str) -> Origin {
    match specifier.split('.').next().unwrap_or_default() {
        "" => Origin::Unknown,
        top if among(STANDARD, top) || among(GIVEN, top) => Origin::Given,
        top if top.starts_with('_') || is_in_tree(files, top) => Origin::Unknown,
        top => Origin::Package(top.to_owned()),
    }
}

/// Lock files do not count: they also hold what other packages happen to need.
fn declared(files: &dyn Files, path: &str) -> Option<Declared> {
    let serves = |list: &&str| {
        let folder = folder_of(list).trim_end_matches("requirements").trim_end_matches('/');
        ancestors(path).any(|up| up == folder) && LISTS.matches(list)
    };
    let mut lists = Vec::from_iter(files.below("").filter(serves));
    lists.sort_by_key(|list| (std::cmp::Reverse(folder_of(list).len()), *list));
    let requirement = pattern!(r#"(?m)(?:^[ \t-]*|["'])([A-Za-z][\w.-]*)[ \t]*(?:["'\[<>=!~;@#]|\r?$)"#);
    let mut names = BTreeSet::new();
    // A script may list its own, in a comment.
    let inline = files
        .read(path)
        .and_then(|text| Some(text.split_once("# /// script")?.1.split("# ///").next()?.replace('#', "")));
    let texts = lists.iter().filter_map(|list| files.read(list)).map(|text| text.to_string()).chain(inline);
    for text in texts {
        for line in
            text.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim_start().starts_with('#'))
        {
            // An extra brings a package, which is often of its name.
            let extras = pattern!(r"\w\[([\w, -]+)\]").captures_iter(line);
            names.extend(
                extras.flat_map(|it| {
                    Vec::from_iter(it[1].split(',').map(|it| format!("+{}", plain(it.trim()))))
                }),
            );
            let parts = line.split([',', '[']).map(|part| part.replace("= ", "=\n"));
            names.extend(
                parts.flat_map(|part| {
                    Vec::from_iter(requirement.captures_iter(&part).map(|it| plain(&it[1])))
                }),
            );
        }
    }
    Some(Declared { manifest: (*lists.first()?).to_owned(), names })
}

fn plain(name: &str) -> String {
    name.to_ascii_lowercase().replace(['-', '.'], "_")
}

fn provides(declared: &str, module: &str) -> bool {
    let module = plain(module);
    let bare = |name: &str| name.trim_start_matches("py").trim_end_matches("py").replace('_', "");
    let mut known = KNOWN.split_ascii_whitespace().filter_map(|pair| pair.split_once(':'));
    bare(declared) == bare(&module)
        || declared.strip_prefix('+').is_some_and(|extra| extra.len() > 3 && module.starts_with(extra))
        || format!("_{declared}_").contains(&format!("_{module}_"))
        || known.any(|(its, name)| its == module && declared.starts_with(name))
}
