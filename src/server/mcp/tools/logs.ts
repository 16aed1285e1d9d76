import { z } from 'zod';
import { readPage } from '../../../logs/browse.ts';
import type { LogFile } from '../../../logs/store.ts';
import { distinct } from '../../../model/collections.ts';
import { UsageError } from '../../../model/errors.ts';
import { listOf, nearest } from '../../../model/words.ts';
import type { Incidents } from '../incident.ts';
import { bounded, pageOf, pagingInput } from '../page.ts';
import { inputs, reading, word } from '../schemas.ts';
import { defineTool } from '../tool.ts';

const input = {
  inputs,
  file: word.optional().describe('A log as a citation names it. Give this or pod.'),
  input: z.number().int().min(0).optional().describe("The citation's input, if several have that file."),
  pod: word.optional(),
  namespace: word.optional(),
  container: word.optional().describe('Needed if the pod has several.'),
  previous: z.boolean().default(false).describe("The container's run before its last restart."),
  fromLine: z.number().int().min(1).optional().describe('The first line to give. Default: the end of the log.'),
  limit: pagingInput(100, 500).limit,
};

type Given = z.output<z.ZodObject<typeof input>>;

export const logsTool = defineTool({
  name: 'logs',
  description:
    "Reads numbered lines of one log: a pod's container, or any cited log file, such as a node's journal. To see a citation in context, give its file and a fromLine a little before its line. To search, use query.",
  input,
  output: {
    ...reading,
    input: z.number(),
    file: z.string(),
    lines: z.array(z.looseObject({ line: z.number(), text: z.string() })),
    total: z.number().describe('Lines in the file.'),
    nextLine: z.number().nullable().describe('The fromLine of the next page; null at the end.'),
  },
  async run(given, incidents: Incidents) {
    if (!given.file === !given.pod) throw new UsageError('give either file or pod.');
    const incident = await incidents.open(given.inputs);
    const logs = await incident.logs();
    const candidates = logs.files.filter((each) => (given.input ?? each.input) === each.input);
    const store = logs.storeOf([given.file ? fileNamed(given.file, candidates) : fileOfPod(given, candidates)]);
    const file = store.files[0]!;
    const first = given.fromLine ?? Math.max(readPage(store, file, 1, 0).total - given.limit + 1, 1);
    const page = readPage(store, file, first, given.limit);
    const asked = page.lines.map(({ number, text }) => ({ line: number, text }));
    const fitting = (all: typeof asked): typeof asked => pageOf(all, { offset: 0, limit: given.limit }).items;
    const lines = given.fromLine ? fitting(asked) : fitting(asked.toReversed()).reverse();
    const last = lines.at(-1)?.line ?? page.total;
    return {
      ...bounded({ inputs: incident.inputs, problems: incident.problems }),
      input: file.input,
      file: file.path,
      lines,
      total: page.total,
      nextLine: last < page.total ? last + 1 : null,
    };
  },
});

function fileNamed(path: string, files: LogFile[]): LogFile {
  const [file, another] = files.filter((each) => each.path === path);
  if (!file) throw new UsageError(`the input has no log ${path}. For objects in YAML or JSON, use get.`);
  if (another) throw new UsageError(`several inputs have ${path}. Say which with input.`);
  return file;
}

function fileOfPod({ pod = '', namespace, container, previous }: Given, files: LogFile[]): LogFile {
  const inScope = files.filter(({ origin }) => !namespace || origin.namespace === namespace);
  const ofPod = inScope.filter(({ origin }) => origin.pod === pod);
  if (ofPod.length === 0) {
    const near = nearest(pod, distinct(inScope.map(({ origin }) => origin.pod)));
    const hint = near.length > 0 ? ` Did you mean ${near.join(', ')}?` : '';
    throw new UsageError(`the input has no log lines of pod ${pod}.${hint}`);
  }
  const [file, another] = ofPod.filter(
    ({ origin }) => (!container || origin.container === container) && !origin.previous === !previous && !origin.rotated,
  );
  if (file && !another) return file;
  const choices = ofPod.map(({ origin, path }) =>
    origin.rotated ? `file ${path}` : `${origin.container}${origin.previous ? ' (previous)' : ''}`,
  );
  const fault = file ? 'has several logs. Give namespace and container' : 'has no such log, or it is empty';
  throw new UsageError(`pod ${pod} ${fault}. It has: ${listOf(choices, 20)}.`);
}
