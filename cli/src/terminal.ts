/** Documents and questions may hold escape sequences, which a terminal would obey. */
const printable = (text: string) =>
  text.replace(/[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069]/gu, "\uFFFD");

const CLEAR_LINE = "\r\u001B[K";
let passing = false;

function write(stream: NodeJS.WriteStream, text: string): void {
  if (passing) process.stderr.write(CLEAR_LINE);
  passing = false;
  stream.write(text);
}

/** What the command was asked for goes to standard output. */
export const print = (text: string) => write(process.stdout, `${printable(text)}\n`);

export const printJson = (value: unknown) => write(process.stdout, `${JSON.stringify(value)}\n`);

/** Progress and errors go to standard error. */
export const note = (text: string) => write(process.stderr, `${printable(text)}\n`);

/** At a terminal only: a label and as much of the end of a text as fits, until the next output. */
export function passingNote(label: string, text: string): void {
  const { isTTY, columns } = process.stderr;
  if (!isTTY) return;
  const room = Math.max(1, columns - label.length - 2);
  write(process.stderr, printable(label + text.slice(-room)));
  passing = true;
}
