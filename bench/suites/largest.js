// Kubernetes' stated limit of 5,000 nodes and 150,000 pods, with a third of the nodes down, against a tenth of it.
import { writeLargeCluster } from '../../test/support/large-cluster.js';
import { generated } from '../inputs.js';
import { faultline, measureOutput } from '../measure.js';

const SCREEN_LINES = 50;
const MAX_RATIO = 12;

function analyzeCluster(nodes, shape) {
  const name = `cluster-${nodes}-${shape.oneZone}-${shape.fallSeconds}`;
  const folder = generated(name, (path) => writeLargeCluster(path, { nodes, ...shape }));
  // Without NODE_OPTIONS, so that the heap is Node's default.
  const { output, ...cost } = measureOutput(faultline('analyze', folder), { NODE_OPTIONS: undefined });
  const leads = output.match(/^(?:CAUSE|ANOMALY|SYMPTOM|ALIKE|ALSO|NOT READ) .*/gm) ?? [];
  const joined = Number(/^CAUSE +([\d,]+) nodes went NotReady/.exec(leads[0])?.[1].replace(',', ''));
  const isOneCause = leads.length === 1 && Math.abs(joined - nodes / 3) < 3;
  return { ...cost, isOneCause, lines: output.trimEnd().split('\n').length };
}

export default function* rows() {
  for (const { how, ...shape } of [
    { how: 'one zone falls in one second', oneZone: true, fallSeconds: 0 },
    { how: 'a third of each zone falls over 15 minutes', oneZone: false, fallSeconds: 900 },
  ]) {
    const [tenth, whole] = [500, 5000].map((nodes) => analyzeCluster(nodes, shape));
    const ratio = whole.cpu / tenth.cpu;
    const isOneCause = tenth.isOneCause && whole.isOneCause;
    yield {
      ...whole,
      name: `\`analyze\` 5,000 nodes and 150,000 pods; ${how}`,
      result: `${ratio.toFixed(1)}× the CPU of a tenth; ${isOneCause ? '' : 'NOT '}one cause, in ${whole.lines} lines`,
      target: `${MAX_RATIO}×; one cause, in ${SCREEN_LINES} lines`,
      met: ratio <= MAX_RATIO && isOneCause && whole.lines <= SCREEN_LINES,
    };
  }
}
