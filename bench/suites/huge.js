// The largest gather that must work, streamed so that it needs no disk. The figures include writing the stream.
import { join } from 'node:path';
import { faultline, measure } from '../measure.js';

const WRITER = join(import.meta.dirname, '../stream-gather.js');

function analyzeStreamOf(files) {
  const script = `"$1" "$0" ${files} | "$@"`;
  return measure(['bash', '-o', 'pipefail', '-c', script, WRITER, ...faultline('analyze', '-')]);
}

export default function* rows() {
  const [tenth, whole] = [50_000, 500_000].map(analyzeStreamOf);
  const [time, memory] = [whole.cpu / tenth.cpu, whole.peakMb / tenth.peakMb];
  yield {
    name: '`analyze` 20 GB in 500,000 files',
    ...whole,
    result: `${time.toFixed(1)}× the CPU and ${memory.toFixed(1)}× the memory of a tenth`,
    target: '10×',
    met: time <= 10,
  };
}
