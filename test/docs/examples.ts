// Finds the commands in a page of the manual.

export interface Example {
  command: string;
  /** The lines of output under it. */
  shown: string[];
}

const FENCE_OR_SPAN = /^ *```(\w*)\n([^]*?)^ *```|`([^`]+)`/gm;
// In YAML and other blocks, such as `run: npx faultline analyze dump`.
const EMBEDDED = /^\s*(?:-? ?run: |\$ )?((?:faultline|npm|npx|sudo|oc|kubectl) .*)/gm;
// Sentences also name commands of `oc`, `kubectl` and others, as kinds of input. Those are not ours to run.
const INLINE = /^(?:(?:npm|npx|git|sudo|node) |grep -|\.ci\/)|faultline[ )]/;

/** The commands of a page in their order, and its other code spans. */
export function readPage(text: string) {
  const examples: Example[] = [];
  const spans: string[] = [];
  for (const [, language = '', block, span] of text.matchAll(FENCE_OR_SPAN)) {
    const words = span?.replace(/\s+/g, ' ').replaceAll('\\|', '|');
    if (words === undefined) examples.push(...examplesIn(language, block!.replace(/\\\n\s*/g, '')));
    else if (INLINE.test(words) && !isOnlyAName(words)) examples.push({ command: words, shown: [] });
    else spans.push(words);
  }
  return { examples, spans };
}

/** As in "`faultline query` runs LogQL". */
const isOnlyAName = (span: string) => /^faultline(?: (?:ci|lab))?(?: [a-z-]+)?$/.test(span);

function examplesIn(language: string, block: string): Example[] {
  const plain = (line: string) => ({ command: line.replace(/ +# .*/, '').trim(), shown: [] });
  if (language === 'js') return [{ command: `node --input-type=module <<'END'\n${block}END`, shown: [] }];
  if (/^(?:sh|bash|zsh|shell)$/.test(language)) return (block.match(/^ *[^\s#].*/gm) ?? []).map(plain);
  const [before = '', ...prompted] = language === 'console' ? block.split(/^\$ /m) : [block];
  return [
    ...[...before.matchAll(EMBEDDED)].map(([, line]) => plain(line!)),
    ...prompted.map((example) => {
      const [command = '', ...shown] = example.trimEnd().split('\n');
      return { command, shown };
    }),
  ];
}

/** Matches output that is exactly `shown`. `…` stands for part of a line or, on a line of its own, for any lines. */
export function patternOf(shown: string[]) {
  const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const lines = shown.map((line) =>
    line.trim() === '…' ? '(?:.*\n)*?' : `${line.trimEnd().split('…').map(escaped).join('.*')} *\n`,
  );
  return new RegExp(`^${lines.join('')}$`);
}
