"""What real FTP servers do."""

from dataclasses import replace

from archive.samples import error_of, read_file, write_files, zip_of
from archive.servers import FtpServer


def test_binary_mode_is_chosen_before_size_even_after_a_listing(site, ftp, mount_at):
    write_files(site, {"a": b"one\ntwo\r\n"})
    mount = mount_at(ftp.url())
    assert (mount.files(), mount.read("a")) == (["a"], b"one\ntwo\r\n")
    assert ftp.commands[ftp.commands.index("SIZE /a") - 1] == "TYPE I"


def test_a_refused_size_means_an_unknown_length_and_not_a_missing_file(site, ftp, settings):
    write_files(site, {"a.zip": zip_of({"a": b"zipped"}), "b": b"plain"})
    ftp.refused |= {"SIZE", "MDTM"}
    totals = set()
    settings = replace(settings, progress=lambda name, done, total: totals.add(total))
    assert (read_file(ftp.url("a.zip/a"), settings), read_file(ftp.url("b"), settings)) == (b"zipped", b"plain")
    assert totals == {None}


def test_a_server_without_mlsd_can_be_listed(site, ftp, mount_at):
    write_files(site, {"game/a": b"", "game/maps/b c": b""})
    ftp.refused.add("MLSD")
    assert mount_at(ftp.url("game")).files() == ["a", "maps/b c"]
    assert "no such folder" in error_of(mount_at(ftp.url("gone/")).files)


def test_a_login_is_taken_from_the_url(site, settings):
    write_files(site, {"a": b"a"})
    with FtpServer(site, login=("me", "p@ss/")) as server:
        assert read_file(server.url("a", "me:p%40ss%2F"), settings) == b"a"
        assert "(FTP 530). Give the right user:password@" in error_of(read_file, server.url("a", "me:no"), settings)


def test_a_url_cannot_smuggle_in_a_command(ftp, settings):
    for url in (ftp.url("a%0D%0ADELE%20a"), ftp.url("a\r\nDELE a"), ftp.url("a", "me:x%0ADELE%20a")):
        assert "not a valid URL" in error_of(read_file, url, settings)
    assert ftp.commands == []
