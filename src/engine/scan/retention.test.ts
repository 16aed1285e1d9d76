import { expect, test } from 'vitest';
import { MOST_EPISODES_OF_A_SIGNAL, Retention } from './retention.ts';

test.each([1, -1])(
  'the logs that end last keep their episodes, and a rare signal is kept from any (order %i)',
  (order) => {
    const problems: any[] = [];
    const retention = new Retention(problems);
    const logs = Array.from({ length: 60 }, (_, end): any => ({
      end,
      source: { file: `log-${end}` },
      episodes: [
        { signal: 'rare' },
        ...Array.from({ length: MOST_EPISODES_OF_A_SIGNAL / 10 }, () => ({ signal: 'common' })),
      ],
      errors: [],
      waiting: [],
      tailBytes: undefined,
    }));
    for (const log of logs.toSorted((a, b) => (a.end - b.end) * order)) retention.add(log);
    retention.shed();
    expect(logs.filter(({ episodes }) => episodes.length > 1).map(({ end }) => end)).toEqual([
      50, 51, 52, 53, 54, 55, 56, 57, 58, 59,
    ]);
    expect(logs.every(({ episodes }) => episodes[0].signal === 'rare')).toBe(true);
    expect(problems).toHaveLength(1);
  },
);
