import { decodeString, stringEnd } from './json.ts';
import { addExtracted, markError, toLabelName, type PipelineStage } from './syntax.ts';

export interface LogfmtOptions {
  /** Stop at the first malformed pair and mark the line, instead of skipping the pair. */
  strict: boolean;
  keepEmpty: boolean;
  /** Only these keys, under these names. */
  wanted: [name: string, key: string][];
}

type Pair = [key: string, value: string];

const BARE = /[^\0- ="]*/y;
const UP_TO_BLANK = /[^\0- ]*/y;

export function logfmtStage({ strict, keepEmpty, wanted }: LogfmtOptions): PipelineStage {
  return {
    apply(row) {
      const found = new Map<string, string>();
      for (const pair of pairsOf(row.line)) {
        if (pair && (pair[1] || keepEmpty)) found.set(toLabelName(pair[0]), pair[1]);
        if (pair || !strict) continue;
        markError(row, 'LogfmtParserErr');
        break;
      }
      const picked = wanted.map(([name, key]): Pair => [name, found.get(toLabelName(key)) ?? '']);
      addExtracted(row, wanted.length > 0 ? picked : found);
      return true;
    },
  };
}

/** Each pair in turn; undefined for a malformed one. */
function* pairsOf(line: string): Generator<Pair | undefined> {
  let at = 0;
  const read = (pattern: RegExp): string => {
    pattern.lastIndex = at;
    const [text] = pattern.exec(line)!;
    at += text.length;
    return text;
  };
  const atBlank = (): boolean => !(line.charCodeAt(at) > 0x20);

  while (at < line.length) {
    if (atBlank()) {
      at++;
      continue;
    }
    const key = read(BARE);
    let value = '';
    if (key && line.startsWith('="', at)) {
      const end = stringEnd(line, at + 1);
      const text = end < 0 ? undefined : decodeString(line.slice(at + 1, end));
      at = end < 0 ? line.length : end;
      yield text === undefined ? undefined : [key, text];
      continue;
    }
    if (key && line[at] === '=') {
      at++;
      value = read(BARE);
    }
    yield read(UP_TO_BLANK) ? undefined : [key, value];
  }
}
