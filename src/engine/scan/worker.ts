import { workerData, type MessagePort } from 'node:worker_threads';
import { loadKnowledge, type RuleSource } from '../knowledge.ts';
import { scanBatch, type Batch } from './batch.ts';
import { Matcher } from './matcher.ts';

const { port, rules } = workerData as { port: MessagePort; rules: RuleSource[] };

void loadKnowledge(rules).then(({ signals }) => {
  const matcher = new Matcher([...signals.values()]);
  port.on('message', (batch: Batch) => port.postMessage(scanBatch(batch, matcher)));
});
