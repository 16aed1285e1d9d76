import { readFileSync } from 'node:fs';
import type { RuleSource } from '../engine/knowledge.ts';
import { decodeText } from '../formats/text.ts';
import { messageOf, UsageError } from '../model/errors.ts';

export function readRuleFiles(files: readonly string[] = []): RuleSource[] {
  return files.map((file) => {
    try {
      return { file, text: decodeText(readFileSync(file)) };
    } catch (error) {
      throw new UsageError(`cannot read the rules in ${file}: ${messageOf(error)}`);
    }
  });
}
