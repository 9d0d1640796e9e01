/** What a terminal sends for each key that has a name. */
const NAMED_KEYS: Record<string, string> = {
  enter: "\r",
  tab: "\t",
  "shift+tab": "\x1b[Z",
  escape: "\x1b",
  backspace: "\x7f",
  delete: "\x1b[3~",
  space: " ",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
  home: "\x1b[H",
  end: "\x1b[F",
  pageup: "\x1b[5~",
  pagedown: "\x1b[6~",
  "alt+enter": "\x1b\r",
};

const NAMES = Object.keys(NAMED_KEYS);

export const KEY_PATTERN = new RegExp(`^(.|(ctrl|alt)\\+[a-z]|${NAMES.join("|").replaceAll("+", "\\+")})$`);
export const KEY_HELP = `write one character, ctrl+ or alt+ and a letter, or one of: ${NAMES.join(", ")}`;

export function codeOfKey(key: string): string {
  if (key.startsWith("ctrl+")) return String.fromCharCode(key.charCodeAt(5) & 0x1f);
  return NAMED_KEYS[key] ?? key.replace(/^alt\+/, "\x1b");
}
