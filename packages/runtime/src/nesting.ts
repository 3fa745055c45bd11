/** Where the string that opens at `start` closes, or the text's end if it never does. */
function endOfString(json: string, start: number): number {
  for (let at = json.indexOf('"', start + 1); at >= 0; at = json.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (json[at - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return json.length;
}

function countOf(char: string, text: string, most: number): number {
  let count = 0;
  for (let at = text.indexOf(char); at >= 0 && count < most; at = text.indexOf(char, at + 1))
    count++;
  return count;
}

/**
 * Reads the text and not the value, and so stops at the first level too many. JSON.parse would
 * build all of them, and whatever then copied or wrote the value would run out of stack.
 */
export function isNestedDeeper(json: string, levels: number): boolean {
  // Most messages have too few brackets to matter, which is much quicker to see.
  if (countOf("{", json, levels + 1) + countOf("[", json, levels + 1) <= levels) return false;
  for (let at = 0, depth = 0; at < json.length; at++) {
    const char = json[at];
    if (char === '"') at = endOfString(json, at);
    else if (char === "]" || char === "}") depth--;
    else if ((char === "[" || char === "{") && ++depth > levels) return true;
  }
  return false;
}
