"""The FTP commands that fetching needs."""

import ftplib
import socket
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import format_datetime

from archiver import limits
from archiver.fetch.errors import too_large
from archiver.fetch.ftp_listing import Entry, entry_in_list, entry_in_mlsd

Dial = Callable[[str, int], socket.socket]


class FtpSession:
    """One FTP control connection. ftplib blocks, so these methods run in a thread."""

    def __init__(self, dial: Dial) -> None:
        # Latin-1 carries a name's bytes unchanged, whatever their encoding.
        self._ftp = ftplib.FTP(encoding="latin-1")
        self._dial = dial
        self._address = ""
        self._home = ""
        self._data: socket.socket | None = None
        self._is_closed = False
        self._knows_epsv = self._knows_mlsd = True

    def open(self, addresses: list[str], port: int, user: str, password: str) -> None:
        for self._address in addresses:
            try:
                self._ftp.sock = self._dial(self._address, port)
                break
            except OSError:
                if self._address == addresses[-1]:
                    raise
        if self._is_closed or self._ftp.sock is None:
            self.close()
            raise EOFError
        self._ftp.file = self._ftp.sock.makefile("r", encoding="latin-1")
        self._ftp.getresp()
        self._ftp.login(user, password)
        self._ftp.voidcmd("TYPE I")
        self._command("OPTS UTF8 ON")
        with suppress(ftplib.error_perm):
            self._home = self._ftp.pwd().rstrip("/")  # a URL's path starts at the log-in folder

    def close(self) -> None:
        """Safe from any thread: it wakes one that is blocked on the connection."""
        self._is_closed = True
        for connection in (self._data, self._ftp.sock):
            if connection:
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
                connection.close()

    def _command(self, command: str) -> str | None:
        """The text of the reply, or None if the server says no."""
        try:
            return self._ftp.sendcmd(command)[4:].strip()
        except ftplib.error_perm:
            return None

    def enter(self, path: str) -> bool:
        return self._command(f"CWD {self._home}{path}") is not None

    def size(self, path: str) -> int | None:
        reply = self._command(f"SIZE {self._home}{path}") or ""
        return int(reply) if reply.isdecimal() and len(reply) < 20 else None

    def modified(self, path: str) -> str | None:
        """The time of the last change, as an HTTP date."""
        reply = self._command(f"MDTM {self._home}{path}") or ""
        try:
            moment = datetime.strptime(reply[:14], "%Y%m%d%H%M%S")
        except ValueError:
            return None
        return format_datetime(moment.replace(tzinfo=UTC), usegmt=True)

    def begin_download(self, path: str, offset: int) -> tuple[socket.socket, int]:
        """The data connection, and the offset that it really starts at."""
        data = self._connect_data()
        if offset and self._command(f"REST {offset}") is None:
            offset = 0
        self._begin(f"RETR {self._home}{path}")
        return data, offset

    def end_transfer(self) -> None:
        self._close_data()
        self._ftp.voidresp()

    def entries(self) -> list[Entry]:
        """What the current folder holds."""
        if self._knows_mlsd:
            try:
                return list(filter(None, map(entry_in_mlsd, self._lines("MLSD"))))
            except ftplib.error_perm:
                self._knows_mlsd = False
        lines = [line for line in self._lines("LIST") if not line.startswith("total ")]
        if entries := list(filter(None, map(entry_in_list, lines))):
            return entries
        return [Entry(name) for name in self._lines("NLST")] if lines else []

    def _lines(self, command: str) -> list[str]:
        data = self._connect_data()
        self._begin(command)
        with data.makefile("rb") as stream:
            listing = stream.read(limits.PARSED_BYTES + 1)
        if len(listing) > limits.PARSED_BYTES:
            raise too_large(limits.PARSED_BYTES)
        self.end_transfer()
        return [line.decode("latin-1") for line in listing.splitlines() if line]

    def _connect_data(self) -> socket.socket:
        """Always to the server's own address: the one in its reply could point anywhere."""
        reply = self._command("EPSV") if self._knows_epsv else None
        self._knows_epsv = reply is not None
        if reply is None:
            port = ftplib.parse227(self._ftp.sendcmd("PASV"))[1]
        else:
            port = ftplib.parse229(f"229 {reply}", (self._address,))[1]
        self._data = self._dial(self._address, port)
        return self._data

    def _begin(self, command: str) -> None:
        try:
            if self._ftp.sendcmd(command).startswith("2"):  # some servers say "OK" before "opening"
                self._ftp.getresp()
        except ftplib.error_perm:
            self._close_data()
            raise

    def _close_data(self) -> None:
        if self._data:
            self._data.close()
            self._data = None
