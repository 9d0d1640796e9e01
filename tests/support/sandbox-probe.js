// A system under test that tries the files, ports and sockets that its argument names, and prints what it reached.
import { closeSync, openSync, readdirSync, readFileSync } from "node:fs";
import { connect } from "node:net";

const { read, write, reach, marker } = JSON.parse(process.argv[2]);

const succeeds = (attempt) =>
  Promise.resolve()
    .then(attempt)
    .then(
      () => true,
      () => false,
    );
const those = async (places, attempt) => {
  const reached = await Promise.all(Object.values(places).map((place) => succeeds(() => attempt(place))));
  return Object.keys(places).filter((_, index) => reached[index]);
};
const connectTo = (address) =>
  new Promise((resolve, reject) => {
    const socket = connect(address).on("error", reject).on("end", reject);
    socket.once("data", () => resolve(socket.destroy())).write("GET / HTTP/1.0\r\n\r\n");
  });
const readText = (path) => readFileSync(path, "utf8") || Promise.reject();
const commandLines = readdirSync("/proc").flatMap((pid) => {
  try {
    return pid === String(process.pid) ? [] : readFileSync(`/proc/${pid}/cmdline`, "utf8");
  } catch {
    return [];
  }
});
const own = { workspace: "made", HOME: `${process.env.HOME}/made`, TMPDIR: `${process.env.TMPDIR}/made` };

console.log(
  JSON.stringify({
    read: await those(read, readText),
    write: await those({ ...own, ...write }, (path) => closeSync(openSync(path, "a"))),
    reach: await those(reach, (address) =>
      connectTo(address.startsWith("http") ? { host: "127.0.0.1", port: new URL(address).port } : address),
    ),
    seesFt: commandLines.some((line) => line.includes(marker)),
    uid: process.getuid(),
  }),
);
