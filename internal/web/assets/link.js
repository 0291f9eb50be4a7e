// The link to the server. Nothing is sent to it until it has proved that it knows
// the token, since any program may take the port while it is down.

let pass = null;

/** Takes the token out of the address, and keeps it for this origin alone. */
export function adoptToken() {
  const given = location.hash.slice(1);
  if (given) history.replaceState(null, "", location.pathname + location.search);
  return given;
}

async function sign(token, ...words) {
  const bytes = (text) => new TextEncoder().encode(text);
  const key = await crypto.subtle.importKey("raw", bytes(token), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const mac = new Uint8Array(await crypto.subtle.sign("HMAC", key, bytes(words.join(" "))));
  return Array.from(mac, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function show(state) {
  document.documentElement.dataset.link = state;
}

/** Keeps the link up, and passes on the kinds of each change: 0 when it comes up. */
export function connect(given, changed) {
  let version, socket, timer, pause = 100;
  const open = () => {
    clearTimeout(timer);
    const challenge = crypto.randomUUID();
    const ours = (socket = new WebSocket(`ws://${location.host}/-/live`));
    ours.onopen = () => ours.send(JSON.stringify(challenge));
    ours.onmessage = async ({ data }) => {
      ours.onmessage = null;
      const greeting = JSON.parse(data);
      for (const token of [given, localStorage.token]) {
        if (token && greeting.proof === (await sign(token, "server", greeting.run, challenge))) return enter(ours, token, greeting);
      }
      show("shut");
      ours.close();
    };
    ours.onclose = () => {
      pass = null;
      if (document.documentElement.dataset.link !== "shut") show("down");
      timer = setTimeout(open, pause);
      pause = Math.min(2 * pause, document.hidden ? 10000 : 2000);
    };
  };
  const enter = async (ours, token, greeting) => {
    localStorage.token = token;
    if ((version ??= greeting.version) !== greeting.version) return location.reload();
    const earned = await sign(token, "pass", greeting.run);
    ours.onmessage = ({ data }) => {
      [pass, pause] = [earned, 100];
      show("up");
      changed(JSON.parse(data));
    };
    ours.send(JSON.stringify(earned));
  };
  addEventListener("hashchange", () => {
    given = adoptToken() || given;
    if (socket.readyState === WebSocket.CLOSED) open();
  });
  if (!given && !localStorage.token) show("shut");
  open();
}

export const isUp = () => pass !== null;

export async function request(address, options = {}) {
  if (!isUp()) throw new Error("the server is out of reach");
  const headers = { Authorization: `Bearer ${pass}`, "Fleet-Unlock": localStorage.unlock ?? "" };
  const response = await fetch(address, { ...options, headers });
  if (!response.ok) throw new Error(await response.text());
  return response;
}
