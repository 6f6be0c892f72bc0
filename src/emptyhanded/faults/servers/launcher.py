"""Run a server for as long as the probe holds a socket open, then end it and all its children.

This is a script, for the standard library alone: `launcher.py SETTINGS COMMAND...`.
On request it first enters Linux namespaces, and hands the probe the only sockets in them.
"""

import ctypes
import fcntl
import json
import os
import signal
import socket
import struct
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

_CLONE_NEWNS, _CLONE_NEWUSER, _CLONE_NEWNET = 0x20000, 0x10000000, 0x40000000
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1
_MS_BIND, _MS_REC = 0x1000, 0x4000
_PR_SET_CHILD_SUBREAPER = 36
_DNS_PORT = 53

_libc = ctypes.CDLL(None, use_errno=True)
_ending = threading.Lock()


def main() -> None:
    settings, command = json.loads(sys.argv[1]), sys.argv[2:]
    scratch = Path(settings["scratch"])
    control = socket.socket(socket.AF_UNIX)
    control.connect(settings["control"])
    report: dict[str, Any] = {}
    sockets = []
    if settings["ports"]:
        try:
            sockets = _isolate_network(scratch, settings["ports"])
        except (OSError, AttributeError) as error:
            sys.exit(f"no namespace: {error}")
        report["files"] = _isolate_files(scratch)
    socket.send_fds(control, [json.dumps(report).encode()], [each.fileno() for each in sockets])
    for each in sockets:
        each.close()
    if sys.platform == "linux":  # Then a child that detaches itself stays ours.
        _libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        server = subprocess.Popen(command, start_new_session=True)
    except OSError as error:
        sys.exit(f"{command[0]}: {error.strerror}")

    def end_with_the_probe() -> None:
        with suppress(OSError):
            control.recv(1)
        _end(server.pid)

    signal.signal(signal.SIGTERM, lambda *_: control.shutdown(socket.SHUT_RDWR))
    threading.Thread(target=end_with_the_probe, daemon=True).start()
    (scratch / "status").write_text(str(server.wait()))
    _end(server.pid)


def _end(group: int) -> NoReturn:
    _ending.acquire()
    with suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    while children := _children():
        for child in children:
            with suppress(OSError):
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
    os._exit(0)


def _children() -> list[int]:
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError, IndexError):
            if int(stat.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                os.kill(int(stat.parent.name), 0)  # One that we may not end is not waited for.
                found.append(int(stat.parent.name))
    return found


def _checked(status: int) -> None:
    if status:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _mount(source: object, target: object, kind: str = "", flags: int = 0, data: str = "") -> None:
    names = (os.fsencode(str(each)) for each in (source, target, kind))
    _checked(_libc.mount(*names, ctypes.c_ulong(flags), os.fsencode(data)))


def _isolate_network(scratch: Path, ports: list[int]) -> list[socket.socket]:
    user, group = os.getuid(), os.getgid()
    _checked(_libc.unshare(_CLONE_NEWUSER | _CLONE_NEWNET | _CLONE_NEWNS))
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    names = socket.socket(type=socket.SOCK_DGRAM)
    fcntl.ioctl(names, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    names.bind(("127.0.0.1", _DNS_PORT))
    (scratch / "resolv.conf").write_text("nameserver 127.0.0.1\n")
    if Path("/etc/resolv.conf").exists():  # Without one, resolvers ask that address anyway.
        _mount(scratch / "resolv.conf", "/etc/resolv.conf", flags=_MS_BIND)
    # Every address here is a loopback one.
    return [names, *(socket.create_server(("", port)) for port in ports)]


def _isolate_files(scratch: Path) -> bool:
    """Lay a throwaway layer over the working and home folders. Say whether that worked."""
    here, home = Path.cwd(), Path.home().resolve()
    folders = [home, here]
    if here.is_relative_to(home) or home.is_relative_to(here):
        folders = [min(folders)]
    try:
        shared = os.open(scratch, os.O_RDONLY)
        (layers := scratch / "layers").mkdir(exist_ok=True)
        _mount("tmpfs", layers, "tmpfs")
        # By descriptor, since an option cannot hold a comma, and a layer may hide `scratch`.
        top = f"/proc/self/fd/{os.open(layers, os.O_RDONLY)}"
        for number, folder in enumerate(filter(Path.is_dir, folders)):
            upper, work = Path(top, f"upper{number}"), Path(top, f"work{number}")
            upper.mkdir()
            work.mkdir()
            lower = f"/proc/self/fd/{os.open(folder, os.O_RDONLY)}"
            options = f"lowerdir={lower},upperdir={upper},workdir={work},userxattr"
            _mount("overlay", folder, "overlay", data=options)
            if scratch.is_relative_to(folder):
                _mount(f"/proc/self/fd/{shared}", scratch, flags=_MS_BIND | _MS_REC)
    except OSError:  # noqa: EH106 - the report then says that files are not isolated
        return False
    finally:
        os.chdir(here)
    return True


if __name__ == "__main__":
    main()
