import { expect, test } from 'vitest';
import { analyze } from '../../src/engine/analyze.ts';
import { renderText } from '../../src/report/text.ts';
import { tempFolder } from '../support/files.ts';
import { writeLargeCluster } from '../support/large-cluster.js';

test.each([
  { oneZone: true, fallSeconds: 0 },
  { oneZone: true, fallSeconds: 900 },
  { oneZone: false, fallSeconds: 0 },
  { oneZone: false, fallSeconds: 900 },
])('a third of the nodes down is one cause on one screen: %o', async (shape) => {
  const folder = tempFolder();
  const { deadNodes } = writeLargeCluster(folder, { nodes: 50, ...shape });
  const report = await analyze([folder]);
  const roots = report.findings.filter(({ role, causedBy }) => role !== 'benign' && causedBy.length === 0);
  expect(roots).toMatchObject([{ id: 'node/not-ready', role: 'cause', measurements: { nodes: deadNodes.length } }]);
  expect(roots[0]!.explanation.includes('All are in zone zone-a, which has 17 nodes')).toBe(shape.oneZone);
  expect(renderText(report).split('\n').length).toBeLessThanOrEqual(50);
});
