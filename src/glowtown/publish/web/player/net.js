// Co-op in a page: the form that asks for a server, and the browser's WebSocket. Nothing connects unless it is asked to.
const MOST_WAITING = 2000;
const LOOPBACK = /^(localhost|.*\.localhost|127(\.\d+){3}|\[::1\])$/;

/** What the page's address asks for, or null for a game played alone. */
export function wishToJoin() {
  const query = new URLSearchParams(location.search);
  const address = query.get("join")?.trim();
  if (!address) return null;
  const request = { address: checked(address), name: query.get("name") ?? "", code: query.get("code") ?? "" };
  return Object.assign(seatToken(`glowtown seat ${location.pathname} ${request.address} ${request.name}`), request);
}

/** The player's secret for their seat. A tab keeps its own, and leaves it for the next one only as it closes. */
function seatToken(key) {
  const left = kept(() => localStorage.getItem(key));
  const keeper = {
    token: kept(() => sessionStorage.getItem(key)) || left || "",
    remember(token) {
      keeper.token = token;
      kept(() => sessionStorage.setItem(key, token));
    },
  };
  if (keeper.token === left) kept(() => localStorage.removeItem(key));
  addEventListener("pagehide", () => keeper.token && kept(() => localStorage.setItem(key, keeper.token)));
  return keeper;
}

/** While the page's address asks for a server. A game published without co-op can be asked too. */
export function offerToPlayAlone() {
  const alone = new URL(location);
  if (!alone.searchParams.has("join")) return;
  for (const name of ["join", "name", "code"]) alone.searchParams.delete(name);
  for (const button of document.querySelectorAll(".alone")) {
    button.hidden = false;
    button.onclick = () => location.assign(alone);
  }
}

export function offerToJoin() {
  const dialog = document.querySelector("dialog");
  const fields = dialog.querySelector("form").elements;
  for (const [name, value] of new URLSearchParams(location.search)) {
    if (["join", "name", "code"].includes(name)) fields[name].value = value;
  }
  for (const button of document.querySelectorAll(".join")) {
    // Once in a game, it is offered only when something has gone wrong.
    button.hidden = Boolean(fields.join.value && button.closest("nav"));
    button.onclick = () => dialog.showModal();
  }
  fields.join.oninput = () => {
    try {
      checked(fields.join.value.trim());
      fields.join.setCustomValidity("");
    } catch (error) {
      fields.join.setCustomValidity(error.message);
    }
  };
  fields.cancel.onclick = () => dialog.close();
  dialog.onclose = () => document.querySelector("canvas").focus();
  // The game mustn't take what is typed here for its controls.
  for (const kind of ["keydown", "keyup", "paste"]) dialog.addEventListener(kind, (event) => event.stopPropagation());
}

export function open(address, largest, backlog) {
  let [early, waiting, bytes, socket] = [[], [], 0, null];
  const end = (why) => {
    line.ended ||= why;
    socket?.close();
  };
  const line = {
    ended: "",
    send(message) {
      const view = message.getBuffer("u8");
      const copy = view.data.slice();
      view.release();
      if (line.ended) return;
      if (socket.bufferedAmount > backlog) end("it stopped reading");
      else if (socket.readyState === WebSocket.CONNECTING) early.push(copy);
      else if (socket.readyState === WebSocket.OPEN) socket.send(copy);
    },
    take() {
      bytes = 0;
      return waiting.splice(0);
    },
    close: () => end("the connection was closed"),
  };
  try {
    socket = new WebSocket(address);
  } catch (error) {
    end(error.message);
    return line;
  }
  socket.binaryType = "arraybuffer";
  socket.onopen = () => early.splice(0).forEach((message) => socket.send(message));
  socket.onclose = () => end(early.length ? "it can't be reached, or its certificate isn't trusted" : "the connection was closed");
  socket.onmessage = ({ data }) => {
    const message = typeof data === "string" ? new TextEncoder().encode(data) : new Uint8Array(data);
    if (message.length > largest) end(`it sent a message of over ${(largest >> 10).toLocaleString("en")} KiB`);
    // A hidden tab takes nothing, and a server stops sending to it long before this.
    else if ((bytes += message.length) > 4 * largest || waiting.length >= MOST_WAITING) end("it sends too much");
    else if (!line.ended) waiting.push(message);
  };
  return line;
}

function checked(written) {
  const secure = location.protocol === "https:";
  const address = written.includes("://") ? written : `${secure ? "wss" : "ws"}://${written}`;
  const url = kept(() => new URL(address));
  if (!url || !["ws:", "wss:"].includes(url.protocol)) {
    throw new Error(`"${written.slice(0, 200)}" is not a server's address. Write it like ${secure ? "wss" : "ws"}://HOST:PORT.`);
  }
  if (secure && url.protocol === "ws:" && !LOOPBACK.test(url.hostname)) {
    throw new Error("This page is served over HTTPS, so the browser will join only a wss:// address. Start the server with --certificate and --key.");
  }
  return address;
}

/** Null where it fails, as storage does in some private windows and frames. */
function kept(action) {
  try {
    return action();
  } catch {
    return null;
  }
}
