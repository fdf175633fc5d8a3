/** The words that differ between two texts. */

const TOKEN = /\r?\n|[ \t]+|[\p{L}\p{M}\p{N}_]+|[^]/gu;
const WORD = /[\p{L}\p{N}_]/u;
const MOST_COMPARISONS = 100_000;

/** `text` takes the place of the old text from `start` to `end`. */
export interface Hunk {
  start: number;
  end: number;
  text: string;
}

export function wordDiff(before: string, after: string, start: number): Hunk[] {
  return diff(before.match(TOKEN) ?? [], after.match(TOKEN) ?? [], start);
}

function diff(old: string[], fresh: string[], start: number): Hunk[] {
  const { inOld, inFresh, length } = longestMatch(old, fresh);
  // A lone comma or space that both have would only cut a change into confetti.
  if (!WORD.test(old.slice(inOld, inOld + length).join(""))) return trimmed(old, fresh, start);
  const rest = start + old.slice(0, inOld + length).join("").length;
  return [
    ...diff(old.slice(0, inOld), fresh.slice(0, inFresh), start),
    ...diff(old.slice(inOld + length), fresh.slice(inFresh + length), rest),
  ];
}

function longestMatch(old: string[], fresh: string[]) {
  let best = { inOld: 0, inFresh: 0, length: 0 };
  if (old.length * fresh.length > MOST_COMPARISONS) return best;
  let lengths: number[] = [];
  for (const [i, token] of old.entries()) {
    lengths = fresh.map((other, j) => (other === token ? (lengths[j - 1] ?? 0) + 1 : 0));
    for (const [j, length] of lengths.entries()) {
      if (length > best.length) best = { inOld: i + 1 - length, inFresh: j + 1 - length, length };
    }
  }
  return best;
}

/** All that lies between a common start and a common end, as one hunk. */
function trimmed(old: string[], fresh: string[], offset: number): Hunk[] {
  const shorter = Math.min(old.length, fresh.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === fresh[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++;
  const start = offset + old.slice(0, head).join("").length;
  const end = offset + old.slice(0, old.length - tail).join("").length;
  const text = fresh.slice(head, fresh.length - tail).join("");
  return start === end && !text ? [] : [{ start, end, text }];
}
