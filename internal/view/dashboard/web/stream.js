// The server's updates. They come by WebSocket: a browser gives all its tabs six plain connections to a server,
// and with each holding one, nothing else could be sent.

/** @import { Update } from "./types.js" */

/** The server speaks every second and a half, so one that is silent for this long is suspended or cut off. */
const silence = 5000;
const pause = 1000;

/**
 * Hears updates for as long as the page is open. Each connection begins with the whole picture.
 * @param {(update: Update) => void} hear
 * @param {(online: boolean) => void} connected
 */
export function connect(hear, connected) {
  const socket = new WebSocket(new URL("api/stream", location.href.replace(/^http/, "ws")));
  let watchdog = setTimeout(giveUp, silence);

  function giveUp() {
    clearTimeout(watchdog);
    socket.onmessage = null;
    socket.onclose = null;
    socket.close();
    connected(false);
    setTimeout(connect, pause, hear, connected);
  }

  socket.onclose = giveUp;
  socket.onmessage = ({ data }) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(giveUp, silence);
    if (data === "") return;

    /** @type {Update} */
    const update = JSON.parse(data);
    if (update.whole) connected(true);
    hear(update);
  };
}
