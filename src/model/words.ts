/** `1 pod`, `1,204 pods`. */
export function plural(count: number, noun: string, many = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : many}`;
}

// Intl would cost more at start-up than a small analysis does.
export function formatCount(count: number): string {
  return String(count).replace(/\B(?<!\.\d*)(?=(?:\d{3})+(?!\d))/g, ',');
}

/** `a`, `a and b`, `a, b, c and 2 more`. */
export function listOf(items: readonly string[], most = 3): string {
  const shown = items.length > most + 1 ? [...items.slice(0, most), `${formatCount(items.length - most)} more`] : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

const LONGEST_WORD = 80;

/** On one line, and cut to `most` characters with an ellipsis: after a word, unless too much would go with it. */
export function shorten(text: string, most: number): string {
  const flat = text.replace(/\s+/g, ' ').trim();
  if (flat.length <= most) return flat;
  const space = flat.lastIndexOf(' ', most - 1);
  const end = space >= Math.max(most / 2, most - LONGEST_WORD) ? space : most - 1;
  return `${flat.slice(0, end).trimEnd()}…`;
}

/** One argument of a command, as a shell must be given it. */
export function shellArgument(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

/** The same for a name from the input. One with a leading dash is always quoted, so that `withoutFalseFlags` finds it. */
export function shellWord(word: string): string {
  const argument = shellArgument(word);
  return argument.startsWith('-') ? `'${argument}'` : argument;
}

/**
 * Replaces a quoted name that starts with a dash by a placeholder: a program would take `'--kubeconfig=x'` for a flag.
 */
export function withoutFalseFlags(command: string): string {
  return command.replace(/'[^']*'(?:\\''[^']*')*/g, (quoted, at: number) =>
    quoted[1] === '-' && command[at - 1] === ' ' ? 'NAME' : quoted,
  );
}

/** Shows control characters instead of letting a terminal obey them. Tabs and line feeds pass. */
export function printable(text: string): string {
  return text.replace(/[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, (character) => {
    const code = character.charCodeAt(0);
    return code > 0xff ? `\\u${code.toString(16)}` : `\\x${code.toString(16).padStart(2, '0')}`;
  });
}

/** The candidates that a mistyped `word` may have meant, nearest first. */
export function nearest(word: string, candidates: Iterable<string>, most = 3): string[] {
  const wanted = word.toLowerCase();
  const tolerance = Math.max(2, Math.floor(wanted.length / 3));
  return [...new Set(candidates)]
    .map((candidate) => {
      const lower = candidate.toLowerCase();
      const distance = editDistance(wanted, lower);
      return { candidate, distance: wanted.length > 2 && lower.includes(wanted) ? Math.min(distance, 2) : distance };
    })
    .filter(({ distance }) => distance <= tolerance)
    .sort((a, b) => a.distance - b.distance)
    .slice(0, most)
    .map(({ candidate }) => candidate);
}

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(Math.min(row[j]! + Number(a[i] !== b[j]), row[j + 1]! + 1, next[j]! + 1));
    }
    row = next;
  }
  return row[b.length]!;
}

/** A copy, since a slice keeps the whole text that it was cut from alive. */
export function detached(text: string): string {
  return ` ${text}`.slice(1);
}

/** `Did you mean a, b or c?`; undefined without a guess, so that the caller can say something else. */
export function didYouMean(guesses: readonly string[]): string | undefined {
  const last = guesses.at(-1);
  if (last === undefined) return undefined;
  return `Did you mean ${guesses.length > 1 ? `${guesses.slice(0, -1).join(', ')} or ${last}` : last}?`;
}

export function sentences(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(' ');
}
