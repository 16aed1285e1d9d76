import { LIVE_INPUT } from '../model/collector.ts';
import type { Entity } from '../model/entity.ts';
import { shellArgument } from '../model/words.ts';

/** The command that shows an object's path in a report's inputs. It has no `-n`, which would change the findings' keys. */
export function whyCommand({ kind, namespace, name }: Entity, inputs: readonly string[]): string {
  const subject = [kind.toLowerCase(), namespace, name].filter(Boolean).join('/');
  const sources = inputs.map((input, index) => (index === 0 && input === LIVE_INPUT ? '--live' : input));
  return ['faultline', 'why', subject, ...sources].map(shellArgument).join(' ');
}
