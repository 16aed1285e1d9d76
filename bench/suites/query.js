import { repeatedGather } from '../inputs.js';
import { compare, faultline } from '../measure.js';

export default function* rows() {
  const gather = repeatedGather();
  // A rare text, one whose words are common, and a short one.
  for (const text of ['elected leader', 'context deadline exceeded', 'panic']) {
    yield compare(`query |= "${text}" on 1 GB, against rg -F`, {
      command: faultline('query', `{} |= "${text}"`, gather),
      baseline: ['rg', '-uu', '-F', text, gather],
      maxRatio: 3,
    });
  }
}
