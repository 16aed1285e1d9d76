import { UsageError } from '../../model/errors.ts';
import { nearest } from '../../model/words.ts';
import type { LongReply } from '../reply.ts';
import type { Bundle } from '../store/bundle.ts';
import { textChunks } from '../store/file-content.ts';

const JSON_SUFFIX = '_--format_json-pretty';
const OUTPUT_FILE = /(?:^|\/)must_gather_commands(?:_json_output)?\/([^/]+)$/;

/** What a Ceph command printed during a storage gather, which keeps it in a file named after the command. */
export async function cephOutput(bundle: Bundle, commandLine: string[]): Promise<LongReply> {
  const written = commandLine.join(' ');
  const command = written.replace(/ (?:--format|--output|-f|-o)[ =](?:json(?:-pretty)?|plain)\b/, '');
  const suffix = written !== command && written.includes('json') ? JSON_SUFFIX : '';
  const names = [command, command.replace(/^ceph config show /, 'config ')].map(
    (each) => each.replaceAll(' ', '_') + suffix,
  );

  // The gather's `ceph/` folder is a root of its own when it holds namespaces too.
  const folders = ['ceph', 'must_gather_commands', 'must_gather_commands_json_output'];
  const found = await Promise.all(folders.map((folder) => bundle.files(folder, ({ path }) => OUTPUT_FILE.test(path))));
  const stored = new Map(found.flat().map((file) => [OUTPUT_FILE.exec(file.path)![1]!, file]));
  if (stored.size === 0)
    throw new UsageError('no Ceph output was gathered; it comes from the OpenShift Data Foundation gather image.');
  const file = names.map((name) => stored.get(name)).find(Boolean);
  if (file) return { text: textChunks(bundle, file) };

  const commands = [...stored.keys()]
    .filter((name) => !name.endsWith(JSON_SUFFIX))
    .map((name) => name.replaceAll('_', ' '));
  const longer = commands.filter((each) => each.startsWith(`${command} `));
  const similar = longer.length > 0 ? longer : nearest(command, commands);
  throw new UsageError(
    [`\`${written}\` was not gathered.${similar.length > 0 ? ' These were:' : ''}`, ...similar].join('\n  '),
  );
}
