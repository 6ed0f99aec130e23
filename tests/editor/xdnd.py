"""The file manager's side of a drop, by version 5 of the XDND protocol."""

import contextlib

from support import wait_until
from Xlib import X, Xatom
from Xlib.display import Display
from Xlib.protocol import event


def drop_files(display_name, window_id, paths, x, y):
    """`x` and `y` are on the screen. Returns once the window has taken them."""
    with contextlib.closing(Display(display_name)) as display:
        atom, target = display.intern_atom, display.create_resource_object("window", window_id)
        assert target.get_full_property(atom("XdndAware"), Xatom.ATOM), "the window takes no drops"
        source = display.screen().root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)
        source.set_selection_owner(atom("XdndSelection"), X.CurrentTime)

        def send(kind, *words):
            words = [source.id, *words, 0, 0, 0][:5]
            target.send_event(event.ClientMessage(window=target, client_type=atom(kind), data=(32, words)))
            display.flush()

        def answer(kind):
            while display.pending_events():
                got = display.next_event()
                if got.type == X.SelectionRequest:
                    _hand_over(got, "".join(f"{path.absolute().as_uri()}\r\n" for path in paths))
                    display.flush()
                elif got.type == X.ClientMessage and got.client_type == atom(kind):
                    return list(got.data[1])
            return None

        send("XdndEnter", 5 << 24, atom("text/uri-list"))
        send("XdndPosition", 0, x << 16 | y, X.CurrentTime, atom("XdndActionCopy"))
        assert wait_until(lambda: answer("XdndStatus"), "the window answers")[1] & 1, "the drop was refused"
        send("XdndDrop", 0, X.CurrentTime)
        wait_until(lambda: answer("XdndFinished"), "the window takes the drop")


def _hand_over(request, text):
    request.requestor.change_property(request.property, request.target, 8, text.encode())
    same = {name: getattr(request, name) for name in ("time", "requestor", "selection", "target", "property")}
    request.requestor.send_event(event.SelectionNotify(**same))


def ask_to_close(display_name, window_id):
    """As a window manager does when the close button is clicked."""
    with contextlib.closing(Display(display_name)) as display:
        target, words = display.create_resource_object("window", window_id), [display.intern_atom("WM_DELETE_WINDOW")]
        kind = display.intern_atom("WM_PROTOCOLS")
        target.send_event(event.ClientMessage(window=target, client_type=kind, data=(32, [*words, 0, 0, 0, 0])))
        display.sync()
